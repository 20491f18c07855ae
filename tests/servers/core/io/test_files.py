import gzip

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from servers.core import InputError
from servers.core.io.files import read_json, read_text

lines = st.lists(st.text(st.characters(exclude_categories=["Cs", "Cc", "Cf"])), max_size=4)
encodings = st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(lines, encodings, st.sampled_from(["\n", "\r\n", "\r"]), st.booleans())
def test_text_reads_the_same_however_it_was_saved(tmp_path, lines, encoding, line_end, zipped):
    data = line_end.join(["[[", *lines]).encode(encoding)
    (tmp_path / "file").write_bytes(gzip.compress(data) if zipped else data)
    assert read_text(tmp_path / "file") == "\n".join(["[[", *lines])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"a":\n  1,}', "line 2"),
        (b'\n"caf\xe9"', "line 2 is not valid UTF-8"),
        (b"[" * 100_000, "nested too deeply"),
        (b"9" * 10_000, "too many digits"),
        (gzip.compress(b"[1, 2, 3]")[:-9], "broken gzip"),
        (gzip.compress(b" " * 3_000_000), "larger than the limit of 1 MiB"),
    ],
    ids=["syntax", "encoding", "depth", "number", "cut", "bomb"],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, content, cause):
    (tmp_path / "bad.json").write_bytes(content)
    with pytest.raises(InputError, match=rf"bad\.json.*{cause}"):
        read_json(tmp_path / "bad.json", limit=1 << 20)
