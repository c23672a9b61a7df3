"""count, encode, decode and show."""

import json
import re
import subprocess
import sys

import pytest
import tokenizers

import lmexplore as lm

COMMAND = [sys.executable, "-m", "lmexplore"]
ODD = "\ufeffa\r\nb\rc\n\n\x00\x1b[0m \u2028 e\u0301 🦓 <eos>\t no line end ".encode()


def reference(text):
    return tokenizers.Tokenizer.from_file("bpe.json").encode(text).ids


def test_count_has_a_row_for_each_input_and_a_column_for_each_tokenizer(files, run):
    a, b = (len(reference((files / name).read_bytes().decode())) for name in ("a.txt", "b.txt"))
    assert run("count -t byte.json a.txt").out == "960\n"
    line = "count a.txt -t byte.json empty.txt -t bpe.json -"
    assert [row.split() for row in run(line, b"a dog\n").out.splitlines()] == [
        ["byte", "bpe-800"],
        ["960", str(a), "a.txt"],
        ["0", "0", "empty.txt"],
        ["6", str(b), "stdin"],
        ["966", str(a + b), "total"],
    ]
    assert json.loads(run(line + " --json", b"a dog\n").out)["tokens"] == {"byte": 966, "bpe-800": a + b}


@pytest.mark.parametrize(
    ("arguments", "stdin", "count"),
    [
        ("", b"", 0),
        ("", b"\r\n \n", 4),
        ("--text héllo", b"", 6),
        ("--no-keep-line-ends", b"a\r\n", 2),
        ("latin.txt --encoding cp1252", b"", 5),
        ("stories.txt --split-at '<eos>'", b"", 11),
        ("stories.txt --read-specials", b"", 13),
        ("stories.txt --no-read-specials", b"", 21),
        (r"--split-at '\n\n'", b"ab\n\nc", 3),
        ("bare.csv --no-header --fields 2", b"", 18),
        ("bare.csv --header no --fields 1", b"", 8),
        ("titled.csv --header 2 --delimiter '|' --fields text", b"", 5),
        (r"--stdin-format csv --delimiter '\t' --fields text", b"id\ttext\n1\ta,b\n", 3),
        ("--stdin-format jsonl --fields q a", b'{"q": "ab", "a": "c"}\n', 4),
    ],
)
def test_count_reads_as_the_flags_say(files, run, arguments, stdin, count):
    ran = run(f"count -t byte.json {arguments}", stdin)
    assert (ran.out, ran.err) == (f"{count}\n", "")


def test_count_says_what_a_user_may_not_expect(files, run):
    ran = run("count -t byte.json stories.txt")
    assert ran.out == "21\n" and "--read-specials" in ran.err and "--split-at '<eos>'" in ran.err
    assert "only the text under 'text'" in run("count -t byte.json titled.csv --header 2 --delimiter '|'").err


def test_a_name_is_the_corpus_only_where_it_stands_alone(files, run):
    (files / "python-docs").write_text("mine")
    ran = run("count -t byte.json python-docs --max-documents 1")
    assert ran.out != "4\n" and "give ./python-docs" in ran.err
    assert run("count -t byte.json ./python-docs").out == "4\n"
    assert run("count -t byte.json b.txt python-docs").out.split()[-2:] == ["10", "total"]


def test_encode_prints_a_line_for_each_input(files, run):
    assert run("encode -t byte.json b.txt empty.txt -", b"\r\n").out == "97 32 100 111 103 10\n\n13 10\n"
    assert run("encode -t byte.json --text a --text '' --json").out == "[97]\n[]\n"
    assert run("encode -t byte.json --text '<pad>' --add-bos --add-eos --read-specials").out == "257 258 256\n"
    assert json.loads(run("encode -t bpe.json a.txt --json").out) == reference((files / "a.txt").read_bytes().decode())


@pytest.mark.parametrize("flags", ["", "--json", "--read-specials"])
@pytest.mark.parametrize(("data", "encoding"), [(ODD, "utf-8"), (b"", "utf-8"), (bytes(range(256)), "latin-1")])
def test_decode_gives_back_the_bytes_that_were_encoded(files, run, data, encoding, flags):
    ids = run(f"encode -t bpe.json --encoding {encoding} {flags}", data).data
    assert run(f"decode -t bpe.json --encoding {encoding}", ids).data == data


@pytest.mark.parametrize(
    "ids",
    [b"104 105", b"104,105", b"[104, -100, 105]", b"\xef\xbb\xbf104\r\n105\r\n\r\n", b"[[104\n 105]]", b"104\t105"],
)
def test_decode_reads_ids_as_programs_print_them(files, run, ids):
    assert run("decode -t byte.json --json", ids).out == '"hi"\n'


def test_decode_takes_ids_as_arguments_and_keeps_a_part_of_a_character(files, run):
    assert run("decode -t byte.json 104 -100 195").data == b"h\xc3"
    assert run("decode -t byte.json --json", b"104 105\n\n106\n").out == '"hi"\n""\n"j"\n'


