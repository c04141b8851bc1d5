"""The course file: one JSON document with a class's material and settings, and no student data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from zoneinfo import ZoneInfo

import orjson

from vectutor.core.request import Request
from vectutor.errors import FileFormatError, Mistake
from vectutor.features.homework.definitions import export_definitions
from vectutor.features.homework.models import MAX_TITLE_LENGTH
from vectutor.features.notes.models import Note
from vectutor.features.notes.transfer import export_notes, parse_notes
from vectutor.features.questions.models import Question
from vectutor.features.questions.packs import CONCEPTS_PACK_NAME, QuestionPack, normalize_pack_name
from vectutor.features.questions.readers.parsing import MAX_QUESTIONS
from vectutor.features.questions.repository import list_pack_names, load_pack
from vectutor.formats.text import decode_text

FORMAT_NAME = "vectutor course"
FORMAT_VERSION = 1
MAX_RETENTION_DAYS = 3650
MAX_FILTER_WORDS = 4000
ASSIGNMENT_RANGES = {"attempts": range(1, 21), "late_days": range(61), "late_penalty": range(101)}


@dataclass(frozen=True)
class CourseSettings:
    """The class settings that do not refer to one server's roles or channels."""

    model: str | None
    encoder: str | None
    search_handbook: bool
    time_zone: str
    masked_words: list[str]
    allowed_words: list[str]
    retention_days: int | None


@dataclass(frozen=True)
class Course:
    """The validated content of a course file."""

    settings: CourseSettings
    packs: list[QuestionPack]
    notes: list[Note]
    assignments: list[dict[str, Any]]
    """The input of `create_from_definitions`."""


def serialize_course(request: Request) -> dict[str, Any]:
    """Return the course of the caller's class as JSON values. Released keys must not change."""
    server_id = request.server_id
    settings = request.app.class_settings.load_settings(server_id)
    with request.database.read() as connection:
        names = [
            name for name in list_pack_names(connection, server_id) if name != CONCEPTS_PACK_NAME
        ]
        packs = [load_pack(connection, server_id, name) for name in names]
        assignments = export_definitions(connection, server_id)
    return {
        "format": FORMAT_NAME,
        "version": FORMAT_VERSION,
        "settings": {
            "model": settings.model,
            "encoder": settings.encoder,
            "search_handbook": settings.search_handbook,
            "time_zone": settings.time_zone,
            "masked_words": settings.masked_words,
            "allowed_words": settings.allowed_words,
            "retention_days": settings.retention_days,
        },
        "packs": list(map(_serialize_pack, packs)),
        "assignments": assignments,
        "notes": export_notes(request.app, server_id),
    }


def parse_course(file_name: str, content: bytes) -> Course:
    """Parse the JSON of `serialize_course`, or raise `FileFormatError`."""
    remedy = "Use the file from /class export, unzipped and unedited."
    try:
        stored = orjson.loads(decode_text(content))
    except (ValueError, Mistake) as error:
        raise FileFormatError(f"{file_name} is not a course file: {error}. {remedy}") from error
    if not isinstance(stored, dict) or stored.get("format") != FORMAT_NAME:
        raise FileFormatError(f"{file_name} is not a course file. {remedy}")
    if stored.get("version") != FORMAT_VERSION:
        raise FileFormatError(
            f"{file_name} is not in version {FORMAT_VERSION} of the course format. "
            "Ask the bot's operator to upgrade vectutor."
        )
    try:
        course = Course(
            _parse_settings(stored["settings"]),
            list(map(_parse_pack, _require_list(stored, "packs"))),
            parse_notes(_require_list(stored, "notes")),
            list(map(_validate_assignment, _require_list(stored, "assignments"))),
        )
        for names in ([pack.name for pack in course.packs], [note.name for note in course.notes]):
            if len(set(names)) < len(names):
                raise ValueError("two packs or two notes have the same name")
    except (KeyError, TypeError, ValueError, AttributeError, OSError, Mistake) as error:
        cause = f"{error} is missing" if type(error) is KeyError else str(error).rstrip(".")
        raise FileFormatError(f"{file_name} is damaged: {cause}. {remedy}") from error
    return course


def _serialize_pack(pack: QuestionPack) -> dict[str, Any]:
    questions = [orjson.loads(question.to_json()) for question in pack.questions]
    return {"name": pack.name, "released": pack.is_released, "questions": questions}


def _require_list(record: Mapping[str, Any], key: str) -> list[Any]:
    if not isinstance(values := record[key], list):
        raise TypeError(f"{key} is not a list")
    return values


def _require_strings(record: Mapping[str, Any], key: str) -> list[str]:
    values = _require_list(record, key)
    if not all(isinstance(value, str) for value in values):
        raise TypeError(f"{key} is not a list of strings")
    return values


def _parse_settings(record: Any) -> CourseSettings:
    match record:
        case {
            "model": str() | None as model,
            "encoder": str() | None as encoder,
            "search_handbook": bool(search_handbook),
            "time_zone": str(time_zone),
            "retention_days": int() | None as days,
        } if days is None or 1 <= days <= MAX_RETENTION_DAYS:
            masked = _require_strings(record, "masked_words")
            allowed = _require_strings(record, "allowed_words")
            if len(masked) + len(allowed) > MAX_FILTER_WORDS:
                raise ValueError(f"it masks and allows over {MAX_FILTER_WORDS:,} words")
            zone_name = ZoneInfo(time_zone).key
            return CourseSettings(model, encoder, search_handbook, zone_name, masked, allowed, days)
    raise ValueError("a setting is missing or invalid")


def _parse_pack(record: Any) -> QuestionPack:
    match record:
        case {"name": str(name), "released": bool(is_released), "questions": [_, *_] as questions}:
            if normalize_pack_name(name) and len(questions) <= MAX_QUESTIONS:
                parsed_questions = tuple(map(_parse_question, questions))
                return QuestionPack(normalize_pack_name(name), parsed_questions, is_released)
    raise ValueError(f"a pack needs a name, the flag released and 1 to {MAX_QUESTIONS:,} questions")


def _parse_question(record: Any) -> Question:
    for key in ("text", "tolerance", "explanation", "article", "topic", "model", "measure", "id"):
        if not isinstance(record[key], str):
            raise TypeError(f"a question's {key} is not a string")
    for key in ("answers", "options", "words"):
        _require_strings(record, key)
    return Question.from_json(orjson.dumps(record).decode())


def _validate_assignment(record: Any) -> dict[str, Any]:
    match record:
        case {"title": str(title), "model": str() | None} if 0 < len(title) <= MAX_TITLE_LENGTH:
            for key, valid_values in ASSIGNMENT_RANGES.items():
                if record[key] not in valid_values:
                    raise ValueError(f"{key} of “{title}” is out of range")
            for item in _require_list(record, "items"):
                if item["question"]:
                    _parse_question(orjson.loads(item["question"]))
            return dict(record)
    raise ValueError("an assignment's title or model is invalid")
