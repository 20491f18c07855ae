"""A task: who the user is and what they want, the starting state, and what must be true at the end.

The schema is tau2-bench's, so its task files load as they are. The last fields of `Task` are ours.
"""

from functools import cached_property
from hashlib import sha256
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from servers.core.message import PARTY, Message, Party, Role
from servers.core.state.store import Snapshot

Component = Literal["DB", "ENV_ASSERTION", "ACTION", "COMMUNICATE", "NL_ASSERTION"]
Difficulty = Literal["easy", "medium", "hard"]


class Action(BaseModel):
    """One of a task's reference actions: a call that a right solution makes."""

    action_id: str = ""
    requestor: Role = "assistant"
    name: str
    arguments: dict[str, Any] = Field(default_factory=dict)
    info: str | None = None
    compare_args: list[str] | None = None

    @property
    def party(self) -> Party:
        return PARTY[self.requestor]


class FunctionCall(BaseModel):
    """A call of one of the domain's set-up functions, or of a tool."""

    env_type: Role
    func_name: str
    arguments: dict[str, Any] = Field(default_factory=dict)


class Assertion(FunctionCall):
    assert_value: bool = True
    message: str | None = None


class Criteria(BaseModel):
    actions: list[Action] | None = None
    env_assertions: list[Assertion] | None = None
    communicate_info: list[str] | None = None
    nl_assertions: list[str] | None = None
    reward_basis: list[Component] = ["DB", "COMMUNICATE"]


class InitialData(BaseModel):
    agent_data: dict[str, Any] | None = None
    user_data: dict[str, Any] | None = None


class InitialState(BaseModel):
    initialization_data: InitialData | None = None
    initialization_actions: list[FunctionCall] | None = None
    message_history: list[Message] | None = None


class Instructions(BaseModel):
    domain: str
    reason_for_call: str
    known_info: str | None = None
    unknown_info: str | None = None
    task_instructions: str


class UserScenario(BaseModel):
    persona: str | None = None
    instructions: Instructions | str


class Description(BaseModel):
    purpose: str | None = None
    relevant_policies: str | None = None
    notes: str | None = None


class ProposalCheck(BaseModel):
    """Something that the scripted user looks at before it agrees, such as the card or the item."""

    right: list[str]
    """Ways to name what the user wants. A proposal that has one of them passes."""
    wrong: list[str]
    """What might be named by mistake. A proposal that has one of these, and none of `right`, is turned down."""
    say: str
    """The correction. It holds only what a real customer would know."""


class Reaction(BaseModel):
    """What the scripted user says, once, on learning something from the agent."""

    when: list[str]
    """The agent's message must have one of these phrases."""
    say: str
    facts: dict[str, str] = Field(default_factory=dict)
    """From then on, these replace the request's facts of the same names."""


class Answer(BaseModel):
    """What the scripted user tells only when asked, in its own words."""

    about: list[str]
    """The agent's question must have one of these phrases."""
    say: str


class ScriptedRequest(BaseModel):
    """One thing that the scripted user asks for, in its own voice."""

    say: str
    facts: dict[str, str] = Field(default_factory=dict)
    """Given when asked for, by their name in ordinary words: `{"order id": "#W1"}`."""
    answers: list[Answer] = Field(default_factory=list)
    second_thought: str | None = None
    """Said in place of the first yes."""
    if_refused: str | None = None
    """Said once if the agent declines."""
    fallbacks: list[str] = Field(default_factory=list)
    """What the user wants instead. The next one is said each time that the agent declines, after `if_refused`."""
    preference: str | None = None
    """Said once if the agent says that the user cannot have everything, or asks which matters more."""
    reactions: list[Reaction] = Field(default_factory=list)
    checks: list[ProposalCheck] = Field(default_factory=list)
    trusts_agent: bool = False
    """The wish is a condition that the agent works out, so the user holds a proposal only against `checks`."""
    with_previous: bool = False
    """It is raised in the same message as the request before it, and the two are then open together."""


class Script(BaseModel):
    facts: dict[str, str] = Field(default_factory=dict)
    requests: list[ScriptedRequest]


class Task(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    description: Description | None = None
    user_scenario: UserScenario
    ticket: str | None = None
    initial_state: InitialState | None = None
    evaluation_criteria: Criteria | None = None
    user_tools: list[str] | None = None
    required_documents: list[str] | None = None
    issues: Any = Field(default=None, exclude=True)
    """tau2-bench's notes on a task's history. Only its leaderboard needs them, so they are neither saved nor hashed."""

    allowed_tools: list[str] | None = None
    """Exactly what the agent sees and may call. None means all of the suite's."""
    start_state: Snapshot | None = None
    """Whole records laid over the suite's database, before `initial_state`."""
    target_state: Snapshot | None = None
    """Whole records that must differ from the start at the end. It stands in for the outcome of the actions."""
    evidence: list[str] | None = None
    """Ids that the agent must have looked up, so that a request is not refused unseen."""
    script: Script | None = None
    tags: list[str] | None = None
    difficulty: Difficulty | None = None
    split: str | None = None
    suite: str | None = None
    """In a task file: the suite whose database, policy and tools the task needs, if not the default one."""
    original: dict[str, Any] | None = None
    """For a task of an installed tau2-bench: the whole of it, as the installation has it."""

    @property
    def criteria(self) -> Criteria:
        return self.evaluation_criteria or Criteria(reward_basis=[])

    @property
    def actions(self) -> list[Action]:
        return self.criteria.actions or []

    @property
    def history(self) -> list[Message]:
        return (self.initial_state and self.initial_state.message_history) or []

    @property
    def scenario_text(self) -> str:
        """Everything that the user is told about their case, to search in."""
        told = self.user_scenario.instructions
        parts = [told] if isinstance(told, str) else told.model_dump().values()
        return "\n".join(filter(None, [self.user_scenario.persona, *parts]))

    @property
    def needs_judge(self) -> bool:
        return bool(self.criteria.nl_assertions) and "NL_ASSERTION" in self.criteria.reward_basis

    @cached_property
    def hash(self) -> str:
        """Of the content. An id alone does not identify a task: other releases reuse the ids."""
        return sha256(self.model_dump_json(exclude_defaults=True).encode()).hexdigest()[:16]

    def without_answers(self) -> "Task":
        """What a simulated user may know."""
        return Task(id=self.id, user_scenario=self.user_scenario, ticket=self.ticket, script=self.script)
