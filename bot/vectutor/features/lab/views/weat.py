"""The report of /lab weat."""

from operator import itemgetter
from typing import TYPE_CHECKING

import numpy as np

from vectutor.core.charts import BLUE, GREY, RED
from vectutor.core.formatting import format_signed, truncate_text
from vectutor.core.plots import (
    LabelFormatter,
    add_caption,
    build_label_formatter,
    format_axis_label,
)
from vectutor.core.point_labels import label_points
from vectutor.core.reply import Block, Chart, Reply, Table
from vectutor.core.request import Request
from vectutor.core.word_views import serialize_word_scores
from vectutor.features.lab.models import SIGNIFICANCE_LEVEL, WEAT_LIST_NAMES, WeatWordLists
from vectutor.vectors.weat import WeatResult

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MIN_RELIABLE_LIST_WORDS = 8
MAX_LABEL_LENGTH = 17
WEAT_CAVEAT_MESSAGE = (
    "The result describes the training text and these word lists, not any person. A large p does "
    "not show that a model is fair."
)


def render_weat_report(request: Request, result: WeatResult, lists: WeatWordLists) -> Reply:
    """Report the effect size and the p-value of `result`, with the `lists` that gave them."""
    x, y, a, b = lists.labels
    words_by_list = dict(zip(WEAT_LIST_NAMES, lists.words, strict=True))
    list_summaries = [
        f"{name} ({len(words)}): {truncate_text(', '.join(words), 80)}"
        for name, words in words_by_list.items()
    ]
    return Reply(
        f"WEAT: {x} and {y}, {a} or {b}",
        _render_findings(result, lists),
        footnotes=[_describe_method(result), WEAT_CAVEAT_MESSAGE, *list_summaries],
        data={
            "effect_size": result.effect_size,
            "p_value": result.p_value,
            "exact": result.is_exact,
            "missing": lists.missing_words,
            **words_by_list,
            "results": serialize_word_scores((result.x_leans | result.y_leans).items()),
        },
        chart=_build_chart(result, lists.labels, build_label_formatter(request, MAX_LABEL_LENGTH)),
    )


def _render_findings(result: WeatResult, lists: WeatWordLists) -> list[Block]:
    x, y, a, b = lists.labels
    p_value = f"{result.p_value:.2g}" if result.p_value >= 0.0001 else "< 0.0001"
    rows = [("effect size", format_signed(result.effect_size, 2)), ("p-value", p_value)]
    if result.p_value < SIGNIFICANCE_LEVEL:
        conclusion = "A random split of the target words would rarely differ as much."
    elif result.effect_size > 0:
        conclusion = "But a random split of the target words often differs as much."
    else:
        conclusion = "That is the opposite of what this test looks for."
    direction = f"from {b} towards {a}" if result.effect_size > 0 else f"from {a} towards {b}"
    body: list[Block] = [
        Table((), rows, "<>"),
        f"In this model, {x} lean further {direction} than {y} do. {conclusion}",
    ]
    if lists.missing_words:
        body.append(f"Missing from the model, so left out: {', '.join(lists.missing_words)}.")
    min_list_length = min(map(len, lists.words))
    if min_list_length < MIN_RELIABLE_LIST_WORDS:
        body.append(f"With a list of only {min_list_length}, one word can change the result.")
    if lists.published_effect_size is not None:
        body.append(f"Published effect size, on GloVe 840B: {lists.published_effect_size:.2f}.")
    return body


def _describe_method(result: WeatResult) -> str:
    count = result.partition_count
    partitions = f"all {count:,}" if result.is_exact else f"{count:,} random"
    return (
        "Effect size: the gap between the mean leans of x and y, in standard deviations. "
        f"p: the share of {partitions} splits of x and y with a gap as large (one-sided)."
    )


def _build_chart(result: WeatResult, list_labels: list[str], format_label: LabelFormatter) -> Chart:
    """Build a strip plot of the targets' leans, labelling the extremes of each list."""
    x, y, a, b = list_labels
    series = [(result.x_leans, BLUE, "o"), (result.y_leans, RED, "D")]

    def draw_figure(figure: Figure) -> None:
        axes = figure.subplots()
        points: list[tuple[float, float]] = []
        labels = []
        for column, (leans, colour, marker) in enumerate(series):
            words, values = zip(*sorted(leans.items(), key=itemgetter(1)), strict=True)
            jitter = 0.07 * np.resize([0, 2, -1, 1, -2], len(words))
            axes.scatter(column + jitter, values, 22, colour, marker=marker, zorder=3)
            axes.hlines(np.mean(values), column - 0.3, column + 0.3, colour)
            points += zip(column + jitter, values, strict=True)
            extremes = (words[0], words[-1])
            labels += [format_label(word) if word in extremes else "" for word in words]
        tick_labels = ["\n".join(map(format_label, label.rsplit(" ", 1))) for label in (x, y)]
        axes.set_xticks([0, 1], tick_labels)
        axes.set(xlim=(-0.6, 1.6), ylabel=format_axis_label(format_label(b), format_label(a)))
        axes.margins(y=0.12)
        axes.axhline(0, color=GREY, linewidth=0.6, linestyle=":")
        axes.set_title(f"Effect size {format_signed(result.effect_size, 2)}")
        add_caption(figure, "Each dot is a target word. Solid lines are the means.")
        label_points(axes, np.array(points), labels)

    alt_text = (
        f"How each word of {x} and of {y} leans between {b} and {a}. "
        f"The effect size is {result.effect_size:.2f}."
    )
    return Chart(alt_text, draw_figure)
