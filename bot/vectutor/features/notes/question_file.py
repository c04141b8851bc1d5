"""Parsing of an instructor's spreadsheet of search questions and their expected sources."""

import re
from collections import defaultdict
from collections.abc import Sequence

from vectutor.core.options import Upload
from vectutor.errors import FileFormatError, Mistake, NotFoundError
from vectutor.features.notes.models import resolve_note_name
from vectutor.formats.sheets import MAX_BYTES, SheetRow, read_sheet
from vectutor.search.evaluation import LabelledQuestion
from vectutor.search.passages import Passage

MAX_QUESTIONS = 2000
COLUMN_PATTERNS = {
    "question": r"questions?|query|queries",
    "source": r"(expected )?(sources?|files?|file ?name|documents?)|expected",
    "location": r"(expected )?(place|page|slide|heading|section)",
}


def read_question_rows(file: Upload) -> Sequence[SheetRow]:
    """Return the rows of `file`, which must number from 1 to `MAX_QUESTIONS`."""
    content = file.read_bytes(MAX_BYTES)
    rows = read_sheet(file.name, content, COLUMN_PATTERNS, ("question", "source")).rows
    if not 0 < len(rows) <= MAX_QUESTIONS:
        raise FileFormatError(
            f"{file.name} has {len(rows):,} questions. Give 1 to {MAX_QUESTIONS:,}."
        )
    return rows


def label_questions(
    file_name: str, rows: Sequence[SheetRow], passages: Sequence[Passage]
) -> list[LabelledQuestion]:
    """Resolve the source and location of each row to the matching `passages`."""
    passages_by_source: dict[str, list[Passage]] = defaultdict(list)
    for passage in passages:
        passages_by_source[passage.source].append(passage)
    questions = []
    for row in rows:
        try:
            questions.append(_parse_question_row(row, passages_by_source))
        except Mistake as error:
            raise FileFormatError(f"{file_name}, row {row.number}: {error}") from error
    return questions


def _parse_question_row(
    row: SheetRow, passages_by_source: dict[str, list[Passage]]
) -> LabelledQuestion:
    source_text = row["source"]
    if not row["question"] or not source_text:
        raise FileFormatError("Fill in both the question and its source.")
    sources = [source_text] if source_text in passages_by_source else re.split("[;|]", source_text)
    passages = []
    for source in filter(None, map(str.strip, sources)):
        passages += passages_by_source[resolve_note_name(source, list(passages_by_source))]
    relevant_passages = _filter_passages_by_location(passages, row["location"])
    return LabelledQuestion(row["question"], frozenset(relevant_passages))


def _filter_passages_by_location(passages: list[Passage], location: str) -> list[Passage]:
    number = location.removesuffix(".0")  # pandas writes floats in a column with blanks
    accepted_locations = {location.casefold(), f"page {number}", f"slide {number}"}
    matches = [
        passage
        for passage in passages
        if not location or passage.location.casefold() in accepted_locations
    ]
    if not matches:
        locations = list(dict.fromkeys(passage.location for passage in passages))
        raise NotFoundError(
            f"That source has no text at “{location}”. "
            f"Its locations include: {'; '.join(locations[:3])}."
        )
    return matches
