"""The allow-list of normalisers and pre-tokenizers, and each as the few plain steps that encoder/steps.js knows."""

from typing import Any

from lmexplore.tokenization.browser import CannotRun, characters
from lmexplore.tokenization.browser.characters import as_set, escaped, rewritten_by
from lmexplore.tokenization.browser.js_regex import translated
from lmexplore.tokenization.spec.patterns import PATTERNS
from lmexplore.tokenization.spec.steps import Step

Plain = dict[str, Any]

_SPACE = r"\p{White_Space}"  # the same in every version of Unicode since 2013
_BERT_IDLE = dict.fromkeys(("clean_text", "handle_chinese_chars", "strip_accents", "lowercase"), False)


def normalizer_steps(step: Step) -> list[Plain]:
    match step.type:
        case "NFC" | "NFD" | "NFKC" | "NFKD":
            return [_unicode_form(step.type)]
        case "Lowercase" | "StripAccents" | "Nmt":
            return _rewriting(rewritten_by(step.type))
        case "BertNormalizer":
            return _bert(step)
        case "Replace":
            return [_replace(_pattern_of(step), step.content or "")]
        case "Prepend":
            return [{"type": "prepend", "content": step.prepend}]
        case "Strip":
            ends = (step.strip_left, f"^{_SPACE}+"), (step.strip_right, f"{_SPACE}+$")
            return [_replace(pattern, "") for wanted, pattern in ends if wanted]
        case "Precompiled" if step.charsmap:
            return [{"type": "charsmap", "table": step.charsmap, "marks": characters.matched_by(r"\p{M}")}]
    raise CannotRun(f"it has a normaliser of the type {step.type}")


def pre_tokenizer_steps(step: Step) -> list[Plain]:
    match step.type:
        case "Split":
            return [_split(_pattern_of(step), step.behavior, step.invert)]
        case "ByteLevel":
            space = [{"type": "prepend", "content": " ", "once": True}] if step.add_prefix_space else []
            return [*space, *([_split(translated(PATTERNS["gpt2"]))] if step.use_regex else []), {"type": "bytes"}]
        case "Metaspace":
            return _metaspace(step)
        case "WhitespaceSplit":
            return [_split(_SPACE, "Removed")]
        case "Whitespace":
            return [_split(_SPACE, "Removed"), _split(f"{characters.word_characters()}+")]
        case "BertPreTokenizer":
            return [_split(_SPACE, "Removed"), _split(characters.punctuation())]
        case "Punctuation":
            return [_split(characters.punctuation(), step.behavior)]
        case "Digits":
            return [_split(characters.digits(), "Isolated" if step.individual_digits else "Contiguous")]
        case "CharDelimiterSplit":
            return [_split(escaped(step.delimiter), "Removed")]
    raise CannotRun(f"it has a pre-tokenizer of the type {step.type}")


def _pattern_of(step: Step) -> str:
    return escaped(step.literal or "") if step.regex is None else translated(step.regex)


def _split(pattern: str, behavior: str | None = None, invert: bool = False) -> Plain:
    return {"type": "split", "pattern": pattern, "behavior": behavior or "Isolated", "invert": invert}


def _replace(pattern: str, content: str) -> Plain:
    return {"type": "replace", "pattern": pattern, "content": content}


def _unicode_form(form: str) -> Plain:
    decomposition = f"{form[:-1]}D"
    return {
        "type": "unicode",
        "decomposition": decomposition,
        "composes": form != decomposition,
        "decomposed": as_set(rewritten_by(decomposition)),
        "classes": characters.combining_classes(),
    }


def _rewriting(table: dict[str, str]) -> list[Plain]:
    """For a normaliser that takes one character at a time."""
    removed, changed = [char for char in table if not table[char]], {char: new for char, new in table.items() if new}
    removing = [_replace(as_set(removed), "")] if removed else []
    return [*removing, *([{"type": "rewrite", "table": changed}] if changed else [])]


def _bert(step: Step) -> list[Plain]:
    def only(option: str) -> dict[str, str]:
        return rewritten_by("BertNormalizer", **_BERT_IDLE | {option: True})

    steps = _rewriting(only("clean_text")) if step.clean_text else []
    if step.spaces_chinese:
        steps.append({"type": "surround", "pattern": as_set(only("handle_chinese_chars"))})
    if step.lowercase if step.strip_accents is None else step.strip_accents:
        accents = (char for char, new in only("strip_accents").items() if not new)
        steps += [_unicode_form("NFD"), _replace(as_set(accents), "")]
    return steps + _rewriting(rewritten_by("Lowercase")) if step.lowercase else steps


def _metaspace(step: Step) -> list[Plain]:
    mark, scheme = step.replacement or "", step.prepend_scheme
    if scheme not in ("always", "first", "never"):
        raise CannotRun("its Metaspace step does not say when it adds a space")
    steps = [_replace(" ", mark)]
    if scheme != "never":
        steps.append({"type": "prepend", "content": mark, "once": True, "onlyFirst": scheme == "first"})
    return [*steps, _split(escaped(mark), "MergedWithNext")] if step.splits else steps
