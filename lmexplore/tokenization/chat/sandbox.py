"""Runs a chat template in Jinja's sandbox, set up as transformers does, and within limits of time and size.

The sandbox keeps a template away from Python's objects, but lets it loop for ever or fill the memory. So every loop,
call and operator that can make a value grow goes through `_Budget`.
"""

import json
import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache, wraps
from typing import Any, NoReturn

import jinja2
from jinja2 import nodes
from jinja2.ext import Extension, loopcontrols
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from lmexplore.support.errors import Error

MOST_SECONDS = 5  # for one conversation
MOST_CHARS = 4_000_000  # that a template may write, besides GROWTH times the conversation's own
GROWTH = 8
_DICT_ATTRIBUTES = frozenset(dir(dict))
_MOST_BITS = 10_000  # of a number
_TAKE_A_WIDTH = {"center", "ljust", "rjust", "zfill", "expandtabs", "indent", "batch", "slice", "tojson", "to_bytes"}
_WIDE_FORMAT = re.compile(r"\d{7}|%[^a-zA-Z%]*\*|:[^{}]*\{")  # a huge width, or one that is given as an argument

Span = tuple[int, int]


@dataclass
class Rendering:
    text: str = ""
    marked: list[Span] = field(default_factory=list)  # what lay between {% generation %} and {% endgeneration %}
    has_date: bool = False


class _Budget:
    """What is left to one rendering."""

    def __init__(self, most_chars: int, now: datetime) -> None:
        self.most_chars, self.now, self.deadline = most_chars, now, time.monotonic() + MOST_SECONDS
        self.rendering, self.written = Rendering(), 0

    def allow(self, size: float = 0) -> None:
        if size > self.most_chars:
            raise jinja2.TemplateError(f"it makes more than {self.most_chars:,} characters, which is the limit")
        if time.monotonic() > self.deadline:
            raise jinja2.TemplateError(f"it runs for more than {MOST_SECONDS} s, which is the limit")

    def size_of(self, value: Any) -> int:
        """About how long the value is in print. A list that holds another twice counts it twice."""
        if isinstance(value, str | bytes):
            return len(value)
        size, waiting = 0, [value]
        while waiting:
            each = waiting.pop()
            if isinstance(each, list | tuple | dict):
                waiting += [*each, *each.values()] if isinstance(each, dict) else each
            size += 1 + (len(each) if isinstance(each, str | bytes) else 0)
            if size + len(waiting) > self.most_chars:
                self.allow(size + len(waiting))
        return size

    def allow_call(self, name: str, subject: Any, arguments: list[Any]) -> None:
        """Refuse a method or a filter whose result would be too large to make and then measure."""
        if name in _TAKE_A_WIDTH:
            lines = subject.count("\t" if name == "expandtabs" else "\n") if isinstance(subject, str) else 0
            lines = self.size_of(subject) // 10 if name == "tojson" and arguments else lines
            widths = (each if isinstance(each, int) else self.size_of(each) for each in arguments)
            self.allow(max(widths, default=0) * (1 + lines))
        elif name == "replace" and len(arguments) > 1:
            self.allow(str(subject).count(str(arguments[0])) * self.size_of(arguments[1]))
        elif name == "join" and arguments:
            self.allow(len(subject) * len(arguments[0]) if len(subject) and len(arguments[0]) else 0)
        elif name in ("format", "format_map") and _WIDE_FORMAT.search(str(subject)):
            self.allow(float("inf"))


_BUDGET: ContextVar[_Budget] = ContextVar("budget")


def _checked(value: Any) -> Any:
    budget = _BUDGET.get()
    budget.allow(budget.size_of(value))
    return value


def _timed(items: Iterable[Any]) -> Iterator[Any]:
    allow = _BUDGET.get().allow
    for item in items:
        allow()
        yield item


