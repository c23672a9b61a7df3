import csv
import json
import pickle

import datasets
import pandas as pd
import pytest

import lmexplore as lm
from lmexplore.corpus import origin, reading


def turn(role, content, **more):
    return {"role": role, "content": content, **more}


def call(name, arguments):
    return {"type": "function", "function": {"name": name, "arguments": arguments}}


def write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def all_messages(corpus):
    return [corpus.messages(number) for number in range(len(corpus))]


PAIR = [turn("user", "Capital of Peru?"), turn("assistant", "Lima.")]
BRIEF = turn("system", "Be brief.")
MANY = [[turn("user", f"Count to {n}."), turn("assistant", "1 " * n + "done")] for n in range(1, 41)]
FORMS = {
    "messages": ({"id": 7, "prompt": "unused", "messages": [BRIEF, *PAIR]}, [BRIEF, *PAIR]),
    "sharegpt": (
        {
            "system": "Be brief.",
            "conversations": [{"from": "human", "value": "Capital of Peru?"}, {"from": "gpt", "value": "Lima."}],
        },
        [BRIEF, *PAIR],
    ),
    "alpaca": (
        {"instruction": "Double it.", "input": "21", "output": 42, "history": [["Capital of Peru?", "Lima."]]},
        [*PAIR, turn("user", "Double it.\n\n21"), turn("assistant", "42")],
    ),
    "alpaca with no input": ({"Instruction": "Capital of Peru?", "Input": "", "Output": "Lima."}, PAIR),
    "prompt": ({"prompt": "Capital of Peru?", "completion": "Lima."}, PAIR),
    "prompt of turns": (
        {"prompt": [*PAIR, PAIR[0]], "completion": [PAIR[1]]},
        [PAIR[0], turn("assistant", "Lima.", weight=0), *PAIR],
    ),
    "any name": ({"dialogue": [turn("User", "Capital of Peru?"), turn("model", "Lima.")], "topic": "maps"}, PAIR),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("container", ["jsonl", "json", "parquet", "csv", "csv of JSON", "list", "frame", "dataset"])
def test_every_form_in_every_container(tmp_path, form, container):
    record, expected = FORMS[form]
    records, path = [record] * 3, tmp_path / f"chats.{container.split()[0]}"
    source = {"list": records, "frame": pd.DataFrame(records)}.get(container, path)
    if container == "jsonl":
        write(path, records)
    elif container == "json":
        path.write_text(json.dumps(records, indent=1))
    elif container == "parquet":
        pd.DataFrame(records).to_parquet(path)
    elif container == "csv":
        pd.DataFrame(records).to_csv(path, index=False)
    elif container == "csv of JSON":
        with path.open("w", newline="") as file:
            row = [json.dumps(value) if isinstance(value, list) else value for value in record.values()]
            csv.writer(file).writerows([record, row, row, row])
    elif container == "dataset":
        source = datasets.Dataset.from_list(records)
    assert all_messages(lm.load_corpus(source, chat=True)) == [expected] * 3


def test_a_chat_is_also_a_document():
    chats = lm.load_corpus([{"messages": PAIR}], chat=True)
    assert list(chats) == ["user: Capital of Peru?\nassistant: Lima."]
    chats.messages(0)[0]["content"] = "changed"
    assert chats.messages(-1) == PAIR and chats.tools(0) is None
    with pytest.raises(lm.Error, match=r"is plain text.*chat=True"):
        lm.load_corpus([{"messages": PAIR}]).messages(0)


@pytest.mark.parametrize("value", [PAIR, [PAIR], {"messages": PAIR, "tools": [{"name": "a long name " * 40}]}])
def test_a_json_file_of_one_conversation(tmp_path, value):
    (tmp_path / "one.json").write_text(json.dumps(value, indent=2))
    assert all_messages(lm.load_corpus(tmp_path / "one.json", chat=True)) == [PAIR]


def test_fields_that_only_a_late_record_has_are_read(tmp_path):
    late = {"prompt": "Capital of Peru?", "completion": "Lima.", "system": "Be brief."}
    chats = lm.load_corpus(write(tmp_path / "a.jsonl", [{"messages": PAIR}] * 1100 + [late]), chat=True)
    assert chats.messages(1100) == [BRIEF, *PAIR]


def test_parts_reasoning_calls_and_weights(tmp_path):
    parts = [{"type": "text", "text": "Weather "}, {"type": "image_url"}, {"type": "text", "text": "here?"}]
    calls = [{"id": "c1", **call("weather", {"days": 2, "unit": None, "lat": 1.5})}]
    record = {
        "messages": [
            turn("user", parts, name="visitor"),
            turn("assistant", None, tool_calls=calls, reasoning="I must look."),
            turn("tool", {"rain": 0.5}, tool_call_id="c1"),
            turn("assistant", [{"type": "thinking", "thinking": "Wet."}, {"type": "text", "text": "Rain."}], weight=0),
            turn("assistant", "Take a coat.", weight=1, tool_calls=None),
        ],
        "tools": [{"type": "function", "function": {"name": "weather", "parameters": {"maximum": 7}}}],
    }
    chats = lm.load_corpus(write(tmp_path / "a.jsonl", [record]), chat=True)
    assert chats.messages(0) == [
        turn("user", "Weather here?", name="visitor"),
        turn("assistant", "", reasoning_content="I must look.", tool_calls=calls),
        turn("tool", '{"rain": 0.5}', tool_call_id="c1"),
        turn("assistant", "Rain.", reasoning_content="Wet.", weight=0),
        turn("assistant", "Take a coat."),
    ]
    assert chats.tools(0) == record["tools"] and chats.skipped == {"media part": 1}
    assert "I must look." in chats[0] and '"days": 2' in chats[0]


def test_sharegpt_tools():
    turns = [("human", "Time?"), ("function_call", '{"name": "clock", "arguments": {"zone": 1}}'), ("observation", "9")]
    record = {"conversations": [{"from": who, "value": what} for who, what in turns], "tools": '[{"name": "clock"}]'}
    chats = lm.load_corpus([record], chat=True)
    assert chats.messages(0)[1:] == [turn("assistant", "", tool_calls=[call("clock", {"zone": 1})]), turn("tool", "9")]
    assert chats.tools(0) == [{"type": "function", "function": {"name": "clock"}}]


def test_the_nulls_that_parquet_adds_are_not_arguments(tmp_path):
    chats = [[PAIR[0], turn("assistant", "", tool_calls=[call("f", {key: 1})])] for key in "ab"]
    pd.DataFrame({"messages": chats}).to_parquet(tmp_path / "a.parquet")
    assert all_messages(lm.load_corpus(tmp_path / "a.parquet", chat=True)) == chats


def test_turns_from_any_columns(tmp_path):
    (tmp_path / "a.csv").write_text('q,a,topic\n"Two\r\nlines?",Yes,x\nUnanswered,,x\n2 + 2?,4,y\n', newline="")
    turns = {"assistant": "{a}", "user": "Q: {q}", "system": "Be brief."}
    chats = lm.load_corpus(tmp_path / "a.csv", chat=turns, group="topic")
    assert chats.messages(0) == [BRIEF, turn("user", "Q: Two\nlines?"), turn("assistant", "Yes")]
    assert chats.skipped == {"unfinished conversation": 1} and chats.place(1) == "a.csv, line 5"
    assert chats.groups["y"].messages(0)[2] == turn("assistant", "4")


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        ({"question": "Capital of Peru?", "answer": "Lima."}, PAIR),
        ({"prompt": "Capital of Peru?", "chosen": "Lima.", "rejected": "Quito."}, PAIR),
        ({"prompt": PAIR[:1], "chosen": PAIR[1:], "rejected": [turn("assistant", "Quito.")]}, PAIR),
        ({"prompt": "Capital of Peru?", "chosen": PAIR, "rejected": PAIR[:1]}, PAIR),
    ],
)
def test_the_advice_for_other_columns_works(record, expected):
    with pytest.raises(lm.Error, match="has no 'messages'") as raised:
        lm.load_corpus([record], chat=True)
    keywords = {"chat": True} | eval(f"dict({str(raised.value).rpartition('such as ')[2].rstrip('.')})")
    assert lm.load_corpus([record], **keywords).messages(0) == expected


