"""The same words mean different things before the user is known, after a plan, and once the work is done."""

import pytest

from client.participants.scripted.lines import (
    DOES_IT_MATTER,
    LEAVE_IT,
    NO_PREFERENCE,
    NOT_SURE,
    THAT_IS_ALL,
    THAT_IS_RIGHT,
    TRANSFER_ME,
    YES,
)
from client.transcript import STOP
from servers.core.task import Answer, ScriptedRequest

ME = {"name": "Ada Quill", "zip code": "45402", "email": "ada@example.com"}
RETURN = ScriptedRequest(
    say="This is about order #W1234567. I want to return the lamp.", facts={"order id": "#W1234567"}
)
FAULTY = RETURN.model_copy(update={"answers": [Answer(about=["faulty", "damaged"], say="Yes, it flickers.")]})


@pytest.fixture
def stranger(chat):
    return chat("retail", RETURN, facts=ME)


@pytest.fixture
def user(stranger):
    stranger("What is your email?")
    return stranger


@pytest.mark.parametrize(
    "request_",
    [
        "Before I review the order, may I please have the email on your account?",
        "Can I grab your email to get started?",
        "I can't open anything without your email. What is it?",
        "I'll wait for your email address.",
        "Congrats on the move! How's the unpacking going? Send me your email and I'll pull that up.",
        "Your email, or else your name and zip code, please.",
        "Let me find you first. Which email do you use?",
        "Give me your email (or your name and zip), and I'll pull it up.",
        "Could you give me your email? Your name and zip code work too.",
    ],
)
def test_an_unknown_user_takes_any_mention_of_an_id_as_a_request_for_it(stranger, request_):
    assert stranger(request_) == "Email: ada@example.com"


def test_it_tries_the_other_way_to_identify_itself_when_the_first_fails(user):
    assert user("No match. Your email again, or your name and zip code?") == "Name: Ada Quill\nZip code: 45402"


@pytest.mark.parametrize(
    "proposal",
    [
        "I can take the lamp back, for $20. Do I have your authorization?",
        "That is $20 back for the lamp. Hit the button?",
        "Send the lamp back for a refund? No fee.",
        "I've lined it up. Ready when you are.",
        "I can note the return. Once it's done, it is final. OK to do that?",
        "The lamp goes back for $20. I'll wait for your OK.",
        "I can only make one return per order, so I'd send back just the lamp. Shall I?",
    ],
)
def test_whatever_asks_about_a_plan_gets_a_yes(user, proposal):
    assert user(proposal) == YES


@pytest.mark.parametrize(
    "question",
    ["Want to change anything, or do I file it?", "You get one return, so is the rug staying? Shall I file it?"],
)
def test_a_plan_that_asks_for_additions_is_told_that_there_are_none(user, question):
    assert user(f"The lamp goes back for $20. {question}").replace("\n", " ") == f"{THAT_IS_ALL} {YES}"


@pytest.mark.parametrize(
    "report",
    [
        "The return is in the system, and the label should reach your inbox within the hour or so.",
        "Your refund has been sent. May I be of further assistance?",
        "I've filed it. Is that all clear? Anything else you need?",
        "All done! Got your eye on a new lamp yet?",
        "And that's it! Painless, wasn't it? Enjoy your weekend.",
        "The return is filed. Can I help with more?",
        "Your gift card is now topped up and ready to use. Anything else?",
    ],
)
def test_after_a_yes_any_report_ends_the_request(user, report):
    assert user("Shall I file the return?") == YES
    assert user(report) == STOP


@pytest.mark.parametrize("news", ["Oops, I had the wrong price: it is $25. Still good?", "There was an error, sorry."])
def test_after_a_yes_it_stays_for_a_correction_or_a_failure(user, news):
    user("Shall I file the return?")
    assert user(news) != STOP


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("When did the parcel turn up?", NOT_SURE),
        ("Would you rather have it by post or by courier?", NO_PREFERENCE),
        ("Are you keeping the rug and the vase?", THAT_IS_ALL),
        ("I can only act on your own orders, so your sister would need to call.", STOP),
        ("I cannot take it back. Is there anything on your other orders I can help with?", STOP),
        ("Did you mean the tall lamp?", THAT_IS_RIGHT),
        ("You have two ways: (a) exchange the lamp, or (b) return it. Which one?", "Option b, please."),
        ("It is too late for that, so I'll leave the order alone, if that's all right?", LEAVE_IT),
        ("There is a flag on it that only our payments team can clear, so they'll pick up from here.", TRANSFER_ME),
    ],
)
def test_it_answers_in_kind(user, question, answer):
    assert user(question) == answer


@pytest.mark.parametrize(
    "plan",
    ["Here is what I'd do:\n- Add 4 GB and enable roaming.", "1. Buy 4 GB ($8), then switch roaming on."],
)
def test_it_takes_no_step_from_the_list_of_what_the_agent_will_do(chat, plan):
    user = chat("telecom", "We leave for Chile tonight, and need roaming on every line.")
    assert user(f"{plan}\nShall I go ahead?") == YES
    assert user.calls == []


