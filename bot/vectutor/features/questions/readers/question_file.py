"""Selection of the reader for a question file, by its content."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO
from itertools import chain
from pathlib import PurePath
from zipfile import BadZipFile, ZipFile

from lxml.etree import _Element as Element

from vectutor.errors import FileFormatError, LimitExceededError
from vectutor.features.questions.readers import aiken, gift, qti
from vectutor.features.questions.readers.moodle_xml import split_moodle_questions
from vectutor.features.questions.readers.parsing import (
    ColumnChoiceError,
    QuestionFile,
    parse_questions,
)
from vectutor.features.questions.readers.spreadsheet import (
    load_question_sheets,
    read_sheet_questions,
)
from vectutor.features.questions.readers.word_document import extract_word_text
from vectutor.features.questions.readers.xml_parsing import parse_xml
from vectutor.formats.containers import MEGABYTE, OLE_SIGNATURE, ZIP_SIGNATURE, get_unpacked_size
from vectutor.formats.sheets import MAX_ROWS, is_workbook
from vectutor.formats.text import (
    decode_text,
    list_encoding_notices,
    remove_invisible_characters,
)

MAX_UNPACKED_BYTES = 100 * MEGABYTE
XML_START_PATTERN = re.compile(r"\s*<(\?xml|!--|quiz\b|questestinterop\b|assessmentItem\b)")
BINARY_SIGNATURES = (OLE_SIGNATURE, b"%PDF", b"{\\rtf")
SHEET_SUFFIXES = {".csv", ".tsv", ".xlsx", ".xls"}
FORMATS_HINT = (
    "Import a spreadsheet, a Canvas quiz export (QTI 1.2), Moodle XML, or plain text (.txt) in "
    "GIFT or Aiken format: a question, options A) and B), then a line such as “ANSWER: B”."
)


def read_questions(
    file_name: str, content: bytes, worksheet: str | None = None, column_choices: str | None = None
) -> QuestionFile:
    """Read `content`. `worksheet` and `column_choices` apply only to a spreadsheet."""
    if not content.strip():
        raise FileFormatError(f"{file_name} is empty. Save or export it again.")
    if content.startswith(BINARY_SIGNATURES):
        raise FileFormatError(
            f"{file_name} is a PDF, rich text, or an old or password-protected Office file. "
            f"{FORMATS_HINT}"
        )
    if content.startswith(ZIP_SIGNATURE) and not is_workbook(content):
        return _read_archive(file_name, content)
    text = "" if is_workbook(content) else decode_text(content)
    if XML_START_PATTERN.match(text):
        return _read_xml(file_name, parse_xml(file_name, content))
    try:
        sheet_file = load_question_sheets(file_name, content, worksheet, column_choices)
    except FileFormatError as error:
        if question_file := _read_text(file_name, text, list_encoding_notices(file_name, content)):
            return question_file
        is_sheet = not text or PurePath(file_name).suffix.lower() in SHEET_SUFFIXES
        message = str(error) if is_sheet else f"{error} {FORMATS_HINT}"
        raise (ColumnChoiceError if "no header" in message else FileFormatError)(message) from error
    return read_sheet_questions(file_name, sheet_file, has_column_choices=bool(column_choices))


def _read_archive(file_name: str, content: bytes) -> QuestionFile:
    try:
        if get_unpacked_size(content) > MAX_UNPACKED_BYTES:
            raise LimitExceededError(
                f"{file_name} unpacks to over {MAX_UNPACKED_BYTES // MEGABYTE} MB. "
                "Export fewer quizzes."
            )
        with ZipFile(BytesIO(content)) as archive:
            is_word_document = "word/document.xml" in archive.namelist()
            roots = [] if is_word_document else qti.load_qti_documents(file_name, archive)
    except (BadZipFile, EOFError, RuntimeError, ValueError, OSError, zlib.error) as error:
        raise FileFormatError(
            f"{file_name} is a damaged or password-protected archive. Export it again."
        ) from error
    if roots:
        return _read_qti(file_name, roots)
    text = extract_word_text(file_name, content) if is_word_document else ""
    if question_file := _read_text(file_name, text):
        return question_file
    raise FileFormatError(f"{file_name} has no questions in a known format. {FORMATS_HINT}")


def _read_xml(file_name: str, root: Element) -> QuestionFile:
    if root.tag == "quiz":
        return parse_questions(file_name, "Moodle XML", split_moodle_questions(root))
    if root.tag == qti.QTI_ROOT_TAG:
        return _read_qti(file_name, [root])
    raise FileFormatError(f"{file_name} is XML of another format. {FORMATS_HINT}")


def _read_qti(file_name: str, roots: Sequence[Element]) -> QuestionFile:
    unparsed_questions = chain.from_iterable(map(qti.split_qti_questions, roots))
    notices = chain.from_iterable(map(qti.describe_qti_document, roots))
    question_file = parse_questions(file_name, "QTI", unparsed_questions, notices)
    # A question that is in a quiz and in a bank is exported twice.
    questions = tuple(dict.fromkeys(question_file.questions))
    repeat_count = len(question_file.questions) - len(questions)
    repeat_notices = [f"Repeated questions, read once: {repeat_count}."] if repeat_count else []
    return replace(
        question_file, questions=questions, notices=(*question_file.notices, *repeat_notices)
    )


def _read_text(file_name: str, text: str, notices: Sequence[str] = ()) -> QuestionFile | None:
    """Read `text` as GIFT or Aiken, or return None if it is neither."""
    text = remove_invisible_characters(text).replace("\xa0", " ")
    lines = [line.rstrip() for line in re.split(r"\r\n?|\n", text, maxsplit=MAX_ROWS)]
    if len(lines) > MAX_ROWS:
        raise LimitExceededError(f"{file_name} has over {MAX_ROWS:,} lines. Split it into packs.")
    aiken_score = sum(
        bool(aiken.ANSWER_PATTERN.match(line) or aiken.STARRED_PATTERN.match(line))
        for line in lines
    )
    gift_score = len(gift.ANSWER_BLOCK_PATTERN.findall(text))
    suffix = PurePath(file_name).suffix.lower()
    if gift_score > aiken_score or (suffix == ".gift" and gift_score == aiken_score):
        return parse_questions(file_name, "GIFT", gift.split_gift_questions(lines), notices)
    if not aiken_score:
        return None
    if heading := aiken.extract_heading(lines):
        notices = [*notices, f"The first line, “{heading[:200]}”, was taken for a title."]
    question_file = parse_questions(file_name, "Aiken", aiken.split_aiken_questions(lines))
    warnings = aiken.describe_multiline_questions(question_file.questions)
    return replace(question_file, notices=(*notices, *warnings))
