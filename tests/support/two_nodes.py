"""A real Ray cluster of two nodes, one CPU each, that listens on loopback and contacts nobody."""

import os
import subprocess
import sys
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from evaluator.run.workers.ray.connection import keeping_to_this_machine

pytest.importorskip("ray", reason="needs the extra `ray`")
psutil = pytest.importorskip("psutil", reason="comes with Ray")

NODES = """
import sys
from ray.cluster_utils import Cluster

cluster, small = Cluster(), {"node_ip_address": "127.0.0.1", "num_cpus": 1, "object_store_memory": 80 << 20}
cluster.add_node(include_dashboard=False, no_monitor=True, **small)
second = cluster.add_node(**small)
print(cluster.address, second.all_processes["raylet"][0].process.pid, flush=True)
sys.stdin.read()
"""
NO_REPORT = {"RAY_USAGE_STATS_REPORT_URL": ""}
"""Any head that `ray.init` did not start would tell Ray's makers that its usage statistics are off."""


@dataclass
class Cluster:
    address: str
    environment: dict
    second_node: psutil.Process

    def workers_of_second_node(self):
        return [child for child in self.second_node.children(recursive=True) if child.name().startswith("ray::Worker")]


@contextmanager
def two_nodes():
    with TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as home:  # the paths of sockets must be short
        environment = os.environ | keeping_to_this_machine(Path(home)) | NO_REPORT | {"RAY_TMPDIR": home}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([sys.executable, "-c", NODES], env=environment, cwd=home, **pipes) as nodes:
            try:
                address, pid = nodes.stdout.readline().split()
                yield Cluster(address, environment, psutil.Process(int(pid)))
            finally:
                kill_with_children(psutil.Process(nodes.pid))


def kill_with_children(parent):
    for process in [parent, *parent.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
