"""The script that the training process runs. A trainer needs its own process because it cannot be interrupted.

Standard input holds one JSON line for the job, a line for each text, then an empty line. The tokenizer comes back on
standard output, and the trainer's progress on standard error.

A job has a `trainer` and its `options`. The trainer is "sentencepiece", or a class of `tokenizers.trainers`, which also
needs the `spec` of the tokenizer to train.
"""

import io
import json
import os
import sys
import threading
from collections.abc import Iterator
from typing import Any


def main() -> None:
    job = json.loads(_read_line())
    train = _with_sentencepiece if job["trainer"] == "sentencepiece" else _with_tokenizers
    sys.stdout.buffer.write(train(job).encode())
    sys.stdout.flush()
    os._exit(0)  # a normal exit would trip over the thread that is still reading standard input


def _with_tokenizers(job: dict[str, Any]) -> str:
    import tokenizers

    tokenizer = tokenizers.Tokenizer.from_str(job["spec"])
    texts = _then_one_thread(_texts()) if job["trainer"] == "BpeTrainer" else _texts()
    tokenizer.train_from_iterator(texts, getattr(tokenizers.trainers, job["trainer"])(**job["options"]))
    return str(tokenizer.to_str())


def _then_one_thread(texts: Iterator[str]) -> Iterator[str]:
    """Threads share the reading. But most merges take less time than it takes to wake one."""
    yield from texts
    os.environ["TOKENIZERS_PARALLELISM"] = "false"


def _with_sentencepiece(job: dict[str, Any]) -> str:
    import sentencepiece

    file = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(sentence_iterator=_texts(), model_writer=file, **job["options"])
    model = sentencepiece.SentencePieceProcessor(model_proto=file.getvalue())
    vocab = [(model.id_to_piece(n), model.get_score(n)) for n in range(len(model)) if not model.is_unknown(n)]
    return json.dumps({"model": {"vocab": vocab}})


def _texts() -> Iterator[str]:
    while line := _read_line().strip():
        yield json.loads(line)
    threading.Thread(target=_read_line, daemon=True).start()  # no more comes, so it waits for the parent's end


def _read_line() -> bytes:
    line = sys.stdin.buffer.readline()
    if not line.endswith(b"\n"):  # the parent is gone, as after a kernel restart
        os._exit(1)
    return line


if __name__ == "__main__":
    main()
