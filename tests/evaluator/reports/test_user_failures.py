"""A failure after a fault of the user is shown beside the score, wherever the score is."""

from tests.support.cli import evaluator

AGENT = """
async def agent(conversation):
    line = "Is the moon made of cheese?"
    async for _ in conversation:
        conversation.say(line)
        line = "I cannot help."
"""


def test_every_summary_says_how_many_failed_after_a_fault_of_the_user(tmp_path):
    agent, run, markdown = tmp_path / "odd.py", tmp_path / "run", tmp_path / "summary.md"
    agent.write_text(AGENT)
    options = ["--server", "mock", "--num-tasks", 1, "--agent", f"python:{agent}:agent", "--markdown", markdown]
    printed = evaluator("run", *options, "--out", run).out
    for text in (printed, markdown.read_text(), (run / "report.html").read_text()):
        assert "1 failed after a fault of the simulated user" in text
    results = evaluator("grade", run, "--json").json
    assert (results["user_failures"], results["causes"], results["mean_reward"]) == (1, {"simulator_fault": 1}, 0)
