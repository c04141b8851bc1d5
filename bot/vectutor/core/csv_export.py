"""Builds CSV files that a spreadsheet opens unaltered, and ZIP archives."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Sequence

from vectutor.core.reply import File

UNSAFE_CELL_PATTERN = re.compile(
    r"(?!-(\d{1,11}(\.\d+)?%?)?\Z)\s*[=+\-@＝＋－＠]|[\t\r]|\d{12,}$|\d+(\.\d+)?[eE][+-]?\d+$"
)
"""Matches text that a spreadsheet would evaluate as a formula or round. `-1.00` is neither."""
MIN_ROUNDED_INTEGER = 10**11


def build_csv_file(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> File:
    """Build a UTF-8 CSV file, with a byte-order mark for Excel. Pass numbers as numbers."""
    content = io.BytesIO()
    with io.TextIOWrapper(content, "utf-8-sig", newline="", write_through=True) as stream:
        writer = csv.writer(stream)
        writer.writerow(map(escape_cell, header))
        writer.writerows(map(escape_cell, row) for row in rows)
        return File(name, content.getvalue(), writes_to_stdout=True)


def escape_cell(value: object) -> object:
    """Prefix `value` with an apostrophe if a spreadsheet would evaluate or round it."""
    if isinstance(value, str):
        return f"'{value}" if UNSAFE_CELL_PATTERN.match(value) else value
    return f"'{value}" if isinstance(value, int) and value >= MIN_ROUNDED_INTEGER else value


def build_zip_file(name: str, files: Iterable[File]) -> File:
    """Compress `files` into an archive called `name`."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for file in files:
            writer.writestr(file.name, file.content)
    return File(name, archive.getvalue())
