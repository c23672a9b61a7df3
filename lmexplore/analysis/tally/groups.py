"""Find which group each document of a corpus is in."""

from dataclasses import dataclass

import numpy as np

from lmexplore.corpus.corpus import Corpus
from lmexplore.support.inner import inner
from lmexplore.support.ragged import Numbers

MOST_GROUPS = 1000  # a field with more values than this is an id, not a grouping


@dataclass(frozen=True)
class Grouping:
    """The groups are numbered in the order of `members`. With no groups, it is empty and every document is in 0."""

    group_of: Numbers  # (documents,) the number of each document's group
    members: dict[str, Numbers]  # by the group's name, the positions of its documents in the corpus


def group_documents(corpus: Corpus) -> Grouping:
    """A corpus with more than MOST_GROUPS groups is treated as having none."""
    text = inner(corpus)
    groups = text.groups() if text.n_groups <= MOST_GROUPS else {}
    members = {name: text.indices_of(group) for name, group in groups.items()}
    group_of = np.zeros(len(corpus), np.int64)
    for number, positions in enumerate(members.values()):
        group_of[positions] = number
    return Grouping(group_of, members)
