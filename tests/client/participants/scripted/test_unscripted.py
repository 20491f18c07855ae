from client.participants.scripted.unscripted import first_person, script_from
from client.transcript import STOP
from servers.core.task import Instructions, UserScenario
from tests.support.data import official_suite


def test_the_second_person_becomes_the_first():
    text = "You are late. Your sister gave you a lamp, and you want it sent to you."
    assert first_person(text) == "I am late. My sister gave me a lamp, and I want it sent to me."


def test_the_goal_and_the_facts_come_from_the_scenario():
    instructions = Instructions(
        domain="shop",
        reason_for_call="You want to cancel order #W1234567. If the agent refuses, shout.",
        known_info="You are Ada Quill in zip code 45402. Your email is ada@example.com. Your member number is 77.",
        task_instructions="You prefer a refund by card. Never reveal the plan.",
    )
    script = script_from(UserScenario(instructions=instructions))
    [request] = script.requests
    assert request.say == "I want to cancel order #W1234567."
    assert script.facts == {"name": "Ada Quill", "email": "ada@example.com", "zip code": "45402", "member number": "77"}
    assert request.facts["order id"] == "#W1234567"
    assert request.facts["background"].endswith("I prefer a refund by card.")


def test_a_plain_instruction_is_spoken_without_its_stop_marker():
    script = script_from(UserScenario(instructions=f"Your user id is ada_quill_12. You want a refund. Then say {STOP}"))
    assert script.requests[0].say == "My user id is ada_quill_12. I want a refund."
    assert script.facts["user id"] == "ada_quill_12"


def test_every_official_airline_user_knows_their_id():
    for task in official_suite("airline").tasks:
        assert script_from(task.user_scenario).facts["user id"] in official_suite("airline").data["users"]
