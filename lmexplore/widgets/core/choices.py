"""What the user has chosen, as frozen values. Everything on screen is computed from these."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from lmexplore.batching.dataset import TokenDataset
from lmexplore.batching.inspection.inspection import Inspection
from lmexplore.batching.loaders.loader import Loader
from lmexplore.corpus.corpus import Corpus, Splits
from lmexplore.corpus.loading.catalogue import DEFAULT
from lmexplore.tokenization.tokenizer import Tokenizer
from lmexplore.widgets.core.call import Given
from lmexplore.widgets.core.task import Task

if TYPE_CHECKING:  # the open sections are among the choices, and a section reads the choices
    from lmexplore.widgets.core.section import Section

Options = tuple[tuple[str, Any], ...]  # keyword arguments
TABS = "corpus", "splits", "tokenizers", "compare", "vocabulary", "batches", "model"
FIRST_CELL = 0, 4  # the batch's cell that is explained until one is clicked
NOT_STORED = {"stored": False}  # the metadata of a field that the state file leaves out


@dataclass(frozen=True, eq=False)
class Load:
    """A corpus or a tokenizer to load. No two are equal, so loading a path again reads it again."""

    source: str | list[str]  # a name or a path, or the documents themselves for pasted text
    options: Options = ()
    uploaded: bool = False  # an uploaded file lasts only as long as the kernel
    size: int | None = None  # what a loaded BPE is then resized to


@dataclass(frozen=True, eq=False)
class OpenFolder:
    """A token folder to open. No two are equal, so opening a path again reads it again."""

    path: str
    needs_tokenizer: bool  # a folder from nanoGPT does not record its tokenizer, so the chosen one is used


@dataclass(frozen=True)
class Train:
    """A tokenizer to train on the train split."""

    kind: str
    vocab_size: int | None
    name: str
    options: Options = ()


@dataclass(frozen=True)
class Edit:
    """A tokenizer that is made from another, which need not be in the list itself."""

    method: Literal["extend", "prune", "resize"]
    base: "Recipe"
    size: int  # the tokens to add, or the entries to keep
    name: str = ""  # by default, the one that the method gives
    options: Options = ()


Recipe = Train | Load | Edit | Given[Tokenizer]  # how the explorer gets one tokenizer


@dataclass(frozen=True)
class Mixture:
    """The arguments of `Corpus.mix`, for the train split. Weights are pairs, and with none there is no mixing yet."""

    shares: str | float | Options = ()
    n_bytes: int | None = None


@dataclass(frozen=True)
class Split:
    """The arguments of `Corpus.split`, with the same defaults."""

    val: float | None = None
    test: float | None = None
    by: str = "auto"
    seed: int = 0
    keep_duplicates_together: bool = False


@dataclass(frozen=True)
class Batching:
    """The arguments of `TokenDataset.loader`. The last three have the same defaults."""

    split: str = "train"
    batch_size: int = 4
    block_size: int = 12
    layout: str = "random"
    seed: int = 0
    device: str = "auto"


@dataclass(frozen=True)
class Chats:
    """How conversations are encoded."""

    template: str = "own"  # the tokenizer's, or ChatML if it has none. Or 'chatml', or 'given'
    loss: str = "assistant"
    given: str = ""  # the chat_template= of a dataset that came from Python


@dataclass(frozen=True)
class Fit:
    """A press of Train in the Model tab. Training may take minutes, so it is not repeated when the splits change."""

    model: str
    recipes: tuple[Recipe, ...]
    text: Task[Any] | None = None  # the plan's at the press; None for the n-gram, which trains without a press
    budget: int | None = None
    seed: int = 0
    device: str = "auto"


DEFAULT_RECIPES = (
    *(Train(kind, 4096, f"{kind}-4096") for kind in ("bpe", "wordpiece", "unigram", "word")),
    Train("byte", None, "byte"),
)


@dataclass(frozen=True)
class Choices:
    """The names of these fields, and of the classes and fields in them, are the state file's format."""

    tabs: tuple[str, ...] = field(default=TABS, metadata=NOT_STORED)  # those that are shown, and so computed
    tab: str = "compare"
    # The Corpus and Splits tabs
    source: Load | Given[Corpus] | None = Load(DEFAULT)  # None when there are only ids
    full: bool = False  # use all of a large corpus, and not just its head
    offer: Load | None = field(default=None, metadata=NOT_STORED)  # a download that waits for the user to agree
    asking_size: bool = field(default=False, metadata=NOT_STORED)  # the user has had the Hub asked for its size
    typed_options: Options = ()  # the boxes under Options, as they were typed
    split: Split | Given[Splits] = Split()
    # The Tokenizers and Vocabulary tabs
    recipes: tuple[Recipe, ...] = DEFAULT_RECIPES
    mixture: Mixture | None = None
    vocab_recipe: Recipe | None = None
    vocab_split: str = "train"
    # The text box. The text itself is the State's, since a keystroke changes no task
    show_ids: bool = False
    read_specials: bool = False
    as_chat: bool = False
    token: tuple[str, int] | None = None  # the one that was clicked: its tokenizer's name, and its position
    drawn_from: int = field(default=0, metadata=NOT_STORED)  # where the rows of a long text begin
    # The Batches tab
    batch_recipe: Recipe | None = None
    batching: Batching | None = None  # until it is set, it suits the dataset
    chats: Chats = Chats()
    folder: OpenFolder | Given[TokenDataset] | None = None  # where batches come from, in place of the splits
    loader: Given[Loader | Inspection] | None = field(default=None, metadata=NOT_STORED)  # in place of all those
    step: int = 0
    cell: tuple[int, int] | None = None  # the row and column that were clicked
    all_targets: bool = False
    # The Model tab
    model: str = "ngram"
    measure: str = "bits_per_byte"
    fits: tuple[Fit, ...] = field(default=(), metadata=NOT_STORED)  # the latest for each model
    # The sections that are open, with their settings
    sections: tuple["Section", ...] = field(default=(), metadata=NOT_STORED)  # the state file lists them by name

    @property
    def batches_need_tokenizer(self) -> bool:
        """False when the batches come from a token folder that has its own tokenizer."""
        return self.folder is None or (isinstance(self.folder, OpenFolder) and self.folder.needs_tokenizer)

    def recipe_or_first(self, recipe: Recipe | None) -> Recipe | None:
        """A tab's chosen tokenizer, or the first if none was chosen or it has been removed."""
        return recipe if recipe in self.recipes else next(iter(self.recipes), None)

    def section(self, name: str) -> "Section | None":
        """The section of that name, if it is open."""
        return next((each for each in self.sections if each.name == name), None)

    def sections_without(self, name: str) -> tuple["Section", ...]:
        return tuple(each for each in self.sections if each.name != name)


NOTHING = Choices(tabs=(), tab="", source=None, recipes=())  # what a small widget starts from