def _limited(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    first = int(hasattr(function, "jinja_pass_arg"))  # Jinja gives some filters its context before their subject.

    @wraps(function)
    def limited(*arguments: Any, **keywords: Any) -> Any:
        subject, *others = arguments[first:]
        subject = list(subject) if name == "join" else subject
        _BUDGET.get().allow_call(name, subject, [*others, *keywords.values()])
        return _checked(function(*arguments[:first], subject, *others, **keywords))

    return limited


class _Guards(NodeTransformer):
    """Puts a check around each loop's items, and around each expression that joins values without an operator."""

    def generic_visit(self, node: nodes.Node, *arguments: Any, **keywords: Any) -> nodes.Node:
        node = super().generic_visit(node)
        if isinstance(node, nodes.For):
            node.iter = nodes.Filter(node.iter, "timed", [], [], None, None, lineno=node.lineno)
        is_built = isinstance(node, nodes.List | nodes.Dict | nodes.Tuple) and getattr(node, "ctx", "load") == "load"
        if is_built or isinstance(node, nodes.Concat):
            return nodes.Filter(node, "checked", [], [], None, None, lineno=node.lineno)
        return node


class _Generation(Extension):
    tags = {"generation"}  # noqa: RUF012 - as Jinja declares it

    def parse(self, parser: Any) -> nodes.Node:
        line = next(parser.stream).lineno
        body = parser.parse_statements(["name:endgeneration"], drop_needle=True)
        return nodes.FilterBlock(body, nodes.Filter(None, "generated", [], [], None, None)).set_lineno(line)


def _generated(text: str) -> str:
    budget = _BUDGET.get()
    budget.allow()
    budget.rendering.marked.append((budget.written, budget.written + len(text)))
    return text


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"+", "*", "**", "%"})

    def __init__(self) -> None:
        super().__init__(trim_blocks=True, lstrip_blocks=True, extensions=[_Generation, loopcontrols], optimized=False)
        self.filters["tojson"] = _to_json
        for name in {*_TAKE_A_WIDTH, "replace", "join", "format", "string", "escape", "e"} & self.filters.keys():
            self.filters[name] = _limited(name, self.filters[name])
        self.filters.update(checked=_checked, timed=_timed, generated=_generated)
        self.globals.update(raise_exception=_raise_exception, strftime_now=_strftime_now)
        del self.globals["lipsum"]

    def concat(self, texts: Iterable[str]) -> str:
        texts = list(texts)
        _BUDGET.get().allow(len(texts) + sum(map(len, texts)))
        return "".join(texts)

    def make_globals(self, own: Any) -> dict[str, Any]:
        return {**self.globals, **(own or {})}  # Jinja's ChainMap is slow to copy, which each rendering does.

    def getattr(self, value: Any, name: str) -> Any:
        if type(value) is dict and name in value and name not in _DICT_ATTRIBUTES:  # such as message.role
            return value[name]  # Jinja gives the same, after an AttributeError.
        return super().getattr(value, name)

    def call(self, context: Any, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        budget, method = _BUDGET.get(), getattr(function, "__wrapped__", function)  # str.format comes wrapped
        if isinstance(subject := getattr(method, "__self__", None), str | bytes | int):
            arguments = (list(arguments[0]),) if method.__name__ == "join" and arguments else arguments
            budget.allow_call(method.__name__, subject, [*arguments, *(keywords.get(key) for key in ("tabsize",))])
        result = super().call(context, function, *arguments, **keywords)
        budget.allow(len(result) if isinstance(result, str) else 0)
        return result

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        budget = _BUDGET.get()
        if type(left) is str and type(right) is str and operator == "+":  # nearly every use
            if len(left) + len(right) > budget.most_chars:
                budget.allow(len(left) + len(right))
            return left + right
        if isinstance(left, int) and isinstance(right, int):
            bits = left.bit_length() * right if operator == "**" else left.bit_length() + right.bit_length()
            budget.allow(float("inf") if bits > _MOST_BITS else 0)
        elif operator == "*" and (isinstance(left, int) or isinstance(right, int)):
            times, repeated = (left, right) if isinstance(left, int) else (right, left)
            budget.allow(times * budget.size_of(repeated))
        elif operator == "%":
            budget.allow_call("format", left, [])
        return _checked(super().call_binop(context, operator, left, right))


def _to_json(
    value: Any, ensure_ascii: bool = False, indent: Any = None, separators: Any = None, sort_keys: bool = False
) -> str:
    """Jinja's own filter would escape HTML and sort the keys."""
    return json.dumps(value, ensure_ascii=ensure_ascii, indent=indent, separators=separators, sort_keys=sort_keys)


def _raise_exception(message: str) -> NoReturn:
    raise jinja2.TemplateError(message)


def _strftime_now(form: str) -> str:
    budget = _BUDGET.get()
    budget.rendering.has_date = True
    return budget.now.strftime(form[:1000])


@lru_cache(32)
def compiled(source: str) -> jinja2.Template:
    sandbox = _Sandbox()
    before = _BUDGET.set(_Budget(MOST_CHARS, datetime.now()))  # Jinja works out constant expressions as it compiles.
    try:
        return sandbox.from_string(_Guards().visit(sandbox.parse(source)).set_environment(sandbox))
    except jinja2.TemplateSyntaxError as error:
        raise Error(f"The chat template is not valid Jinja: line {error.lineno}, {error.message} Repair it.") from None
    except (RecursionError, SyntaxError):
        raise Error("The chat template is nested too deeply for Jinja. Use a simpler one.") from None
    finally:
        _BUDGET.reset(before)


def render(source: str, variables: dict[str, Any], n_chars: int, now: datetime) -> Rendering:
    """`n_chars` is the size of the conversation, and `now` is what the template takes for the time."""
    template, budget, parts = compiled(source), _Budget(MOST_CHARS + GROWTH * n_chars, now), []
    before = _BUDGET.set(budget)
    try:
        for part in template.root_render_func(template.new_context(variables)):
            parts.append(part)
            budget.written += len(part)
            if budget.written > budget.most_chars:
                budget.allow(budget.written)
    except Exception as error:  # A template can cause any of them.
        raise Error(
            f"The chat template refuses this conversation: {str(error).strip().rstrip('.')[:300]}. "
            "Change the conversation, or give another chat_template=."
        ) from None
    finally:
        _BUDGET.reset(before)
    budget.rendering.text = "".join(parts)
    return budget.rendering
