"""The parsing step that all formats share, so that they report errors uniformly."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from vectutor.errors import FileFormatError, LimitExceededError, Mistake
from vectutor.features.questions.models import Question

MAX_QUESTIONS = 1000
MAX_ERROR_LENGTH = 300


class SourceLine(NamedTuple):
    """A line of a text file, numbered from 1."""

    number: int
    text: str


class UnparsedQuestion(NamedTuple):
    """One question's location in a file, such as "row 4", and its deferred parser."""

    location: str
    parse: Callable[[], Question]


class ParseFailure(NamedTuple):
    """Why the item at `location` was not read."""

    location: str
    reason: str

    def __str__(self) -> str:
        return f"{self.location}: {self.reason[:MAX_ERROR_LENGTH].rstrip('.')}."


@dataclass(frozen=True)
class QuestionFile:
    """The parsed content of a question file."""

    format_name: str
    questions: tuple[Question, ...]
    failures: tuple[ParseFailure, ...]
    """The questions that are invalid or unsupported."""
    omissions: tuple[ParseFailure, ...]
    """The items that ask nothing, such as instructions."""
    notices: tuple[str, ...] = ()
    """What else was read or left out."""


class UnsupportedQuestionError(FileFormatError):
    """A file contains a type of question that cannot be graded here."""

    def __init__(self, kind: str) -> None:
        super().__init__(f"{kind} questions are not supported")


class NotAQuestionError(FileFormatError):
    """An item has `text` but asks for no answer."""

    def __init__(self, text: str) -> None:
        super().__init__(f"“{' '.join(text.split())[:60]}” is text without a question")


class ColumnChoiceError(FileFormatError):
    """A spreadsheet's titles are missing or ambiguous, so staff must choose its columns."""


def parse_questions(
    file_name: str,
    format_name: str,
    unparsed_questions: Iterable[UnparsedQuestion],
    notices: Iterable[str] = (),
) -> QuestionFile:
    """Parse every question, and collect the errors of those that cannot be read."""
    questions: list[Question] = []
    failures = []
    omissions = []
    used_ids = set()
    for unparsed in unparsed_questions:
        try:
            question = unparsed.parse()
        except NotAQuestionError as error:
            omissions.append(ParseFailure(unparsed.location, str(error)))
        except Mistake as error:
            failures.append(ParseFailure(unparsed.location, str(error)))
        else:
            # Copying a row of a downloaded pack also copies its id.
            questions.append(replace(question, id="") if question.id in used_ids else question)
            used_ids.add(question.id)
        if len(questions) + len(failures) > MAX_QUESTIONS:
            raise LimitExceededError(
                f"{file_name} has over {MAX_QUESTIONS:,} questions. Split it into packs."
            )
    return QuestionFile(
        format_name, tuple(questions), tuple(failures), tuple(omissions), tuple(notices)
    )
