"""Tiny copies of the two official repositories. The layout is theirs; every word in them is ours."""

import json
from textwrap import dedent

import pytest

from servers.core.suites.official.digests import files_digest, known

MOCK = "data/tau2/domains/mock"
TASK = {"id": "a", "user_scenario": {"instructions": "Ask for a task."}, "ticket": "Add a task."}

TAU3_DATA = {
    "LICENSE": "MIT\n",
    f"{MOCK}/db.json": json.dumps({"users": {"u": {"user_id": "u", "name": "Una", "tasks": []}}, "tasks": {}}),
    f"{MOCK}/user_db.json": '{"notifications": {}}',
    f"{MOCK}/policy.md": "Be kind.\nBe {brief}.\n",
    f"{MOCK}/policy_solo.md": "Be quick.\n",
    f"{MOCK}/tasks.json": json.dumps([TASK | {"initial_state": {}}]),
    f"{MOCK}/split_tasks.json": '{"base": ["a"]}',
    "data/tau2/user_simulator/simulation_guidelines.md": "Act a caller {calmly}.\n",
    "data/tau2/user_simulator/simulation_guidelines_tools.md": "Act a caller with tools.\n",
}

TAU3_SOURCES = {
    "src/tau2/agent/llm_agent.py": '''
        raise SystemExit("never run")
        AGENT_INSTRUCTION = """
        Serve well.
        """.strip()
        SYSTEM_PROMPT = """
        [{agent_instruction}] {{rules}} {domain_policy}
        """.strip()
        AGENT_SOLO_INSTRUCTION = """End with {stop_function_name}.""".strip()
        SYSTEM_PROMPT_SOLO: str = """{agent_instruction}|{domain_policy}|{ticket}""".strip()

        class LLMSoloAgent:
            def add_stop_tool(self):
                def done() -> str:
                    """Ring the bell."""
    ''',
    "src/tau2/user/user_simulator.py": '''
        SYSTEM_PROMPT = """{global_user_sim_guidelines_with_persona}--{instructions}""".strip()
    ''',
    "src/tau2/evaluator/evaluator_nl_assertions.py": '''
        class NLAssertionsEvaluator:
            @classmethod
            def evaluate_nl_assertions(cls, trajectory, nl_assertions):
                trajectory_str = "".join(trajectory)
                system_prompt = """ Mark it: {"results": []} """
                user_prompt = f""" talk {trajectory_str} wanted {nl_assertions} """
    ''',
    "src/tau2/domains/mock/tools.py": '''
        class MockTools:
            @is_tool(ToolType.WRITE)
            def create_task(self, user_id, title, description=None):
                """
                Jot a chore down, even
                a dull one.

                Args:
                    user_id: Its owner,
                        by id.
                    colour: No such argument.

                Returns:
                    Not shown.
                """

            @is_tool(ToolType.READ)
            def get_users(self):
                return []

            def update_task_status(self):
                """A helper, not a tool."""
    ''',
    "src/tau2/domains/mock/user_tools.py": '''
        class MockUserTools:
            @is_discoverable_tool(ToolType.READ)
            def check_notifications(self):
                """Peek at the tray."""
    ''',
}

AIRLINE = "tau_bench/envs/airline"
TAU1_DATA = {
    **{f"{AIRLINE}/data/{table}.json": "{}" for table in ("flights", "reservations", "users")},
    f"{AIRLINE}/wiki.md": "Fly safe.\n",
    f"{AIRLINE}/tasks_test.py": """
        from nowhere import Action, Task

        TASKS = [
            Task(
                annotator="0",
                user_id="u",
                instruction="Ask for " "a sum.",
                actions=[Action(name="calculate", kwargs={"expression": "1", "n": -2.5, "l": [None, True]})],
                outputs=["1"],
            ),
        ]
    """,
}

TAU1_SOURCES = {
    "tau_bench/envs/user.py": '''
        class LLMUserSimulationEnv:
            def build_system_prompt(self, instruction):
                shown = ("<" + instruction + ">") if instruction is not None else ""
                return f"""Pretend.{shown} Then stop."""
    ''',
    f"{AIRLINE}/tools/update_reservation_passengers.py": """
        class Update(Tool):
            @staticmethod
            def get_info():
                return {"type": "function", "function": {"description": "Swap riders.", "parameters": {"properties": {
                    "reservation_id": {"type": "string", "description": "Which trip."},
                    "passengers": {"items": {"properties": {"dob": {"description": "Born when."}}}},
                }}}}
    """,
}


def write(root, *file_sets):
    for files in file_sets:
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes((dedent(text) if name.endswith(".py") else text).encode())
    return root


@pytest.fixture
def known_as_official(monkeypatch, tmp_path):
    """The digests of the tiny copy's data take the place of the release's."""
    root = write(tmp_path / "released", TAU3_DATA)
    for digests, folder in (
        (known()["data"]["tau3"]["mock"], MOCK),
        (known()["guidelines"], "data/tau2/user_simulator"),
    ):
        for name in digests:
            monkeypatch.setitem(digests, name, files_digest([root / folder / name]))
