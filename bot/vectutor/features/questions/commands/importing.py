"""Commands that import a file of questions as a pack."""

from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Annotated, Any, TypedDict, Unpack

from vectutor.core.command import Access, QueueName, define_command
from vectutor.core.options import Option, Upload
from vectutor.core.pending_uploads import get_stored_upload, store_upload
from vectutor.core.reply import Button, Reply, build_error_reply
from vectutor.core.request import Request
from vectutor.core.workers import run_in_worker
from vectutor.errors import FileFormatError, InvalidStateError, Mistake
from vectutor.features.audit.repository import AuditLog
from vectutor.features.questions.generation.topics import TOPICS
from vectutor.features.questions.import_views import format_rejection, render_import
from vectutor.features.questions.models import Question
from vectutor.features.questions.options import GENERATED_SOURCE_NAME
from vectutor.features.questions.packs import (
    CONCEPTS_PACK_NAME,
    MAX_PACK_NAME_LENGTH,
    QuestionPack,
    inherit_question_ids,
    normalize_pack_name,
)
from vectutor.features.questions.readers.parsing import ColumnChoiceError
from vectutor.features.questions.readers.question_file import read_questions
from vectutor.features.questions.repository import find_pack, save_pack
from vectutor.formats.sheets import MAX_BYTES

RESERVED_PACK_NAMES = {GENERATED_SOURCE_NAME, CONCEPTS_PACK_NAME, *TOPICS}
COLUMNS_EXAMPLE = "question=B, A=C, B=D, answer=E"
RETRY_COMMAND = "quiz-import-again"

NameOption = Annotated[
    str | None, Option("What to call it (the file's name)", max_length=MAX_PACK_NAME_LENGTH)
]


class ImportOptions(TypedDict, total=False):
    """How to read and store a file."""

    overwrite: Annotated[bool, Option("Replace a different pack of that name")]
    skip: Annotated[bool, Option("Import the rest if some items cannot be used")]
    worksheet: Annotated[str, Option("Read only this worksheet (all)", max_length=40)]
    columns: Annotated[str, Option(f"Such as {COLUMNS_EXAMPLE}", max_length=300)]


class PackExistsError(InvalidStateError):
    """A different pack has the name, and `overwrite` is not set."""


@define_command(
    "quiz import", "Add a pack of your own questions", access=Access.STAFF, queue=QueueName.FILES
)
def import_pack(
    request: Request,
    file: Annotated[Upload, Option("A spreadsheet, a Canvas export, Moodle XML, GIFT or Aiken")],
    name: NameOption = None,
    **options: Unpack[ImportOptions],
) -> Reply:
    """Store the questions in `file` as a pack. Importing identical questions changes nothing."""
    return _import_upload(request, file, name, options)


@define_command(
    RETRY_COMMAND, "Choose the columns", access=Access.STAFF, queue=QueueName.FILES, hidden=True
)
def import_stored_upload(
    request: Request,
    token: Annotated[str, Option("The stored upload")],
    name: NameOption = None,
    **options: Unpack[ImportOptions],
) -> Reply:
    """Import a rejected upload again with other `options`."""
    return _import_upload(request, get_stored_upload(request.server_id, token), name, options)


def _import_upload(
    request: Request, file: Upload, name: str | None, options: ImportOptions
) -> Reply:
    content = file.read_bytes(MAX_BYTES)
    pack_name = normalize_pack_name(name or PurePath(file.name).stem) or "questions"
    if pack_name in RESERVED_PACK_NAMES:
        pack_name = f"my-{pack_name}"

    def offer_retry(error: Mistake, button: Button) -> Reply:
        token = store_upload(request.server_id, file.name, content)
        retry_options: dict[str, Any] = {
            "token": token,
            "name": pack_name,
            **options,
            **button.options,
        }
        buttons = [replace(button, options=retry_options)]
        return replace(build_error_reply(str(error)), error=error, buttons=buttons)

    try:
        question_file = run_in_worker(
            partial(
                read_questions, file.name, content, options.get("worksheet"), options.get("columns")
            )
        )
    except ColumnChoiceError as error:
        options.pop("columns", None)
        hint = f"Or choose them with the option columns, as in {COLUMNS_EXAMPLE}."
        button = Button("Choose columns", RETRY_COMMAND, modal_fields=["columns"], style="primary")
        return offer_retry(ColumnChoiceError(f"{error} {hint}"), button)
    rejection = FileFormatError(format_rejection(file.name, question_file))
    if not question_file.questions:
        raise rejection
    if question_file.failures and not options.get("skip"):
        button = Button("Import the rest", RETRY_COMMAND, {"skip": True}, style="primary")
        return offer_retry(rejection, button)
    try:
        _store_pack(request, pack_name, question_file.questions, options)
    except PackExistsError as error:
        button = Button("Replace it", RETRY_COMMAND, {"overwrite": True}, style="danger")
        return offer_retry(error, button)
    return render_import(pack_name, question_file)


def _store_pack(
    request: Request, name: str, questions: tuple[Question, ...], options: ImportOptions
) -> None:
    # Matching edited questions is quadratic, so it precedes the write transaction.
    with request.database.read() as connection:
        previous_pack = find_pack(connection, request.server_id, name)
        locked_questions = [
            question
            for hooks in request.app.registry.hooks
            for question in hooks.list_locked_questions(connection, request.server_id, request.now)
        ]
    previous_questions = previous_pack.questions if previous_pack else ()
    questions = inherit_question_ids(questions, previous_questions, locked_questions)
    with request.database.write() as connection:
        existing_pack = find_pack(connection, request.server_id, name)
        if existing_pack and existing_pack.questions == questions:
            return
        if existing_pack and not options.get("overwrite"):
            raise PackExistsError(
                f"This class already has a different pack called {name}. Give this one "
                "another name, or set overwrite to replace it. Past results are unaffected."
            )
        save_pack(connection, request.server_id, QuestionPack(name, questions))
        if existing_pack:
            AuditLog.from_request(connection, request).record_change("Packs", f"{name} replaced")
