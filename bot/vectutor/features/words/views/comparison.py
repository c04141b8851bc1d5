"""The tables and charts of /compare."""

import math
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from vectutor.core.charts import BLUE, GREY, RED, TEXT_COLOUR
from vectutor.core.formatting import truncate_text
from vectutor.core.plots import add_caption, draw_arrow
from vectutor.core.point_labels import label_points
from vectutor.core.reply import Block, Chart, Table
from vectutor.core.word_views import compute_angle_degrees
from vectutor.features.words.models import ScoredPair
from vectutor.vectors.arrays import Float64Array
from vectutor.vectors.projection import convert_cosine_to_distance
from vectutor.vectors.terms import format_number

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_DISPLAYED_PAIRS = 10
MAX_DISPLAYED_ADDENDS = 6
MAX_HORIZONTAL_LABEL_CHARACTERS = 24
ELLIPSIS_ROW = ["…", "", "", ""]


def build_metrics_table(cosine: float, unscaled_distance: float | None = None) -> Table:
    """Tabulate the measures of one pair. `unscaled_distance` is for lengths other than 1."""
    distance = f"{convert_cosine_to_distance(cosine):.3f}"
    rows = [
        ("cosine", f"{cosine:z.3f}"),
        ("angle", f"{compute_angle_degrees(cosine):.1f}°"),
        ("1 − cos", f"{1 - cosine:.3f}"),
    ]
    if unscaled_distance is None:
        rows.append(("Euclidean distance", distance))
    else:
        rows += [("Euclidean distance", f"{unscaled_distance:,.3f}"), ("  at length 1", distance)]
    return Table((), rows, "<>")


def describe_cosine_arithmetic(first: Float64Array, second: Float64Array) -> list[str]:
    """Show each step from the components of `first` and `second` to their cosine."""
    products = [
        f"{_format_factor(a)}×{_format_factor(b)}" for a, b in zip(first, second, strict=True)
    ]
    dot_product = float(first @ second)
    lines = [f"dot product: {_format_sum(products)} = {format_number(dot_product)}"]
    norms = [float(np.linalg.norm(vector)) for vector in (first, second)]
    for vector, norm in zip((first, second), norms, strict=True):
        squares = [f"{_format_factor(component)}²" for component in vector]
        lines.append(f"length: √({_format_sum(squares)}) = {format_number(norm)}")
    quotient = f"{format_number(dot_product)} / ({' × '.join(map(format_number, norms))})"
    return [
        *lines,
        f"cosine: {quotient} = {format_number(round(dot_product / math.prod(norms), 3))}",
    ]


def _format_factor(number: float) -> str:
    return f"({format_number(number)})" if number < 0 else format_number(number)


def _format_sum(addends: list[str]) -> str:
    ellipsis = ["…"] if len(addends) > MAX_DISPLAYED_ADDENDS else []
    return " + ".join(addends[:MAX_DISPLAYED_ADDENDS] + ellipsis)


def render_pair_ranking(labels: list[str], pairs: list[ScoredPair]) -> list[Block]:
    """Tabulate the sorted `pairs`. A long table shows the first pairs and the last."""
    rows = [
        [labels[first], labels[second], f"{cosine:.3f}", f"{compute_angle_degrees(cosine):.0f}°"]
        for first, second, cosine in pairs
    ]
    if len(rows) > MAX_DISPLAYED_PAIRS:
        rows = [*rows[: MAX_DISPLAYED_PAIRS - 2], ELLIPSIS_ROW, rows[-1]]
    return [
        f"The most similar pair is {_format_pair(labels, pairs[0])}.",
        Table(["pair", "", "cos", "angle"], rows, "<<>>"),
    ]


def serialize_pair(texts: list[str], pair: ScoredPair) -> dict[str, Any]:
    """Convert `pair` to a `results` entry of `--json`."""
    return {
        "pair": [texts[pair.first_index], texts[pair.second_index]],
        "score": pair.cosine,
        "angle": compute_angle_degrees(pair.cosine),
        "distance": convert_cosine_to_distance(pair.cosine),
        "cosine_distance": 1 - pair.cosine,
    }


def build_comparison_chart(labels: list[str], cosines: Float64Array, best: ScoredPair) -> Chart:
    """Plot the angle between two texts, or the matrix `cosines` for more."""
    pair_text = _format_pair(labels, best)
    if len(labels) == 2:
        angle = compute_angle_degrees(best.cosine)
        alt_text = f"Two arrows of length 1, for {pair_text}, {angle:.0f} degrees apart."
        return Chart(alt_text, partial(_draw_angle, labels, best.cosine), (5, 3))
    label_list = truncate_text(", ".join(labels), 200)
    alt_text = f"The cosine of every pair of {label_list}. {pair_text} have the highest."
    return Chart(alt_text, partial(_draw_cosine_matrix, labels, cosines))


def _format_pair(labels: list[str], pair: ScoredPair) -> str:
    return f"{labels[pair.first_index]} and {labels[pair.second_index]}"


def _draw_angle(labels: list[str], cosine: float, figure: Figure) -> None:
    axes = figure.subplots()
    angles = np.linspace(0, math.acos(cosine))
    arc = np.column_stack([np.cos(angles), np.sin(angles)])
    endpoints = arc[[0, -1]]
    axes.plot(*(0.25 * arc).T, color=GREY)
    axes.plot(*endpoints.T, color=GREY, linestyle=":")
    for endpoint, colour in zip(endpoints, (BLUE, RED), strict=True):
        draw_arrow(axes, np.zeros(2), endpoint, colour)
    axes.set_xlim(min(cosine, 0) - 0.5, 1.6)
    axes.set_ylim(-0.2, max(endpoints[1, 1], 0.5) + 0.2)
    axes.set_aspect("equal")
    axes.set_title(f"cos {compute_angle_degrees(cosine):.0f}° = {cosine:.2f}")
    axes.axis("off")
    add_caption(figure, "True angle, at length 1. Dotted: the Euclidean distance.")
    label_points(axes, endpoints, labels)


def _draw_cosine_matrix(labels: list[str], cosines: Float64Array, figure: Figure) -> None:
    axes = figure.subplots()
    axes.imshow(cosines, cmap="Blues", vmin=0, vmax=1)
    for (row, column), cosine in np.ndenumerate(cosines):
        colour = "white" if cosine > 0.6 else TEXT_COLOUR
        text = f"{cosine:z.2f}".replace("0.", ".")
        axes.text(column, row, text, ha="center", va="center", color=colour, size=11)
    character_count = max(map(len, labels)) * len(labels)
    rotation = 90 if character_count > MAX_HORIZONTAL_LABEL_CHARACTERS else 0
    axes.set_xticks(range(len(labels)), labels, rotation=rotation)
    axes.set_yticks(range(len(labels)), labels)
    axes.set_title("Cosine of each pair")
    axes.spines[:].set_visible(False)
