"""The forms of a challenge, and the reply to an example that was checked but not submitted."""

from collections.abc import Mapping

from vectutor.core.reply import Block, Button, Form, FormField, Heading, OptionValue, Reply
from vectutor.features.homework.challenges.models import Challenge, ChallengeResult
from vectutor.features.homework.models import AssignmentItem
from vectutor.features.homework.student_assignment import StudentAssignment
from vectutor.features.homework.views.common import render_challenge_result
from vectutor.features.homework.views.student import render_late_warning


def render_example_form(challenge: Challenge, options: Mapping[str, OptionValue]) -> Reply:
    """Return a form that shows the task of `challenge`, and collects an example."""
    fields = [FormField(name, required=True) for name in challenge.fields]
    return Reply(challenge.title, [challenge.task], form=Form("homework find", fields, options))


def render_explanation_form(
    challenge: Challenge, result: ChallengeResult, options: Mapping[str, OptionValue]
) -> Reply:
    """Return a form that shows a valid example, and collects its explanation."""
    body: list[Block] = [Heading(result.example), result.verdict, challenge.explanation_prompt]
    form = Form("homework find", [FormField("explanation", required=True)], options)
    return Reply(challenge.title, body, form=form)


def render_challenge_check(
    work: StudentAssignment,
    item: AssignmentItem,
    challenge: Challenge,
    result: ChallengeResult,
    field_values: Mapping[str, OptionValue],
) -> Reply:
    """Show `result`. If it is valid, offer to submit `field_values` with an explanation."""
    item_options = {"assignment": work.assignment.number, "question": item.number}
    body = [Heading(result.example), *render_challenge_result(result)]
    buttons = []
    if result.is_valid:
        title = "It holds. Now explain it, to hand it in"
        body += [Heading(challenge.explanation_prompt), *render_late_warning(work, item)]
        options = {**item_options, **field_values, "explaining": True}
        buttons.append(Button("Explain", "homework find", options, style="primary"))
    else:
        title = "Not an example yet"
        body.append(challenge.task)
    buttons += [
        Button("Try another", "homework find", item_options),
        Button("Back to the question", "homework open", item_options),
    ]
    return Reply(
        title,
        body,
        ["Nothing is handed in yet, and checking uses no attempt."],
        {"holds": result.is_valid},
        buttons=buttons,
        edits_message=True,
    )
