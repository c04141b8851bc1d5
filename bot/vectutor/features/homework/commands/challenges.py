"""The command that checks and submits a student's example for a challenge."""

from typing import Annotated

from vectutor.core.command import define_command
from vectutor.core.options import Option
from vectutor.core.reply import Reply
from vectutor.core.request import Request
from vectutor.errors import InvalidOptionError
from vectutor.features.homework.challenges.catalog import CHALLENGES
from vectutor.features.homework.options import AssignmentOption, QuestionNumberOption
from vectutor.features.homework.repository.submissions import submit_answer
from vectutor.features.homework.student_assignment import is_staff_trial, load_student_assignment
from vectutor.features.homework.submissions import SubmittedAnswer
from vectutor.features.homework.views.challenges import (
    render_challenge_check,
    render_example_form,
    render_explanation_form,
)
from vectutor.features.homework.views.student import render_receipt


@define_command("homework find", "Your example", hidden=True)
def submit_challenge(
    request: Request,
    assignment: AssignmentOption,
    question: QuestionNumberOption,
    analogy: Annotated[str | None, Option("In the form king - man + woman", max_length=150)] = None,
    expected: Annotated[
        str | None, Option("The answer that a person would give", max_length=50)
    ] = None,
    word: Annotated[str | None, Option("The word you found", max_length=50)] = None,
    antonym: Annotated[str | None, Option("Its opposite", max_length=50)] = None,
    synonym: Annotated[str | None, Option("A word that means the same", max_length=50)] = None,
    first_neighbour: Annotated[
        str | None, Option("From its top ten, for one sense", max_length=50)
    ] = None,
    second_neighbour: Annotated[
        str | None, Option("From its top ten, for another", max_length=50)
    ] = None,
    profession: Annotated[str | None, Option("One word", max_length=50)] = None,
    explanation: Annotated[
        str | None, Option("A few sentences of your own", max_length=1500)
    ] = None,
    *,
    explaining: Annotated[bool, Option("Whether to ask for the explanation")] = False,
) -> Reply:
    """Check an example, and submit it if it is valid and has any required `explanation`."""
    field_values = {
        "analogy": analogy,
        "expected": expected,
        "word": word,
        "antonym": antonym,
        "synonym": synonym,
        "first_neighbour": first_neighbour,
        "second_neighbour": second_neighbour,
        "profession": profession,
    }
    with request.database.read() as connection:
        work = load_student_assignment(connection, request, assignment)
    item = work.assignment.get_item(question)
    if not item.challenge:
        raise InvalidOptionError(
            f"Question {question} is not a challenge. Open it with /homework open."
        )
    challenge = CHALLENGES[item.challenge]
    item_options = {"assignment": work.assignment.number, "question": question}
    if not any(field_values.values()):
        return render_example_form(challenge, item_options)
    empty_fields = [name.replace("_", " ") for name in challenge.fields if not field_values[name]]
    if empty_fields:
        raise InvalidOptionError(f"Fill in every field. Missing: {', '.join(empty_fields)}.")
    vectors = request.get_vectors(work.assignment.model)
    result = challenge.check(vectors, *(field_values[name] for name in challenge.fields))

    # The explanation is requested after the check, so that none is written for an invalid example.
    if result.is_valid and explaining and not explanation:
        return render_explanation_form(challenge, result, {**item_options, **field_values})
    if not result.is_valid or (challenge.explanation_prompt and not explanation):
        return render_challenge_check(work, item, challenge, result, field_values)

    mark = None if result.review_prompt else float(item.points)
    answer = SubmittedAnswer(
        result.example, mark, explanation or "", result, is_staff_trial(request)
    )
    with request.database.write() as connection:
        # Reload inside the transaction: the attempts or the item may have changed since the check.
        work = load_student_assignment(connection, request, assignment)
        item = work.assignment.get_item(question)
        submission = submit_answer(connection, work.submissions, item, answer, request.sent_at)
    return render_receipt(work.add_submission(submission), submission)
