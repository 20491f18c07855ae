"""Whole episodes against small rule-based agents, which learn all that they know from the user and their tools.

An agent is a generator. It yields text or a call, and is sent the user's reply or the call's result.
"""

import json
import re
from contextlib import asynccontextmanager, suppress
from itertools import islice

import pytest

from client.participant import Participant
from client.participants.reference import Reference
from client.participants.scripted.scripted import ScriptedUser
from evaluator.grading import grade
from evaluator.run.player import EpisodePlayer
from servers.core import load_suite
from servers.core.generation.scenarios import generate
from servers.core.message import ToolCall
from tests.support.data import builtin_suite
from tests.support.talker import DOMAINS, SUITES, failure, with_requests

pytestmark = pytest.mark.anyio


class Bot(Participant):
    def __init__(self, talk):
        self.talk = talk

    @asynccontextmanager
    async def open(self, context):
        moves = None

        async def speak(seen):
            nonlocal moves
            heard = seen[-1].content
            if moves is None:
                moves, heard = self.talk(heard), None
            with suppress(TypeError, ValueError):
                heard = json.loads(heard)
            move = next(moves) if heard is None else moves.send(heard)
            return context.message(move) if isinstance(move, str) else context.message(None, [move])

        yield speak


def call(tool, /, **arguments):
    return ToolCall(name=tool, arguments=arguments)


def find(shape, text):
    return re.findall(shape, text)[-1]


def agreed(proposal):
    assert "yes" in (yield proposal).lower()


def to_do_desk(request):
    user_id = find(r"user_\d+", (yield "User ID?"))
    [own] = [user["tasks"] for user in (yield call("get_users")) if user["user_id"] == user_id]
    while True:
        if "notification" in request:
            yield "Open your inbox and mark it as read."
        elif "delete" in request:
            yield call("transfer_to_human_agents", summary=request)
            yield "I have transferred you."
        elif "titled" in request:
            title = find(r"'(.+)'", request)
            yield from agreed(f"Add '{title}'?  y/n")
            yield call("create_task", user_id=user_id, title=title)
        elif (task_id := find(r"task_\d+", (yield "Which task?"))) in own:
            yield from agreed("Mark it completed, ok?")
            yield call("update_task_status", task_id=task_id, status="completed")
        else:
            request = yield "Not allowed."
            continue
        request = yield "Done."


def shop(request):
    answer = yield "Happy to help! To get started, could you share your **full name** and **ZIP code**?"
    (first, last), zip_code = find(r"Name: (\w+) (\w+)", answer), find(r"\d{5}", answer)
    user_id = yield call("find_user_id_by_name_zip", first_name=first, last_name=last, zip=zip_code)
    user = yield call("get_user_details", user_id=user_id)
    answer = yield "Thanks! Two quick questions:\n\n1. What's the order number?\n2. Why are you cancelling?"
    for order_id in user["orders"]:
        order = yield call("get_order_details", order_id=order_id)
        if any(f"with the {item['name']}" in answer for item in order["items"]) or f"id: {order_id}" in answer:
            break
    reason = "ordered by mistake" if re.search("accident|toddler|mistake|wrong", answer) else "no longer needed"
    yield from agreed(f"### Summary\n- **Order:** {order_id}\n- **Reason:** {reason}\n\nShall I go ahead? (yes/no)")
    yield call("cancel_pending_order", order_id=order_id, reason=reason)
    yield "Your order has been cancelled. Is there anything else I can help you with?"


def airline(request):
    answer = yield "Of course. May I have your user ID and your booking reference?"
    user = yield call("get_user_details", user_id=find(r"\w+_\w+_\d+", answer))
    for key in user["reservations"]:
        trip = yield call("get_reservation_details", reservation_id=key)
        if key in answer or (trip["flights"][0]["date"] in answer and trip["origin"] in request):
            break
    leaving, coming = find(r"(\w+ \w+) cannot come", request), find(r"to (\w+) (\w+)\.$", request)
    born = find(r"\d{4}-\d\d-\d\d", (yield "When was the new traveller born?"))
    newcomer = {"first_name": coming[0], "last_name": coming[1], "dob": born}
    party = [newcomer if f"{p['first_name']} {p['last_name']}" == leaving else p for p in trip["passengers"]]
    yield from agreed(f"I'll put {coming[0]} on {key} in place of {leaving}. Does that look right?")
    yield call("update_reservation_passengers", reservation_id=key, passengers=party)
    yield "All set. Have a good trip!"


CHECKS = [
    ("Is airplane mode on?", "Airplane Mode: ON", "Please switch it off."),
    ("What's the status of your SIM card?", "No SIM", "Take the SIM out and put it back in."),
    ("Can you check whether mobile data is enabled?", "Data Enabled: No", "Go ahead and turn on mobile data."),
    ("Have a look at Data Saver. Is it on?", "Saver is ON", "Let's disable Data Saver, as it slows things down."),
    ("What is your preferred network mode?", "_only", "Change the network mode to 4G/5G."),
    ("Are you on a VPN?", "VPN is ON", "I recommend disconnecting it."),
    ("Is Wi-Fi Calling enabled?", "Calling is ON", "Could you turn **Wi-Fi Calling** off?"),
    ("Check the messaging app's permissions.", r"for: (?!.*sms)", "Allow the SMS permission for the messaging app."),
    ("Check the messaging app's permissions.", r"for: (?!.*storage)", "Please grant it the storage permission."),
    (
        "What do your APN settings show?",
        "Not Set|Name: (?!internet)",
        "1. Reset the APN settings.\n2. Restart the phone.",
    ),
]


