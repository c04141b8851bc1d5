"""Summarizes a class's predictions for its staff."""

from collections.abc import Sequence
from statistics import mode

from vectutor.core.hooks import MissedItem
from vectutor.core.reply import Button
from vectutor.features.games.models import Prediction
from vectutor.features.games.tour.outline import STEPS


def summarize_misses(predictions: Sequence[Prediction]) -> list[MissedItem]:
    """Return each question that someone missed, the most often missed first.

    A step has several questions if the class's model or mask changed its words.
    """
    groups: dict[tuple[str, str], list[Prediction]] = {}
    for prediction in predictions:
        if prediction.answer is not None:
            groups.setdefault((prediction.step, prediction.question), []).append(prediction)
    items = []
    for (step, question), group in groups.items():
        if wrong_answers := [each.answer for each in group if not each.is_correct]:
            button = Button(STEPS[step].title, "tour-explain", {"step": step})
            items.append(
                MissedItem(
                    "Tour", question, len(group), len(wrong_answers), mode(wrong_answers), button
                )
            )
    return sorted(items, key=lambda item: (-item.wrong_count, item.student_count))
