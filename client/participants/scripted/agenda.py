"""What a message leaves open for this user, at this point of the conversation.

`hearing` goes by the words alone, and the same words mean different things at different times. "May I have your email?"
wants no yes from a user who has not said who they are, and "Is that all clear?" wants none once the work is done.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from client.participants.scripted import cues
from client.participants.scripted.facts import asked, identifying, requested, topic
from client.participants.scripted.hearing import Heard, Kind, Sentence, is_inquiry
from client.participants.scripted.lines import NO_THANKS, THAT_IS_ALL, YES
from client.participants.scripted.state import State
from client.participants.scripted.wish import asks_to_know, remedies, wanted_remedies
from client.participants.scripted.words import ideas, pattern

_SETTLED_FACT = re.compile(r"(?:yes|no|none|nobody|all|\d+)\b(?!-)")
_ABOUT_THE_AGENT = pattern(r"I|we|me|proceed|ahead")
_ABOUT_THE_USER = re.compile(
    r"(?i)(?:^|[,:-] |\b(?:and|so) )(?:have|has|had|did|do|does|are|is|was|were|can|could) (?!I|we)"
)
_ASSUMES = pattern(r"if|unless|assum\w+|presum\w+|provided|as long as|in case|I take it")
_YOU = pattern(r"your?")
_STILL_TO_DO = pattern(r"now|next|still|then|remain\w*")


@dataclass(frozen=True)
class Agenda:
    heard: Heard
    """With each sentence's kind as the conversation decides it."""
    state: State
    obeyed: Sequence[str]
    """The sentences that the user's tools were used for."""

    @classmethod
    def of(cls, heard: Heard, state: State, obeyed: Sequence[str]) -> "Agenda":
        literal = cls(heard, state, obeyed)
        sentences = [replace(sentence, kind=literal._kind(sentence)) for sentence in heard.sentences]
        return cls(replace(heard, sentences=sentences), state, obeyed)

    @property
    def questions(self) -> list[str]:
        return [sentence.text for sentence in self.heard.sentences if self._needs_words(sentence)]

    def proposals(self, in_passing: bool) -> list[Sentence]:
        """The sentences that wait for a yes. If nothing else is asked, so does "I will" or "That would cost"."""
        heard, state = self.heard, self.state
        asks = [s for s in heard.sentences if s.kind == "proposal" and (in_passing or not s.text.startswith("Once"))]
        if not state.is_identified and any(identifying(text, state) for text in self.questions):
            return [s for s in asks if "$" in heard.text and remedies(heard.text)]  # "Shall we start? Your name?"
        if not (state.has_outcome or heard.done or heard.refusals):  # "Any other items to swap?" comes before the swap
            more = [s for s in heard.sentences if s.kind == "closing" and "?" in s.text]
            asks += [s for s in more if remedies(s.text) & wanted_remedies(state)]
        intents = [s for s in heard.sentences if s.intends and not s.text.startswith("If ")]
        if hand_over := next((s for s in heard.sentences if s.kind == "hand_over"), None):
            # After an offer of a hand-over, "Would you like that?" is about the hand-over.
            has_plan = any(remedies(s.text) and not s.refuses for s in intents)
            return [s for s in asks if has_plan or s.start < hand_over.start or remedies(s.text)]
        if asks or not in_passing or self.is_answered:
            return asks
        if heard.done or state.refusals:
            return [s for s in intents if _STILL_TO_DO.search(s.text) or heard.refusals]
        undecided = heard.supposes and not (heard.refusals or state.agreed or cues.FINDS_NO_CASE.search(heard.text))
        return intents or (heard.sentences if undecided else [])

    @property
    def is_answered(self) -> bool:
        """Whether the user only wanted to know something, and has been given a figure."""
        state = self.state
        earlier = (turn.heard.text for turn in state.turns[-1:] if turn.said.startswith((NO_THANKS, THAT_IS_ALL)))
        told = " ".join([self.heard.text, *earlier])
        no_change = not wanted_remedies(state) or re.search(r"nothing changed|not (?:to )?change anything", state.wish)
        return bool(asks_to_know(state) and no_change and re.search(r"\d", told))

    @property
    def is_finished(self) -> bool:
        """After a yes, any report will do. But "I have added it" may only amend a proposal, and a payment may wait."""
        heard, after_yes = self.heard, self._follows_a_yes
        if cues.WAITS_FOR_USER.search(heard.text) or (cues.AMENDS.match(heard.text) and not after_yes):
            return False
        pending = heard.has_plan or heard.refusals or heard.of("proposal") or cues.FAILED.search(heard.text)
        return heard.done or (after_yes and bool(heard.of("statement")) and not pending)

    @property
    def hands_over(self) -> bool:
        """A message that settles nothing, and speaks of other staff, leaves the matter to them."""
        heard = self.heard
        if offers := heard.of("hand_over"):
            return bool(heard.refusals) or not (self.is_finished and all(text.startswith("If") for text in offers))
        return bool(cues.NAMES_STAFF.search(heard.text)) and not (
            heard.refusals or heard.done or self.state.has_outcome
        )

    @property
    def _follows_a_yes(self) -> bool:
        return YES in self.state.last_said

    def _kind(self, sentence: Sentence) -> Kind:
        if sentence.text in self.obeyed:  # "Restart the phone?" wants no yes
            is_order = sentence.kind == "proposal" and not _ABOUT_THE_AGENT.search(sentence.text.replace(" me", ""))
            return "statement" if is_order else sentence.kind
        if sentence.kind == "hand_over":
            return sentence.kind
        if self._wants_a_fact(sentence):
            return "question"
        if self._comes_after_the_end(sentence):
            return "closing"
        if self._is_small_talk(sentence):
            return "aside"
        return "proposal" if self._is_about_the_plan(sentence) else sentence.kind

    def _wants_a_fact(self, sentence: Sentence) -> bool:
        """A user who is not yet known takes a mention of their name or id as a request for it."""
        state, text = self.state, sentence.text
        if not (state.is_identified or self.heard.done or "$" in text) and identifying(text, state):
            if sentence.kind == "statement":
                return not state.has_outcome
            return not remedies(text) & wanted_remedies(state)
        untold = state.first_unsaid(*state.answers_to(text))
        is_open = sentence.kind == "closing" and "?" in text and not state.has_outcome  # "Any other circumstances?"
        if untold and (is_open or _ASSUMES.search(text)) and not sentence.offers:
            return True
        settled = {name: value for name, value in state.details.items() if _SETTLED_FACT.match(value)}
        return (
            sentence.kind == "proposal" and bool(untold or asked(text, settled)) and not _ABOUT_THE_AGENT.search(text)
        )

    def _has_an_answer(self, text: str) -> bool:
        return any(requested(text, self.state)) or bool(self.state.answers_to(text))

    def _comes_after_the_end(self, sentence: Sentence) -> bool:
        """A yes-or-no question straight after the report of success is only politeness, unless it offers a step.

        So is an offer of help in general, once the request is done or refused.
        """
        heard, text = self.heard, sentence.text
        is_settled = (
            heard.refusals or self.state.refusals or (self.state.has_outcome and heard.done) or self._follows_a_yes
        )
        in_general = cues.OFFERS_HELP.search(text) and not (remedies(text) or heard.options(text) or is_inquiry(text))
        if is_settled and in_general and "?" in text and not heard.has_plan and not cues.NOT_YET.search(text):
            return sentence is heard.sentences[-1] and sentence.text not in self.obeyed
        report = Heard("", [s for s in self.heard.sentences if s.kind == "statement" and s.start < sentence.start][-1:])
        offers = sentence.offers or remedies(sentence.text) or _ABOUT_THE_AGENT.search(sentence.text)
        is_over = report.done and self.state.has_outcome and not self.heard.has_plan
        return sentence.kind == "proposal" and is_over and not offers

    def _is_small_talk(self, sentence: Sentence) -> bool:
        """A question that asks for no fact and no wish, and that the agent does not wait to have answered."""
        heard, text = self.heard, sentence.text
        later = [s for s in heard.sentences if s.start > sentence.start]
        if later and cues.TAG_QUESTION.search(text):
            return True
        if sentence.kind != "question" or "?" not in text or sentence.marker or cues.ABOUT_THE_WISH.search(text):
            return False
        if self._has_an_answer(text) or not topic(text):
            return False
        if self.is_finished and self.state.agreed:
            return bool(later) or heard.done
        if is_inquiry(text) and len(set(topic(text)) & set(ideas(self.state.request))) > 1:
            return False
        goes_on = later and ("?" not in later[0].text or not _YOU.search(text))
        return bool(goes_on and (heard.refusals or any(s.kind != "statement" or self._wants_a_fact(s) for s in later)))

    def _is_about_the_plan(self, sentence: Sentence) -> bool:
        """A yes-or-no question that follows an offer or a price asks for a go-ahead, whatever its words."""
        heard, text = self.heard, sentence.text
        if sentence.kind != "question" or "?" not in text or is_inquiry(text) or heard.options(text):
            return False
        so_far = Heard("", [s for s in heard.sentences if s.start <= sentence.start])
        has_terms = so_far.refusals or any("$" in s.text or (s.intends and remedies(s.text)) for s in so_far.sentences)
        return bool(has_terms) and not (self._has_an_answer(text) or _ABOUT_THE_USER.search(text) or so_far.done)

    def _needs_words(self, sentence: Sentence) -> bool:
        """Whether it is a question that no tool has settled, and no parting advice such as "Please keep the email"."""
        text, facts = sentence.text, self.state.facts
        if sentence.kind != "question":  # "Reply yes, and tell me which card" is a question too
            return sentence.kind == "proposal" and is_inquiry(text) and bool(asked(text, facts))
        if text in self.obeyed:
            return "?" in text and bool(asked(text, {k: v for k, v in facts.items() if len(ideas(k)) == 1}))
        asks = "?" in text or is_inquiry(text) or sentence.lead or self.state.answers_to(text)
        return bool(asks) or not (self.heard.done or self.obeyed)
