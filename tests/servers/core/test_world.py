import pytest

from servers.core import Domain, InputError, Refusal, Suite, Task, World, tool


@tool("write")
def add(world: World, amount: int, fail: bool = False) -> dict:
    """Add to the counter.

    Args:
        amount: How much.
    """
    counter = world["counters"]["c"]
    counter["n"] += amount
    if fail:
        raise Refusal("Changed my mind")
    return counter


@tool("write")
def issue(world: World) -> str:
    return world.new_id("ticket")


@tool("write")
def broken(world: World) -> None:
    world["counters"]["c"]["n"] = 99
    raise KeyError("bug")


def world_with(*quirks, **task):
    domain = Domain("counter", {"counters": dict}, [add, issue, broken])
    suite = Suite(domain, {"counters": {"c": {"n": 0}}}, "", [], quirks=frozenset(quirks))
    return World(suite, Task(id="t", user_scenario={"instructions": ""}, **task))


def test_a_schema_comes_from_the_signature_and_the_docstring():
    assert add.text.description == "Add to the counter."
    assert add.schema["required"] == ["amount"]
    assert add.schema["properties"]["amount"] == {"title": "Amount", "type": "integer", "description": "How much."}


def test_arguments_are_converted_unless_the_suite_keeps_them_loose():
    assert world_with().call("agent", "add", {"amount": 2.0}).output == '{"n": 2}'
    assert world_with("loose_arguments").call("agent", "add", {"amount": 2.0}).output == '{"n": 2.0}'


@pytest.mark.parametrize("quirks", [(), ("loose_arguments",)])
@pytest.mark.parametrize("args", [{}, {"amount": 1, "extra": 1}, {"amount": "many"}])
def test_arguments_that_do_not_fit_are_a_tool_error(quirks, args):
    assert world_with(*quirks).call("agent", "add", args).error


def test_arguments_nested_too_deeply_are_refused():
    nested = []
    for _ in range(5_000):
        nested = [nested]
    assert "nested" in world_with("loose_arguments").call("agent", "add", {"amount": nested}).output


def test_a_number_too_long_to_print_is_refused_and_not_kept():
    world = world_with("loose_arguments", "partial_write")
    first, second = (world.call("agent", "add", {"amount": 10**4300 - 1}) for _ in range(2))
    assert (first.error, second.error, second.changes) == (False, True, [])


def test_a_refused_call_is_rolled_back_unless_the_suite_keeps_partial_writes():
    assert world_with().call("agent", "add", {"amount": 1, "fail": True}).changes == []
    assert world_with("partial_write").call("agent", "add", {"amount": 1, "fail": True}).changes[0].after == 1


def test_a_bug_in_a_tool_is_raised_and_leaves_no_write():
    world = world_with()
    with pytest.raises(KeyError):
        world.call("agent", "broken")
    assert world["counters"]["c"] == {"n": 0}


def test_allowed_tools_are_all_that_the_agent_sees_and_may_call():
    world = world_with(allowed_tools=["issue"])
    assert world.tools("agent") == [issue]
    assert world.call("agent", "add", {"amount": 1}).output == "Error: Tool 'add' not found."


def test_a_write_in_the_history_stands_though_its_tool_is_no_longer_allowed():
    history = [{"role": "assistant", "tool_calls": [{"name": "add", "arguments": {"amount": 3}}]}]
    world = world_with(allowed_tools=["issue"], initial_state={"message_history": history})
    assert (world["counters"]["c"], world.calls, world.tools("agent")) == ({"n": 3}, [], [issue])


def test_a_fork_goes_its_own_way_and_draws_the_same_ids():
    world = world_with()
    first = world.call("agent", "issue").output
    fork = world.fork()
    assert world.call("agent", "issue").output == fork.call("agent", "issue").output != first
    fork.call("agent", "add", {"amount": 1})
    assert (world.changes(), len(world.calls)) == ({}, 2)


def test_a_starting_state_that_cannot_be_built_names_the_task():
    steps = [{"env_type": "assistant", "func_name": "add", "arguments": {"amount": 1, "fail": True}}]
    with pytest.raises(InputError, match=r"task 't'.*Changed my mind"):
        world_with(initial_state={"initialization_actions": steps})
