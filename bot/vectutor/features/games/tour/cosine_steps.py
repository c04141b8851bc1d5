"""Steps on the cosine of two-dimensional vectors, which need no model."""

import math
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from vectutor.core.charts import BLUE, LIGHT_GREY, RED
from vectutor.core.plots import draw_arrow
from vectutor.core.reply import Button, Chart, Code
from vectutor.core.request import Request
from vectutor.core.word_views import compute_angle_degrees
from vectutor.features.games.tour.step import StepContent

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Pair = tuple[int, int]


def build_cosine_step(_request: Request) -> StepContent:
    """Ask for a cosine that can be worked out by hand."""
    return _build_pair_step(
        (3, 4),
        (4, 3),
        introduction="A model stores each word as a vector, a list of numbers, and compares two "
        "by their cosine. Multiply matching numbers and add them up: that is the dot product. "
        "Then divide by both lengths. The length of (x, y) is √(x² + y²).",
        distractors=[0, 0.5, 24],
        reason="The cosine measures the angle: 1 for the same direction, 0 for a right angle "
        "and −1 for opposite directions.",
    )


def build_length_step(_request: Request) -> StepContent:
    """Ask for the cosine of a vector and its double."""
    return _build_pair_step(
        (3, 4),
        (6, 8),
        introduction="Now make the second vector a copy of the first, twice as long.",
        distractors=[0.5, 2, 50],
        reason="Dividing by the lengths leaves only direction, so a long vector gains nothing.",
    )


def _build_pair_step(
    first: Pair, second: Pair, introduction: str, distractors: list[float], reason: str
) -> StepContent:
    dot_product = math.sumprod(first, second)
    first_length = math.hypot(*first)
    second_length = math.hypot(*second)
    cosine = dot_product / (first_length * second_length)
    products = " + ".join(f"{a}×{b}" for a, b in zip(first, second, strict=True))
    working = [
        f"dot     = {products} = {dot_product}",
        f"lengths = {first_length:g} and {second_length:g}",
        f"cosine  = {dot_product} / {first_length * second_length:g} = {cosine:g}",
    ]
    title = f"Cosine {cosine:g}: an angle of {compute_angle_degrees(cosine):.0f}°"
    draw = partial(_draw_pair, first=first, second=second, title=title)
    return StepContent(
        [introduction],
        f"What is the cosine of {first} and {second}?",
        [f"{value:g}" for value in sorted([cosine, *distractors])],
        f"{cosine:g}",
        [Code("\n".join(working), language="")],
        reason,
        Chart(f"The vectors {first} and {second} as arrows. {title}.", draw, (5.0, 3.8)),
        Button("Try /compare", "compare", {"texts": f"{first}, {second}"}),
    )


def _draw_pair(figure: Figure, first: Pair, second: Pair, title: str) -> None:
    axes = figure.subplots()
    limit = max(*first, *second) + 1
    for vector, colour in [(second, RED), (first, BLUE)]:
        draw_arrow(axes, np.zeros(2), np.array(vector, np.float64), colour)
        axes.annotate(str(vector), vector, (8, -6), textcoords="offset points", color=colour)
    axes.set(xlim=(0, limit), ylim=(0, limit), aspect="equal", title=title, axisbelow=True)
    axes.locator_params(integer=True)
    axes.grid(color=LIGHT_GREY)
