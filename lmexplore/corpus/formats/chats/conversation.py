"""Conversation: checked messages in the form that chat templates read, whatever form they came in."""

import json
import math
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from lmexplore.corpus.formats.field_values import LISTS, Number
from lmexplore.support.errors import Error, quote, suggest, valid_text

Message = dict[str, Any]

ROLES = {
    **{role: role for role in ("system", "developer", "user", "assistant", "tool", "function", "ipython")},
    **dict.fromkeys(("human", "prompter"), "user"),
    **dict.fromkeys(("gpt", "chatgpt", "model", "bot", "ai", "function_call", "tool_call"), "assistant"),
    **dict.fromkeys(("observation", "function_response", "tool_response"), "tool"),
}
REASONING_KEYS = ("reasoning_content", "thinking", "reasoning")  # the first is the one that is kept
_WEIGHT_KEYS = ("weight", "loss_weight", "train")
_READ_KEYS = {"role", "from", "content", "value", "tool_calls", "function_call", *REASONING_KEYS, *_WEIGHT_KEYS}
_PART_KEYS = ("text", "value", "content", "thinking", "refusal")
_SPEAKER = re.compile(r"(?:^|\n)(system|user|assistant|tool): ?", re.IGNORECASE)
_MEDIA = {"image", "audio", "video", "file", "document"}


class Conversation(NamedTuple):
    messages: list[Message]  # each has a role, and a str as its content
    tools: list[Any] | None = None
    n_media: int = 0  # the pictures, sounds and files that were left out of it

    @property
    def text(self) -> str:
        """The conversation as a document, in which each turn starts a line with its role."""
        return "\n".join(f"{message['role']}: {said(message)}" for message in self.messages)

    def to_json(self) -> str:
        return json.dumps([self.messages, self.tools], ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> "Conversation":
        return cls(*json.loads(text))


def said(message: Message) -> str:
    """A turn's reasoning, content and tool calls, as text."""
    if len(message) == 2:
        return str(message["content"])
    calls = [json.dumps(call.get("function", call), ensure_ascii=False) for call in message.get("tool_calls", ())]
    return "\n".join(filter(None, [message.get("reasoning_content"), message["content"], *calls]))


def has_speakers(text: str) -> bool:
    """Whether some line starts with a role, as in `Conversation.text`."""
    return bool(_SPEAKER.search(text))


def typed_messages(text: str) -> list[Message]:
    """The turns of a text in the form of `Conversation.text`. What comes before the first role is the user's."""
    before, *parts = _SPEAKER.split(text)
    turns = [("user", before)] * bool(before.strip()) + list(zip(parts[::2], parts[1::2], strict=True))
    return [{"role": role.lower(), "content": content.rstrip("\n")} for role, content in turns]


def checked_conversation(turns: Any, tools: Any = None) -> Conversation:
    """An error's message is a sentence about the conversation, to which the caller adds where that is."""
    if not isinstance(turns, LISTS) or getattr(turns, "ndim", None) == 0:  # an array of one value is no list
        raise Error(f"The conversation is {quote(turns)}. Give a list of dicts, each with a role and a content.")
    tools = plain(tools)
    if tools is not None and not (isinstance(tools, list) and all(isinstance(tool, dict) for tool in tools)):
        raise Error(f"The tools are {quote(tools)}. Give a list with the JSON schema of each.")
    media: list[Any] = []
    messages = [_message(turn, f"Turn {number:,}", media) for number, turn in enumerate(turns, 1)]
    return Conversation(messages, tools or None, len(media))


def plain(value: Any) -> Any:
    """A copy that is made of JSON's types alone, so that a template can reach no other object's methods."""
    if isinstance(value, Number):
        return json.loads(value)
    if isinstance(value, str):
        return valid_text("A text in the conversation", str.__str__(value))
    if isinstance(value, Mapping):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, np.generic | np.ndarray):
        return plain(value.tolist())
    if isinstance(value, LISTS):
        return [plain(each) for each in value]
    return value if value is None or type(value) in (bool, int, float) else str(value)


def is_given(value: Any) -> bool:
    """Tables fill the place of a missing value with None or NaN."""
    return value is not None and not (isinstance(value, float) and math.isnan(value))


