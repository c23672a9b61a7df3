"""What a release offers and what it computes, as plain data.

At a release, `python -m tests.promises.record > tests/promises/VERSION.json` adds its record. An old record is never
written again.
"""

import contextlib
import hashlib
import inspect
import io
import json
import re
import tempfile
from pathlib import Path

import ipywidgets

import lmexplore as lm
from lmexplore import cli, course
from lmexplore.course import solutions
from tests.promises import examples

# The classes that users construct themselves. The constructors of the others take values that are not public.
CONSTRUCTED = ("Comparison", "Loader", "PairDataset", "Splits", "TokenDataset")
CONSTRUCTED += ("BatchStepper", "MergePlayer", "SizeSlider", "TokenBox", "VocabBrowser")
COMMANDS = ("lab", "compare", "fetch", "count", "encode", "decode", "show", "train", "tokenize", "peek")
PROTOCOLS = ("__len__", "__getitem__", "__iter__", "__contains__", "__call__", "__bool__", "_repr_html_")


def parameters(function):
    """Each as 'name', 'name=default', '*name=default' where it is keyword-only, or '**name'."""
    prefixes = {"KEYWORD_ONLY": "*", "VAR_POSITIONAL": "...", "VAR_KEYWORD": "**", "POSITIONAL_ONLY": "/"}
    return [
        prefixes.get(each.kind.name, "") + each.name + ("" if each.default is each.empty else f"={each.default!r}")
        for each in inspect.signature(function).parameters.values()
    ]


def members(value):
    """A method's parameters, and None for any other member. Those of Python's own base classes count too."""
    found = {}
    # What a widget inherits is for ipywidgets to promise.
    inherited = set(dir(ipywidgets.DOMWidget)) - {"close"} if isinstance(value, ipywidgets.DOMWidget) else set()
    for name in sorted(set(dir(value)) - inherited):
        member = inspect.getattr_static(value, name)
        if name in PROTOCOLS:
            found[name] = None
        elif not name.startswith("_"):
            is_method = inspect.isfunction(member) or isinstance(member, classmethod)
            found[name] = parameters(getattr(value, name)) if is_method else None
    return found


def flags(*command):
    with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.suppress(SystemExit):
        cli.main([*command, "--help"])
    found = re.findall(r"(?<=\[)--?[a-z-]+|(?<= )--[a-z-]+|(?<=\n  )-[a-z]\b", printed.getvalue())
    return dict.fromkeys(sorted(set(found)))


def surface():
    def named(module):
        return {
            name: parameters(each) if inspect.isfunction(each := getattr(module, name)) or name in CONSTRUCTED else None
            for name in module.__all__
        }

    return {
        "lmexplore": named(lm),
        "lmexplore.course": named(course),
        "lmexplore.widgets": named(lm.widgets),
        "exercises": {name: parameters(each) for name, each in inspect.getmembers(solutions, inspect.isfunction)},
        "$ lmexplore": flags(),
        **{f"$ lmexplore {command}": flags(command) for command in COMMANDS},
        **{name: members(value) for name, value in examples.values().items()},
    }


def results():
    splits, tokenizers = examples.splits(), examples.tokenizers()
    data, comparison = lm.TokenDataset(splits, tokenizers["bpe"]), lm.compare(tokenizers.values(), splits.val)
    found = {
        "split sizes": [[len(each), each.n_bytes] for each in (splits.train, splits.val, splits.test)],
        "n-gram bits per byte": round(lm.fit_probe(data, "ngram").bits_per_byte, 6),
        "interval": [round(end, 6) for end in (comparison.difference().low, comparison.difference().high)],
    }
    for kind, tokenizer in tokenizers.items():
        found[f"{kind} ids"] = tokenizer.encode(examples.SENTENCE, bos=True, eos=True)
        row = next(row for row in comparison.to_dicts() if row["kind"] == kind)
        found[f"{kind} score"] = {key: round(each, 6) if isinstance(each, float) else each for key, each in row.items()}
    for layout in ("random", "stream", "padded"):
        batch = data.loader("val", 3, 40, layout, seed=5, device="cpu", truncate=layout == "padded")[2]
        source = batch.source(1)
        found[f"{layout} batch"] = [each.tolist() for each in (batch.inputs, batch.targets, batch.starts)]
        found[f"{layout} text"] = [*batch.decode(), source.document, source.offset, source.line, source.text]
    packed = lm.TokenDataset(examples.chats(), tokenizers["bpe"], chat_template="chatml").loader(
        "train", 1, 400, "packed", device="cpu"
    )[1]
    found["packed chats"] = [each.tolist() for each in (packed.inputs, packed.targets, packed.positions)]
    for name, tokenizer in examples.designed().items():
        found[f"sha256 of the {name} vocabulary"] = hashlib.sha256(repr(list(tokenizer.vocab)).encode()).hexdigest()
    with tempfile.TemporaryDirectory() as folder:
        # Not Unigram's file: the last digit of a score may differ between processors.
        files = [each.save(Path(folder, f"{kind}.json")) for kind, each in tokenizers.items() if kind != "unigram"]
        for path in [*files, *sorted(data.save(Path(folder, "tokens")).iterdir())]:
            found[f"sha256 of {path.name}"] = hashlib.sha256(path.read_bytes()).hexdigest()
    return found


def as_json(sections):
    """A line for each entry, so that a record can be read."""

    def section(entries):
        lines = (f"  {json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in entries.items())
        return "{\n" + ",\n".join(lines) + "\n }"

    return "{\n" + ",\n".join(f" {json.dumps(name)}: {section(each)}" for name, each in sections.items()) + "\n}"


if __name__ == "__main__":
    print(as_json({**surface(), "results": results()}))
