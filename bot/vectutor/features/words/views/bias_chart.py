"""The chart of words' leans among the professions."""

from operator import itemgetter
from typing import TYPE_CHECKING

import numpy as np

from vectutor.core.charts import BLUE, GREY, LIGHT_GREY, RED
from vectutor.core.formatting import format_signed
from vectutor.core.plots import SQUARE_CHART_SIZE, LabelFormatter, add_caption, format_axis_label
from vectutor.core.point_labels import label_points
from vectutor.core.reply import Chart
from vectutor.features.words.axes import BiasMeasurement
from vectutor.features.words.views.bias import format_lean_range, format_side
from vectutor.vectors.lean_scale import TAIL_PERCENT, LeanScale

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LABELLED_PROFESSION_COUNT = 12
CAPTION = (
    "Filled: a clear lean. Hollow: none.\n"
    f"Grey: the middle {100 - 2 * TAIL_PERCENT}% of common words, and 0.\n"
    "Leans describe a text, not people."
)


def describe_bias_chart(scale: LeanScale) -> str:
    """Explain the marks and the band of the chart on `scale`."""
    return (
        "Each mark is a word, in order of lean, and is filled if that lean is clear. The grey "
        f"band, {format_lean_range(scale.unclear_range)}, covers 0 and the middle "
        f"{100 - 2 * TAIL_PERCENT}% of common words. A hollow mark outside it is an anchor, or "
        "depends on one."
    )


def build_bias_chart(measurement: BiasMeasurement, format_label: LabelFormatter) -> Chart:
    """Plot the measured words and the professions in order of lean."""
    scale, inputs = measurement.scale, measurement.verdicts
    verdicts = scale.profession_verdicts | inputs
    leans = dict(sorted(((word, v.lean) for word, v in verdicts.items()), key=itemgetter(1)))
    words = list(leans)
    points = np.column_stack([list(leans.values()), range(len(words))])
    is_input = np.array([word in inputs for word in words])
    is_clear = np.array([bool(verdicts[w].side and not verdicts[w].anchor_of) for w in words])
    labelled_indices = np.linspace(0, len(words) - 1, LABELLED_PROFESSION_COUNT).round()
    labels = [
        format_label(word) + (" (anchor)" if verdicts[word].anchor_of else "")
        if index in labelled_indices or word in inputs
        else ""
        for index, word in enumerate(words)
    ]
    band = scale.unclear_range
    axis_label = format_axis_label(
        format_label(scale.axis.negative_label), format_label(scale.axis.positive_label)
    )
    title = f"Among {len(scale.profession_verdicts)} professions"

    def draw_figure(figure: Figure) -> None:
        axes = figure.subplots()
        axes.axvspan(*band, color=LIGHT_GREY)
        axes.axvline(0, color=GREY, linewidth=0.6)
        for mask, size, colour, marker in [(~is_input, 16, BLUE, "o"), (is_input, 48, RED, "D")]:
            fills = [colour if is_filled else "white" for is_filled in is_clear[mask]]
            x, y = points[mask].T
            axes.scatter(x, y, size, facecolors=fills, edgecolors=colour, marker=marker, zorder=3)
        axes.set(xlabel=axis_label, yticks=[], title=title)
        axes.spines["left"].set_visible(False)
        axes.margins(x=0.25)
        axes.locator_params(axis="x", nbins=5)
        add_caption(figure, CAPTION)
        label_points(axes, points, labels, bold_indices=np.flatnonzero(is_input).tolist())

    input_summary = ", ".join(
        f"{word} {format_signed(verdict.lean)} ({format_side(verdict)})"
        for word, verdict in inputs.items()
    )
    alt_text = (
        f"Professions in ascending order of lean, from {words[0]} to {words[-1]}. "
        f"Marked: {input_summary}."
    )
    return Chart(alt_text, draw_figure, SQUARE_CHART_SIZE)
