"""The tour's questions, answers and summaries."""

import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from vectutor.core.charts import BLUE, ORANGE
from vectutor.core.formatting import format_count
from vectutor.core.plots import draw_bars
from vectutor.core.reply import (
    Block,
    Button,
    Chart,
    Choice,
    Heading,
    Menu,
    Reply,
    Span,
    StyledText,
    Table,
)
from vectutor.features.games.models import Prediction
from vectutor.features.games.tour.outline import STEPS
from vectutor.features.games.tour.progress import summarize_misses
from vectutor.features.games.tour.step import StepContent

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_LISTED_MISSES = 3
WELCOME_MESSAGE = (
    f"{len(STEPS)} predictions, about 20 minutes. A wrong one teaches the most, and none earns "
    "marks. Stop whenever you like: /tour resumes."
)
PROGRESS_BUTTON = Button("Class progress", "tour-progress", new_row=True)


def compute_option_id(option: str) -> int:
    """Return the checksum by which a button names `option`, which may be a masked word."""
    return zlib.crc32(option.encode())


def render_question(step: str, content: StepContent) -> Reply:
    """Ask for the prediction at `step`."""
    welcome = [WELCOME_MESSAGE, ""] if step == next(iter(STEPS)) else []
    buttons = [
        Button(option, "tour-answer", {"step": step, "option_id": compute_option_id(option)})
        for option in content.options
    ]
    return Reply(
        _format_title(step),
        [*welcome, *content.introduction, "", StyledText([Span(content.question)])],
        data={"step": step, "question": content.question, "options": list(content.options)},
        model=content.model,
        buttons=buttons,
        edits_message=True,
    )


def render_unavailable_step(step: str, cause: str) -> Reply:
    """Say why `step` cannot be computed, and offer to skip it."""
    button = Button("Skip this step", "tour-skip", {"step": step}, style="primary")
    return Reply(
        _format_title(step), [cause], data={"step": step}, buttons=[button], edits_message=True
    )


def render_answer(step: str, content: StepContent, predicted: str | None) -> Reply:
    """Reveal the answer at `step`, beside the caller's prediction if there is one."""
    verdict = "The answer: "
    if predicted:
        verdict = "Right: " if predicted == content.answer else f"You said {predicted}. {verdict}"
    return Reply(
        _format_title(step),
        [
            content.question,
            StyledText([verdict, Span(content.answer)]),
            *content.evidence,
            StyledText([Span("Why:"), f" {content.reason}"]),
        ],
        data={"step": step, "answer": content.answer, "prediction": predicted},
        model=content.model,
        chart=content.chart,
        buttons=[Button("Next", "tour", style="primary"), content.experiment],
        edits_message=predicted is not None,
    )


def render_completion(predictions: Mapping[str, Prediction]) -> Reply:
    """Summarize a finished tour, and offer its steps again."""
    answered = [each for each in predictions.values() if each.answer is not None]
    missed_titles = [STEPS[each.step].title for each in answered if not each.is_correct]
    correct_count = len(answered) - len(missed_titles)
    body = [f"You predicted {correct_count} of {len(answered)} correctly."]
    if missed_titles:
        body.append(f"Worth a second look: {', '.join(missed_titles)}.")
    body.append("Next, find today's secret word with /guess, or test yourself with /practice.")
    choices = [Choice(step.title, key) for key, step in STEPS.items()]
    return Reply(
        "Tour complete",
        body,
        data={"correct_count": correct_count, "answer_count": len(answered)},
        buttons=[Button("Play /guess", "guess", style="primary"), Button("Practise", "practice")],
        menus=[Menu("Revisit a step", "tour-step", "step", choices)],
        edits_message=True,
    )


def render_class_progress(predictions: Sequence[Prediction]) -> Reply:
    """Show how many students did each step, and the predictions that most of them missed."""
    title = "The class's tour"
    step_counts = Counter(prediction.user_id for prediction in predictions)
    if not step_counts:
        return Reply(title, ["Nobody has made a prediction yet. Students start with /tour."])
    finished_count = sum(count == len(STEPS) for count in step_counts.values())
    done_counts = Counter(prediction.step for prediction in predictions)
    wrong_counts = Counter(each.step for each in predictions if each.is_correct is False)
    rows = [
        [step.title, str(done_counts[key]), str(wrong_counts[key])] for key, step in STEPS.items()
    ]
    started = format_count(len(step_counts), "person", "people")
    summary = f"{started} started, and {finished_count:,} finished."
    body: list[Block] = [summary, Table(["step", "done", "missed"], rows, "<>>")]
    misses = summarize_misses(predictions)[:MAX_LISTED_MISSES]
    if misses:
        body.append(Heading("Most missed"))
    body += [
        f"{item.wrong_count:,} of {item.student_count:,}: {item.text} "
        f"Commonest wrong answer: {item.top_wrong_answer}."
        for item in misses
    ]
    draw = partial(
        _draw_progress,
        titles=[step.title for step in STEPS.values()],
        done_counts=[done_counts[key] for key in STEPS],
        wrong_counts=[wrong_counts[key] for key in STEPS],
    )
    return Reply(
        title,
        body,
        ["Only first predictions count, including those of staff. A skipped step counts as done."],
        data={
            "started": len(step_counts),
            "finished": finished_count,
            "steps": [
                {"step": key, "done": done_counts[key], "missed": wrong_counts[key]}
                for key in STEPS
            ],
        },
        chart=Chart(f"Bars of how many did and missed each step. {summary}", draw),
        buttons=[item.button for item in misses if item.button],
    )


def _format_title(step: str) -> str:
    return f"Tour {list(STEPS).index(step) + 1} of {len(STEPS)}: {STEPS[step].title}"


def _draw_progress(
    figure: Figure, titles: list[str], done_counts: list[int], wrong_counts: list[int]
) -> None:
    axes = figure.subplots()
    draw_bars(axes, titles, done_counts, color=BLUE, label="done")
    draw_bars(axes, titles, wrong_counts, color=ORANGE, height=0.4, label="missed")
    axes.locator_params(axis="x", integer=True)
    axes.set_xlabel("people")
    figure.legend(loc="outside upper center", ncols=2)
