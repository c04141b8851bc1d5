"""Renders the activity summary and the confusion patterns."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from zoneinfo import ZoneInfo

from vectutor.core.formatting import format_count, truncate_text
from vectutor.core.reply import Block, Heading, Reply, Table
from vectutor.features.review.confusions import ConfusionRanking
from vectutor.features.review.models import ActivitySummary, ConfusionPattern
from vectutor.features.review.students import StudentDirectory
from vectutor.features.review.views.charts import build_activity_chart

MAX_LISTED_COMMANDS = 8
MAX_LISTED_STUDENTS = 5
MAJOR_PATTERN_COUNT = 3
MAX_MAJOR_EXAMPLES = 3
MAX_MINOR_EXAMPLES = 2
MAX_EXAMPLE_LENGTH = 160


def render_summary(
    scope: str,
    activity: ActivitySummary,
    students: StudentDirectory,
    coursework_lines: Sequence[str],
    zone: ZoneInfo,
) -> Reply:
    """Render `activity`, followed by the quiz and homework summaries in `coursework_lines`."""
    queries = format_count(activity.query_count, "query", "queries")
    student_count = format_count(activity.student_count, "student")
    body: list[Block] = [f"{scope}: {queries} by {student_count}."]
    if activity.query_count:
        body += _render_activity(activity, students)
    if coursework_lines:
        body += ["", Heading("Quizzes and homework"), *coursework_lines]
    return Reply(
        "Class summary",
        body,
        footnotes=["Trouble is an unknown word, a likely wrong order, no result or a refusal."],
        data=_serialize_activity(activity, students),
        chart=build_activity_chart(activity, zone) if activity.query_count else None,
    )


def render_confusions(scope: str, ranking: ConfusionRanking) -> Reply:
    """Render the top examples of each pattern, numbered to match their buttons."""
    body: list[Block] = [f"{scope}." if ranking.patterns else f"{scope}: no sign of confusion."]
    buttons = []
    numbers = itertools.count(1)
    for rank, pattern in enumerate(ranking.patterns):
        body += ["", Heading(pattern.name)]
        example_count = MAX_MAJOR_EXAMPLES if rank < MAJOR_PATTERN_COUNT else MAX_MINOR_EXAMPLES
        for example in pattern.examples[:example_count]:
            marker = "•"
            if example.button:
                marker = f"{next(numbers)}."
                buttons.append(replace(example.button, label=f"{marker} {example.button.label}"))
            detail = example.detail or format_count(example.student_count, "student")
            body.append(f"{marker} {truncate_text(example.text, MAX_EXAMPLE_LENGTH)} ({detail})")
        body.append(f"➜ {pattern.advice}")
        if pattern.button:
            buttons.append(pattern.button)
    return Reply(
        "What to explain again",
        body,
        footnotes=["A student who asks several times counts once.", *ranking.notices],
        data={"results": [_serialize_pattern(pattern) for pattern in ranking.patterns]},
        buttons=buttons,
    )


def _render_activity(activity: ActivitySummary, students: StudentDirectory) -> list[Block]:
    command_rows = [
        [f"/{command}", f"{count:,}", f"{activity.failures_by_command[command] / count:.0%}"]
        for command, count in activity.by_command.most_common(MAX_LISTED_COMMANDS)
    ]
    popular_lines = [
        f"• /{command} {truncate_text(words, 60)}: {format_count(student_count, 'student')}"
        for command, words, student_count in activity.popular_queries
    ]
    active_students = [
        f"• {students.describe_student(user_id)}: {count:,}"
        for user_id, count in activity.by_student.most_common(MAX_LISTED_STUDENTS)
    ]
    return [
        Table(["command", "queries", "trouble"], command_rows, "<>>"),
        Heading("Popular"),
        *popular_lines,
        "",
        Heading("Most active"),
        *active_students,
    ]


def _serialize_activity(activity: ActivitySummary, students: StudentDirectory) -> dict[str, Any]:
    return {
        "queries": activity.query_count,
        "students": activity.student_count,
        "commands": activity.by_command,
        "results": [
            {"command": query.command, "words": query.words, "students": query.student_count}
            for query in activity.popular_queries
        ],
        "active": [
            {
                "user_id": str(user_id),
                "name": students.discord_names.get(user_id),
                "queries": count,
                **students.serialize_roster_fields(user_id),
            }
            for user_id, count in activity.by_student.most_common()
        ],
    }


def _serialize_pattern(pattern: ConfusionPattern) -> dict[str, Any]:
    return {
        "pattern": pattern.name,
        "students": pattern.student_count,
        "advice": pattern.advice,
        "examples": [
            {"text": example.text, "students": example.student_count, "detail": example.detail}
            for example in pattern.examples
        ],
    }
