"""The services of `examples/`, each started once, with one MCP URL in its configuration. Only the model is scripted."""

import json
import re
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from evaluator.storage.folder import RunFolder
from tests.support.data import ROOT
from tests.support.model_server import calls, model_server, says
from tests.support.services import free_port, saved_run

OWN_API = '{"chat": "{session}", "text": "{message}", "instructions": "{policy}"}'
SERVICES = {
    "agents": ("openai_agents_service", "/v1/chat/completions", "--agent-llm-args", {"stream": True}),
    "pydantic_ai": ("pydantic_ai_service", "/chat", "--agent-request", OWN_API, "--agent-reply", "/answer/text"),
}


class Rehearsal:
    """A model that repeats the `reference` agent, for a user who repeats the `reference` user and names the task."""

    def __init__(self):
        self.episodes, self.together = {}, None

    def flags(self, domain, tasks):
        folder = Path(saved_run("reference", "--num-tasks", tasks, server=domain)[0].json["out"])
        self.episodes = {episode.task_id: episode for episode, _ in RunFolder(folder).episodes()}
        recorded = [episode.model_dump(mode="json") for episode in self.episodes.values()]
        lines = [json.loads(line) for line in (folder / "episodes.jsonl").read_text().splitlines()]
        for line, episode in zip(lines, recorded, strict=True):
            episode["messages"][1]["content"] += f" <<{episode['task_id']}>>"
            line["episode"] = episode
        (folder / "episodes.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        return "--num-tasks", tasks, "--user", f"replay:{folder}"

    def __call__(self, request):
        roles = "".join(message["role"][0] for message in request["messages"])
        if self.together and roles.count("u") == 1 and roles.endswith("u"):
            self.together.wait()
        episode, turns = self.episodes[re.search("<<(.*?)>>", json.dumps(request))[1]], []
        for message in episode.messages[1:]:
            if message.role == "user" and message.is_speech:
                turns.append([])
            elif message.role == "assistant":
                turns[-1].append(message)
        step = turns[roles.count("u") - 1][roles.rpartition("u")[2].count("t")]
        if not step.tool_calls:
            return says(step.content)
        (call,) = step.tool_calls
        assert call.name in [tool["function"]["name"] for tool in request["tools"]]
        reply = calls((call.name, call.arguments))
        reply["tool_calls"][0]["id"] = f"call_{len(roles)}"
        return reply


@contextmanager
def deployed(framework):
    """The service starts once the tools are served, since it may connect to them as it starts."""
    pytest.importorskip(framework, reason="needs the `examples` extra")
    module, path, *flags = SERVICES[framework]
    port, mcp_port, model, processes, over = free_port(), free_port(), Rehearsal(), [], threading.Event()

    def start(model_url):
        env = {"MCP_URL": f"http://127.0.0.1:{mcp_port}/mcp", "OPENAI_BASE_URL": model_url, "OPENAI_API_KEY": "dummy"}
        env |= {"HOME": str(Path.cwd()), "MODEL": "openai-chat:scripted" if framework == "pydantic_ai" else "scripted"}
        command = [sys.executable, "-m", "uvicorn", "--app-dir", ROOT / "examples", f"{module}:app", f"--port={port}"]
        while not (processes or over.is_set()):
            with suppress(OSError), socket.create_connection(("127.0.0.1", mcp_port)):
                processes.append(subprocess.Popen([*command, "--log-level=warning"], env=env))
            time.sleep(0.05)

    def run(domain, tasks, *more):
        given = *flags, "--mcp-at", mcp_port, "--agent-wait", 180, *model.flags(domain, tasks), *more
        return saved_run(f"http://127.0.0.1:{port}{path}", *given, server=domain)

    with model_server(model) as server:
        starter = threading.Thread(target=start, args=[server.url])
        starter.start()
        try:
            yield run, model
        finally:
            over.set()
            starter.join()
            for process in processes:
                process.kill()
                process.wait()


def made(episode):
    return [(call.by, call.tool, call.args) for call in episode.calls]


@pytest.mark.parametrize("framework", SERVICES)
def test_a_service_passes_tasks_in_every_domain_without_a_restart(framework):
    with deployed(framework) as (run, model):
        for domain in "airline", "retail", "telecom", "banking":
            finished, episodes = run(domain, 2)
            assert (finished.status, finished.json["pass_hat_k"]) == (0, {"1": 1}), finished.err + finished.out
            assert all(episode.calls and episode.agent_usage.input_tokens >= 200 for episode in episodes)
        if framework == "agents":  # the one that has tracing
            model.together = threading.Barrier(16, timeout=120)
            finished, episodes = run("retail", 16, "--max-concurrency", 16)
            assert (finished.json["graded"], finished.json["pass_hat_k"]) == (16, {"1": 1})
            assert all(made(each) == made(model.episodes[each.task_id]) and not each.notes for each in episodes)
