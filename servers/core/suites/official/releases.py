"""The two official releases: where each is published, and which of its files a domain needs."""

import os
from dataclasses import dataclass
from pathlib import Path

from servers.core.suites.official.digests import data_digests


@dataclass(frozen=True)
class Release:
    suite: str
    version: str
    repository: str
    commit: str
    domains_folder: str
    markers: tuple[str, ...]
    """A domain's folder has one of these files."""
    other_files: tuple[str, ...]
    """Patterns for what a domain needs beside the data files that have digests."""

    @property
    def url_variable(self) -> str:
        return f"TAU_MCP_{self.suite.upper()}_URL"

    @property
    def url(self) -> str:
        mirror = os.environ.get(self.url_variable)
        if not mirror:
            return self.repository
        return str(Path(mirror).resolve()) if Path(mirror).is_dir() else mirror

    @property
    def domains(self) -> list[str]:
        """By the names of their folders."""
        return list(data_digests(self.suite))

    def data_files(self, domain: str) -> list[str]:
        return [f"{self.domains_folder}/{domain}/{pattern}" for pattern in data_digests(self.suite)[domain]]

    def missing_from(self, root: Path, domain: str) -> list[str]:
        return [pattern for pattern in self.data_files(domain) if not any(root.glob(pattern))]

    def files(self, domain: str) -> list[str]:
        return ["LICENSE", *self.data_files(domain), *(name.format(domain=domain) for name in self.other_files)]


AGENT_FILE = "src/tau2/agent/llm_agent.py"
USER_FILE = "src/tau2/user/user_simulator.py"
JUDGE_FILE = "src/tau2/evaluator/evaluator_nl_assertions.py"
GUIDELINES_FOLDER = "data/tau2/user_simulator"
TOOL_FILES = tuple(f"src/tau2/domains/{{domain}}/{name}.py" for name in ("tools", "user_tools", "retrieval_mixins"))
MODEL_FILES = tuple(f"src/tau2/domains/{{domain}}/{name}.py" for name in ("data_model", "user_data_model"))
TAU1_USER_FILE = "tau_bench/envs/user.py"

RELEASES = {
    "tau3": Release(
        suite="tau3",
        version="1.0.1",
        repository="https://github.com/sierra-research/tau2-bench",
        commit="fc0055dc4e0a316c3f83133267fbd6faaa770992",
        domains_folder="data/tau2/domains",
        markers=("db.json", "db.toml"),
        other_files=(AGENT_FILE, USER_FILE, JUDGE_FILE, f"{GUIDELINES_FOLDER}/*.md", *TOOL_FILES, *MODEL_FILES),
    ),
    "tau1": Release(
        suite="tau1",
        version="59a200c",
        repository="https://github.com/sierra-research/tau-bench",
        commit="59a200c6d575d595120f1cb70fea53cef0632f6b",
        domains_folder="tau_bench/envs",
        markers=("wiki.md",),
        other_files=(TAU1_USER_FILE, "tau_bench/envs/{domain}/tasks_*", "tau_bench/envs/{domain}/tools/*.py"),
    ),
}
