"""A stranger's template reaches nothing of Python's, and ends within its limits."""

import pytest
from jinja2.sandbox import ImmutableSandboxedEnvironment

import lmexplore as lm
from lmexplore.tokenization.chat import sandbox
from tests.tokenization.chat.common import tokenizer, turns

DOUBLING = "{% set n = namespace(s=START) %}{% for _ in range(99) %}{% set n.s = STEP %}{% endfor %}{{ n.s }}"


def run(template):
    return tokenizer().encode_chat(turns("a", "b"), template, "all")


@pytest.mark.parametrize(
    "template",
    [
        "{{ messages.__class__.__mro__ }}",
        "{{ raise_exception.__globals__.keys() }}",
        "{{ ('{0.__class__.__mro__}'|attr('format'))(messages) }}",
        "{{ messages.append(1) }}",
        "{% include 'other.jinja' %}",
        "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}",
    ],
)
def test_python_is_out_of_reach(template):
    with pytest.raises(lm.Error, match="chat template"):
        run(template)


@pytest.mark.parametrize(
    "template",
    [
        "{{ 'a' * 10**12 }}",
        "{{ [1] * 10**12 }}",
        "{{ 9 ** (9 ** 9) }}",
        "{{ 'a'.ljust(10**12) }}",
        "{{ 'a'|center(10**12) }}",
        "{{ '%1000000000000s' % 'a' }}",
        "{{ '{:1000000000000}'.format(1) }}",
        "{% for _ in range(99999) %}{{ 'a' * 99999 }}{% endfor %}",
        "{% generation %}{% for _ in range(99) %}{{ 'a' * 99999 }}{% endfor %}{% endgeneration %}",
        *(
            DOUBLING.replace("START", "'ab'").replace("STEP", step)
            for step in ("n.s + n.s", "n.s ~ n.s", "n.s.replace('a', n.s)", "[n.s, n.s]|join", "n.s.join(n.s)")
        ),
        DOUBLING.replace("START", "['a' * 1000]").replace("STEP", "[n.s, n.s]"),
    ],
)
def test_size_is_limited(template):
    with pytest.raises(lm.Error, match="characters, which is the limit"):
        run(template)


def test_time_is_limited(monkeypatch):
    monkeypatch.setattr(sandbox, "MOST_SECONDS", 0.05)
    with pytest.raises(lm.Error, match="s, which is the limit"):
        run("{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}")


def test_a_long_conversation_is_within_the_limit():
    text = sandbox.render("{{ x }}", {"x": "a" * 5_000_000}, 5_000_000, None).text
    assert len(text) == 5_000_000


def test_a_key_does_not_hide_a_dicts_own_attribute():
    template = "{{ x.a }} {{ x.b is defined }} {{ x.items()|list|length }} {{ x.pop is string }} {{ x.__class__ }}."
    variables = {"x": {"a": 1, "items": "mine", "pop": "mine", "__class__": "mine"}}
    expected = ImmutableSandboxedEnvironment().from_string(template).render(variables)
    assert sandbox.render(template, variables, 0, None).text == expected == "1 False 4 False ."
