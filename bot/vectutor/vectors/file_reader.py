"""Decompression and format detection of word vector files."""

import bz2
import gzip
import re
import zipfile
import zlib
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO, cast

from vectutor.progress import ProgressCallback
from vectutor.vectors.binary_format import read_binary_vectors
from vectutor.vectors.importing import VectorBatch, VectorFormatError
from vectutor.vectors.text_format import read_text_vectors

CHUNK_BYTES = 1 << 20
MAX_DIMENSIONS = 50_000
MAX_LISTED_MEMBERS = 10
_HEADER_PATTERN = re.compile(rb"\s*(\d{1,18}) +(\d{1,18}) *\r?(?:\n|\Z)")
_TEXT_ROW_PATTERN = re.compile(rb"\s*[^\n]*?([ \t][-+.,\deE]+){2} *\r?\n")
_NON_TEXT_PATTERN = re.compile(r"[\x00-\x08\x0e-\x1f\ufffd]")
_METADATA_PREFIXES = (".", "readme", "licen", "copying")
_METADATA_SUFFIXES = (".md", ".json", ".pdf", ".html")
_EXPORT_MESSAGE = 'Export the vectors from gensim with `save_word2vec_format("model.vec")`.'
_UNSUPPORTED_SIGNATURES = {
    rb"(?i)\s*<(!doctype|html|head|\?xml)\b(?!\S* +-?\d)": (
        "it is an HTML web page, saved in place of the vectors. Download the file itself."
    ),
    rb"version https://git-lfs": "it is a Git LFS pointer. Fetch the file with `git lfs pull`.",
    rb"\xba\x16\x4f\x2f": "it is a native fastText model. Use the .vec file that comes with it.",
    rb"\x80[\x02-\x05]": f"it is a Python pickle, which is unsafe to open. {_EXPORT_MESSAGE}",
    rb"\x93NUMPY": f"it is a NumPy array, which has no words. {_EXPORT_MESSAGE}",
    rb"(?s).{257}ustar": "it is a tar archive. Unpack it and add the vector file inside.",
    rb"\xfd7zXZ|7z\xbc\xaf|\x28\xb5\x2f\xfd": "only gzip, bzip2 and zip are read. Unpack it first.",
    BOM_UTF16_LE + b"|" + BOM_UTF16_BE: "it is saved as UTF-16. Save it as UTF-8.",
}


def read_vector_file(path: Path, progress: ProgressCallback) -> Generator[VectorBatch]:
    """Yield the rows of a plain, gzip, bzip2 or zip file.

    A `path` such as `glove.6B.zip/glove.6B.50d.txt` selects one member of a zip.
    """
    member = None
    archive_path = next((parent for parent in path.parents if parent.is_file()), None)
    if archive_path:
        member = path.relative_to(archive_path).as_posix()
        path = archive_path
    try:
        yield from _read_file(path, member, progress)
    except (EOFError, zlib.error, zipfile.BadZipFile, gzip.BadGzipFile) as error:
        raise VectorFormatError(
            "the archive is incomplete or damaged. Download it again."
        ) from error
    except OSError as error:
        raise VectorFormatError(f"{error.strerror or error}. Check the path {path}.") from error


def read_zip_member(
    archive: zipfile.ZipFile, member: str, progress: ProgressCallback
) -> Iterator[VectorBatch]:
    """Yield the rows of the file `member` in `archive`."""
    if member not in archive.namelist():
        names = ", ".join(archive.namelist()[:MAX_LISTED_MEMBERS])
        raise VectorFormatError(f"the zip has no such file. It has {names}.")
    try:
        stream = archive.open(member)
    except RuntimeError as error:  # encryption, or an unsupported compression method
        raise VectorFormatError(f"the zip cannot be opened ({error}). Unpack it first.") from error
    with stream:
        for batch in _read_stream(stream):
            yield batch
            progress(f"Importing {member}", stream.tell(), archive.getinfo(member).file_size)


