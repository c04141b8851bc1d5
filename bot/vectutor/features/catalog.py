"""The table of all features."""

from vectutor.core.registry import Registry
from vectutor.features import (
    admin,
    games,
    grades,
    help,
    homework,
    lab,
    notes,
    practice,
    privacy,
    questions,
    quiz,
    review,
    roster,
    words,
)

REGISTRY = Registry(
    [
        help.FEATURE,
        questions.FEATURE,
        notes.FEATURE,
        words.FEATURE,
        roster.FEATURE,
        review.FEATURE,
        quiz.FEATURE,
        lab.FEATURE,
        games.FEATURE,
        practice.FEATURE,
        homework.FEATURE,
        grades.FEATURE,
        privacy.FEATURE,
        admin.FEATURE,
    ]
)
