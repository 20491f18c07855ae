import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from servers.core import InputError
from servers.core.state.diff import same
from servers.core.suites.taskfile import documents
from servers.core.suites.taskfile.documents import read_documents, write_documents

TRICKY = ["no", "On", "007", "1e5", "1_000", "12:30", "2024-05-20", "~", "null", "<<", "=", "a #W1", "0x1f", "1.10", ""]
texts = st.text(max_size=8) | st.sampled_from(TRICKY)
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | texts
values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3), max_leaves=5
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("documents")


def read(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_documents(folder / name)


@pytest.mark.parametrize("suffix", ["json", "jsonl", "yaml"])
@given(tasks=st.lists(st.dictionaries(texts, values, max_size=4), min_size=1, max_size=3))
def test_whatever_is_written_reads_back_exactly(folder, suffix, tasks):
    write_documents(folder / f"t.{suffix}", tasks)
    assert same(read_documents(folder / f"t.{suffix}"), tasks if suffix == "jsonl" else [tasks])


@pytest.mark.parametrize("suffix", ["json", "yaml"])
@given(pieces=st.lists(st.sampled_from([*'[]{}:,-?"\\\n #!|>', "&a ", "*a", "<<: ", "x: ", "1", "---\n", "\0", "é"])))
def test_any_text_gives_json_values_or_an_input_error(folder, suffix, pieces):
    try:
        found = read(folder, f"t.{suffix}", "".join(pieces))
    except InputError as error:
        assert str(error).startswith(str(folder)) and "\n" not in str(error)
    else:
        assert same(json.loads(json.dumps(found)), found)


@pytest.mark.parametrize(
    "text", ["no", "yes", "off", "007", "2024-05-20", "12:30", "1_000", "0x1f", "12e345", "+1", ".nan"]
)
def test_yaml_leaves_bare_words_as_text(folder, text):
    assert read(folder, "t.yaml", f"{text}: {text}") == [{text: text}]


def test_yaml_has_jsons_numbers_and_words_and_keeps_keys_as_written(folder):
    found = read(folder, "t.yml", "1.10: [2, -2.0, true, False, null, '3', !!str 4]  # a comment\nnull: #also one")
    assert same(found, [{"1.10": [2, -2.0, True, False, None, "3", "4"], "null": None}])


def test_yaml_anchors_merges_and_several_documents_work(folder):
    found = read(folder, "t.yaml", "- &one {a: 1, b: 2}\n- {b: 3, <<: *one}\n---\nc: 4\n---\n")
    assert found == [[{"a": 1, "b": 2}, {"a": 1, "b": 3}], {"c": 4}]


@pytest.mark.parametrize("name", ["t.json", "t.jsonl", "T.JSON", "t.txt", "t.json.gz"])
def test_json_and_json_lines_read_under_any_name(folder, name):
    content = b'\n{"a": 1}\n\n{\n"b": 2\n}\n'
    assert read(folder, name, gzip.compress(content) if name.endswith("gz") else content) == [{"a": 1}, {"b": 2}]


BOMB = "l0: &l0 [x, x]\n" + "".join(f"l{n + 1}: &l{n + 1} [*l{n}, *l{n}, *l{n}]\n" for n in range(40))
DEEP_ALIASES = "l0: &l0 []\n" + "".join(f"l{n + 1}: &l{n + 1} [*l{n}]\n" for n in range(100))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.yaml", BOMB, "aliases stand for more than the limit"),
        ("t.yaml", DEEP_ALIASES, "limit of 64 levels"),
        ("t.yaml", "&a [*a]", "no finished anchor"),
        ("t.yaml", "[" * 200_000, "limit of 64 levels|nesting depth"),
        ("t.yaml", "- " * 65 + "x", "limit of 64 levels"),
        ("t.json", "[" * 200_000, "limit of 64 levels"),
        ("t.json", "[" * 65 + "]" * 65, "limit of 64 levels"),
        ("t.yaml", "a: !!python/object/apply:os.getcwd []", "tags such as"),
        ("t.yaml", "a: 1\na: 2", "line 2: the key 'a' appears twice"),
        ("t.json", '{"task_id": "t", "a": 1, "a": 2}', "'a' appears twice"),
        ("t.yaml", "é: 日本語😀\nsay: cancel order #W123", "line 2: YAML reads #W123 as a comment"),
        ("t.yaml", "order_id: #W123", "YAML reads #W123 as a comment"),
        ("t.yaml", "a:\n\tb: 1", "line 2: not valid YAML"),
        ("t.jsonl", '{"a": 1}\n{"a": }', "line 2"),
        ("t.json", "// note\n[]", "no comments"),
        ("t.json", "[NaN]", "NaN is not a number"),
        ("t.json", r'["\ud83d"]', "half of a character"),
        ("t.json", "1" * 5000, "too many digits"),
        ("t.json", b'["caf\xe9"]', "save the file as UTF-8"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_would_be_misread_or_take_long_is_refused(folder, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(folder, name, content)


def test_a_file_past_the_size_limit_is_neither_read_nor_written(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="larger than the limit"):
        read(tmp_path, "t.json", " " * 101)
    with pytest.raises(InputError, match="would pass the limit"):
        write_documents(tmp_path / "t.json", [{"a": 1}] * 50)
    assert [path.read_text() for path in tmp_path.iterdir()] == [" " * 101]
