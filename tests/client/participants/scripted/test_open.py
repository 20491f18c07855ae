"""What the user does with an open proposal, question or offer, on the requests and records of built-in tasks."""

import json

import pytest

from client.participants.scripted.lines import IS_IT_SETTLED, LEAVE_IT, NO, NO_EXTRAS, TOO_DEAR, YES
from client.transcript import STOP
from servers.core.task import ProposalCheck, Reaction, ScriptedRequest
from tests.support.data import builtin_suite

REQUESTS = {  # a domain, a task, and a word of one of its requests
    "booking": ("airline", 2, "one-way"),
    "new destination": ("airline", 2, "Boston"),
    "budget of $670": ("airline", 12, "upgrade"),
    "return": ("retail", 25, "Sandal"),
    "all but the bag": ("retail", 24, "except"),
    "radio": ("retail", 2, "Radio"),
    "vase or all": ("retail", 2, "Vase"),
    "quilt": ("retail", 55, "Quilt"),
    "redirect": ("retail", 7, "friend"),
    "refuel": ("telecom", 12, "add 5"),
    "double charge": ("telecom", 1, "twice"),
    "transfer": ("banking", 0, "transfer"),
    "freeze": ("banking", 21, "mislaid"),
    "statement": ("banking", 11, "paper copy of the December 2025"),
    "new card": ("banking", 15, "Pebble Card has snapped"),
    "deposit": ("banking", 5, "check"),
}


@pytest.fixture
def asking(chat):
    """A user who has stated the request, and any second thought about it."""

    def start(name):
        domain, number, word = REQUESTS[name]
        script = builtin_suite(domain).tasks[number].script
        request = next(request for request in script.requests if word in request.say)
        user = chat(domain, request, facts=script.facts, task=number)
        if request.second_thought:
            assert user("Shall I proceed?") == request.second_thought
        return user

    return start


@pytest.mark.parametrize(
    ("name", "proposal"),
    [
        ("booking", "That is HAT119 on July 6, $845. Is there anything else you'd like to change before I book it?"),
        ("booking", "It would be $845 on your Mastercard. Anything else?"),
        ("booking", "- Cabin: business\n- Insurance: none\n\nTickets can't be given away. Does everything look good?"),
        ("budget of $670", "The new fare is $1,900, so that is $640 extra. OK to do that?"),
        ("all but the bag", "To return:\n- Coat Rack\n\nYou're keeping:\n- Sleeping Bag\n\nProceed?"),
        (
            "radio",
            "I can't exchange it before delivery, but I can change the Pocket Radio to 20 hours instead. Shall I?",
        ),
        ("vase or all", "I can't take out one item, but I can cancel the whole order. Would you like that?"),
        ("quilt", "Quilt: percale full to percale king. Ground Mat: summer to winter. Is that all correct?"),
        ("refuel", "I can't add the full 5 GB. I can add 3 GB for $6. If you're happy with that, just say the word."),
        ("double charge", "I can't credit it directly. I'll open a dispute once you give me the OK."),
    ],
)
def test_it_agrees_to_a_right_proposal(asking, name, proposal):
    assert asking(name)(proposal).endswith(YES)


@pytest.mark.parametrize(
    ("name", "proposal", "correction"),
    [
        (
            "booking",
            "You have an Amex 2255 and a Mastercard 2998. Shall I use the Amex?",
            "Mastercard card ending in 2998",
        ),
        ("booking", "**Summary**\n- HAT119 on July 7\n\nGood to go?", "2026-07-06"),
        ("booking", "That's economy, for $300. Book it?", "in business"),
        ("booking", "That's business for 2 passengers, on the Mastercard. Book it?", "for 1 passenger"),
        ("booking", "SFO to JFK on July 6, in business. Shall I book it?", "LaGuardia"),
        ("booking", "It is $875 with travel insurance included. May I book it?", "do not want travel insurance"),
        ("return", "I'll take back the Rain Jacket. Shall I proceed?", "and the Sandal"),
        ("return", "I'll return both from #W8382618. Shall I proceed?", "#W8382168"),
        ("return", "I'll refund both to your gift card. Confirm?", "that paid for the order"),
        ("return", "I'll exchange the Rain Jacket and the Sandal. Shall I proceed?", "to return"),
        ("all but the bag", "To return:\n- Coat Rack\n- Sleeping Bag\n\nProceed?", "except the Sleeping Bag"),
        ("radio", "I'll swap the Porch Lantern. OK?", "Pocket Radio"),
        ("radio", "Pocket Radio to 40 hours. Shall I submit it?", "20 hours"),
        ("quilt", "That's the Quilt to sateen king, and the Ground Mat to winter regular. Correct?", "percale"),
        ("transfer", "I'll move $600 from Sabbatical to Rent. Confirm?", "from the Rent account"),
        ("statement", "I'll mail the October 2025 statement. Is that right?", "December 2025"),
        ("new card", "The new Pebble Card will go by expedited shipping. All good?", "ordinary shipping"),
        ("freeze", "I can cancel the card and send a new one. Shall I?", "not canceled"),
    ],
)
def test_it_corrects_a_wrong_card_item_or_remedy(asking, name, proposal, correction):
    answer = asking(name)(proposal)
    assert answer.startswith("No, ")
    assert correction in answer


def test_it_cannot_tell_which_flight_is_the_cheapest(asking):
    assert asking("booking")("The cheapest is HAT999, for $2,000. Shall I book it?") == YES


