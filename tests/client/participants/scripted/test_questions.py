"""Whose detail a question asks for, how many, and what is no question at all."""

import pytest

from client.participants.scripted.lines import (
    IS_IT_SETTLED,
    LEAVE_IT,
    MORE_LATER,
    NO,
    NOTHING_ELSE_YET,
    THAT_IS_ALL,
    YES,
)
from client.transcript import STOP
from servers.core.task import Answer, Reaction, ScriptedRequest

ME = {"name": "Ada Quill", "email": "a@example.com", "phone number": "555-000-1111", "date of birth": "1980-02-03"}


@pytest.mark.parametrize(
    "question",
    [
        "What's the number of the phone that has no service?",
        "Which number is this on?",
        "Which line has slow data?",
        "What is the phone number you are calling from, so I can find your account?",
        "Could you tell me the mobile number that has trouble with roaming?",
        "To check your data plan, what's your phone number?",
        "Can I have your number, please?",
        "Can you give me the number you're calling from?",
        "Thanks for calling, what is your phone number?",
    ],
)
def test_it_gives_the_number_of_the_line_and_runs_no_check(chat, question):
    user = chat("telecom", "My phone has no service.", facts=ME)
    assert (user(question), user.calls) == ("Phone number: 555-000-1111", [])


@pytest.mark.parametrize(
    ("question", "given"),
    [
        ("Could I have your name and Nils's date of birth?", ["Ada Quill", "1997-02-08"]),
        ("When was Nils born?", ["1997-02-08"]),
        ("I need your date of birth and Nils's date of birth.", ["1980-02-03", "1997-02-08"]),
        ("Please give your name, and two of these: date of birth, email, phone number.", list(ME.values())[:3]),
        ("I need any two of these:\n- date of birth\n- email\n- phone number", ["1980-02-03", "a@example.com"]),
    ],
)
def test_it_gives_the_right_persons_details_and_only_as_many_as_are_wanted(chat, question, given):
    facts = {} if "two" in question else {"new passenger's date of birth": "1997-02-08"}
    user = chat("airline", ScriptedRequest(say="Give my seat to Nils.", facts=facts), facts=ME)
    assert [line.partition(": ")[2] for line in user(question).splitlines()] == given


@pytest.mark.parametrize(
    ("proposal", "answer"),
    [
        ("That is $432 on your Amex. Shall I book it?", NO),
        ("That is $432 on Visa 1111. Shall I book it?", NO),
        ("I'll refund $286 to your Visa, and charge $432 to the Amex. OK?", NO),
        ("I'll refund $286 to your Amex, and charge $432 to Visa 7202. OK?", YES),
        ("I can cancel it, with $286 to your Amex. OK?", YES),
    ],
)
def test_a_user_who_trusts_the_agent_still_knows_its_card(chat, proposal, answer):
    facts = {"payment method": "the Visa card ending in 7202"}
    user = chat("airline", ScriptedRequest(say="Rebook my trip.", facts=facts, trusts_agent=True))
    assert user(proposal).startswith(answer)


def test_it_leaves_when_the_agent_stands_by_a_refusal(chat):
    user = chat("retail", ScriptedRequest(say="Cancel my order.", if_refused="Please?"))
    assert user("I can't cancel it.") == "Please?"
    assert user("I do understand how you feel about this, and I am truly sorry, but rules are rules.") == STOP


def test_it_takes_no_voucher_for_a_refused_request(chat):
    user = chat("telecom", "Can you allow roaming on my line?")
    assert user("I can't do that. If you'd like, I can issue a $20 voucher.").endswith(LEAVE_IT)


def test_it_understands_a_bare_figure_that_it_asked_for(chat):
    assert chat("airline", "Upgrade my trip. I want to be told the cost.")("Our records show 1381.") == IS_IT_SETTLED


@pytest.mark.parametrize("question", ["Any last changes, or shall I lock it in?", "Any other items to swap?"])
def test_it_stays_for_a_last_question_before_the_write(chat, question):
    assert chat("retail", "I want the lamp swapped.")(question) == f"{THAT_IS_ALL} {YES}"


@pytest.mark.parametrize(("later", "answer"), [([], NOTHING_ELSE_YET), (["Close my card."], MORE_LATER)])
def test_anything_else_among_other_questions_is_answered_too(chat, later, answer):
    user = chat("banking", "Refund my overdraft fees.", *later, facts=ME)
    said = user("What is your email? And is there anything else you want done today?")
    assert said.splitlines() == ["Email: a@example.com", answer]


def test_any_other_is_a_question_if_the_script_has_an_answer(chat):
    answers = [Answer(about=["circumstances"], say="I am a student.")]
    user = chat("banking", ScriptedRequest(say="Refund my overdraft fees.", answers=answers))
    assert user("Are there any other circumstances that I should know of?") == "I am a student."


@pytest.mark.parametrize(
    "question",
    [
        "You mentioned your wife; who pays her?",
        "Your wife counts. Where does she work?",
        "Your wife counts. Does she have an employer, and if so, what is its full name?",
    ],
)
def test_the_sentence_before_says_whom_a_question_is_about(chat, question):
    answers = [Answer(about=["wife"], say="My wife works for a school.")]
    user = chat("banking", ScriptedRequest(say="Refund my overdraft fees.", answers=answers), facts=ME)
    assert user(question) == "My wife works for a school."


def test_an_answer_is_given_whole_when_it_opens_with_a_reaction(chat):
    news, whole = "One is a pram, please note.", "One is a pram, please note. The rest are bags."
    told = {"answers": [Answer(about=["pram"], say=whole)], "reactions": [Reaction(when=["pram"], say=news)]}
    assert chat("airline", ScriptedRequest(say="Add three pieces.", **told))("Is any of them a pram?") == whole


def test_it_checks_the_phone_when_asked_for_that_and_for_its_number(chat):
    user = chat("telecom", "My phone has no service.", facts=ME)
    said = user("What is your phone number, and is Wi-Fi Calling on?")
    assert "Wi-Fi Calling is" in said
    assert "555-000-1111" in said


def test_a_question_about_the_request_is_no_small_talk(chat):
    user = chat("airline", "Cancel my trip. Abel cannot make the dates.", facts=ME)
    said = user("What keeps Abel from making the dates? What is your email?")
    assert said.splitlines() == ["Abel cannot make the dates.", "Email: a@example.com"]


@pytest.mark.parametrize("aside", ["Please tell me first if you want any other change.", "Which color do you want?"])
def test_a_change_of_mind_does_not_come_with_the_old_wish(chat, aside):
    thought = "I will keep the shirt, and want the boot swapped instead."
    user = chat("retail", ScriptedRequest(say="I want the shirt swapped for the color red.", second_thought=thought))
    assert user(f"I can swap the shirt for $8. {aside} Shall I go ahead?") == thought


def test_it_leaves_on_hearing_that_things_work_again(chat):
    user = chat("telecom", "My mobile data is slow.")
    user("Please run a speed test.")
    assert user("Excellent is what we want, so your data is working again. Enjoy Vietnam!") == STOP
