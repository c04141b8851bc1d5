"""Commands that list, preview, download, release and remove question packs."""

from dataclasses import replace
from typing import Annotated

from vectutor.core.command import Access, QueueName, define_command
from vectutor.core.formatting import format_count
from vectutor.core.options import Option
from vectutor.core.reply import Button, Choice, Menu, Reply
from vectutor.core.request import Request
from vectutor.errors import NotFoundError
from vectutor.features.audit.repository import AuditLog
from vectutor.features.questions.models import Question
from vectutor.features.questions.options import PackNameOption
from vectutor.features.questions.pack_workbook import build_pack_workbook
from vectutor.features.questions.packs import CONCEPTS_PACK_NAME, QuestionPack
from vectutor.features.questions.repository import (
    delete_pack,
    list_pack_names,
    load_pack,
    save_pack,
)
from vectutor.features.questions.views import render_question, render_solution

MAX_MENU_CHOICES = 25
PACK_RELEASED_MESSAGE = (
    "/practice now asks it and shows its answers, except any that open homework uses."
)


@define_command("quiz packs", "List this class's question packs", access=Access.STAFF)
def list_packs(request: Request) -> Reply:
    """List each pack with its question count and release status."""
    with request.database.read() as connection:
        names = list_pack_names(connection, request.server_id)
        packs = [load_pack(connection, request.server_id, name) for name in names]
    results = [
        {"pack": pack.name, "questions": len(pack.questions), "released": pack.is_released}
        for pack in packs
    ]
    lines = [_format_pack_summary(pack) for pack in packs]
    choices = [Choice(name, name) for name in names[:MAX_MENU_CHOICES]]
    return Reply(
        "Question packs",
        lines,
        ["Add one with /quiz import."],
        {"results": results},
        menus=[Menu("Preview, download or remove a pack", "quiz preview", "pack", choices)],
    )


@define_command(
    "quiz preview",
    "Read a pack privately, with its answers",
    access=Access.STAFF,
    queue=QueueName.FILES,
)
def preview_pack(
    request: Request,
    pack: PackNameOption,
    question: Annotated[int, Option("Which question to show", minimum=1)] = 1,
    *,
    download: Annotated[bool, Option("Get the pack as a workbook that imports again")] = False,
) -> Reply:
    """Show one question of `pack` with its solution, or attach the whole pack."""
    with request.database.read() as connection:
        question_pack = load_pack(connection, request.server_id, pack)
    name = question_pack.name
    question_count = len(question_pack.questions)
    if download:
        return Reply(
            f"{name}: {format_count(question_count, 'question')}",
            ["This workbook has the answers. Edit it if you like, and load it with /quiz import."],
            data={"pack": name, "questions": question_count},
            files=[build_pack_workbook(question_pack)],
        )
    if question > question_count:
        raise NotFoundError(
            f"There is no question {question}: "
            f"{name} has only {format_count(question_count, 'question')}."
        )
    selected = question_pack.questions[question - 1]
    navigation_buttons = [
        Button(label, "quiz preview", {"pack": name, "question": number})
        for label, number in (("Previous", question - 1), ("Next", question + 1))
        if 1 <= number <= question_count
    ]
    if question_count > 2:
        navigation_buttons.append(Button("Go to…", "quiz preview", {"pack": name}, ["question"]))
    return Reply(
        f"{name}: question {question} of {question_count}",
        [*render_question(selected), "", *render_solution(selected)],
        _list_preview_footnotes(selected),
        {"text": selected.text, "options": selected.options, "answer": selected.answer_key},
        buttons=[*navigation_buttons, *_build_pack_buttons(question_pack)],
        edits_message=True,
    )


@define_command(
    "quiz release", "Let students practise a pack, and see its answers", access=Access.STAFF
)
def release_pack(
    request: Request,
    pack: PackNameOption,
    *,
    undo: Annotated[bool, Option("Take it out of practice again")] = False,
) -> Reply:
    """Make `pack` available for practice, or staff-only if `undo` is set."""
    with request.database.write() as connection:
        question_pack = load_pack(connection, request.server_id, pack)
        save_pack(connection, request.server_id, replace(question_pack, is_released=not undo))
    name = question_pack.name
    if undo:
        return Reply(f"{name} is for staff only", ["/practice no longer draws on it."])
    return Reply(f"{name} is released", [PACK_RELEASED_MESSAGE])


@define_command("quiz remove", "Delete a question pack", access=Access.STAFF, in_discord_list=False)
def remove_pack(
    request: Request,
    pack: PackNameOption,
    *,
    confirm: Annotated[bool, Option("Remove it without asking first")] = False,
) -> Reply:
    """Delete `pack`. In Discord, the caller must confirm."""
    with request.database.read() as connection:
        question_pack = load_pack(connection, request.server_id, pack)
    name = question_pack.name
    size = format_count(len(question_pack.questions), "question")
    if not confirm and request.caller.access < Access.OPERATOR and name != CONCEPTS_PACK_NAME:
        return Reply(
            f"Remove {name}?",
            [f"It has {size}. This cannot be undone, but a download imports again."],
            buttons=[
                Button("Remove", "quiz remove", {"pack": name, "confirm": True}, style="danger"),
                Button("Download", "quiz preview", {"pack": name, "download": True}),
            ],
        )
    with AuditLog.begin_transaction(request) as audit_log:
        delete_pack(audit_log.connection, request.server_id, name)
        audit_log.record_change("Packs", f"{name} removed ({size})")
    body = ["Quizzes and homework that used it are unchanged."]
    return Reply(f"Removed {name}", body, edits_message=True)


def _build_pack_buttons(pack: QuestionPack) -> list[Button]:
    options = {"pack": pack.name}
    buttons = [Button("Download", "quiz preview", {**options, "download": True}, new_row=True)]
    if pack.name != CONCEPTS_PACK_NAME:
        buttons.append(Button("Remove…", "quiz remove", options, style="danger"))
    return buttons


def _list_preview_footnotes(question: Question) -> list[str]:
    footnotes = []
    if question.is_open:
        footnotes.append("An open question, which staff mark.")
    if question.is_poll:
        footnotes.append("A poll: no answer is right or wrong.")
    elif question.points != 1:
        footnotes.append(f"Worth {question.points:g} points.")
    if question.options and not question.has_fixed_order:
        order = "sorted" if question.has_numeric_options else "shuffled"
        footnotes.append(f"Options are {order} when the question is asked.")
    return footnotes


def _format_pack_summary(pack: QuestionPack) -> str:
    status = "open for practice" if pack.is_released else "staff only"
    return f"{pack.name}: {format_count(len(pack.questions), 'question')}, {status}"