@pytest.mark.parametrize(
    ("ids", "named"),
    [
        (b"104 1o5", "'1o5'"),
        (b"104.0", "'104.0'"),
        (b"104-105", "'104-105'"),
        (b"1,104 105", "'1,104', which may be one id or two"),
        (b"1,104\n105\n", "'1,104', which may be one id or two"),
        (b"104 999", "no id 999"),
        (b"9" * 5000, "not an id"),
        (b"h\x00i\x00", "lmexplore peek"),
    ],
)
def test_decode_refuses_what_is_not_ids(files, run, ids, named):
    ran = run("decode -t byte.json", ids, status=1)
    assert named in ran.err and not ran.data


def test_show_paints_only_in_a_terminal(files, run, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    text = "aé\x1b\n".encode()
    piped = run("show -t byte.json", text).out
    assert piped.split()[:3] == ["byte", "5", "'a'"] and "\x1b" not in piped
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda _: True, raising=False)
    painted = re.findall(r"\x1b\[([\d;]+)m(.+?)\x1b\[0m", run("show -t byte.json", text).out)
    assert [token for _, token in painted] == ["a", "é²", r"\x1b", "↵"] and len(dict(painted)) == 4
    monkeypatch.setenv("NO_COLOR", "1")
    assert run("show -t byte.json", text).out == piped


def test_show_as_json(files, run):
    ((_, _, tokens),) = map(dict.values, json.loads(run("show -t byte.json --text aé --json").out))
    assert [tuple(each.values()) for each in tokens] == [(97, "a", "61"), (195, None, "c3"), (169, None, "a9")]


def test_show_writes_a_playground(files, run):
    assert "Wrote page.html" in run("show -t byte.json -t bpe.json stories.txt --read-specials -o page.html").out
    view = lm.show_tokens("one<eos>two<eos>three", ["byte.json", "bpe.json"], read_specials=True)
    page = view.save("expected.html").read_bytes()
    assert (files / "page.html").read_bytes() == page
    assert "End it in .html" in run("show -t byte.json a.txt -o b.txt", status=1).err
    assert "one text, and 2 were given" in run("show -t byte.json a.txt b.txt -o page.html", status=1).err
    assert "is also an input" in run("show -t byte.json page.html -o page.html", status=1).err
    assert (files / "page.html").read_bytes() == page


def test_show_warns_of_a_tokenizer_that_the_playground_cannot_run(files, run):
    lm.train_tokenizer(["hello"] * 2, "bpe", 260, pattern=r"(\w)\1|\w+", name="twins").save("twins.json")
    ran = run("show -t twins.json --text hi -o page.html")
    assert r"warning: The page cannot run 'twins': its pattern has the back-reference \1," in ran.err
    assert "Wrote page.html" in ran.out and "type" not in ran.out


@pytest.mark.parametrize(
    ("command", "first", "second", "advised"),
    [
        ("show --text a", "byte.json", "'my copy.json'", "'my copy.json --name my-copy'"),
        ("show --text a", "byte.json", "byte.json", "'byte.json --name byte-2'"),
        ("show --text a", "'byte.json --name x'", "'bpe.json --name x'", "'bpe.json --name bpe'"),
        ("compare a.txt --all", "byte.json", "'my copy.json'", "'my copy.json --name my-copy'"),
    ],
)
def test_the_advice_on_equal_names_works(files, run, command, first, second, advised):
    (files / "my copy.json").write_bytes((files / "byte.json").read_bytes())
    assert run(f"{command} -t {first} -t {second}", status=1).err.endswith(f" -t {advised}.\n")
    run(f"{command} -t {first} -t {advised}")


def test_tiny_shakespeare_is_counted_without_torch(mirror, hub):
    command = [
        sys.executable,
        "-X",
        "importtime",
        *COMMAND[1:],
        "count",
        "-t",
        "gpt2",
        mirror / "shakespeare/input.txt",
    ]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = set(re.findall(r"\| +(\w+)$", ran.stderr, re.MULTILINE))
    assert ran.stdout == "338,025\n" and "numpy" in imported
    assert not imported & {"torch", "matplotlib", "ipywidgets", "transformers"}


@pytest.mark.slow
def test_real_pipes_carry_the_bytes(files):
    ids = subprocess.check_output([*COMMAND, "encode", "-t", "bpe.json"], input=ODD * 5000)
    assert subprocess.check_output([*COMMAND, "decode", "-t", "bpe.json"], input=ids) == ODD * 5000


@pytest.mark.slow
def test_a_reader_that_stops_early_causes_no_message(files):
    (files / "long.txt").write_bytes(ODD * 20_000)
    command = [*COMMAND, "encode", "-t", "byte.json", "long.txt"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.read(4) == b"239 "
        process.stdout.close()
        assert process.stderr.read() == b"" and process.wait() == 141
