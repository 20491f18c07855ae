import pytest

from tests.support.conformance import check_cases, check_tools
from tests.support.data import official_suite


@pytest.mark.anyio
async def test_every_conformance_case_holds_through_mcp():
    await check_cases("mock", official_suite("mock"))


def test_tools_are_the_references():
    check_tools("mock", official_suite("mock"))