@pytest.mark.parametrize("question", ["Is the phone used for work?", "When did the signal drop out?"])
def test_a_question_that_the_phone_cannot_answer_runs_no_check(chat, question):
    user = chat("telecom", "My mobile data is slow.")
    user(question)
    assert user.calls == []


@pytest.mark.parametrize("question", ["Who placed the order? I need their name.", "What is your spouse's email?"])
def test_it_does_not_give_its_own_details_for_somebody_elses(user, question):
    assert "ada" not in user(question).lower()


def test_it_takes_no_step_that_is_advised_for_later(chat):
    user = chat("telecom", "Please enable roaming on my line.")
    assert user("Roaming has been enabled. Remember to switch on data roaming once in Norway.") == STOP


def test_it_checks_the_thing_that_the_sentence_before_names(chat):
    user = chat("telecom", "My mobile data is slow.")
    user("I noticed a VPN. Can you check its status?")
    assert user.calls == [("check_vpn_status", {})]


@pytest.mark.parametrize(
    "question",
    [
        "Is the lamp faulty or damaged?",
        "Would you say that it is damaged? The window for faulty goods is longer.",
        "A few questions first:\n1. Is anything damaged? If so, which item, and since when?",
    ],
)
def test_a_scripts_answer_is_given_in_its_own_words_and_only_when_asked(chat, question):
    user = chat("retail", FAULTY, facts=ME)
    assert user("What is your email?") == "Email: ada@example.com"
    assert user(question) == "Yes, it flickers."
    assert user("Shall I return the faulty lamp?") == YES


@pytest.mark.parametrize("aside", ["Is it faulty?", "I assume that it is not damaged.", "If it is faulty, say so."])
def test_it_holds_back_its_yes_to_a_proposal_that_was_made_without_an_answer(chat, aside):
    user = chat("retail", FAULTY, facts=ME)
    user("What is your email?")
    assert user(f"The refund is $20. {aside} Shall I file it?") == f"Yes, it flickers.\n{DOES_IT_MATTER}"
    assert user("No, it is the same. Shall I file it?") == YES


@pytest.mark.parametrize(
    ("proposal", "agrees"),
    [
        ("That is over the maximum, so it would be denied. Would you still like me to put it in?", True),
        ("It cannot be approved, but I would log the $900 request and mark it denied. All right?", True),
        ("That is not allowed, but I can ask for the maximum. Shall I?", False),
        ("I cannot do $900. Shall I ask for $500 instead?", False),
    ],
)
def test_a_user_who_wants_exactly_one_sum_takes_that_and_no_other(chat, proposal, agrees):
    user = chat("banking", "I'd like my limit raised by $900. Please put in the request for exactly that.")
    assert (user(proposal) == YES) == agrees


def test_it_knows_which_card_paid_for_a_reservation(chat):
    names = chat("airline", "Hello.").names
    trip = next(record for record in names.own if "reservation_id" in record)
    user = chat("airline", f"I want to cancel my reservation {trip['reservation_id']}.")
    paid_with = names.paid_with(trip["reservation_id"])
    assert user("The refund goes to your Diners card ending in 0000. Shall I cancel?").endswith(f"{paid_with}.")
    assert user(f"The refund goes to your {paid_with}. Shall I cancel?") == YES


def test_a_correction_comes_before_a_second_thought(chat):
    user = chat("retail", RETURN.model_copy(update={"second_thought": "Wait, the rug must go back too."}))
    assert "#W1234567" in user("Shall I return the lamp from order #W7654321?")
    assert user("Shall I return the lamp from order #W1234567?") == "Wait, the rug must go back too."


def test_a_price_that_is_named_only_for_comparison_does_not_break_its_limit(chat):
    user = chat("telecom", "I'd like as much extra data as possible for at most $15.")
    assert user("You can have 3 GB for $12 (4 GB would be $16). Shall I add it?") == YES


def test_it_does_not_plead_once_its_own_checks_have_solved_the_problem(chat):
    user = chat("telecom", ScriptedRequest(say="My mobile data is slow.", if_refused="Please make an exception."))
    user("Could you run a speed test for me and tell me what you get?")
    assert user("Excellent, so pages should load properly. Anything else?") == STOP


def test_it_does_not_object_to_a_price_at_which_the_agent_has_already_left_things_alone(chat):
    user = chat("airline", "I want to upgrade my trip, but only if that costs no more than $100 extra.")
    assert user("That would cost $120 extra, so I have left it as it is. Anything else?") == STOP


def test_it_knows_its_own_item_without_the_capital(chat):
    user = chat("retail", "I want to cancel just the Loafer. If that is not possible, cancel the whole order.")
    assert user("I can only cancel all of it (loafer and down vest). Shall I?") == YES


def test_it_answers_anything_else_before_a_hand_over(chat):
    user = chat("telecom", "Please resume my line.")
    said = user("I need to hand you to a colleague. Before I do, is there anything else you need?")
    assert said == "That is all. Yes, please transfer me."


def test_advice_after_a_refusal_gets_no_answer(chat):
    user = chat("retail", ScriptedRequest(say="I am returning the lamp. Add the rug.", if_refused="I insist."))
    assert user("I cannot add the rug.") == "I insist."
    assert user("Nothing is added once it is filed. Please send only the lamp.") == STOP
