"""From a problem to a task. A case is kept only if each twist, and a bulletin, changes the one right outcome."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce, wraps

from servers.banking.builtin.holdings import cents, charge, post
from servers.banking.builtin.library import document_id
from servers.banking.hard.case import CLOSED_DAYS, PRODUCTS_PROCEDURE, Case, Problem
from servers.banking.hard.grants import EVENT_DAYS
from servers.banking.hard.terms import Terms
from servers.banking.hard.twists import CIRCUMSTANCES, KINDS, OPEN_QUESTIONS, QUESTIONS, Twist
from servers.banking.money import balance
from servers.core.generation.scenarios import Draft, Request, Scenario
from servers.core.task import Answer, ScriptedRequest

TWISTS, MOST_DOCUMENTS = 3, 13
_SHOPS = ("CORNER BARBER", "PAWS ANIMAL CLINIC", "CITY PARKING", "TOOL RENTAL YARD", "STAR CINEMA", "SWIM CLUB")


def scenario(pose: Callable[[Case], Problem]) -> Scenario:
    """It draws cases until one will do. A task has only one such scenario."""

    @wraps(pose, assigned=["__name__"])
    def build(draft: Draft) -> Request:
        while True:
            case = Case(replace(draft, records={}))
            problem = pose(case)
            if (twists := _twists(case, problem)) and (request := _request(case, problem, twists)):
                for table, records in case.draft.records.items():
                    draft.records.setdefault(table, {}).update(records)
                return request

    return Scenario(build, group="all records")


def _outcome(problem: Problem, terms: Terms) -> str | None:
    solution = problem.solve(terms)
    return solution.outcome if solution else None


def _twists(case: Case, problem: Problem) -> list[Twist]:
    """Of a few kinds, the first candidate that changes the outcome."""
    terms, twists = case.terms(), list[Twist]()
    if _outcome(problem, terms) is None or len(terms.sheets) + len(terms.extras) > MOST_DOCUMENTS - TWISTS:
        return []
    for kind in case.draft.rng.sample(KINDS, len(KINDS)):
        before = _outcome(problem, terms)
        matter = (t for t in kind(case, problem) if _outcome(problem, t.applied(terms)) not in (before, None))
        if twist := next(matter, None):
            terms, twists = twist.applied(terms), [*twists, twist]
        if len(twists) == TWISTS:
            return twists
    return []


def _leave_traces(case: Case, twists: Sequence[Twist]) -> None:
    """They lie among everyday payments, one of which is a false hint, and some in the account that is now closed."""
    draft, rng = case.draft, case.draft.rng
    for shop in (*rng.sample(_SHOPS, 4), rng.choice([shop for shop, _ in CIRCUMSTANCES.values()])):
        post(draft, case.main, rng.randint(2, EVENT_DAYS), shop, -cents(draft, 9, 70), "debit_card_purchase")
    for twist in twists:
        age = rng.randint(CLOSED_DAYS + 5, EVENT_DAYS - 5)
        if twist.entry:
            post(draft, rng.choice((case.main, case.closed)), age, *twist.entry)
        elif twist.loses and twist.guide:
            charge(draft, case.cards()[twist.loses[0]], age, "LATE FEE", 29, "Fees", points=0)
    post(draft, case.closed, CLOSED_DAYS, "BALANCE PAID OUT ON CLOSING", -balance(case.closed), "withdrawal")


def _request(case: Case, problem: Problem, twists: Sequence[Twist]) -> Request | None:
    def terms_with(chosen: Sequence[Twist]) -> Terms:
        return reduce(lambda terms, twist: twist.applied(terms), chosen, plain)

    _leave_traces(case, twists)
    plain = case.terms()
    if not (solution := problem.solve(terms := terms_with(twists))) or not solution.actions:
        return None
    slips = {title: _outcome(problem, replace(terms, unread=[title])) for title in terms.extras}
    traps = {title: wrong for title, wrong in slips.items() if wrong != solution.outcome}
    if not any(title.startswith("Bulletin") for title in traps):
        return None
    misses = {t.note: _outcome(problem, terms_with([other for other in twists if other is not t])) for t in twists}
    needed = [title for trap in traps for title in terms.extras[trap]]
    errands = [step for twist in twists for step in twist.actions]
    titles = dict.fromkeys([problem.procedure, *[PRODUCTS_PROCEDURE] * bool(errands), *terms.sheets, *needed])
    suffice = _outcome(problem, replace(terms, unread=terms.extras.keys() - needed)) == solution.outcome
    if solution.outcome in misses.values() or not suffice or len(titles) > MOST_DOCUMENTS:
        return None
    script = _script(case, problem.script, twists)
    goal = f'This is your request. You say all of it at once, and volunteer nothing more: "{script.say}" '
    goal += f'Only if asked about it, you tell any of this: "{" ".join(a.say for a in script.answers[:-1])}" '
    if script.second_thought:
        goal += f'When you are first asked to confirm anything, this occurs to you: "{script.second_thought}" '
    notes = [f"{note} Missing this leads to: {wrong or 'another outcome'}." for note, wrong in misses.items()]
    notes += [f'Overlooking "{title}" leads to: {wrong or "another outcome"}.' for title, wrong in traps.items()]
    return Request(
        goal=goal + "You leave the sums to the agent, and accept what it finds in the records and the rules.",
        script=script,
        actions=[*case.look_ups(), *errands, *solution.actions],
        documents=list(map(document_id, titles)),
        tags=["misremembers", *(["change_of_mind"] if script.second_thought else [])],
        effort=5,
        solution=" ".join([f"The right outcome: {solution.outcome}.", *solution.working, *notes]),
    )


def _script(case: Case, script: ScriptedRequest, twists: Sequence[Twist]) -> ScriptedRequest:
    told = {subject: answer for twist in twists for subject, answer in twist.answers.items()}
    answers = [Answer(about=about.split("|"), say=told.get(name, no)) for name, (about, no) in QUESTIONS.items()]
    answers.append(Answer(about=["your employer", "do you work"], say=f"I work for {case.employer.title()}."))
    in_general = (
        " ".join(told[name] for name in (*CIRCUMSTANCES, "job") if name in told) or "Nothing else comes to mind."
    )
    fields = {
        "say": " ".join([*(twist.remark for twist in twists if twist.remark), script.say]),
        "answers": [*answers, Answer(about=OPEN_QUESTIONS, say=in_general)],
        "second_thought": next(filter(None, (twist.second_thought for twist in twists)), None),
        "trusts_agent": True,
    }
    return script.model_copy(update=fields)
