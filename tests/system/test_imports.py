"""What import-linter cannot see: circles through a package's `__init__.py`, and imports made while a command runs."""

import subprocess
import sys
from graphlib import TopologicalSorter

import grimp

from tests.support.cli import evaluator

READ_RESULTS = """
import sys
from evaluator.cli import main

run = sys.argv[1]
for argv in (["grade", run], ["show", run], ["report", run], ["compare", run, run], ["export", run, "--format=tau2"]):
    assert main(argv) == 0, argv
    assert not {"mcp", "uvicorn"} & sys.modules.keys(), argv
"""


def test_no_module_imports_itself_through_others():
    graph = grimp.build_graph("client", "evaluator", "servers", exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert set(TopologicalSorter(imports).static_order()) == graph.modules  # a circle raises CycleError


def test_reading_saved_results_loads_neither_mcp_nor_uvicorn(tmp_path):
    assert evaluator("run", "--server", "mock", "--out", tmp_path / "run").status == 0
    finished = subprocess.run([sys.executable, "-c", READ_RESULTS, tmp_path / "run"], capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
