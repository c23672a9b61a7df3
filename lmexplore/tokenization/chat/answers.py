"""Finds the assistant's turns in the text that any chat template wrote.

The conversation is rendered again, with a private mark on each side of every message. That shows where the messages
lie, even if an answer repeats the question or the template rewrites earlier turns. An answer then runs from the end of
the header that the template writes as a prompt, to the end of the token that closes the turn.
"""

import re
from functools import cached_property
from os.path import commonprefix
from typing import Any, NamedTuple

from lmexplore.corpus.formats.chats.conversation import Message
from lmexplore.support.errors import Error
from lmexplore.tokenization.chat.sandbox import Span
from lmexplore.tokenization.chat.stops import TURN_ENDS
from lmexplore.tokenization.chat.template import Template

# Unicode keeps these noncharacters for a program's own use. A mark is a kind, a message's number, and _END.
_START, _STOP, _CALL, _END = "\ufdd0\ufdd1\ufdd2\ufdd3"
_MARK = re.compile(f"([{_START}{_STOP}{_CALL}])(\\d+){_END}")
_TAG = re.compile(r"\s*(?:<[^<>]+>|\[[^\[\]]+\])")
_OPEN_TAG = re.compile(r"<[^<>]*$|\[[^\[\]]*$")
_NO_REASONING = re.compile(r"\s*(?:<think>\s*)?</think>\s*")
_REASONING_AT_END = re.compile(r"(?:<think>\s*)?(?:</think>\s*)?$")

Places = dict[tuple[str, int], int]  # by a mark's kind and number, where it first stands in the real text


class _Frame(NamedTuple):
    """What a template writes around a plain answer."""

    header: str  # before it
    closer: str  # after it, if another turn follows
    last_closer: str  # after it, at the end of the conversation
    can_prompt: bool  # whether add_generation_prompt does anything


