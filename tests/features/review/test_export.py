import codecs
import csv
import io
import random
import zipfile

import pytest

from vectutor.core.csv_export import build_csv_file
from vectutor.discord_ui.attachments import split_attachment


def parse_csv(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


@pytest.mark.storage
def test_export_escapes_formulas_and_long_ids(log_query, terminal):
    log_query(200000000000000001, "/similar =1+1", name="Zoë 李")
    log_query(2, "/analogy - man + king", name="@SUM(A1)")
    (file,) = terminal("/review export").files
    assert file.content.startswith(codecs.BOM_UTF8)
    assert [(row["user_id"], row["name"], row["text"]) for row in parse_csv(file.content)] == [
        ("'200000000000000001", "Zoë 李", "'=1+1"),
        ("2", "'@SUM(A1)", "'- man + king"),
    ]


@pytest.mark.parametrize(("max_bytes", "is_split"), [(60_000, False), (9_000, True)])
def test_large_export_is_compressed_or_split_without_losing_rows(max_bytes, is_split):
    rng = random.Random(0)
    rows = [[str(index), f"é\n{rng.randbytes(16).hex()}"] for index in range(2000)]
    attachments = split_attachment(build_csv_file("log.csv", ["n", "text"], rows), max_bytes)
    assert (len(attachments) > 1) == is_split
    actual_rows = []
    for attachment in attachments:
        assert len(attachment.content) <= max_bytes
        archive = zipfile.ZipFile(io.BytesIO(attachment.content))
        content = archive.read(archive.namelist()[0])
        actual_rows += [list(row.values()) for row in parse_csv(content)]
    assert actual_rows == rows
