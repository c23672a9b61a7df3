"""A judge for each exercise, named after it. A judge returns if the attempt is right, and otherwise raises Wrong.

Each begins with worked cases, simplest first. A case isolates one mistake, so its hint can name that mistake.
"""

from collections.abc import Callable

from lmexplore.course.attempt import Attempt
from lmexplore.course.exercises import batches, bpe, chats, cuts, designing, losses, models, reading, splits

JUDGES: dict[str, Callable[[Attempt], None]] = {
    judge.__name__: judge
    for lesson in (reading, bpe, cuts, losses, splits, batches, models, chats, designing)
    for judge in lesson.JUDGES
}
