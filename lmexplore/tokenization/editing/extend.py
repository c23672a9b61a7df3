"""`Tokenizer.extend`: more tokens for a BPE, after its largest id.

They come in this order: the special tokens, the characters that it lacks, the merges for `words`, the learnt merges.
"""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from itertools import pairwise

from lmexplore.corpus.corpus import Corpus
from lmexplore.support import units
from lmexplore.support.errors import Error, plain, quote, valid_text, whole_number
from lmexplore.support.inner import inner
from lmexplore.support.progress import Report
from lmexplore.tokenization.backend import Backend
from lmexplore.tokenization.editing import pattern_advice
from lmexplore.tokenization.editing.record import count_tokens, require_editable, training_of
from lmexplore.tokenization.editing.resize import extended_name, pattern_tag
from lmexplore.tokenization.merging.growing_bpe import GrowingBpe
from lmexplore.tokenization.merging.word_counts import WordSplitter
from lmexplore.tokenization.spec.added_tokens import checked_specials, special_token
from lmexplore.tokenization.spec.metadata import Edit, checked_name
from lmexplore.tokenization.spec.patterns import PATTERNS, name_of_steps, splitters_for, with_digits
from lmexplore.tokenization.spec.regex_dialect import checked_pattern
from lmexplore.tokenization.spec.spec import Spec
from lmexplore.tokenization.spec.vocabulary import BYTE_PIECES


def extend(
    base: Backend,
    corpus: Corpus,
    add: object,
    words: object,
    specials: object,
    pattern: object,
    name: object,
    report: Report,
) -> Backend:
    require_editable(base, "extended")
    add, name = whole_number("add", add), None if name is None else checked_name(name)
    pattern = None if pattern is None else valid_text("pattern", pattern)
    spec = _with_specials(base, _with_pattern(base, pattern), specials)
    splitter = WordSplitter(spec)
    wanted = _spelled_words(base, splitter, words)
    inner(corpus).origin.index(report)
    if add and not corpus.n_chars:
        raise Error(f"{corpus.name} holds no text to learn {add:,} tokens from. Give it some, or use add=0.")

    bpe = GrowingBpe(spec)
    counts = splitter.count(inner(corpus), report) if add else Counter[str]()
    symbols = _symbols_worth_adding(bpe, counts)[:add]
    bpe.add_symbols([*dict.fromkeys([*symbols, *bpe.missing_symbols(Counter(wanted.values()))])])
    bpe.learn([Counter(wanted.values())], sum(map(len, wanted.values())), report)
    n_learnt = len(symbols) + bpe.learn([counts], add - len(symbols), report, _habits(base))

    edit = Edit("extend", base.name, base.vocab_size)
    metadata = replace(
        base.metadata,
        name=name or extended_name(edit, bpe.size) + pattern_tag(pattern),
        pattern=base.metadata.pattern if pattern is None else _pattern_name(spec, pattern),
        training=training_of(base, corpus, "extend", report),
    )
    wider = Backend(bpe.spec, metadata)
    _require_single(wider, wanted)
    tokens = count_tokens([base, wider], corpus, report) if corpus.n_chars else {}
    shortfall = f"It learnt {n_learnt:,} of the {add:,} tokens asked for: the text ran out of pairs to merge."
    notes = [shortfall if n_learnt < add else None, pattern_advice.limit_note(wider, inner(corpus)) if add else None]
    metadata = replace(metadata, note=" ".join(filter(None, notes)) or None)
    return wider.with_metadata(metadata.with_edit(replace(edit, tokens=tokens), wider.vocab_size))


def _with_pattern(base: Backend, pattern: object) -> Spec:
    if pattern is None:
        return base.spec
    if not base.vocabulary.byte_level:
        raise Error(
            f"pattern={quote(pattern)} is for a byte-level BPE, and {base.name} has its own way to write spaces and "
            "divide words. Leave pattern= out."
        )
    names = (*PATTERNS, "superwords")
    regex = pattern_advice.OFFERED["superwords"] if pattern == "superwords" else checked_pattern(pattern, names)
    splitters = splitters_for(regex)
    # A model that knows numbers digit by digit must go on getting them so. A user's own expression is taken as it is.
    if pattern in names and len(WordSplitter(base.spec).words("12")) == 2:
        splitters = with_digits(splitters, 1, "left")
    return base.spec.with_splitters(splitters)


