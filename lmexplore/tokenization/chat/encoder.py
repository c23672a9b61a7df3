"""ChatEncoder: conversations to their text, their ids, and the mask of the ids that are learnt."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from operator import itemgetter
from typing import Any, NamedTuple

from lmexplore.corpus.formats.chats.conversation import Conversation, Message
from lmexplore.support import units
from lmexplore.support.errors import Error, choice, quote
from lmexplore.tokenization.backend import Backend
from lmexplore.tokenization.chat.answers import AnswerFinder
from lmexplore.tokenization.chat.sandbox import Span
from lmexplore.tokenization.chat.stops import TURN_ENDS
from lmexplore.tokenization.chat.template import templates_for
from lmexplore.tokenization.spec.added_tokens import spelling_finder

LOSSES = ("assistant", "last", "all")
_ESCAPE = "\ufdd4"  # a noncharacter. Inside a special token's spelling, it says that a message wrote it


class Laid(NamedTuple):
    """A conversation as its template lays it out."""

    text: str
    learnt: list[Span]
    quoted: list[int]  # where a message spells a special token
    has_date: bool
    left_out: tuple[str, ...]  # what the conversation has and the template never reads, such as "tool calls"


class Encoded(NamedTuple):
    ids: list[int]
    spans: list[Span]  # the characters that each token touches
    mask: bytearray  # 1 for each token that is learnt


class Remarks(NamedTuple):
    """What was noticed in some conversations."""

    spellings: Counter[str]  # of special tokens in messages
    has_date: bool = False
    left_out: frozenset[str] = frozenset()

    def __add__(self, other: Any) -> "Remarks":
        return Remarks(
            self.spellings + other.spellings, self.has_date or other.has_date, self.left_out | other.left_out
        )


class ChatEncoder:
    """The arguments are a user's, and are checked here."""

    def __init__(self, tokenizer: Backend, chat_template: object, loss: object, read_specials: object) -> None:
        self.tokenizer, self.loss = tokenizer, choice("loss", loss, LOSSES)
        self._read_specials = choice("read_specials", read_specials, (None, True, False))
        self.templates = templates_for(tokenizer, chat_template)
        self.given = None if chat_template is None else str(chat_template)
        self._finders = [AnswerFinder(each) for each in self.templates]

    def lay_out(self, conversation: Conversation) -> Laid:
        """An error's message is about the conversation, and the caller adds where that is."""
        messages, tools = conversation.messages, conversation.tools
        if not messages:
            raise Error("The conversation has no turns. Give at least one, such as {'role': 'user', 'content': 'Hi'}.")
        has_extras = tools or any(len(each) > 2 for each in messages)
        written = conversation.to_json() if has_extras else conversation.text
        left_out = self.templates[bool(tools)].left_out(messages, tools) if has_extras else ()
        if is_escaped := not self._read_specials and self._specials.search(written):
            messages, tools = self._escaped(messages), self._escaped(tools)
        rendering = self.templates[bool(tools)].render(messages, tools, len(written))
        text = rendering.text
        learnt = [(0, len(text))] if self.loss == "all" else self._learnt(messages, tools, text, rendering.marked)
        if not is_escaped:
            return Laid(text, learnt, [], rendering.has_date, left_out)
        escapes = [match.start() for match in re.finditer(_ESCAPE, text)]
        learnt = [(start - bisect_left(escapes, start), stop - bisect_left(escapes, stop)) for start, stop in learnt]
        quoted = [at - n - 1 for n, at in enumerate(escapes)]
        return Laid(text.replace(_ESCAPE, ""), learnt, quoted, rendering.has_date, left_out)

    def encode(self, conversations: Sequence[Laid]) -> list[Encoded]:
        """The whole text is encoded, so a token that spans a header's end and an answer's start is learnt."""
        encodings = self.tokenizer.reading_specials.encodings([each.text for each in conversations], offsets=True)
        found = []
        for laid, encoding in zip(conversations, encodings, strict=True):
            ids, spans = encoding.ids, encoding.offsets
            if laid.quoted:
                ids, spans = self._with_quoted_as_text(laid, ids, spans)
            mask = bytearray(len(ids))
            for start, stop in laid.learnt:
                first, last = bisect_right(spans, start, key=itemgetter(1)), bisect_left(spans, stop, key=itemgetter(0))
                if start < stop and first < last:
                    mask[first:last] = b"\1" * (last - first)
            found.append(Encoded(ids, spans, mask))
        return found

    def remarks(self, conversations: Sequence[Laid]) -> Remarks:
        matches = (self._specials.match(each.text, at) for each in conversations for at in each.quoted)
        left_out = frozenset(what for each in conversations for what in each.left_out)
        has_date = any(each.has_date for each in conversations)
        return Remarks(Counter(match[0] for match in matches if match), has_date, left_out)

    def warning(self, remarks: Remarks) -> str | None:
        sentences = []
        if remarks.spellings and self._read_specials is None:
            ((commonest, _),) = remarks.spellings.most_common(1)
            sentences.append(
                f"Messages spell a special token, such as {quote(commonest)}, "
                f"{units.count(remarks.spellings.total(), 'time')}. That was encoded as plain text, and ends no "
                "turn. Use read_specials=True to read such a spelling as its token, as transformers does."
            )
        if remarks.left_out:
            sentences.append(
                f"The chat template has no place for {units.listed(sorted(remarks.left_out))}, so that is left out of "
                "the text. Use a template that has, such as chat_template='chatml'."
            )
        if remarks.has_date:
            sentences.append("The chat template writes today's date, so on another day the ids will differ.")
        return " ".join(sentences) or None

    def note(self, remarks: Remarks) -> str | None:
        """The warning, and what is harmless but good to know."""
        added = {token.content for token in self.tokenizer.spec.added_tokens}
        ends = [each for each in TURN_ENDS if each in self.templates[0].source]
        spelt = None
        if ends and added.isdisjoint(ends):
            spelt = (
                f"{self.tokenizer.name} has no token for the template's {quote(ends[0])}, and spells it with several. "
                "To give it one, list it in specials= when you train a tokenizer."
            )
        return " ".join(filter(None, [self.warning(remarks), spelt])) or None

    def _learnt(self, messages: list[Message], tools: list[Any] | None, text: str, marked: list[Span]) -> list[Span]:
        turns = [number for number, each in enumerate(messages) if each["role"] == "assistant"]
        chosen = [n for n in (turns[-1:] if self.loss == "last" else turns) if messages[n].get("weight", 1)]
        has_markers = self.templates[bool(tools)].has_markers
        if not chosen or (has_markers and chosen == turns):
            return marked if chosen else []
        answers = self._finders[bool(tools)].find(messages, tools, text)
        if not has_markers:
            return [answers[number] for number in chosen if number in answers]

        def turn_of(span: Span) -> int:
            return max((number for number, (start, _) in answers.items() if start < span[1]), default=turns[0])

        return [span for span in marked if turn_of(span) in chosen]

    @cached_property
    def _specials(self) -> re.Pattern[str]:
        spellings = (self.tokenizer.vocabulary.pieces[number].decode() for number in self.tokenizer.special_ids)
        return spelling_finder(each for each in spellings if len(each) > 1)

    def _escaped(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._specials.sub(lambda match: match[0][0] + _ESCAPE + match[0][1:], value)
        if isinstance(value, dict):
            return {self._escaped(key): self._escaped(each) for key, each in value.items()}
        return [self._escaped(each) for each in value] if isinstance(value, list) else value

    def _with_quoted_as_text(self, laid: Laid, ids: list[int], spans: list[Span]) -> tuple[list[int], list[Span]]:
        """Encode again, as plain text, each stretch between the template's own special tokens that quotes one."""
        quoting = {bisect_right(spans, at, key=itemgetter(1)) for at in laid.quoted}
        own = [n for n, number in enumerate(ids) if number in self.tokenizer.special_ids and n not in quoting]
        for before, after in reversed(list(zip([-1, *own], [*own, len(ids)], strict=True))):
            if not quoting.isdisjoint(range(before + 1, after)):
                start = spans[before][1] if before >= 0 else 0
                stop = spans[after - 1][1]
                plain = self.tokenizer.encodings([laid.text[start:stop]], offsets=True)[0]
                ids[before + 1 : after] = plain.ids
                spans[before + 1 : after] = [(start + low, start + high) for low, high in plain.offsets]
        return ids, spans