def _read_file(path: Path, member: str | None, progress: ProgressCallback) -> Iterator[VectorBatch]:
    """Decompress `path` according to its signature, and parse it."""
    with ExitStack() as stack:
        file = stack.enter_context(path.open("rb"))
        file_size = path.stat().st_size
        signature = file.peek(4)
        if member or signature.startswith(b"PK\x03\x04"):
            archive = stack.enter_context(zipfile.ZipFile(file))
            yield from read_zip_member(archive, member or _find_vector_member(archive), progress)
            return
        stream: IO[bytes] = file
        if signature.startswith(b"\x1f\x8b"):
            stream = cast("IO[bytes]", stack.enter_context(gzip.open(file)))
        elif re.match(rb"BZh\d1AY", signature):
            stream = stack.enter_context(bz2.open(file))
        for batch in _read_stream(stream):
            yield batch
            if file_size:  # a pipe has neither size nor position
                progress(f"Importing {path.name}", file.tell(), file_size)


def _find_vector_member(archive: zipfile.ZipFile) -> str:
    """Return the name of the only file in `archive` that is not metadata."""
    names = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
    candidates = [name for name in names if not _is_metadata_file(name)] or names
    if not candidates:
        raise VectorFormatError("the zip is empty. Check that it is the right file.")
    if len(candidates) > 1:
        raise VectorFormatError(
            f"it holds several files: {', '.join(candidates[:MAX_LISTED_MEMBERS])}. "
            f"Name one after the zip, as in {archive.filename}/{candidates[0]}"
        )
    return candidates[0]


def _is_metadata_file(member: str) -> bool:
    name = PurePosixPath(member).name.lower()
    return name.startswith(_METADATA_PREFIXES) or name.endswith(_METADATA_SUFFIXES)


def _read_stream(stream: IO[bytes]) -> Iterator[VectorBatch]:
    """Parse the decompressed `stream`, which may start with a word2vec header."""
    first_chunk = stream.read(CHUNK_BYTES).removeprefix(BOM_UTF8)
    later_chunks = iter(partial(stream.read, CHUNK_BYTES), b"")
    if not first_chunk.strip():
        raise VectorFormatError("the file is empty. Download or export it again.")
    for signature, message in _UNSUPPORTED_SIGNATURES.items():
        if re.match(signature, first_chunk):
            raise VectorFormatError(message)
    if header := _HEADER_PATTERN.match(first_chunk):
        return _read_rows_after_header(header, first_chunk[header.end() :], later_chunks)
    if b"\0\0\0" in first_chunk[:100]:
        raise VectorFormatError(
            "it is a binary file, but not word2vec's. For a fastText model, use its .vec file."
        )
    chunks = chain([first_chunk], later_chunks)
    return read_text_vectors(chunks, first_line_number=1, dimensions=None)


def _read_rows_after_header(
    header: re.Match[bytes], first_chunk: bytes, later_chunks: Iterator[bytes]
) -> Iterator[VectorBatch]:
    """Parse text or binary rows, and check their count against `header`."""
    expected_row_count, dimensions = map(int, header.groups())
    if not 0 < dimensions <= MAX_DIMENSIONS:
        raise VectorFormatError(
            f"its header on line 1 gives {dimensions:,} dimensions, where 1 to "
            f"{MAX_DIMENSIONS:,} are possible. It should be the rows, then the dimensions."
        )
    chunks = chain([first_chunk], later_chunks)
    if _is_binary(first_chunk[: 1000 + 30 * dimensions]):
        batches = read_binary_vectors(chunks, expected_row_count, dimensions)
    else:
        batches = read_text_vectors(chunks, header.group().count(b"\n") + 1, dimensions)
    row_count = 0
    for batch in batches:
        row_count += len(batch.words)
        yield batch
    if row_count != expected_row_count:
        problem = "incomplete" if row_count < expected_row_count else "too long"
        raise VectorFormatError(
            f"it is {problem}: the header on line 1 declares {expected_row_count:,} rows, and "
            f"there are {row_count:,}. Download it again, or correct the header if you changed "
            "the rows."
        )


def _is_binary(sample: bytes) -> bool:
    # The sample may end inside a multi-byte character.
    text = sample.decode(errors="replace").removesuffix("\ufffd")
    return bool(_NON_TEXT_PATTERN.search(text)) and not _TEXT_ROW_PATTERN.match(sample + b"\n")
