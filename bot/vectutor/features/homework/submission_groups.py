"""Counting of a class's submissions, and detection of duplicate examples."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from operator import attrgetter

from vectutor.features.homework.submissions import StudentSubmissions, Submission
from vectutor.features.questions.models import Question


def count_unmarked(students: Iterable[StudentSubmissions]) -> int:
    """Count the submissions that await manual marking."""
    return sum(len(student.unmarked_submissions) for student in students)


def count_responses(question: Question, submissions: Iterable[Submission]) -> Counter[str]:
    """Count the responses to `question`, with equivalent ones under their first spelling."""
    spellings: dict[str, str] = {}
    return Counter(
        spellings.setdefault(question.canonicalize_response(entry.response), entry.response)
        for entry in submissions
    )


def group_duplicate_examples(students: Iterable[StudentSubmissions]) -> list[list[Submission]]:
    """Return each group of submissions that give one example for one item, largest first."""
    groups = defaultdict(list)
    for student in students:
        for submission in student.counted_submissions:
            if result := submission.challenge_result:
                groups[submission.item_number, result.deduplication_key].append(submission)
    duplicates = [
        sorted(group, key=attrgetter("submitted_at"))
        for _, group in sorted(groups.items())
        if len(group) > 1
    ]
    return sorted(duplicates, key=len, reverse=True)
