"""Compression and splitting of files that exceed a server's upload limit."""

import csv
import io
from collections.abc import Sequence
from pathlib import PurePath

from vectutor.core.csv_export import build_zip_file
from vectutor.core.reply import File
from vectutor.errors import LimitExceededError

MAX_FILES = 8  # Discord allows 10; two are reserved for a chart and an overlong reply


def can_attach_together(files: Sequence[File], max_bytes: int) -> bool:
    """Return whether one message can hold all of `files`."""
    return len(files) <= MAX_FILES and sum(len(file.content) for file in files) <= max_bytes


def split_attachment(file: File, max_bytes: int) -> list[File]:
    """Return `file` as attachments of at most `max_bytes` each, without losing content.

    The result is the file itself, a zip archive of it or, for a CSV file, self-contained parts.
    """
    if len(file.content) <= max_bytes:
        return [file]
    archive = build_zip_file(f"{PurePath(file.name).stem}.zip", [file])
    if len(archive.content) <= max_bytes:
        return [archive]
    if file.name.endswith(".csv"):
        parts = _split_csv(file, part_count=len(archive.content) // max_bytes + 2)
        if len(parts) > 1:
            return [piece for part in parts for piece in split_attachment(part, max_bytes)]
    raise LimitExceededError(
        f"{file.name} is too large for this server even when compressed: the upload limit is "
        f"{max_bytes / 2**20:g} MB. Narrow it with a filter, or ask the bot's operator to export "
        "it on the command line."
    )


def _split_csv(file: File, part_count: int) -> list[File]:
    """Split `file` between rows into about `part_count` files that each repeat the header."""
    rows = csv.reader(io.TextIOWrapper(io.BytesIO(file.content), "utf-8-sig", newline=""))
    header = next(rows)
    part_size = len(file.content) / part_count
    buffers: list[io.StringIO] = []
    for row in rows:
        if not buffers or buffers[-1].tell() > part_size:
            buffers.append(io.StringIO())
            csv.writer(buffers[-1]).writerow(header)
        csv.writer(buffers[-1]).writerow(row)
    stem = PurePath(file.name).stem
    return [
        File(f"{stem}-{number}-of-{len(buffers)}.csv", buffer.getvalue().encode("utf-8-sig"))
        for number, buffer in enumerate(buffers, start=1)
    ]