@pytest.mark.parametrize(
    ("broken", "words"),
    [
        ({"messages": [turn("asistant", "x")]}, "Turn 1 has the role 'asistant'.*Did you mean 'assistant'"),
        ({"messages": [PAIR[0], {"content": "x"}]}, "Turn 2 has no role"),
        ({"messages": [PAIR[0], {"role": "assistant", "contents": "x"}]}, "Turn 2 has no content"),
        ({"messages": ["Hello"]}, "Turn 1 is 'Hello'"),
        ({"messages": "Hello"}, "'messages' holds 'Hello'"),
        ({"messages": [turn("user", {"a": "b"})]}, "which is not text"),
        ({"messages": [turn("user", "\ud83d")]}, "lone surrogate"),
        ({"messages": [turn("assistant", "x", weight=0.5)]}, "weight=0.5"),
        ({"messages": [turn("assistant", "", tool_calls="{oops")]}, "the tool call '{oops'"),
        ({"messages": PAIR, "tools": "clock"}, "The tools are 'clock'"),
        ({"text": "Hello"}, "has no turns"),
    ],
)
def test_a_broken_conversation_is_named_or_skipped(tmp_path, broken, words):
    path = write(tmp_path / "a.jsonl", [{"messages": PAIR}, broken, {"messages": []}, {"messages": PAIR}])
    with pytest.raises(lm.Error, match=f"a.jsonl, line 2: .*{words}.*skip_broken=True"):
        lm.load_corpus(path, chat=True)
    chats = lm.load_corpus(path, chat=True, skip_broken=True)
    assert all_messages(chats) == [PAIR, PAIR] and chats.skipped == {"broken conversation": 1, "empty record": 1}


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"chat": "yes"}, "does not describe a conversation"),
        ({"chat": {"user": "{q}"}}, "does not describe a conversation"),
        ({"chat": {"user": "q", "assistant": "{a}"}}, r"chat\['user'\]='q' names no field"),
        ({"chat": {"user": "{q}", "assistant": "{b}"}}, "has no field 'b'"),
        ({"chat": True, "template": "{q}"}, "Give one of them"),
        ({"chat": True, "fields": "q"}, "'q' holds 'Why.', and no turns"),
        ({"skip_broken": True}, "Give chat=True as well"),
    ],
)
def test_wrong_keywords(keywords, words):
    with pytest.raises(lm.Error, match=words):
        lm.load_corpus([{"q": "Why?", "a": "So."}], **keywords)


