"""Fixed text of a conversation: above all, what each party is told before it starts."""

import re
from textwrap import indent

from servers.core.task import Instructions, UserScenario
from servers.core.wording import Wording

APOLOGY = "I am sorry, but I cannot help with that."
"""All that the agent that does nothing says."""


def fill(template: str, **values: str) -> str:
    """Replace `{name}` placeholders in one pass, so that other braces, and braces in the values, stay as they are."""
    return re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), template)


def agent_prompt(wording: Wording, policy: str, ticket: str | None = None) -> str:
    return fill(wording.agent, policy=policy) if ticket is None else fill(wording.solo, policy=policy, ticket=ticket)


def user_prompt(wording: Wording, scenario: UserScenario, has_tools: bool) -> str:
    text = instructions_text(scenario.instructions) if wording.plain_scenario else scenario_text(scenario)
    return fill(wording.user_with_tools if has_tools else wording.user, scenario=text)


def scenario_text(scenario: UserScenario) -> str:
    return _labelled({"Persona": scenario.persona, "Instructions": instructions_text(scenario.instructions)})


def instructions_text(instructions: Instructions | str) -> str:
    if isinstance(instructions, str):
        return instructions
    parts = {
        "Reason for call": instructions.reason_for_call,
        "Known info": instructions.known_info,
        "Unknown info": instructions.unknown_info,
        "Task instructions": instructions.task_instructions,
    }
    return f"Domain: {instructions.domain}\n{_labelled(parts)}"


def _labelled(parts: dict[str, str | None]) -> str:
    return "\n".join(f"{label}:\n" + indent(text, "\t") for label, text in parts.items() if text is not None)
