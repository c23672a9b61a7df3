"""What surrounds a trained model, given the settings: its normaliser, pre-tokenizer, decoder and special tokens."""

from collections.abc import Sequence

from lmexplore.tokenization.spec import steps
from lmexplore.tokenization.spec.added_tokens import specials_after
from lmexplore.tokenization.spec.model import Model
from lmexplore.tokenization.spec.patterns import PATTERNS
from lmexplore.tokenization.spec.spec import Spec, new_spec, then_spell_in_bytes
from lmexplore.tokenization.spec.steps import Step, simple_step, split_on
from lmexplore.tokenization.training.settings import NORMALIZERS, Settings

# Byte-level WordPiece needs a prefix that no text can spell, since '##' would corrupt '###'. Views draw it as '##'.
BYTE_PREFIX = "⁀"
WORDPIECE_SYMBOLS = 100  # WordPiece takes time quadratic in a word's length, and gives up on longer words
LONG_WORD_SPLITTER = split_on(f".{{1,{WORDPIECE_SYMBOLS}}}")
# Without this, the text "<0x41>" or "<unk>" would match one of Unigram's reserved entries.
RESERVED_SPLITTER = split_on("<(?=0x[0-9A-F]{2}>|unk>)")


def prefix_of(settings: Settings) -> str | None:
    """The mark of a token that continues a word."""
    if settings.kind != "wordpiece":
        return settings.continuing_subword_prefix
    if settings.byte_level:
        return BYTE_PREFIX
    return settings.continuing_subword_prefix or "##"


def spelled_in_bytes(settings: Settings) -> bool:
    """Whether the model sees bytes. A byte-level Unigram sees characters, and only falls back on bytes."""
    return settings.byte_level and settings.kind in ("byte", "bpe", "wordpiece")


def drops_spaces(settings: Settings) -> bool:
    """In the classic forms a prefix or suffix marks where words end, in place of the spaces."""
    marked = not settings.byte_level and bool(prefix_of(settings) or settings.end_of_word_suffix)
    return marked or settings.kind == "word"


def pipeline(settings: Settings, model: Model, extra_splitters: Sequence[Step] = ()) -> Spec:
    """The whole tokenizer around `model`. The trainers give `extra_splitters`, to divide words further."""
    normalizers = [simple_step(step_type) for name in settings.normalize for step_type in NORMALIZERS[name]]
    if settings.like:
        normalizers += settings.like.normalizers
    return new_spec(
        model,
        specials_after(model, settings.specials),
        normalizers=normalizers,
        pre_tokenizers=_pre_tokenizers(settings, extra_splitters),
        decoders=_decoders(settings),
    )


def _pre_tokenizers(settings: Settings, extra_splitters: Sequence[Step]) -> list[Step]:
    splitters = [simple_step("WhitespaceSplit")] if drops_spaces(settings) else []
    splitters += settings.splitters
    if (
        settings.kind == "unigram" and settings.pattern_name.removeprefix("digits+") not in PATTERNS
    ):  # a named pattern cuts there anyway
        splitters.append(RESERVED_SPLITTER)
    splitters += extra_splitters
    if not spelled_in_bytes(settings):
        return splitters
    in_bytes = then_spell_in_bytes(splitters)
    return [*in_bytes, LONG_WORD_SPLITTER] if settings.kind == "wordpiece" else in_bytes


def _decoders(settings: Settings) -> list[Step]:
    prefix, suffix = prefix_of(settings), settings.end_of_word_suffix
    drop_prefix = [steps.delete_literal(prefix)] if prefix else []
    if settings.kind == "word":
        return []  # with no decoder, tokens are joined by spaces
    if spelled_in_bytes(settings):
        return [*drop_prefix, steps.byte_level()]
    if suffix:
        return [*drop_prefix, steps.suffix_decoder(suffix)]
    if prefix:
        return [steps.prefix_decoder(prefix)]
    if settings.kind == "unigram" and settings.byte_level:
        return [simple_step("ByteFallback"), simple_step("Fuse")]
    return [simple_step("Fuse")]
