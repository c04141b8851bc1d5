"""Commands with which staff preview a collection, hide entries and show it to the class."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from vectutor.core.command import Access, QueueName, define_command
from vectutor.core.formatting import truncate_text
from vectutor.core.options import Option
from vectutor.core.reply import VALUE_SEPARATOR, Button, Choice, Heading, Menu, Reply
from vectutor.core.request import Request
from vectutor.errors import InvalidStateError, NotFoundError
from vectutor.features.audit.repository import AuditLog
from vectutor.features.questions.answer_parsing import normalize_answer
from vectutor.features.quiz.collection import (
    CollectionSummary,
    Entry,
    list_entries,
    summarize_collection,
)
from vectutor.features.quiz.models import Quiz
from vectutor.features.quiz.options import OptionalQuizOption, QuizNumberOption, resolve_quiz
from vectutor.features.quiz.publisher import publish_to_channel
from vectutor.features.quiz.repository.answers import set_hidden
from vectutor.features.quiz.repository.quizzes import apply_transition, load_quiz
from vectutor.features.quiz.repository.results import load_question_result
from vectutor.features.quiz.results import QuestionResult
from vectutor.features.quiz.state import UNREVEALED_PHASES, QuizPhase, close_voting, reveal_answer
from vectutor.features.quiz.views.collection import render_summary
from vectutor.features.quiz.views.control_panel import build_control_panel

PAGE_SIZE = 25
MAX_ENTRY_LABEL_LENGTH = 90
PREVIEW_MESSAGE = (
    "Only you see this. Entries with a masked word or a full name from the roster are hidden: "
    "check for other names."
)
CHANGED_MESSAGE = (
    "New answers changed the picture, so it has not been shown. Voting is now closed: "
    "check it again."
)


@define_command(
    "quiz entries",
    "Preview a collection, and hide entries",
    access=Access.STAFF,
    queue=QueueName.LOADING,
    in_discord_list=False,
)
def preview_collection(
    request: Request,
    quiz: OptionalQuizOption = None,
    hide: Annotated[str | None, Option("Entries to hide, separated by |")] = None,
    restore: Annotated[str | None, Option("Hidden entries to show, separated by |")] = None,
    page: Annotated[int, Option("Which page of entries", minimum=1, maximum=10**4)] = 1,
) -> Reply:
    """Show staff the summary that the class would see, after applying `hide` and `restore`."""
    collection, result = _load_collection(request, quiz)
    notices = []
    if selection := hide or restore:
        if hide and restore:
            raise InvalidStateError("Give either hide or restore, not both.")
        _set_entries_hidden(request, collection, result, selection, is_hidden=bool(hide))
        collection, result = _load_collection(request, collection.key.quiz)
        if collection.state.phase is QuizPhase.REVEALED:
            notices = publish_to_channel(request, collection)
        elif result.quiz_question.is_revealed:
            notices = ["This collection has ended, so its message in the channel is unchanged."]
    summary = summarize_collection(request, result)
    return _render_preview(request, collection, result, summary, page, notices)


@define_command(
    "quiz show", "Show a collection", access=Access.STAFF, queue=QueueName.LOADING, hidden=True
)
def show_collection(
    request: Request,
    quiz: QuizNumberOption,
    digest: Annotated[str, Option("The digest of the previewed summary")],
) -> Reply:
    """Close voting, then reveal the summary if its texts are those that staff previewed."""
    collection, _ = _load_collection(request, quiz)
    with request.database.write() as connection:
        collection = load_quiz(connection, collection.key)
        if collection.state.is_voting:
            apply_transition(connection, collection, close_voting, request.now)
    collection, result = _load_collection(request, quiz)
    summary = summarize_collection(request, result)
    with request.database.write() as connection:
        collection = load_quiz(connection, collection.key)
        # An answer sent before the close can be stored while the summary is being computed.
        latest = load_question_result(connection, collection, position=0)
        is_previewed = summary.digest == digest and latest.answers == result.answers
        if is_previewed and collection.state.phase is QuizPhase.CLOSED:
            collection = apply_transition(connection, collection, reveal_answer, request.now)
    notices = publish_to_channel(request, collection)
    if collection.state.phase is QuizPhase.CLOSED:
        summary = summarize_collection(request, latest)
        return _render_preview(request, collection, latest, summary, 1, [CHANGED_MESSAGE, *notices])
    return build_control_panel(request, collection, notices)


def _load_collection(request: Request, number: int | None) -> tuple[Quiz, QuestionResult]:
    with request.database.read() as connection:
        quiz = resolve_quiz(connection, request, number)
        if not quiz.config.is_anonymous:
            raise InvalidStateError(f"{quiz.label} is not a collection. Use /quiz results.")
        return quiz, load_question_result(connection, quiz, position=0)


def _set_entries_hidden(
    request: Request, quiz: Quiz, result: QuestionResult, selection: str, *, is_hidden: bool
) -> None:
    """Change the entries whose digest or text is in `selection`."""
    keys = set(map(normalize_answer, [selection, *selection.split(VALUE_SEPARATOR)]))
    entries = [
        entry for entry in list_entries(request, result) if keys & {entry.digest, entry.text}
    ]
    if not entries:
        raise NotFoundError("No entry has that text. Its author may have changed it.")
    user_ids = [user_id for entry in entries for user_id in entry.user_ids]
    with AuditLog.begin_transaction(request) as audit_log:
        set_hidden(audit_log.connection, quiz.key, user_ids, is_hidden=is_hidden)
        action = "hidden" if is_hidden else "restored"
        audit_log.record_change(quiz.label, f"answers {action}: {len(user_ids)}")


def _render_preview(
    request: Request,
    quiz: Quiz,
    result: QuestionResult,
    summary: CollectionSummary,
    page: int,
    notices: Sequence[str],
) -> Reply:
    title = request.class_settings.word_filter(quiz.config.title)
    reply = render_summary(summary, result.question.text, title)
    shown_texts = {group.text for group in summary.shown_groups}
    entries = sorted(
        (entry for entry in summary.entries if not entry.is_masked),
        key=lambda entry: (entry.text not in shown_texts, not entry.is_hidden),
    )
    page_entries = entries[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
    options = {"quiz": quiz.key.quiz, "page": page}
    body = [*notices, *reply.body]
    if other_entries := [entry for entry in page_entries if entry.text not in shown_texts]:
        body += ["", Heading("Not spelled out for the class")]
        body += [f"• {_format_entry(entry)}" for entry in other_entries]
    buttons = [Button("Refresh", "quiz entries", options)]
    if quiz.state.phase in UNREVEALED_PHASES:
        show_options: dict[str, int | str] = {"quiz": quiz.key.quiz, "digest": summary.digest}
        buttons.append(Button("Show the class", "quiz show", show_options, style="primary"))
    if page > 1:
        buttons.append(Button("Previous", "quiz entries", {**options, "page": page - 1}))
    if len(entries) > page * PAGE_SIZE:
        buttons.append(Button("More entries", "quiz entries", {**options, "page": page + 1}))
    buttons.append(Button("Controls", "quiz status", {"quiz": quiz.key.quiz}))
    menus = []
    for option, is_hidden in (("hide", False), ("restore", True)):
        choices = [
            Choice(_format_entry(entry), entry.digest)
            for entry in page_entries
            if entry.is_hidden == is_hidden
        ]
        if choices:
            placeholder = f"{option.capitalize()} entries…"
            menus.append(Menu(placeholder, "quiz entries", option, choices, options, len(choices)))
    return replace(
        reply,
        title=f"{quiz.label}: preview",
        body=body,
        footnotes=[PREVIEW_MESSAGE],
        buttons=buttons,
        menus=menus,
        edits_message=True,
    )


def _format_entry(entry: Entry) -> str:
    status = "hidden" if entry.is_hidden else len(entry.user_ids)
    return f"{truncate_text(entry.text, MAX_ENTRY_LABEL_LENGTH)} ({status})"
