"""The steps that a normaliser, a pre-tokenizer or a decoder is made of."""

from collections.abc import Sequence

from lmexplore.tokenization.spec.json_object import JsonObject, Key


class Step(JsonObject):
    """One step. Each attribute belongs to some types of step, and has its default on the others."""

    __slots__ = ()

    type = Key[str]("type", default="")
    # Split and Replace look for either a regular expression or a literal text.
    regex = Key[str | None]("pattern", "Regex", default=None)
    literal = Key[str | None]("pattern", "String", default=None)
    behavior = Key[str | None]("behavior", default=None)  # what a splitter does with a match, such as "Removed"
    invert = Key[bool]("invert", default=False)  # Split
    content = Key[str | None]("content", default=None)  # what Replace writes
    prepend = Key[str | None]("prepend", default=None)  # what Prepend writes
    use_regex = Key[bool]("use_regex", default=True)  # whether ByteLevel also splits with GPT-2's pattern
    add_prefix_space = Key[bool]("add_prefix_space", default=False)  # ByteLevel
    replacement = Key[str | None]("replacement", default=None)  # what Metaspace writes for a space
    prepend_scheme = Key[str | None]("prepend_scheme", default=None)  # Metaspace
    splits = Key[bool]("split", default=True)  # whether Metaspace also splits at spaces
    delimiter = Key[str]("delimiter", default="")  # CharDelimiterSplit
    individual_digits = Key[bool]("individual_digits", default=False)  # Digits
    charsmap = Key[str | None]("precompiled_charsmap", default=None)  # Precompiled's table, in base64
    strip_left = Key[bool]("strip_left", default=False)  # Strip
    strip_right = Key[bool]("strip_right", default=False)
    clean_text = Key[bool]("clean_text", default=True)  # BertNormalizer
    spaces_chinese = Key[bool]("handle_chinese_chars", default=True)
    strip_accents = Key[bool | None]("strip_accents", default=None)  # None follows `lowercase`
    lowercase = Key[bool]("lowercase", default=True)

    def keeping_all_text(self) -> "Step":
        """A splitter that cuts in the same places as this one, and removes nothing."""
        if self.behavior != "Removed":
            return self
        kept = self.changed(behavior="Isolated")
        return kept.changed(invert=False) if self.type == "Split" else kept


Steps = tuple[Step, ...]


def flatten(step: Step | None) -> Steps:
    """The steps of a normaliser, pre-tokenizer or decoder in order, with every Sequence opened."""
    if step is None:
        return ()
    if step.type != "Sequence":
        return (step,)
    fields = step.to_json()
    members = fields.get("normalizers") or fields.get("pretokenizers") or fields.get("decoders") or []
    return tuple(each for member in members for each in flatten(Step(member)))


def combine(steps: Sequence[Step], key: str) -> Step | None:
    """The opposite of `flatten`. `key` is the name under which this kind of Sequence lists its members."""
    if len(steps) > 1:
        return Step({"type": "Sequence", key: [step.to_json() for step in steps]})
    return steps[0] if steps else None


def simple_step(type_name: str) -> Step:
    """A step that has no options, such as "NFC", "WhitespaceSplit" or "Fuse"."""
    return Step({"type": type_name})


def split_on(regex: str, behavior: str = "Isolated", invert: bool = False) -> Step:
    """A splitter. By default both the matches and the text between them become words."""
    return Step({"type": "Split", "pattern": {"Regex": regex}, "behavior": behavior, "invert": invert})


def split_on_literal(text: str) -> Step:
    return split_on("").changed(pattern={"String": text})


def byte_level(use_regex: bool = False) -> Step:
    """As a pre-tokenizer it spells each byte as one printable character, and as a decoder it undoes that."""
    return Step({"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": use_regex})


def replace_literal(text: str, content: str) -> Step:
    return Step({"type": "Replace", "pattern": {"String": text}, "content": content})


def replace_regex(regex: str, content: str) -> Step:
    return Step({"type": "Replace", "pattern": {"Regex": regex}, "content": content})


def delete_literal(text: str) -> Step:
    return replace_literal(text, "")


SQUEEZE_SPACES, DROP_LAST_SPACE = replace_regex(" {2,}", " "), replace_regex(r" \z", "")
# SentencePiece joins no mark to a letter that has an accent already, and does not sort the marks of Hebrew, Arabic,
# Thai, Lao, Tibetan and Burmese. A noncharacter keeps them apart under NFC.
_UNSORTED = r"[\x{591}-\x{5C7}\x{64B}-\x{652}\x{E31}-\x{F7D}\x{1037}-\x{103A}]"
PART_FROM_MARKS = replace_regex(
    r"(?:(?<=[\x{A0}-\x{24F}\x{1E00}-\x{218F}])|(?<=\p{M})(?=" + _UNSORTED + r"))(?=\p{M})", "\uffff"
)
REJOIN_MARKS = delete_literal("\uffff")
STRIP_FIRST_SPACE = Step({"type": "Strip", "content": " ", "start": 1, "stop": 0})  # a decoder


def bert_normalizer(**options: bool | None) -> Step:
    """`options` are those of `tokenizers.normalizers.BertNormalizer`."""
    return Step({"type": "BertNormalizer", "clean_text": True, **options})


def prefix_decoder(prefix: str) -> Step:
    """A decoder that puts a space before each token that lacks the prefix."""
    return Step({"type": "WordPiece", "prefix": prefix, "cleanup": False})


def suffix_decoder(suffix: str) -> Step:
    """A decoder that puts a space after each token that has the suffix."""
    return Step({"type": "BPEDecoder", "suffix": suffix})
