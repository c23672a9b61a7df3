"""What the browser's engine refuses. What it allows is held to the reference in tests/browser/playground."""

import re

import pytest
from tokenizers import AddedToken, Regex, normalizers, pre_tokenizers

from lmexplore.support.inner import inner
from lmexplore.tokenization.browser import CannotRun
from lmexplore.tokenization.browser.js_regex import translated
from lmexplore.tokenization.browser.program import program_of
from tests.browser.playground.makers import plain


@pytest.mark.parametrize(
    ("pattern", "quoted"),
    [
        (r"(\w)\1|\w+", r"the back-reference \1"),
        (r"x(?<name>a)", "the named group (?<name>"),
        (r"(?i)a", "the flag (?i)"),
        (r"(?i:ss)", "(?i:ss)"),  # it matches ß
        (r"a\X", r"\X"),
        (r"a{2}?", "?"),
        (r"a{1,3}+", "+"),
        (r"a{3,1}", "a{3,1}"),
        (r"x(?:|a)+", "(?:|a)+"),
        (r"[\x{50001}]", r"[\x{50001}]"),
        (r"\xC3\xA9", r"\xC3\xA9"),  # two bytes of one character
    ],
)
def test_a_pattern_that_a_browser_might_read_differently_is_refused(pattern, quoted):
    Regex(pattern)  # the reference takes it
    with pytest.raises(CannotRun, match=re.escape(f"its pattern has {quoted}, which")):
        translated(pattern)


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (plain(None, pre_tokenizers.UnicodeScripts()), "a pre-tokenizer of the type UnicodeScripts"),
        (plain(normalizers.ByteLevel()), "a normaliser of the type ByteLevel"),
        (plain(added=[AddedToken("cat", single_word=True)]), "'cat' is read only as a whole word"),
    ],
)
def test_a_part_that_is_not_on_the_list_is_named(make, reason):
    with pytest.raises(CannotRun, match=reason):
        program_of(inner(make()))
