"""/tour and its buttons. A student's position is their first step without a prediction."""

from dataclasses import replace
from functools import partial
from typing import Annotated

from vectutor.core.command import Access, FollowUp, QueueName, define_command
from vectutor.core.options import Option
from vectutor.core.reply import Reply
from vectutor.core.request import Request
from vectutor.errors import Mistake, NotFoundError
from vectutor.features.games.models import Prediction
from vectutor.features.games.repository.predictions import list_predictions, save_prediction
from vectutor.features.games.tour.outline import STEPS, Step
from vectutor.features.games.views.tour import (
    PROGRESS_BUTTON,
    compute_option_id,
    render_answer,
    render_class_progress,
    render_completion,
    render_question,
    render_unavailable_step,
)

StepOption = Annotated[str, Option("Which step", max_length=40)]

# A step may have to load the model or the encoder.
define_tour_command = partial(define_command, queue=QueueName.LOADING)


@define_tour_command("tour", "Take a 20-minute lesson, or resume it", logs_usage=True)
def resume_tour(request: Request) -> Reply:
    """Ask the caller's next question, or summarize their finished tour."""
    return _render_position(request)


@define_tour_command(
    "tour-answer",
    "Make a prediction",
    hidden=True,
    logs_usage=True,
    follow_up=FollowUp("tour", "answer"),
)
def submit_prediction(
    request: Request,
    step: StepOption,
    option_id: Annotated[int, Option("The checksum of an option", minimum=0)],
) -> Reply:
    """Store the caller's first prediction at `step`, and reveal the answer."""
    content = _get_step(step).build_content(request)
    answer = next((each for each in content.options if compute_option_id(each) == option_id), None)
    if answer is None:
        reply = render_question(step, content)
        notice = "The class's settings have changed this question, so here it is again."
        return replace(reply, body=[notice, "", *reply.body])
    is_correct = answer == content.answer
    _save_first_prediction(
        request,
        Prediction(request.user_id, step, request.sent_at, content.question, answer, is_correct),
    )
    return render_answer(step, content, answer)


@define_tour_command("tour-skip", "Skip a step that cannot be computed", hidden=True)
def skip_step(request: Request, step: StepOption) -> Reply:
    """Mark `step` as done without a prediction, and resume the tour."""
    title = _get_step(step).title
    _save_first_prediction(
        request, Prediction(request.user_id, step, request.sent_at, title, None, None)
    )
    return _render_position(request)


@define_tour_command("tour-step", "Revisit a step", hidden=True)
def revisit_step(request: Request, step: StepOption) -> Reply:
    """Ask the question of `step` again."""
    return _ask_question(request, step)


@define_tour_command("tour-explain", "Show a step's answer", access=Access.STAFF, hidden=True)
def explain_step(request: Request, step: StepOption) -> Reply:
    """Show the answer at `step` without recording a prediction."""
    content = _get_step(step).build_content(request)
    return replace(render_answer(step, content, predicted=None), buttons=[content.experiment])


@define_command("tour-progress", "See how far the class got", access=Access.STAFF, hidden=True)
def show_class_progress(request: Request) -> Reply:
    """Summarize the class's predictions, without names."""
    with request.database.read() as connection:
        predictions = list_predictions(connection, request.server_id)
    return render_class_progress(predictions)


def _get_step(step: str) -> Step:
    if step not in STEPS:
        raise NotFoundError(f"The tour has no step “{step}”. Its steps are {', '.join(STEPS)}.")
    return STEPS[step]


def _render_position(request: Request) -> Reply:
    predictions = _load_predictions(request)
    step = next((key for key in STEPS if key not in predictions), None)
    reply = _ask_question(request, step) if step else render_completion(predictions)
    if request.has_access(Access.STAFF):
        return replace(reply, buttons=[*reply.buttons, PROGRESS_BUTTON])
    return reply


def _ask_question(request: Request, step: str) -> Reply:
    build_content = _get_step(step).build_content
    try:
        return render_question(step, build_content(request))
    except Mistake as error:
        return render_unavailable_step(step, str(error))


def _load_predictions(request: Request) -> dict[str, Prediction]:
    with request.database.read() as connection:
        predictions = list_predictions(connection, request.server_id, request.user_id)
    return {prediction.step: prediction for prediction in predictions}


def _save_first_prediction(request: Request, prediction: Prediction) -> None:
    """Store `prediction` unless the caller has already answered its step."""
    with request.database.write() as connection:
        stored = list_predictions(connection, request.server_id, request.user_id)
        if not any(each.step == prediction.step and each.answer for each in stored):
            save_prediction(connection, request.server_id, prediction)