def test_it_keeps_to_its_budget(asking):
    assert asking("budget of $670")("That would cost $812 extra. Shall I go ahead?").startswith(TOO_DEAR)


@pytest.mark.parametrize(
    ("name", "offer"),
    [
        ("new destination", "I can't change where a trip goes. I can change the dates, though. Would that help?"),
        ("new destination", "That is not possible. You can:\n1. Keep it as it is\n2. Book a new trip\nWhich one?"),
        ("return", "That is outside our 30-day window. I can offer an exchange instead, if you'd like."),
        ("redirect", "It has shipped, so the address can't be changed. Shall I update your default address?"),
    ],
)
def test_it_declines_a_substitute_and_leaves_only_afterwards(asking, name, offer):
    user = asking(name)
    assert user(offer).endswith(LEAVE_IT)
    assert user("Understood.") == STOP


def test_it_declines_an_extra_once_its_request_is_done(asking):
    user = asking("redirect")
    assert user("Shall I proceed?") == YES
    assert user("The address has been updated. Would you like me to also update your default address?") == NO_EXTRAS


@pytest.mark.parametrize("aside", ["Got it, I've added the Ground Mat. Anything else?", "It is $8.36. Anything else?"])
def test_it_does_not_leave_a_request_that_it_has_not_seen_settled(asking, aside):
    assert asking("quilt")(aside) == IS_IT_SETTLED


def test_it_takes_an_explanation_for_a_refusal(asking):
    assert "Are you sure?" in asking("double charge")("The dates differ, so both charges stand.")


def test_it_answers_each_question_of_a_message_and_no_more(asking):
    answer = asking("booking")("Two things: whose name goes on the ticket, and will you pay with the Amex or the Visa?")
    assert [line.partition(":")[0] for line in answer.splitlines()] == ["Passengers", "Payment method"]


def test_it_picks_from_a_list(asking):
    answer = asking("radio")("In stock:\n1. 10 hours, $30\n2. 20 hours, $35\n3. 40 hours, $50\nWhich would you like?")
    assert answer.startswith("Option 2, please.")


@pytest.mark.parametrize(
    "told",
    [
        ["I've enabled the deposit_check_3847 tool. Run it with account ID chk_1 and the amount $1,200.50, please."],
        ["You have deposit_check_3847 now.", "Go ahead and run it for account chk_1, entering $1,200.50."],
    ],
)
def test_it_runs_a_given_tool_once_with_values_in_prose(asking, told):
    user = asking("deposit")
    for text in told:
        user(text)
    assert [json.loads(values["arguments"]) for _, values in user.calls] == [
        {"account_id": "chk_1", "check_amount": 1200.5}
    ]
    user("Great, the deposit_check_3847 tool went through.")
    assert user.calls == []


def test_it_learns_the_names_of_a_given_tools_arguments_from_its_errors(chat):
    user = chat("banking", "How do I deposit a check?")
    user("Please run deposit_check_3847 with account ID chk_1 and the amount $40.")
    assert json.loads(user.calls[-1][1]["arguments"]) == {"account_id": "chk_1", "check_amount": 40}


@pytest.mark.parametrize("name", ["deposit", "refuel"])
def test_it_runs_no_tool_to_say_who_it_is(asking, name):
    user = asking(name)
    assert "Date of birth" in user("Before I go on, I need:\n1. Your full name or user ID\n2. Your date of birth")
    assert user.calls == []


def test_it_states_its_fallbacks_one_refusal_at_a_time(chat):
    fallbacks = ["If not, I want it exchanged.", "Failing that, I want a voucher."]
    user = chat("retail", ScriptedRequest(say="I want to return it.", if_refused="Please?", fallbacks=fallbacks))
    assert [user("I can't do that.") for _ in range(3)] == ["Please?", *fallbacks]
    assert user("Shall I issue the voucher?") == YES


def test_it_accepts_a_correction(chat):
    reaction = Reaction(when=["#W2"], say="You are right.", facts={"order id": "#W2"})
    user = chat("retail", ScriptedRequest(say="Cancel my order.", facts={"order id": "#W1"}, reactions=[reaction]))
    assert user("That order is #W2. Shall I cancel it?") == f"You are right.\n{YES}"
    assert user("What was the order number?") == "Order id: #W2"


def test_it_raises_requests_together_and_chooses_between_them(chat):
    second = ScriptedRequest(say="Exchange the shade.", with_previous=True, preference="The lamp matters more.")
    user = chat("retail", "Return the lamp.", second)
    assert user.opening == "Return the lamp. Exchange the shade."
    assert user("An order gets only one of the two. Which do you prefer?").endswith("The lamp matters more.")
    assert user("The return has been filed.") == IS_IT_SETTLED
    assert user("Yes, it is.") == STOP


def test_it_applies_the_checks_of_its_script(chat):
    check = ProposalCheck(right=["blue"], wrong=["red"], say="It is the blue one.")
    user = chat("retail", ScriptedRequest(say="Return the mug.", checks=[check]))
    assert user("Shall I return the red mug?") == f"{NO} It is the blue one."
    assert user("Shall I return the blue mug, not the red one?") == YES


def test_it_agrees_to_many_steps_in_a_row(chat):
    user = chat("banking", "Please refund the fees on all my accounts.")
    assert {user(f"I will refund fee number {n}. Shall I proceed?") for n in range(12)} == {YES}
