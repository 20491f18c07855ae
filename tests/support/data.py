"""The official data, conformance cases and recordings, which are not part of this repository."""

import os
from functools import cache
from importlib import import_module
from pathlib import Path

import pytest

from servers.core import SuiteOptions, load_suite

ROOT = Path(__file__).parents[2]
_DATA = Path(os.environ.get("TAU_MCP_TEST_DATA", ROOT.parent / "shared"))


def shared(relative):
    """A path in the test data. The calling test is skipped where there is none."""
    if not (_DATA / relative).exists():
        pytest.skip(f"needs {relative} from the official test data; name its folder in TAU_MCP_TEST_DATA")
    return _DATA / relative


@cache
def official_suite(domain, name="tau3", **options):
    return load_suite(import_module(f"servers.{domain}").DOMAIN, name, SuiteOptions(data=shared(name), **options))


@cache
def builtin_suite(domain, **options):
    return load_suite(import_module(f"servers.{domain}").DOMAIN, "builtin", SuiteOptions(**options))
