import pytest

from tests.support.conformance import check_cases, check_tools
from tests.support.data import official_suite


@pytest.mark.anyio
async def test_every_conformance_case_holds_through_mcp():
    await check_cases("mock", official_suite("mock"))


def test_tools_are_the_references():
    check_tools("mock", official_suite("mock"))


def test_solo_mode_leaves_out_tasks_with_talk_in_their_history_or_nothing_to_do():
    every, solo = ({task.id for task in official_suite("mock", solo=solo).tasks} for solo in (False, True))
    assert every - solo == {
        "create_task_1_nl_eval",
        "update_task_with_message_history",
        "update_task_with_history_and_env_assertions",
    }
