"""Replies that say what an import read and what it left out."""

from collections import Counter
from collections.abc import Sequence

from vectutor.core.formatting import format_count, format_truncated_list, truncate_text
from vectutor.core.reply import Button, File, Reply
from vectutor.features.questions.models import Question, QuestionKind
from vectutor.features.questions.readers.parsing import ParseFailure, QuestionFile

MAX_LISTED_ITEMS = 5
MAX_LISTED_NOTICES = 12
KIND_LABELS = {
    QuestionKind.CHOICE: "multiple choice",
    QuestionKind.SELECT_ALL: "select all",
    QuestionKind.TRUE_FALSE: "true or false",
    QuestionKind.WORD: "typed word",
    QuestionKind.NUMBER: "number",
    QuestionKind.OPEN: "open",
}


def render_import(name: str, question_file: QuestionFile) -> Reply:
    """Render the result of importing `question_file` as the pack `name`."""
    questions = question_file.questions
    kind_counts = Counter(
        "poll" if question.is_poll else KIND_LABELS[question.kind] for question in questions
    )
    counts = ", ".join(f"{count} {kind}" for kind, count in kind_counts.items())
    left_out = (*question_file.failures, *question_file.omissions)
    body = [f"Read as {question_file.format_name}: {counts}.", *_list_notices(question_file)]
    body += _describe_alternative_keys(questions)
    if left_out:
        body += ["", f"{format_count(len(left_out), 'item')} left out:", *_list_items(left_out)]
    body += [
        "",
        f"Ask them with /quiz start pack:{name}. Students can practise a pack only once you "
        "release it with /quiz release.",
    ]
    data: dict[str, object] = {"pack": name, "questions": len(questions)}
    if left_out:
        data["left_out"] = [item._asdict() for item in left_out]
    return Reply(
        f"Imported {format_count(len(questions), 'question')} as {name}",
        body,
        data=data,
        files=_build_item_list_files(left_out),
        buttons=[
            Button("Preview", "quiz preview", {"pack": name}),
            Button("Download", "quiz preview", {"pack": name, "download": True}),
        ],
        edits_message=True,
    )


def format_rejection(file_name: str, question_file: QuestionFile) -> str:
    """Return the error message for a file that has failures, or no question at all."""
    failures = question_file.failures
    if not failures:
        lines = [f"{file_name} has no questions.", *_list_items(question_file.omissions)]
    else:
        lines = [
            f"Nothing was imported from {file_name}, read as {question_file.format_name}. "
            f"{format_count(len(failures), 'item')} cannot be used:",
            *_list_items(failures),
        ]
    lines += _list_notices(question_file)
    if question_file.questions:
        remainder = format_count(len(question_file.questions), "question")
        lines.append(f"Correct the file, or set skip to import the rest ({remainder}).")
    return "\n".join(lines)


def _list_notices(question_file: QuestionFile) -> list[str]:
    return _list_items(question_file.notices, MAX_LISTED_NOTICES)


def _list_items(items: Sequence[object], max_count: int = MAX_LISTED_ITEMS) -> list[str]:
    lines = [truncate_text(str(item), 500) for item in items[:max_count]]
    return [*lines, f"And {len(items) - max_count} more."] if len(items) > max_count else lines


def _build_item_list_files(items: Sequence[ParseFailure]) -> list[File]:
    if len(items) <= MAX_LISTED_ITEMS:
        return []
    return [File("left-out.txt", "".join(f"{item}\n" for item in items).encode())]


def _describe_alternative_keys(questions: Sequence[Question]) -> list[str]:
    numbers = [
        number
        for number, question in enumerate(questions, 1)
        if len(question.answers) > 1 and question.kind is not QuestionKind.SELECT_ALL
    ]
    if not numbers:
        return []
    label = "question" if len(numbers) == 1 else "questions"
    return [
        f"More than one answer is right in {label} {format_truncated_list(numbers)}: "
        "any one of them earns the marks."
    ]
