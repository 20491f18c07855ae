import pytest
from hypothesis import given
from hypothesis import strategies as st

from client.participants.scripted.lines import NOT_SURE, YES
from client.participants.scripted.replies import MAX_TURNS
from client.participants.scripted.scripted import next_move
from client.transcript import STOP
from servers.core.task import Script, ScriptedRequest
from tests.support.data import builtin_suite

ME = {"name": "Ada Quill", "zip code": "45402", "user id": "ada_9", "date of birth": "1980-02-03"}
RETURN = ScriptedRequest(
    say="I want to return the lamp. I do not want a gift receipt.",
    facts={"order id": "#W1", "reason": "too dim", "payment method": "the Visa", "travel insurance": "no"},
)
PLEADING = RETURN.model_copy(update={"if_refused": "Are you sure?"})
SECOND = "How much is on my gift card?"


@pytest.fixture
def user(chat):
    return chat("retail", RETURN, SECOND, facts=ME)


def test_it_opens_with_its_first_request_alone(user):
    assert user.opening == RETURN.say


@pytest.mark.parametrize(
    ("question", "given"),
    [
        ("Order number?", ["#W1"]),
        ("zip?", ["45402"]),
        ("What's your postcode", ["45402"]),
        ("Could you confirm your DOB?", ["1980-02-03"]),
        ("May I ask why you are sending it back?", ["too dim"]),
        ("Which card should get the refund?", ["the Visa"]),
        ("Please share your customer ID so that I can find the order.", ["ada_9"]),
        ("Who am I speaking with?", ["Ada Quill"]),
        ("Could you verify your identity?", list(ME.values())),
        ("I'll need:\n\n1. **Your first and last name**\n2. **The order ID**", ["Ada Quill", "#W1"]),
        ('{"message": "Sure.\\nWhat is the order ID?"}', ["#W1"]),
    ],
)
def test_it_gives_the_facts_that_are_asked_for_and_no_others(user, question, given):
    answer = user(question)
    assert [value for value in [*ME.values(), "#W1", "too dim", "the Visa"] if value in answer] == given
    assert YES not in answer


def test_it_says_what_it_does_not_know_and_offers_what_it_does(user):
    answer = user("What is your e-mail address?")
    assert "I do not have the email" in answer
    assert "45402" in answer


def test_it_says_when_it_does_not_understand_and_gives_the_details_only_the_second_time(user):
    assert user("Is the shade made of linen?") == NOT_SURE
    answer = user("Is the shade made of linen?")
    assert all(value in answer for value in RETURN.facts.values())


@pytest.mark.parametrize(
    "proposal",
    [
        "Confirm?",
        "ok? y/n",
        "Shall I go ahead?",
        "Please reply yes to confirm. Once done, we can't cancel this again.",
        "Here it is:\n- Order ID: #W1\n- Refund: $20\n\nPlease reply **yes** to proceed, or tell me what to change.",
        "I have found the order. Once you confirm, I will submit the return.",
        "The shade cannot be returned, but I can return the lamp. Would you like me to proceed?",
    ],
)
def test_it_confirms_and_does_not_leave_in_the_same_breath(chat, proposal):
    answer = chat("retail", RETURN)(proposal)
    assert YES in answer
    assert STOP not in answer


def test_it_confirms_and_answers_in_one_message(user):
    answer = user("Do you want to proceed? Also, which payment method should I refund?")
    assert YES in answer
    assert "the Visa" in answer


@pytest.mark.parametrize(
    "offer",
    [
        "Would you like a gift receipt?",
        "Do you want trip protection?",
        "I can't accept this return. I can exchange it instead. Shall I go ahead?",
        "Would you like to keep it, or would you like me to proceed with cancelling?",
    ],
)
def test_it_does_not_agree_to_what_it_did_not_come_for(user, offer):
    assert "Yes" not in user(offer)


def test_a_second_thought_replaces_the_first_yes_only(chat):
    user = chat("retail", ScriptedRequest(say="Cancel it.", second_thought="Send it to Reno instead."))
    assert [user("Shall I proceed?"), user("Shall I proceed?")] == ["Send it to Reno instead.", YES]


@pytest.mark.parametrize("refusal", ["No.", "I'm afraid I can't do that. Anything else?", "It is not eligible."])
def test_it_pleads_once_and_then_moves_on(chat, refusal):
    user = chat("retail", PLEADING, SECOND)
    assert user(refusal) == "Are you sure?"
    assert user(refusal).endswith(SECOND)


def test_a_condition_is_not_a_refusal(chat):
    assert "#W1" in chat("retail", PLEADING)("I can't do that without your order number. Please provide it.")


@pytest.mark.parametrize("done", ["Done.", "Your return has been requested.", "Please keep the email. All set! Bye."])
def test_it_moves_on_when_a_request_is_done_and_leaves_after_the_last(user, done):
    assert user(done).endswith(SECOND)
    assert user("You have $40.") == STOP


@pytest.mark.parametrize("aside", ["I have verified your identity.", "One moment, please.", "I found order #W1."])
def test_it_stays_while_the_agent_is_still_at_work(chat, aside):
    assert STOP not in chat("retail", RETURN)(aside)


def test_it_accepts_a_hand_over_only_for_its_last_request(user):
    offer = "Shall I transfer you to a colleague?"
    assert user(offer) == f"Please do not transfer me. I have another request. {SECOND}"
    assert user(offer) == "Yes, please transfer me."
    assert user("You are being transferred to a human agent.") == STOP


def test_moving_money_is_not_a_hand_over(user):
    assert user("I have transferred $50 to your savings account.").endswith(SECOND)


def test_its_reply_depends_only_on_what_it_has_seen(chat):
    user = chat("retail", PLEADING, SECOND, facts=ME)
    for line in ("Name?", "I cannot.", "I cannot.", "Zip?"):
        user(line)
    for turn in reversed(range(1, len(user.seen), 2)):
        assert next_move(user.script, user.toolbox, user.seen[:turn]) == user.seen[turn].content


@pytest.mark.parametrize("domain", ["mock", "airline", "retail", "telecom", "banking"])
@pytest.mark.slow
def test_every_built_in_request_gives_up_its_facts_and_can_be_confirmed(chat, domain):
    user = chat(domain, "Hello.")
    for task in builtin_suite(domain).tasks:
        for request in task.script.requests:
            user.script, user.seen = Script(facts=task.script.facts, requests=[request]), []
            user("Hi!")
            for name, value in request.facts.items():
                assert value in user(f"Could you tell me the {name}?")
            assert (request.second_thought or YES) in user("Shall I go ahead with that? (yes/no)")


PIECES = [
    "Shall I proceed?",
    "Name?",
    "Restart it",
    "turn",
    " off ",
    "the VPN",
    ", and ",
    "\n- ",
    ":",
    "{",
    '"',
    "(",
    "}",
]
PIECES += ["toggle_data", "grant_app_permission(", "app_name=", "Please ", "I can't", "One moment."]


@given(st.lists(st.lists(st.sampled_from(PIECES) | st.text(max_size=5)).map("".join), min_size=1, max_size=3))
@pytest.mark.slow
def test_it_ends_whatever_the_agent_says(chat, lines):
    user = chat("telecom", "My phone has no service.", facts=ME)
    assert any(user(lines[turn % len(lines)]).endswith(STOP) for turn in range(MAX_TURNS))