def _message(turn: Any, name: str, media: list[Any]) -> Message:
    if not isinstance(turn, Mapping):
        raise Error(f"{name} is {quote(turn)}. Write a turn as {{'role': 'user', 'content': '...'}}.")
    turn = {
        key: each.tolist() if isinstance(each, np.ndarray) else each for key, each in turn.items() if is_given(each)
    }
    speaker, content = turn.get("role", turn.get("from")), turn.get("content", turn.get("value"))
    if speaker is None:
        raise Error(f"{name} has no role: its keys are {quote(list(turn))}. Give it one, such as 'user'.")
    if (role := ROLES.get(speaker := str(speaker).strip().lower())) is None:
        raise Error(
            f"{name} has the role {quote(speaker)}, which is not known.{suggest(speaker, ROLES)} "
            "Use 'system', 'user', 'assistant' or 'tool'."
        )
    if type(content) is str and len(turn) == 2 and not speaker.endswith("_call"):
        return {"role": role, "content": valid_text(name, content)}

    found: dict[str, list[Any]] = {"text": [], "reasoning": [], "calls": []}
    found["reasoning"] += [plain(turn[key]) for key in REASONING_KEYS if isinstance(turn.get(key), str)][:1]
    if speaker.endswith("_call"):
        found["calls"] += _calls(content, name)
    elif content is not None:
        _read_content(content, role, name, found, media)
    for key in ("tool_calls", "function_call"):
        found["calls"] += _calls(turn[key], name) if key in turn else []
    if content is None and not (found["calls"] or found["reasoning"]):
        raise Error(f"{name} has no content: its keys are {quote(list(turn))}. Give it some, or remove the turn.")

    message: Message = {"role": role, "content": "".join(found["text"])}
    if any(found["reasoning"]):
        message["reasoning_content"] = "".join(found["reasoning"])
    if found["calls"]:
        message["tool_calls"] = found["calls"]
    if role == "assistant" and not all(_weight(turn[key], key, name) for key in _WEIGHT_KEYS if key in turn):
        message["weight"] = 0
    return message | {str(key): plain(value) for key, value in turn.items() if key not in _READ_KEYS}


def _read_content(content: Any, role: str, name: str, found: dict[str, list[Any]], media: list[Any]) -> None:
    """Content is text, or a list of parts that each have a type. A tool may also answer with any JSON."""
    parts = list(content) if isinstance(content, LISTS) else [content]
    if role == "tool" and not isinstance(content, str) and not (parts and all(map(_is_text_part, parts))):
        found["text"].append(json.dumps(plain(content), ensure_ascii=False))
        return
    gap = None  # how many texts came before the last picture or sound
    for part in parts:
        if isinstance(part, str | int | float) and not isinstance(part, bool):
            found["text"].append(valid_text(name, str(part)))
            continue
        kind = str(part.get("type")) if isinstance(part, Mapping) else ""
        value = next((part[key] for key in _PART_KEYS if part.get(key) is not None), None) if kind else None
        if _MEDIA.intersection(kind.split("_")):
            media.append(kind)
            gap = len(found["text"])
        elif kind == "tool_call":
            found["calls"] += _calls(part if value is None else value, name)
        elif kind == "tool_use":
            found["calls"] += _calls({"name": part.get("name"), "arguments": part.get("input")}, name)
        elif isinstance(value, str):
            found["reasoning" if kind in REASONING_KEYS else "text"].append(valid_text(name, str(value)))
        else:
            raise Error(f"{name} holds {quote(part)}, which is not text. Give a str, or parts of the type 'text'.")
        if gap and len(texts := found["text"]) > gap and re.fullmatch(r"\S\S", texts[gap - 1][-1:] + texts[gap][:1]):
            texts[gap - 1] += "\n"  # so that the words on its two sides do not run together


def _is_text_part(part: Any) -> bool:
    return isinstance(part, Mapping) and part.get("type") == "text"


def _calls(value: Any, name: str) -> list[Message]:
    """Each call as {"type": "function", "function": {"name": ..., "arguments": ...}}."""
    try:
        calls = json.loads(value or "[]") if isinstance(value, str) else plain(value)
    except ValueError:
        calls = value
    found = []
    for call in calls if isinstance(calls, list) else [calls]:
        call = {key: each for key, each in call.items() if each is not None} if isinstance(call, dict) else {}
        function = call.get("function", call)
        if not isinstance(function, dict) or not isinstance(function.get("name"), str):
            raise Error(f"{name} has the tool call {quote(value)}. Write it as JSON, with a name and arguments.")
        if function.get("arguments") is None:
            function["arguments"] = {}
        if function is call:
            call = {"type": "function", **{key: function.pop(key) for key in ("type", "id") if key in function}}
        found.append(call | {"function": function})
    return found


def _weight(value: Any, key: str, name: str) -> bool:
    if plain(value) not in (0, 1):
        raise Error(f"{name} has {key}={quote(plain(value))}, but a turn is either learnt or not. Use 1 or 0.")
    return bool(plain(value))
