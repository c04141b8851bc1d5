"""Drawing primitives shared by the charts of words."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from vectutor.core.charts import BLUE, GREY, RED
from vectutor.core.formatting import truncate_text
from vectutor.core.request import Request
from vectutor.vectors.arrays import Float64Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_LABEL_LENGTH = 16
SQUARE_CHART_SIZE = (5.0, 5.2)

LabelFormatter = Callable[[str], str]


def build_label_formatter(request: Request, max_length: int = MAX_LABEL_LENGTH) -> LabelFormatter:
    """Return a function that masks a word, then truncates it to `max_length`.

    Masking comes first because a truncated word no longer matches the word filter.
    """
    word_filter = request.word_filter
    return lambda word: truncate_text(word_filter(word), max_length)


def add_caption(figure: Figure, text: str) -> None:
    """Draw `text` inside `figure`, so that it stays with the image when that is shared."""
    figure.supxlabel(text, fontsize=10, color=GREY)


def format_axis_label(negative_label: str, positive_label: str) -> str:
    """Return the title of an axis that runs from `negative_label` to `positive_label`."""
    return f"← {negative_label}   {positive_label} →"


def draw_bars(axes: Axes, labels: Sequence[str], values: ArrayLike, **style: Any) -> None:
    """Draw one horizontal bar per label, the first at the top."""
    axes.barh(range(len(labels)), values, **{"color": BLUE, "height": 0.7, **style})
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.locator_params(axis="x", nbins=5)


def draw_points(axes: Axes, points: Float64Array, highlighted: ArrayLike, **style: Any) -> None:
    """Draw `points`. Those in the mask `highlighted` differ in shape as well as in colour."""
    mask = np.asarray(highlighted, dtype=bool)
    axes.scatter(*points[~mask].T, **{"s": 26, "color": BLUE, "zorder": 3, **style})
    axes.scatter(points[mask, 0], points[mask, 1], 48, RED, marker="D", zorder=4)


def draw_arrow(axes: Axes, start: Float64Array, end: Float64Array, colour: str) -> None:
    """Draw an arrow from `start` to `end`, both in data coordinates."""
    from matplotlib.patches import FancyArrowPatch

    style: Any = {"arrowstyle": "-|>", "mutation_scale": 18, "shrinkA": 0, "shrinkB": 0}
    axes.add_patch(FancyArrowPatch(tuple(start), tuple(end), color=colour, linewidth=2, **style))


def apply_map_style(axes: Axes) -> None:
    """Use equal scales and no ticks, because only relative positions are meaningful."""
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.16)
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set_visible(True)
