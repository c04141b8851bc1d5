"""Text that both students and staff see."""

from vectutor.core.formatting import format_count, truncate_text
from vectutor.core.reply import Block, Button
from vectutor.features.homework.challenges.catalog import CHALLENGES
from vectutor.features.homework.challenges.models import ChallengeResult
from vectutor.features.homework.models import Assignment, AssignmentItem
from vectutor.features.homework.policy import SubmissionPolicy
from vectutor.features.questions.views import build_score_table

MAX_ITEM_TITLE_LENGTH = 32


def describe_policy(policy: SubmissionPolicy) -> str:
    """State the attempt limit and the rule for late submissions."""
    attempt_rule = f"{format_count(policy.max_attempts, 'attempt')} at each question"
    if policy.max_attempts > 1:
        attempt_rule += ", and the last counts"
    if not policy.late_days:
        return f"{attempt_rule}. No late work is taken."
    late_period = format_count(policy.late_days, "day")
    penalty = f"{policy.late_penalty}% off a day" if policy.late_penalty else "no cost"
    return f"{attempt_rule}. Late answers are taken for {late_period}, at {penalty}."


def build_void_button(assignment: Assignment, item: AssignmentItem) -> Button:
    """Return a staff button that voids `item`, or restores it if it is void."""
    options = {"assignment": assignment.number, "question": item.number, "undo": item.is_void}
    label = "Count it again" if item.is_void else "Void the question"
    return Button(label, "homework void", options, style="danger", new_row=True)


def format_points(points: float) -> str:
    """Format `points` with its unit."""
    return f"{points:g} point" if points == 1 else f"{points:g} points"


def format_item_title(item: AssignmentItem) -> str:
    """Return a title for `item` that fits one line on a phone."""
    if item.challenge:
        return CHALLENGES[item.challenge].title
    if item.question:
        return truncate_text(item.question.text, MAX_ITEM_TITLE_LENGTH)
    return f"Predict: {item.topic}"


def render_challenge_result(result: ChallengeResult) -> list[Block]:
    """Show the verdict of `result` and the scores that support it."""
    return [result.verdict, build_score_table(result.evidence)]
