"""Loads a course into a class in one transaction."""

from dataclasses import replace
from datetime import date, timedelta
from typing import NamedTuple

from vectutor.core.class_settings import ClassSettings
from vectutor.core.formatting import format_count, format_local_time, format_truncated_list
from vectutor.core.request import Request
from vectutor.core.word_filter import list_identity_words
from vectutor.errors import InvalidStateError, NotFoundError
from vectutor.features.admin.course_file import Course
from vectutor.features.admin.repository import save_class_settings
from vectutor.features.audit.repository import AuditLog
from vectutor.features.homework.definitions import create_from_definitions
from vectutor.features.homework.models import Assignment
from vectutor.features.notes.indexer import NoteIndexer
from vectutor.features.notes.repository import NoteRepository
from vectutor.features.notes.transfer import encode_notes
from vectutor.features.questions.repository import find_pack, save_pack
from vectutor.features.review.models import QueryFilter
from vectutor.features.review.repository import count_queries
from vectutor.formats.periods import Period


class ImportResult(NamedTuple):
    """The assignments that an import created, and what differs from the file."""

    assignments: list[Assignment]
    notices: list[str]


def list_conflicts(request: Request, course: Course) -> list[str]:
    """Return the names of the class's packs and notes that `course` would change."""
    with request.database.read() as connection:
        pack_names = [
            pack.name
            for pack in course.packs
            if (stored := find_pack(connection, request.server_id, pack.name))
            and stored.questions != pack.questions
        ]
    repository = NoteRepository(request.app.database, request.server_id)
    stored_names = {summary.name for summary in repository.list_summaries()}
    digests = repository.get_digests()
    return pack_names + [
        note.name
        for note in course.notes
        if note.name in stored_names and note.digest not in digests
    ]


def import_course(
    request: Request, course: Course, start: date | None, *, allows_past_due: bool
) -> ImportResult:
    """Store all of `course` or none of it. With `start`, its first assignment opens that day."""
    app, server_id = request.app, request.server_id
    settings, notices = _merge_settings(request, course)
    packs = course.packs
    if start and (released_names := [pack.name for pack in packs if pack.is_released]):
        packs = [replace(pack, is_released=False) for pack in packs]
        notices.append(
            f"Closed for practice until you release them again from /quiz packs: "
            f"{format_truncated_list(released_names)}."
        )
    encoded_notes = encode_notes(app, settings, course.notes, request.progress)
    with AuditLog.begin_transaction(request) as audit_log:
        connection = audit_log.connection
        assignments = create_from_definitions(
            audit_log, course.assignments, start, settings.time_zone
        )
        if not allows_past_due:
            _require_future_due_times(request, assignments)
        for pack in packs:
            save_pack(connection, server_id, pack)
        NoteRepository(app.database, server_id).save_notes(connection, encoded_notes, request.now)
        save_class_settings(connection, settings)
        contents = describe_contents(len(packs), len(course.notes), len(assignments))
        audit_log.record_change("Class", f"course imported: {contents}")
    app.class_settings.load_settings(server_id)  # refreshes the cache
    if course.notes:
        notices += NoteIndexer(app).refresh_index(settings)
    if skipped_count := len(course.assignments) - len(assignments):
        notices.append(f"Already set, so skipped: {format_count(skipped_count, 'assignment')}.")
    return ImportResult(assignments, notices)


def describe_contents(pack_count: int, note_count: int, assignment_count: int) -> str:
    """Return a phrase that lists the parts of a course."""
    return (
        f"{format_count(pack_count, 'pack')}, {format_count(note_count, 'note')}, "
        f"{format_count(assignment_count, 'assignment')} and the settings"
    )


def _require_future_due_times(request: Request, assignments: list[Assignment]) -> None:
    for assignment in assignments:
        if assignment.policy.due_at <= request.now:
            raise InvalidStateError(
                f"Nothing was imported: “{assignment.title}” would have been due on "
                f"{format_local_time(request, assignment.policy.due_at)}, so students could read "
                "its keys. Set the option start to the day on which the first homework opens, "
                "or to “unchanged” to keep past dates."
            )


def _merge_settings(request: Request, course: Course) -> tuple[ClassSettings, list[str]]:
    """Apply the course's settings to the class's, except those that would break or delete."""
    imported = course.settings
    current = request.app.class_settings.load_settings(request.server_id)
    masked_words = {*current.masked_words, *imported.masked_words} - {*list_identity_words()}
    settings = replace(
        current,
        search_handbook=imported.search_handbook,
        time_zone=imported.time_zone,
        masked_words=tuple(sorted(masked_words)),
        allowed_words=tuple(
            sorted({*current.allowed_words, *imported.allowed_words} - masked_words)
        ),
    )
    notices = []
    model_names = _list_available_models(request, course)
    if imported.model in model_names:
        settings = replace(settings, model=imported.model)
    elif imported.model:
        notices.append(f"The model {imported.model} is not installed, so the class keeps its own.")
    if imported.encoder:
        try:
            settings = replace(
                settings, encoder=request.app.encoders.resolve_name(imported.encoder)
            )
        except NotFoundError:
            notices.append(f"The encoder {imported.encoder} is not installed, so it is not used.")
    if days := imported.retention_days:
        expired_filter = QueryFilter(request.server_id, Period(end=request.now - timedelta(days)))
        with request.database.read() as connection:
            if count_queries(connection, expired_filter):
                notices.append(
                    f"A retention of {format_count(days, 'day')} would delete queries here, "
                    "so it was not applied. Set it with /class retention."
                )
            else:
                settings = replace(settings, retention_days=days)
    return settings, notices


def _list_available_models(request: Request, course: Course) -> list[str]:
    """Return the class's model names, or raise if an assignment needs another model."""
    required_names = {entry["model"] for entry in course.assignments if entry["model"]}
    if required_names and not request.list_model_names():
        request.app.get_default_model(request.progress)  # installs it in a new home
    model_names = request.list_model_names()
    if missing_names := sorted(required_names.difference(model_names)):
        raise NotFoundError(
            f"Nothing was imported: its homework needs {format_truncated_list(missing_names)}. "
            "Ask the bot's operator to install that with `vectutor models add`."
        )
    return model_names