@pytest.mark.parametrize("by", ["auto", "position", "document"])
@pytest.mark.parametrize("n", [3, 4, 40])
def test_a_split_never_cuts_a_conversation(by, n):
    splits = lm.load_corpus([{"messages": each} for each in MANY[:n]], chat=True).split(0.1, 0.1, by)
    parts = splits.train, splits.val, splits.test
    assert sorted(text for part in parts for text in part) == sorted(
        f"user: {asked['content']}\nassistant: {answer['content']}" for asked, answer in MANY[:n]
    )
    assert all(map(len, parts)) and (by != "position" or [m for p in parts for m in all_messages(p)] == MANY[:n])


def test_one_conversation_is_too_few_to_split():
    chats = lm.load_corpus([{"messages": PAIR}], chat=True)
    with pytest.raises(lm.Error, match=r"1 conversation, too few.*val=0"):
        chats.split()
    assert chats.split(val=0).train.messages(0) == PAIR


@pytest.mark.parametrize("held", [True, False])
def test_turns_survive_heads_groups_and_pickles_whether_or_not_they_are_held(tmp_path, monkeypatch, held):
    monkeypatch.setattr(reading, "PIECE_CHARS", 16)
    monkeypatch.setattr(origin, "HELD_BYTES", 10**6 if held else 100)
    chats = lm.load_corpus(write(tmp_path / "a.jsonl", [{"messages": each} for each in MANY]), chat=True)
    assert all_messages(chats.head(1)) == MANY[:1] and list(chats.head(50)) == chats[:2]
    val = chats.split().val
    assert all_messages(val.head(1)) == all_messages(val)[:1]
    assert all_messages(pickle.loads(pickle.dumps(chats))) == MANY
    assert all_messages(lm.load_corpus({"plain": ["text"], "chats": chats}).groups["chats"]) == MANY


def test_a_prompt_that_the_chosen_answer_repeats_is_read_once():
    corpus = lm.load_corpus([{"prompt": PAIR[0]["content"], "chosen": PAIR}], chat=True, fields=["prompt", "chosen"])
    assert corpus.messages(0) == PAIR


def test_words_around_a_picture_stay_apart():
    parts = [{"type": "text", "text": "What is"}, {"type": "image_url"}, {"type": "text", "text": "this?"}]
    assert lm.load_corpus([[turn("user", parts), PAIR[1]]], chat=True).messages(0)[0]["content"] == "What is\nthis?"


def test_records_with_turns_and_other_texts_advise_reading_chats():
    with pytest.raises(lm.Error, match="chat=True"):
        lm.load_corpus([{"messages": PAIR, "topic": "the towns of South America"}])


def test_a_file_that_ends_inside_a_record(tmp_path):
    (tmp_path / "cut.jsonl").write_text('{"text": "a"}\n{"messages": [\n')
    with pytest.raises(lm.Error, match="line 2, is not valid JSON: the file ends inside it"):
        lm.load_corpus(tmp_path / "cut.jsonl")