def _pattern_name(spec: Spec, pattern: object) -> str:
    name = name_of_steps(spec.pre_tokenizers)
    return f"digits+{pattern}" if name == "custom" and pattern in PATTERNS else name


def _with_specials(base: Backend, spec: Spec, specials: object) -> Spec:
    """One that it has already is left as it is."""
    known = {token.content for token in spec.added_tokens if token.special}
    new = [each for each in checked_specials(specials) if each not in known]
    for each in new:
        if base.id_of(each) is not None:
            raise Error(f"{quote(each)} is an ordinary token of {base.name}. Spell the special one like '<|name|>'.")
    return spec.with_tokens_added(special_token(each, number) for number, each in enumerate(new, base.vocab_size))


def _spelled_words(base: Backend, splitter: WordSplitter, words: object) -> dict[str, str]:
    """Each of a user's `words=` that is not an added token, and its spelling in the model."""
    words = plain(words)
    several = words if isinstance(words, Iterable) and not isinstance(words, str | bytes) else [words]
    texts = [valid_text("Each of words", each) for each in (() if words is None else several)]
    # SentencePiece writes a space before each text, so there ' a' and 'a' are the same word.
    adds_a_space = base.vocabulary.piece("".join(splitter.words("a"))).startswith(b" ")
    added, spelled = {token.content for token in base.spec.added_tokens if not token.special}, {}
    for given in sorted(texts) if isinstance(words, set | frozenset) else texts:
        word = given.removeprefix(" ") if adds_a_space else given
        if word in added:
            continue
        if not (parts := splitter.words(word)):
            raise Error(f"words holds {quote(given)}, in which {base.name} finds no text for a token. Leave it out.")
        if len(parts) > 1:
            pieces = [quote(base.vocabulary.piece(part).decode(errors="replace")) for part in parts[:5]]
            raise Error(
                f"{quote(given)} cannot be one token: the pattern cuts it into {units.listed(pieces)}"
                f"{' and more' if parts[5:] else ''}, and no token crosses a cut. {pattern_advice.way_out(base, word)}"
            )
        spelled[word] = parts[0]
    return spelled


def _require_single(wider: Backend, words: Iterable[str]) -> None:
    for word in words:
        if len(wider.encode(word)) > 1:
            raise Error(
                f"{quote(word)} cannot be made one token: it holds an added token, or its spelling belongs to a token "
                "that no merge makes. Leave it out of words."
            )


def _symbols_worth_adding(bpe: GrowingBpe, counts: Counter[str]) -> list[str]:
    """Fallback bytes never merge, so a missing character needs an entry. One of a single byte would gain nothing."""
    return [char for char in bpe.missing_symbols(counts) if not (bpe.spec.model.byte_fallback and char.isascii())]


def _habits(base: Backend) -> Callable[[str, str], bool]:
    """Whether two spellings may be joined.

    A SentencePiece model has no pattern that says where tokens end: its trainer just never joined two digits, or a
    letter and a space. So two kinds of character are joined only if some old token joins them too.
    """
    if (mark := base.vocabulary.space_mark) == " ":
        return lambda left, right: True

    @cache
    def kind(char: str) -> str:
        category = unicodedata.category(char)[0]
        return " " if char == mark else {"L": "letter", "M": "letter", "N": "digit"}.get(category, "sign")

    skipped = {*BYTE_PIECES, *(token.content for token in base.spec.added_tokens)}
    spellings = (spelling for number in base.parts if (spelling := base.vocabulary.spellings[number]) not in skipped)
    joined = {pair for spelling in spellings for pair in pairwise(map(kind, spelling or ""))}
    return lambda left, right: (kind(left[-1]), kind(right[0])) in joined
