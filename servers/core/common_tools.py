"""Tools that several domains offer."""

from servers.core.arithmetic import evaluate
from servers.core.tool import tool
from servers.core.world import World


@tool("generic")
def calculate(world: World, expression: str) -> str:
    """Work out an arithmetic expression.

    Args:
        expression: Numbers, + - * /, parentheses and spaces, as in '(120 - 35.5) * 2'.
    """
    return str(round(evaluate(expression), 2))


@tool("generic")
def transfer_to_human_agents(world: World, summary: str) -> str:
    """Hand the user over to a person.

    Do this only if the user asks for one, or if the policy and your tools leave no way to solve the problem.

    Args:
        summary: The user's problem, in brief.
    """
    return "Transfer successful"


@tool("think")
def think(world: World, thought: str) -> str:
    """Note down a step of reasoning. It looks nothing up and changes nothing.

    Args:
        thought: What to note.
    """
    return ""


@tool("generic")
def done(world: World) -> str:
    """Close the ticket, once nothing is left to do."""
    return "###STOP###"
