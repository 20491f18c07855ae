"""A run's player, packed so that a worker with none of the driver's files or keys can set it up again."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from client.keys import remember, remembered
from evaluator.catalog import open_suite
from evaluator.run.player import EpisodePlayer
from servers.core.errors import InputError
from servers.core.io.scratch import scratch_folder
from servers.core.suite import Rules, Suite
from servers.core.suites.official.checkout import Checkout
from servers.core.suites.official.releases import RELEASES
from servers.core.suites.source import SuiteSpec
from servers.core.task import Task

_OF_ANY_PROVIDER = re.compile(r"LITELLM_\w+|\w+_(API_KEY|API_BASE|BASE_URL)")
_PREFIXES = {"bedrock": "AWS", "sagemaker": "AWS", "vertex": "VERTEX"}
"""For providers whose variables do not start with their own name and an underscore."""


@dataclass(frozen=True)
class PackedSuite:
    """A suite holds code, so a worker loads its own, from the driver's files. Tasks come one at a time."""

    source: SuiteSpec
    files: Mapping[str, bytes]
    """The domain's official data, if any, by its place in a checkout."""
    data_hash: str
    official: bool
    rules: Rules
    policies: Mapping[str, str]
    """By task id, where the policy is not simply the suite's."""

    @classmethod
    def of(cls, source: SuiteSpec, suite: Suite, tasks: Sequence[Task]) -> "PackedSuite":
        data, name = Path(source.data) if source.data else None, source.suite or suite.name
        if name not in suite.domain.suites:  # a task file, whose version starts with the suite that it runs over
            name = suite.version.partition("-")[0]
        files = _official_files(name, suite, data) if name in RELEASES else {}
        policies = {task.id: sys.intern(suite.policy_for(task)) for task in tasks} if suite.task_policy else {}
        base = source.model_copy(update={"suite": name})
        return cls(base, files, suite.data_hash, suite.official, suite.rules, policies)

    def load(self) -> Suite:
        with scratch_folder("tau-data-") as scratch:
            folder = str(scratch.path)
            for name, content in self.files.items():
                (path := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            suite = open_suite(self.source.model_copy(update={"data": folder}) if self.files else self.source)
        if suite.data_hash != self.data_hash:
            raise InputError(f"a Ray worker has another database for {suite.domain.name} than this machine has")
        policy = (lambda task: self.policies[task.id]) if self.policies else None
        return replace(suite, official=self.official, rules=self.rules, task_policy=policy)


@dataclass(frozen=True)
class WorkerSetup:
    release: str
    suite: PackedSuite
    player: EpisodePlayer
    """Without its suite."""
    environment: Mapping[str, str]
    keys: frozenset[str]
    """To be kept out of what is saved."""

    @classmethod
    def of(cls, source: SuiteSpec, player: EpisodePlayer, tasks: Sequence[Task], home: bool) -> "WorkerSetup":
        """With `home`, workers get this HOME too, where some providers keep their logins."""
        providers = [model.route[1].partition("_")[0] for model in player.models(tasks).values()]
        prefixes = tuple(_PREFIXES.get(provider, f"{provider.upper()}_") for provider in providers)
        environment = {
            name: value
            for name, value in os.environ.items()
            if _OF_ANY_PROVIDER.fullmatch(name) or name.startswith(prefixes) or (home and name == "HOME")
        }
        bare = replace(player, suite=None)  # type: ignore[arg-type]
        return cls(version("tau-mcp"), PackedSuite.of(source, player.suite, tasks), bare, environment, remembered())

    def unpack(self) -> EpisodePlayer:
        if (here := version("tau-mcp")) != self.release:
            raise InputError(f"a Ray worker has tau-mcp {here}, and this machine has {self.release}")
        os.environ.update(self.environment)
        for key in self.keys:
            remember(key)
        return replace(self.player, suite=self.suite.load())


def _official_files(name: str, suite: Suite, data: Path | None) -> dict[str, bytes]:
    release = RELEASES[name]
    domain = suite.domain.name if suite.domain.name in release.domains else suite.upstream_name
    if domain is None or domain not in release.domains:
        return {}
    checkout, inside = Checkout.find(name, domain, data), f"{release.domains_folder}/{domain}/"
    root, patterns = checkout.root, release.files(domain)
    if root is None:
        root, patterns = checkout.folder, [text.removeprefix(inside) for text in patterns if text.startswith(inside)]
    paths = [path for pattern in patterns for path in root.glob(pattern) if path.is_file()]
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}
