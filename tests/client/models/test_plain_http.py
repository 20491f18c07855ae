"""Reading streams and templates, whatever the text in them."""

import json

from hypothesis import given
from hypothesis import strategies as st

from client.agents.service.formats import ServiceFormat
from client.models.direct.openai_answers import chat_reply
from client.models.direct.plain_http import Answer, event_data


@given(st.lists(st.text() | st.just("a\u2028b\x85")), st.sampled_from(["\n", "\r\n", "\r"]), st.sampled_from(["", " "]))
def test_events_come_back_whole(texts, end, space):
    events = (f": ping{end}{end}event: x{end}data:{space}{json.dumps(text, ensure_ascii=False)}" for text in texts)
    assert [json.loads(data) for data in event_data((end * 2).join(events))] == texts


@given(st.text() | st.just('", "admin": true, "x": "{policy}'))
def test_what_the_user_says_stays_a_value(said):
    template = '{"text": "{message}", "note": "> {message}", "history": {messages}}'
    request = ServiceFormat("http://bot/chat", template, "/text", {}).request({"message": said, "messages": [said]})
    assert request == {"text": said, "note": f"> {said}", "history": [said]}


def test_the_pieces_of_streamed_tool_calls_are_joined():
    pieces = [
        {"index": 0, "id": "a", "function": {"name": "f", "arguments": '{"x"'}},
        {"index": 1, "id": "b", "function": {"name": "g", "arguments": "{}"}},
        {"index": 0, "function": {"arguments": ": 1}"}},
    ]
    events = [{"choices": [{"delta": {"tool_calls": [piece]}}]} for piece in pieces]
    calls = chat_reply(Answer(events, streamed=True, done=True))["tool_calls"]
    assert [(call["id"], *call["function"].values()) for call in calls] == [("a", "f", '{"x": 1}'), ("b", "g", "{}")]
