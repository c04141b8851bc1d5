"""Small files that expand to gigabytes when parsed, sent to every command that takes an upload."""

import io
import zipfile
from collections.abc import AsyncIterator
from pathlib import Path

import docx
import openpyxl
from benchmarks.context import Context
from benchmarks.load import get_description, read_memory_megabytes
from benchmarks.results import Result, format_duration
from tests.support.fake_discord import LECTURER_ID, FakeDiscordServer

MAX_SECONDS = 10
UPLOAD_OPTIONS = {
    "class roster": "file",
    "class import": "file",
    "quiz import": "file",
    "notes add": "file",
    "notes evaluate": "file",
    "lab benchmark": "questions",
    "homework export": "canvas",
}
OTHER_OPTIONS = {"homework export": {"work": "Homework 1"}}


async def measure_oversized_files(context: Context) -> AsyncIterator[Result]:
    paths = write_oversized_files(context.home, scale=context.select_size(1000, smoke=1))
    async with FakeDiscordServer(first_server_number=80_000) as server:
        process = await server.start_bot(**context.build_environment())
        await server.run_command(LECTURER_ID, "homework set", "in 2 weeks", generated=1)
        roster_path = context.home / "roster.csv"  # a Canvas export requires a roster
        roster_path.write_text("Student,ID,SIS User ID,SIS Login ID,Section\nAda,1,S1,ada,A\n")
        await server.run_command(LECTURER_ID, "class roster", roster_path)
        for path in context.select_size(paths, smoke=paths[:1]):
            for name, option in UPLOAD_OPTIONS.items():
                options = {option: path, **OTHER_OPTIONS.get(name, {})}
                reply = await server.run_command(LECTURER_ID, name, **options)
                yield Result(
                    f"`/{name}`, {path.name} ({path.stat().st_size / 1000:.0f} kB)",
                    f"{format_duration(reply.seconds)}: {get_description(reply).splitlines()[0]}",
                    target=f"under {MAX_SECONDS} s",
                    meets_target=reply.seconds < MAX_SECONDS,
                )
        peak_megabytes = read_memory_megabytes(process, "VmHWM")
    yield Result("The bot's peak memory", f"{peak_megabytes} MB", target="", meets_target=True)


def write_oversized_files(directory: Path, scale: int) -> list[Path]:
    """Write workbooks and a Word document, whose element counts are proportional to `scale`."""
    workbook = io.BytesIO()
    openpyxl.Workbook().save(workbook)
    document = io.BytesIO()
    docx.Document().save(document)
    cells = b"<row>" + b"<c><v>1</v></c>" * 3000 + b"</row>"
    paragraphs = b"<w:p><w:r><w:t>a</w:t></w:r></w:p>" * 4000
    insertions = {
        "last-row.xlsx": (workbook, b"<sheetData>", b'<row r="2000000000"/>'),
        "cells.xlsx": (workbook, b"<sheetData>", cells * scale),
        "paragraphs.docx": (document, b"<w:body>", paragraphs * scale),
        # These pass the limits on unpacked size, so only the later limits can stop them.
        "fewer-cells.xlsx": (workbook, b"<sheetData>", cells * (scale * 3 // 5)),
        "fewer-paragraphs.docx": (document, b"<w:body>", b"<w:p/>" * 4000 * scale),
    }
    for name, (source, tag, content) in insertions.items():
        with (
            zipfile.ZipFile(source) as original,
            zipfile.ZipFile(directory / name, "w", zipfile.ZIP_DEFLATED) as archive,
        ):
            for member in original.namelist():
                xml = original.read(member).replace(b"<sheetData/>", b"<sheetData></sheetData>")
                archive.writestr(member, xml.replace(tag, tag + content))
    return [directory / name for name in insertions]
