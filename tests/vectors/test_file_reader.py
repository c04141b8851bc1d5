import bz2
import gzip
import io
import pickle
import struct
import zipfile
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from vectutor.errors import FileFormatError

ROWS = b"dog 1 0 0\ncat 4 3 0\nfish 0 0 -2\n"
UNIT_ROWS = [[1, 0, 0], [0.8, 0.6, 0], [0, 0, -1]]
seeded = settings(
    max_examples=100,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


def build_binary_file(rows, end=b""):
    packed = [word + b" " + struct.pack(f"<{len(row)}f", *row) + end for word, row in rows.items()]
    dimensions = len(next(iter(rows.values())))
    return b"%d %d\n" % (len(rows), dimensions) + b"".join(packed)


def build_zip(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


PETS = {b"dog": (1, 0, 0), b"cat": (4, 3, 0), b"fish": (0, 0, -2)}


@pytest.fixture
def import_bytes(store, tmp_path):
    def import_and_open(content, member="", **options):
        (tmp_path / "download").write_bytes(content)
        report = store.import_file("pets", tmp_path / "download" / member, **options)
        vectors = store.open_model("pets")
        store.remove_model("pets")
        return vectors, report.warnings

    return import_and_open


EQUIVALENT_FILES = {
    "glove": ROWS,
    "header": b"3 3\n" + ROWS,
    "windows": b"\xef\xbb\xbf3 3\r\n" + ROWS.replace(b"\n", b" \r\n"),
    "blank lines": b"\n3 3\n\n" + ROWS.replace(b"\n", b"\n \n"),
    "padded": b"  " + ROWS.replace(b" ", b"   ").replace(b"\n", b"\n "),
    "no last line feed": ROWS.strip(),
    "extreme scales": b"dog 1e-30 0 0\ncat +4E30 3.e30 0\nfish 0 .0 -2\n",
    "binary": build_binary_file(PETS),
    "binary with line feeds": build_binary_file(PETS, b"\n"),
    "gzip": gzip.compress(ROWS, mtime=0),
    "gzipped binary": gzip.compress(build_binary_file(PETS), mtime=0),
    "bzip2": bz2.compress(ROWS),
    "zip with metadata": build_zip(
        {"README": "hi", "__MACOSX/._a": "", "meta.json": "", "a": ROWS}
    ),
}


def test_accented_text_is_not_detected_as_binary(import_bytes):
    vectors, _ = import_bytes("2 1\né -0.5\nb 0.25\n".encode())
    assert vectors.matrix.tolist() == [[-1], [1]]
    with pytest.raises(FileFormatError, match="line 2"):
        import_bytes("2 2\né 1\nb 1 1\n".encode())


@pytest.mark.parametrize("file_format", EQUIVALENT_FILES)
def test_every_format_gives_same_table(import_bytes, file_format):
    vectors, warnings = import_bytes(EQUIVALENT_FILES[file_format])
    assert (vectors.words, warnings) == (["dog", "cat", "fish"], ())
    assert np.allclose(vectors.matrix, UNIT_ROWS)


@pytest.mark.parametrize(
    "word", ["nan", "1990", '"', "#", "\xa0", "a\tb", "a\u2028b", "a\rb", ". . .", "7 up", "<html>"]
)
def test_unusual_words_are_preserved(import_bytes, word):
    for template in ("{} 1 2 3\ndog 1 0 0\n", "2 3\n{} 1 2 3\ndog 1 0 0\n"):
        assert import_bytes(template.format(word).encode())[0].words == [word, "dog"]


@pytest.mark.parametrize(
    ("row", "warning"),
    [
        (b"cat 9 9 9", "Skipped 1 row repeating an earlier word: 'cat' on line 4."),
        (b"  9 9 9", "Skipped 1 row with a blank word: line 4."),
        (b"<pad> 0 0 -0.0", "Skipped 1 row of zeros, with no direction: '<pad>' on line 4."),
    ],
)
def test_invalid_rows_are_skipped_with_warning(import_bytes, row, warning):
    vectors, warnings = import_bytes(ROWS + row)
    assert np.allclose(vectors.matrix, UNIT_ROWS)
    assert warnings == (warning,)


def test_word_with_truncated_utf8_is_kept(import_bytes):
    vectors, (warning,) = import_bytes(build_binary_file({"café".encode()[:-1]: (1, 2)}))
    assert vectors.words == ["caf\ufffd"]
    assert "not UTF-8" in warning


MALFORMED_FILES = {
    "empty": (b" \n", "empty"),
    "header alone": (b"0 3\n", "empty"),
    "short row": (ROWS + b"cow 1 2", "line 4 .* 2 numbers where 3"),
    "short first row": (b"cow 1 2\n" + ROWS, "line 1 .* 2 numbers where 3"),
    "short row of a number": (ROWS + b"1990 1 2", "line 4 .* 2 numbers where 3"),
    "long row": (b"4 3\n" + ROWS + b"cow 1 2 3 4", "line 5 .* 4 numbers where 3"),
    "wrong dimensions": (b"3 2\n" + ROWS, "line 2 .* 3 numbers where 2"),
    "header reversed": (b"3 400000\n" + ROWS, "400,000 dimensions"),
    "word alone": (ROWS + b"\ncow\n", "line 5 .* 0 numbers where 3"),
    "not a number": (ROWS + b"cow 1 x 3", "line 4 has 'x'"),
    "nan": (ROWS + b"cow 1 nan 3", "line 4 .* nan, which is not finite"),
    "overflow": (ROWS + b"cow 1 1e99 3", "line 4 .* not finite"),
    "binary infinity": (build_binary_file({b"cow": (1, np.inf)}), "row 1 .* not finite"),
    "too few rows": (b"4 3\n" + ROWS, "declares 4 rows, and there are 3"),
    "too many rows": (b"2 3\n" + ROWS, "declares 2 rows, and there are 3"),
    "carriage returns alone": (ROWS.replace(b"\n", b"\r"), "line 1 .* line feed"),
    "tab after the word": (b"dog\t1 0 0\ncat\t4 3 0\n", "tab after the word"),
    "commas": (ROWS.replace(b" ", b","), "separated by spaces"),
    "prose": (b"Once upon a time\n", "line 1 .* a word and its numbers"),
    "overlong line": (b"a" * 3_000_000, "line of over"),
    "truncated binary": (build_binary_file(PETS)[:-3], "incomplete.* 3 rows.* after 2"),
    "misaligned binary": (
        build_binary_file(PETS).replace(b"3 3", b"3 2"),
        "row 2 is not a word and 2",
    ),
    "truncated gzip": (gzip.compress(ROWS)[:-6], "incomplete"),
    "truncated bzip2": (bz2.compress(ROWS)[:-6], "incomplete"),
    "truncated zip": (build_zip({"a": ROWS})[:-30], "incomplete"),
    "web page": (b"\n<!DOCTYPE html>\n<html>", "HTML"),
    "git pointer": (b"version https://git-lfs.github.com/spec/v1\nsize 12\n", "git lfs pull"),
    "fastText": (struct.pack("<3i", 793712314, 12, 100), r"fastText.*\.vec"),
    "old fastText": (struct.pack("<3i", 100, 5, 5), r"fastText.*\.vec"),
    "pickle": (pickle.dumps(PETS), "pickle"),
    "UTF-16": (ROWS.decode().encode("utf-16"), "UTF-16"),
}


@pytest.mark.parametrize("case", MALFORMED_FILES)
def test_malformed_file_is_rejected_without_leftover_files(import_bytes, store, case):
    content, cause = MALFORMED_FILES[case]
    with pytest.raises(FileFormatError, match=f"Cannot import download: .*{cause}"):
        import_bytes(content)
    assert {path.name for path in store.directory.iterdir()} <= {".lock"}


def test_missing_file_error_names_path(store, tmp_path):
    with pytest.raises(FileFormatError, match=r"No such file.*nowhere\.txt"):
        store.import_file("pets", tmp_path / "nowhere.txt")


def test_path_selects_zip_member(import_bytes):
    archive = build_zip({"big.txt": ROWS, "more/small.txt": b"ant 1 2\n"})
    with pytest.raises(
        FileFormatError, match=r"several files: big.txt, more/small.txt.*download.big.txt"
    ):
        import_bytes(archive)
    with pytest.raises(FileFormatError, match=r"no such file\. It has big"):
        import_bytes(archive, "huge.txt")
    assert import_bytes(archive, "more/small.txt")[0].words == ["ant"]


def test_limit_counts_only_valid_rows(import_bytes):
    content = b"5 3\n<pad> 0 0 0\n" + ROWS + b"dog 1 1 1\n"
    vectors, warnings = import_bytes(content, limit=2)
    assert (vectors.words, len(warnings)) == (["dog", "cat"], 1)
    assert len(import_bytes(content, limit=99)[0]) == 3


@seeded
@given(
    st.dictionaries(
        st.text("abé池'#7\t\xa0", min_size=1, max_size=5).filter(lambda word: "\t7" not in word),
        st.tuples(st.floats(1, 9, width=32), *[st.floats(-9, 9, width=32)] * 2),
        min_size=1,
    ),
    st.sampled_from(["text", "header", "binary"]),
    st.integers(100, 240),
)
def test_result_is_independent_of_chunk_size(import_bytes, rows, file_format, chunk_bytes):
    text = "".join(f"{word} {' '.join(map(repr, row))}\n" for word, row in rows.items())
    content = {
        "text": text.encode(),
        "header": f"{len(rows)} 3\n{text}".encode(),
        "binary": build_binary_file({word.encode(): row for word, row in rows.items()}),
    }[file_format]
    with patch("vectutor.vectors.file_reader.CHUNK_BYTES", chunk_bytes):
        vectors, _ = import_bytes(content)
    matrix = np.array([*rows.values()])
    assert vectors.words == [*rows]
    assert np.allclose(vectors.matrix, matrix / np.linalg.norm(matrix, axis=1, keepdims=True))


@settings(seeded, max_examples=300)
@given(
    st.sampled_from([*EQUIVALENT_FILES]),
    st.integers(0, 400),
    st.binary(max_size=3),
    st.integers(0, 3),
)
def test_corrupted_file_gives_unit_rows_or_format_error(
    import_bytes, file_format, offset, inserted_bytes, deleted_count
):
    content = EQUIVALENT_FILES[file_format]
    offset %= len(content)
    try:
        vectors, _ = import_bytes(
            content[:offset] + inserted_bytes + content[offset + deleted_count :]
        )
    except FileFormatError as error:
        assert str(error).startswith("Cannot import")
    else:
        assert np.allclose(np.linalg.norm(vectors.matrix, axis=1), 1)


@pytest.mark.parametrize("file_format", ["fasttext text", "binary", "binary with line feeds"])
def test_generated_model_file_matches_numpy_normalization(import_bytes, file_format):
    """Rows have the layouts that fastText and word2vec write, and span several read chunks."""
    words = ["</s>", "the", "The", "said.", '"We', "1,000", "ночь", "café"]
    words += [f"word{index}" for index in range(3000)]
    matrix = np.random.default_rng(0).normal(scale=0.3, size=(len(words), 100))
    rows = dict(zip(map(str.encode, words), matrix.tolist(), strict=True))
    if file_format == "fasttext text":
        row_format = b"%s " + b"%.5g " * 100 + b"\n"
        content = b"%d %d\n" % matrix.shape
        content += b"".join(row_format % (word, *row) for word, row in rows.items())
    else:
        content = build_binary_file(rows, end=b"" if file_format == "binary" else b"\n")
    vectors, _ = import_bytes(content)
    assert vectors.words == words
    expected = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
    assert np.allclose(vectors.matrix, expected, rtol=1e-4, atol=1e-6)
