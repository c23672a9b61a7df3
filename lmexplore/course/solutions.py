"""One solution to each exercise, in the lessons' order. They are written to be read, not to be quick.

Each holds its own imports, so that it works when pasted into its lesson.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import lmexplore as lm

Word = tuple[bytes, ...]  # as lesson 2 names them
Pair = tuple[bytes, bytes]

# Lesson 1


def char_ids(text: str, alphabet: str) -> list[int]:
    ids = {char: number for number, char in enumerate(alphabet)}
    return [ids.get(char, len(alphabet)) for char in text]


def clip(text: str, n_bytes: int) -> str:
    return text.encode()[:n_bytes].decode(errors="ignore")  # only the last character can be incomplete


def unknown_share(train: list[str], val: list[str], size: int) -> float:
    from collections import Counter

    known = {word for word, _ in Counter(train).most_common(size)}
    return sum(word not in known for word in val) / len(val)


# Lesson 2


def count_pairs(words: dict[Word, int]) -> dict[Pair, int]:
    from itertools import pairwise

    counts: dict[Pair, int] = {}
    for word, times in words.items():
        for pair in pairwise(word):
            counts[pair] = counts.get(pair, 0) + times
    return counts


def merge_pair(word: Word, pair: Pair) -> Word:
    pieces, at = [], 0
    while at < len(word):
        if word[at : at + 2] == pair:
            pieces.append(pair[0] + pair[1])
            at += 2
        else:
            pieces.append(word[at])
            at += 1
    return tuple(pieces)


def learn_merges(words: dict[Word, int], steps: int) -> list[Pair]:
    merges = []
    for _ in range(steps):
        counts = count_pairs(words)
        if not counts:
            break
        best = max(counts, key=lambda pair: counts[pair])  # of equals, max keeps the first
        merges.append(best)
        words = {merge_pair(word, best): times for word, times in words.items()}
    return merges


# Lesson 3


def cut_by_merges(word: str, merges: list[tuple[str, str]]) -> list[str]:
    pieces = list(word)
    for left, right in merges:
        at = 0
        while at < len(pieces) - 1:
            if (pieces[at], pieces[at + 1]) == (left, right):
                pieces[at : at + 2] = [left + right]
            at += 1
    return pieces


def cut_longest_first(word: str, vocab: set[str]) -> list[str]:
    pieces: list[str] = []
    while word:
        mark = "##" if pieces else ""
        sizes = [size for size in range(1, len(word) + 1) if mark + word[:size] in vocab]
        if not sizes:
            return ["<unk>"]
        pieces.append(mark + word[: max(sizes)])
        word = word[max(sizes) :]
    return pieces


def cut_likeliest(word: str, probabilities: dict[str, float]) -> list[str]:
    import math

    best: list[tuple[float, list[str]]] = [(0.0, [])]  # best[n]: the log probability and the pieces of word[:n]
    for stop in range(1, len(word) + 1):
        endings = [(start, word[start:stop]) for start in range(stop) if word[start:stop] in probabilities]
        best.append(max((best[at][0] + math.log(probabilities[end]), [*best[at][1], end]) for at, end in endings))
    return best[-1][1]


# Lesson 4


def first_difference(text: str, decoded: str) -> int | None:
    for at, (wanted, got) in enumerate(zip(text, decoded, strict=False)):
        if wanted != got:
            return at
    return None if len(text) == len(decoded) else min(len(text), len(decoded))


def digit_groups(digits: str) -> list[str]:
    return [digits[max(stop - 3, 0) : stop] for stop in range(len(digits), 0, -3)][::-1]


def premium(tokenizer: lm.Tokenizer, texts: list[str], references: list[str]) -> float | None:
    if any(tokenizer.decode(tokenizer.encode(text)) != text for text in texts + references):
        return None
    return sum(len(tokenizer.encode(text)) for text in texts) / sum(len(tokenizer.encode(text)) for text in references)


# Lesson 5


def find_copies(train: list[str], val: list[str]) -> list[int]:
    seen = {tuple(document.casefold().split()) for document in train}
    return [at for at, document in enumerate(val) if tuple(document.casefold().split()) in seen]


def shared_runs(train: list[str], val: list[str], n: int) -> float:
    def runs(documents: list[str]) -> list[tuple[str, ...]]:
        return [tuple(words[at : at + n]) for words in map(str.split, documents) for at in range(len(words) - n + 1)]

    seen, held = set(runs(train)), runs(val)
    return sum(run in seen for run in held) / len(held) if held else 0.0


def is_held_out(document: str, share: float) -> bool:
    import hashlib

    digest = hashlib.sha256(document.encode()).digest()
    return int.from_bytes(digest[:4], "big") / 2**32 < share


# Lesson 6


def all_windows(ids: list[int], block_size: int) -> list[tuple[list[int], list[int]]]:
    return [(ids[at : at + block_size], ids[at + 1 : at + block_size + 1]) for at in range(len(ids) - block_size)]


def stream_inputs(ids: list[int], batch_size: int, block_size: int, step: int) -> list[list[int]]:
    stretch = len(ids) // batch_size
    starts = [row * stretch + step * block_size for row in range(batch_size)]
    return [ids[start : start + block_size] for start in starts]


def padded_row(ids: list[int], block_size: int, bos: int, eos: int, pad: int) -> tuple[list[int], list[int]]:
    return [bos, *ids, eos, *[pad] * block_size][:block_size], [*ids, eos, *[-100] * block_size][:block_size]


# Lesson 7


def bits_per_byte(losses: list[float], text: str) -> float:
    import math

    return sum(losses) / math.log(2) / len(text.encode())


def counting_loss(train: list[int], val: list[int], vocab_size: int) -> float:
    import math
    from collections import Counter

    counts = Counter(train)
    return -sum(math.log((counts[token] + 1) / (len(train) + vocab_size)) for token in val) / len(val)


def with_temperature(probabilities: list[float], temperature: float) -> list[float]:
    weights: list[float] = [probability ** (1 / temperature) for probability in probabilities]
    return [weight / sum(weights) for weight in weights]


# Lesson 8


def chat_targets(ids: list[int], mask: list[bool]) -> list[int]:
    return [ids[at] if mask[at] else -100 for at in range(1, len(ids))]


def best_fit(lengths: list[int], room: int) -> list[list[int]]:
    rows: list[list[int]] = []
    for length in sorted(lengths, reverse=True):
        fitting = [row for row in rows if sum(row) + length <= room]
        if fitting:
            max(fitting, key=sum).append(length)
        else:
            rows.append([length])
    return rows


def padded_labels(rows: list[list[int]], pad: int) -> tuple[list[list[int]], list[list[int]]]:
    width = max(len(row) for row in rows)
    ids = [row + [pad] * (width - len(row)) for row in rows]
    labels = [row + [-100] * (width - len(row)) for row in rows]
    return ids, labels


# Lesson 9


def new_row(old_ids: list[int], table: list[list[float]]) -> list[float]:
    rows = [table[number] for number in old_ids]
    return [sum(column) / len(rows) for column in zip(*rows, strict=True)]


def droppable(merges: list[tuple[str, str]]) -> set[str]:
    made = {left + right for left, right in merges}
    return made - {part for pair in merges for part in pair}


def fair_pair(groups: dict[str, list[str]]) -> tuple[str, str]:
    from collections import Counter
    from itertools import pairwise

    tokens = max(groups.values(), key=len)
    counts = Counter(pairwise(tokens))
    return max(counts, key=lambda pair: counts[pair])