class AnswerFinder:
    def __init__(self, template: Template) -> None:
        self._template = template
        self._prompts: dict[str, str] = {}  # by role: what the template writes from such a message up to an answer

    def find(self, messages: list[Message], tools: list[Any] | None, text: str) -> dict[int, Span]:
        """Where each of the assistant's turns lies in `text`, by the number of its message."""
        places = self._places(messages, tools, text)
        starts = sorted((at, number) for (kind, number), at in places.items() if kind == _START)
        answers, done = {}, 0
        for number, message in enumerate(messages):
            if message["role"] == "assistant":
                limit = next((at for at, later in starts if later > number and at >= done), len(text))
                if span := self._turn(messages, tools, number, text, places, done, limit):
                    answers[number], done = span, span[1]
            else:
                stop = places.get((_STOP, number), 0)
                is_moved = stop > places.get((_START, number + 1), stop)  # as a system prompt into the last question
                done = done if is_moved else max(done, stop)
        return answers

    def _turn(
        self, messages: list[Message], tools: Any, number: int, text: str, places: Places, done: int, limit: int
    ) -> Span | None:
        """The turn lies between `done` and `limit`. It is None if the template leaves it out."""
        own = [places[kind, number] for kind in (_START, _STOP, _CALL) if (kind, number) in places]
        if not own and messages[number]["content"].strip():
            return None
        inside = [at for at in own if done <= at <= limit]
        first = min(inside, default=limit)
        follows = number and messages[number - 1]["role"] != "assistant" and places.get((_STOP, number - 1)) == done
        if follows:
            start = done + len(_shared_start(self._prompt(messages[:number], tools), text[done:first]))
            if text.startswith(self._frame.header, start, first):  # After a tool, the prompt may lack the header.
                start += len(self._frame.header)
        else:
            at = text.find(self._frame.header, done, first) if self._frame.header else -1
            start = first if at < 0 else at + len(self._frame.header)
        if empty := _NO_REASONING.match(text, start, first):  # The template wrote it, and not the assistant.
            start = empty.end()
        if not inside and start == limit:
            return None
        return start, self._end(text, max(inside, default=start), limit)

    def _end(self, text: str, written: int, limit: int) -> int:
        """The end of the first closer after what the assistant wrote."""
        frame = self._frame
        if frame.last_closer.strip() and text[written:].strip() == frame.last_closer.strip():
            return len(text.rstrip())
        closer = frame.closer.strip() or frame.closer
        if closer and text.startswith(closer, written):
            return written + len(closer)
        found = ((text.find(each, written, limit), -len(each)) for each in (closer, *TURN_ENDS) if each)
        if ends := [each for each in found if each[0] >= 0]:
            at, length = min(ends)
            return at - length
        return len(text) if limit == len(text) else written

    def _places(self, messages: list[Message], tools: list[Any] | None, text: str) -> Places:
        """Marks must change nothing else. A template that looks at how a message starts gets fewer of them."""
        for is_careful in (False, True):
            marked = [_marked(each, number, is_careful) for number, each in enumerate(messages)]
            try:
                parts = _MARK.split(self._template.render(marked, tools, len(text)).text)
            except Error:
                continue
            if "".join(parts[::3]) == text:
                places: Places = {}
                at = 0
                for before, kind, number in zip(parts[::3], parts[1::3], parts[2::3], strict=False):
                    at += len(before)
                    places.setdefault((kind, int(number)), at)
                if places or not any(each["content"].strip() for each in messages):
                    return places
                raise Error(
                    "The chat template leaves out the text of every message, as one that is made for pictures may. "
                    "Give another chat_template=."
                )
        raise Error(
            "The chat template changes the messages' text, so the assistant's turns cannot be found in it. Put "
            "{% generation %} and {% endgeneration %} around them in the template, or use loss='all'."
        )

    def _prompt(self, before: list[Message], tools: list[Any] | None) -> str:
        role = before[-1]["role"]
        if role not in self._prompts:
            answer = [] if self._frame.can_prompt else [{"role": "assistant", "content": _END}]
            messages = [*before[:-1], before[-1] | {"content": _STOP}, *answer]
            text = self._template.render(messages, tools, sum(len(each["content"]) for each in before), True).text
            self._prompts[role] = text.rpartition(_STOP)[2].partition(_END)[0]
        return self._prompts[role]

    @cached_property
    def _frame(self) -> _Frame:
        turns = [{"role": role, "content": _END} for role in ("user", "assistant") * 2]
        asked, prompted = (self._template.render(turns[:1], prompts=each).text for each in (False, True))
        parts = self._template.render(turns).text.split(_END)
        before, between, last = parts[-4], parts[-3], parts[-1]
        if asked == prompted and _TAG.match(last):  # It may write a prompt at the end of every conversation.
            last = _first_tag(last)
        closer = _shared_start(last, between) or _first_tag(between)
        header = prompted[len(_common(asked, prompted)) :] if asked != prompted else before.removeprefix(closer)
        return _Frame(_REASONING_AT_END.sub("", header), closer, last, asked != prompted)


def _marked(message: Message, number: int, is_careful: bool) -> Message:
    """The marks go inside any whitespace, which a template may strip."""
    content = message["content"]
    text = content.strip()
    if text or not (is_careful or message["role"] == "assistant"):
        start, stop = f"{_START}{number}{_END}", f"{_STOP}{number}{_END}"
        if is_careful:
            start, stop = start * text[0].isalnum(), stop * (text[-1] not in ">]}")
        at = content.find(text)
        message = message | {"content": content[:at] + start + text + stop + content[at + len(text) :]}
    if "tool_calls" in message and not is_careful:
        *others, last = message["tool_calls"]
        function = last["function"] | {"name": f"{last['function']['name']}{_CALL}{number}{_END}"}
        message = message | {"tool_calls": [*others, last | {"function": function}]}
    return message


def _shared_start(first: str, second: str) -> str:
    """The start that both have, without half of a tag."""
    return first if second.startswith(first) else _OPEN_TAG.sub("", _common(first, second))


def _common(first: str, second: str) -> str:
    return commonprefix([first, second])  # noqa: RUF071 - these are texts, and no paths


def _first_tag(text: str) -> str:
    return match[0] if (match := _TAG.match(text)) else ""