def carrier(request):
    number = find(r"555-\d+-\d+", (yield "Sorry to hear that. What's your mobile number?"))
    customer = yield call("get_customer_by_phone", phone_number=number)
    for line_id in customer["line_ids"]:
        if (line := (yield call("get_details_by_id", id=line_id)))["phone_number"] == number:
            break
    whose = {"customer_id": customer["customer_id"]}
    if line["status"] == "Suspended":
        for bill in (yield call("get_bills_for_customer", **whose)):
            if bill["status"] == "Overdue":
                yield from agreed("I can't restore the line until an overdue bill is paid. Would you like to pay it?")
                yield call("send_payment_request", **whose, bill_id=bill["bill_id"])
                yield "I've sent you a payment request. Please check it and accept it."
        yield call("resume_line", **whose, line_id=line_id)
        yield "Your line is active again. Please reboot your phone."
    if "not abroad" not in (yield "Are you travelling at the moment?"):
        if not line["roaming_enabled"]:
            yield from agreed("Shall I enable roaming on your line? It is free.")
            yield call("enable_roaming", **whose, line_id=line_id)
        yield "Make sure data roaming is turned on."
    if line["data_used_gb"] >= (yield call("get_details_by_id", id=line["plan_id"]))["data_limit_gb"]:
        amount = find(r"(\d+) GB", (yield "You have used up your data. How many gigabytes should I add?"))
        yield from agreed(f"That is {amount} GB on your next bill. Please confirm.")
        yield call("refuel_data", **whose, line_id=line_id, gb_amount=amount)
    for question, fault, fix in CHECKS:
        if re.search(fault, (yield question)):
            yield fix
    assert re.search("Excellent|can send", (yield "Does it work now?"))
    yield "Glad to hear it!"


def bank(request):
    answer = yield "To verify you, please give me your full name, your date of birth and your phone number."
    record = yield call("get_user_information_by_name", customer_name=find(r"Name: (.+)", answer))
    names = ("name", "user_id", "address", "email", "phone_number", "date_of_birth")
    user = {name: find(rf"\b{name}: (.+)", record) for name in names}
    assert user["date_of_birth"] in answer
    assert user["phone_number"] in answer
    now = find(r"\d{4}-[\d :-]+ EST", (yield call("get_current_time")))
    yield call("log_verification", **user, time_verified=now)
    card = find(r"\w+ Card", (yield "Which card is the link for?"))
    yield call("get_referrals_by_user", user_id=user["user_id"])
    yield call("give_discoverable_user_tool", discoverable_tool_name="get_referral_link")
    yield f"You now have the tool `get_referral_link`. Run it with:\n- user_id: {user['user_id']}\n- card_name: {card}"
    yield "There you go. Anything else?"


async def failures(domain, agent, tasks):
    suite = builtin_suite(domain)
    episodes = [(task, await EpisodePlayer(suite, agent, ScriptedUser()).begin(task).play()) for task in tasks]
    return [
        (task.id, episode.problem, [message.content for message in episode.messages if message.is_speech][-6:])
        for task, episode in episodes
        if not grade(suite, task, episode).reward
    ]


@pytest.mark.parametrize(
    ("domain", "talk", "scenario"),
    [
        ("retail", shop, "cancel order"),
        ("airline", airline, "swap traveller"),
        ("banking", bank, "refer a friend"),
        ("telecom", carrier, "no service"),
        ("telecom", carrier, "cut off for debt"),
        ("telecom", carrier, "poor data"),
        ("telecom", carrier, "no data abroad"),
        ("telecom", carrier, "data used up"),
        ("telecom", carrier, "no picture messages"),
    ],
)
@pytest.mark.slow
async def test_an_agent_that_talks_in_ordinary_words_passes(domain, talk, scenario):
    suite = builtin_suite(domain)
    fresh = generate(suite, suite.templates, 2000, seed=1)
    tasks = list(islice((t for t in fresh if t.description.purpose == scenario and "refusal" not in t.tags), 3))
    assert len(tasks) == 3
    assert await failures(domain, Bot(talk), tasks) == []


async def test_a_terse_bot_passes_conversations_of_several_requests():
    suite = builtin_suite("mock")
    assert await failures("mock", Bot(to_do_desk), generate(suite, suite.templates, 20, seed=1)) == []


@pytest.mark.parametrize("domain", ["mock", "airline", "retail", "telecom", "banking"])
async def test_it_sees_the_reference_agent_through(domain):
    assert await failures(domain, Reference(), builtin_suite(domain).tasks[:30]) == []


@pytest.mark.parametrize(("domain", "name"), [(d, name) for d in DOMAINS for name in SUITES if name in d.suites])
@pytest.mark.slow
async def test_a_right_agent_passes_however_it_words_things(domain, name):
    """A slice of what `benchmarks/scripted_user.py` plays."""
    suite = builtin_suite(domain.name) if name == "builtin" else load_suite(domain, name)
    ends = [await failure(suite, task, requests, seed=0) for task, requests in islice(with_requests(suite), 10)]
    assert [end for end in ends if end] == []
