"""What a first look at a customer misses. Each function gives the candidates for one kind of twist."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from servers.banking.builtin.holdings import of_card
from servers.banking.builtin.steps import use
from servers.banking.hard.case import Case, Problem
from servers.banking.hard.catalog import CHECKING, STATES
from servers.banking.hard.grants import amended_employers
from servers.banking.hard.terms import Terms
from servers.core.task import Action

CIRCUMSTANCES = {
    "veteran": ("VETERANS HALL", "I was in the Navy for six years."),
    "carer": ("HOME CARE SUPPLY", "I look after my elderly father at home."),
    "student": ("COLLEGE BOOKSTORE", "I take evening classes at the college."),
    "volunteer": ("FIRE AND RESCUE OUTFITTERS", "I'm a volunteer firefighter."),
    "disabled": ("MOBILITY AIDS DIRECT", "I have a disability, and use a wheelchair."),
}
"""Only the customer knows these. Each has a shop that hints at it, and what the customer says if asked."""
QUESTIONS = {
    "veteran": ("military|veteran|veterans|armed forces|served", "I've never been in the military."),
    "carer": ("carer|caregiver|care for|caring|home care|look after|relative", "I don't look after anyone."),
    "student": ("student|college|classes|school|study|studying", "I'm not a student."),
    "volunteer": ("volunteer|firefighter|responder|rescue", "I'm not a firefighter."),
    "disabled": ("disability|disabled|mobility", "I don't have a disability."),
    "spouse": ("married|spouse|husband|wife|partner's|partner work|household", "I'm single."),
    "job": ("severance|final settlement|laid off|lost a job|lost your job", "I've had no severance pay."),
    "home": ("second home|another home|property|parcel", "I own no property."),
}
"""By subject: the phrases that ask about it, and the answer of a customer whom it does not concern."""
OPEN_QUESTIONS = [
    f"{lead} {kind}circumstances"
    for lead in ("any", "any other", "me about your", "are your", "anything about your", "anything in your")
    for kind in ("", "personal ", "special ")
] + ["anything about you", "anything else about you", "anything about your", "anything else about your"]
"""The bare word would also match a narrow question that only begins by speaking of circumstances."""
_REMARKS = (
    "My {} told me to get in touch.",
    "I'm writing from my {}'s laptop.",
    "My {} and I were going through our finances last night.",
    "My {} has been nagging me about this for a week.",
)
_AFTERTHOUGHTS = (
    "Oh, hold on, something has only just come to mind.",
    "Wait, I've only just remembered something.",
    "Sorry, this has only just occurred to me.",
    "Hang on, there is something that I forgot to say.",
)
_CLOSINGS = (
    "I hardly use my {}, so please close it.",
    "I have too many cards. Please close the {} today.",
    "I can do without my {}. Please close it for me.",
)
_PURPOSES = ("the household bills", "holiday money", "the costs of my car", "gifts", "my hobbies", "vet bills")
_OPENINGS = (
    "I'd like a separate account for {}, so please open {} too. Its monthly fee is fine, and I'll fund it next week.",
    "I want to keep {} apart. Please open {} for me today. I don't mind the monthly fee, and it can start empty.",
    "I could use an account just for {}. Please open {} as well. I know it has a fee, and I'll put money in later.",
)


@dataclass(frozen=True)
class Twist:
    note: str
    """For the task's notes."""
    facts: tuple[str, ...] = ()
    gains: tuple[str, ...] = ()
    loses: tuple[str, ...] = ()
    """Products that begin or cease to count as held."""
    guide: str = ""
    """The document by which all this counts, if it needs one."""
    entry: tuple[str, int, str] | None = None
    """The description, amount and type of the transaction that shows it."""
    remark: str = ""
    answers: dict[str, str] = field(default_factory=dict)
    second_thought: str | None = None
    actions: list[Action] = field(default_factory=list)

    def applied(self, terms: Terms) -> Terms:
        if self.guide:
            widened, lapsed = (dict.fromkeys(names, self.guide) for names in (self.facts, self.loses))
            return replace(terms, widened=terms.widened | widened, lapsed=terms.lapsed | lapsed)
        products = [name for name in (*terms.products, *self.gains) if name not in self.loses]
        return replace(terms, products=products, facts=terms.facts.union(self.facts))


def _employers(case: Case) -> Iterator[tuple[str, tuple[str, str]]]:
    for name in case.draft.rng.sample(amended_employers(), 4):
        yield name, (f"employer:{name}", f"trade:{name.split()[-1]}")


def circumstance(case: Case, problem: Problem) -> Iterator[Twist]:
    for fact, (shop, answer) in case.draft.rng.sample(list(CIRCUMSTANCES.items()), len(CIRCUMSTANCES)):
        note = f'The payment to {shop} hints at what the customer says if asked: "{answer}"'
        yield Twist(note, (f"is:{fact}",), entry=(shop, -38, "debit_card_purchase"), answers={fact: answer})


def spouse(case: Case, problem: Problem) -> Iterator[Twist]:
    partner = case.draft.rng.choice(("husband", "wife"))
    remark = case.draft.rng.choice(_REMARKS).format(partner)
    for name, facts in _employers(case):
        answer = f"My {partner} works for {name.title()}."
        note = f'The customer mentions a {partner}, and says if asked: "{answer}"'
        yield Twist(note, facts, guide="Banking as a couple", remark=remark, answers={"spouse": answer})


def lost_job(case: Case, problem: Problem) -> Iterator[Twist]:
    for name, facts in _employers(case):
        yield Twist(
            f"The customer had a final settlement from {name}.",
            facts,
            guide="When a job ends",
            entry=(f"{name} FINAL SETTLEMENT", 1450, "direct_deposit"),
            answers={"job": f"{name.title()} let me go last year, with severance pay."},
        )


def second_home(case: Case, problem: Problem) -> Iterator[Twist]:
    for town in case.draft.rng.sample(list(STATES), 4):
        yield Twist(
            f"The customer paid property tax to {town}, {STATES[town]}.",
            (f"town:{town}", f"state:{STATES[town]}"),
            guide="Owning a second home",
            entry=(f"{town.upper()} PROPERTY TAX", -412, "bill_payment"),
            answers={"home": f"I pay property tax on a cottage in {town}, and nowhere else."},
        )


def late_fee(case: Case, problem: Problem) -> Iterator[Twist]:
    for name in case.cards():
        yield Twist(f"The {name} had a late fee, so it does not count as held.", loses=(name,), guide="Paying on time")


def errand(case: Case, problem: Problem) -> Iterator[Twist]:
    """A late request that changes which benefits the customer has."""
    rng = case.draft.rng
    lead = rng.choice(_AFTERTHOUGHTS)
    for card in problem.idle_cards:
        name = card["card_type"]
        yield Twist(
            f"The customer also closes the {name}, and loses the benefits that depend on it.",
            loses=(name,),
            second_thought=f"{lead} {rng.choice(_CLOSINGS).format(name)}",
            actions=use("close_credit_card_account_7834", **of_card(card)),
        )
    user_id = case.draft.customer["user_id"]
    for name in [] if problem.idle_cards else case.unheld(CHECKING)[:8]:
        yield Twist(
            f"The customer also opens {name}. That comes first, because its benefits then count for the claim.",
            gains=(name,),
            second_thought=f"{lead} {rng.choice(_OPENINGS).format(rng.choice(_PURPOSES), name)}",
            actions=use("open_bank_account_4821", user_id=user_id, account_type="checking", account_class=name),
        )


KINDS = (circumstance, spouse, lost_job, second_home, late_fee, errand)
