"""The gradebook's quiz columns: one for each series of runs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from vectutor.db import Connection
from vectutor.features.quiz.repository.results import list_participants, list_quiz_results
from vectutor.features.quiz.results import QuizResult
from vectutor.features.quiz.series import group_by_series
from vectutor.features.roster.repository import get_linked_people

MIN_RELATIVE_ATTENDANCE = 0.25
"""Below this fraction of the highest attendance rate, a section's students were only visitors."""


@dataclass(frozen=True)
class QuizColumn:
    """The marks of all the ended runs of one quiz."""

    label: str
    name: str
    run_labels: tuple[str, ...]
    max_points: float
    marks: Mapping[int, float]
    """By user id, for the students who took any run."""
    sections: frozenset[str] | None
    """The sections that have had a run, or None if the roster does not tell."""


def list_quiz_columns(
    connection: Connection, server_id: int, user_id: int | None = None
) -> list[QuizColumn]:
    """Return the class's columns, oldest first. With `user_id`, they hold only those marks."""
    results = list_quiz_results(connection, server_id, user_id)
    people = get_linked_people(connection, server_id)
    sections = {member_id: person.sections or [""] for member_id, person in people.items()}
    section_sizes = Counter(chain.from_iterable(sections.values()))
    participants = list_participants(connection, server_id) if len(section_sizes) > 1 else {}
    columns = []
    for runs in group_by_series(results):
        user_ids = set[int]().union(*(participants.get(run.quiz.key.quiz, ()) for run in runs))
        counts = Counter(chain.from_iterable(sections.get(key, ()) for key in user_ids))
        run_labels = [
            result.quiz.label for result in results if result.quiz.series == runs[0].quiz.series
        ]
        column = QuizColumn(
            label=runs[0].quiz.label,
            name=runs[0].quiz.name,
            run_labels=tuple(run_labels),
            max_points=max(run.max_points for run in runs),
            marks=combine_marks(runs),
            sections=None
            if _is_legacy_column(runs)
            else _find_attending_sections(counts, section_sizes),
        )
        columns.append(column)
    return columns


def combine_marks(runs: Sequence[QuizResult]) -> dict[int, float]:
    """Scale `runs` to the highest maximum. A student's first run counts, as it shows the keys."""
    max_points = max(run.max_points for run in runs)
    marks: dict[int, float] = {}
    for run in runs:
        for user_id in run.answer_counts:
            marks.setdefault(user_id, run.marks[user_id] * max_points / run.max_points)
    return {user_id: 0 for run in runs for user_id in run.student_ids} | marks


def _is_legacy_column(runs: Sequence[QuizResult]) -> bool:
    """Return whether `runs` is one run of release 0.1.0, which applied to the whole class."""
    return len(runs) == 1 and runs[0].questions[0].question.uses_literal_matching


def _find_attending_sections(counts: Counter[str], sizes: Counter[str]) -> frozenset[str] | None:
    rates = {section: count / sizes[section] for section, count in counts.items()}
    if not rates:
        return None
    threshold = MIN_RELATIVE_ATTENDANCE * max(rates.values())
    return frozenset(section for section, rate in rates.items() if rate >= threshold)
