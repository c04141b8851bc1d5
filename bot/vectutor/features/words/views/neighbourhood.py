"""The chart and the explanation of a word's nearest neighbours."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from vectutor.core.charts import GREY, LIGHT_GREY
from vectutor.core.plots import SQUARE_CHART_SIZE, LabelFormatter, add_caption, draw_points
from vectutor.core.point_labels import label_points
from vectutor.core.reply import Chart, Reply, Table
from vectutor.core.word_views import (
    compute_angle_degrees,
    describe_mean_cosine,
    get_mean_cosine,
    serialize_word_scores,
)
from vectutor.features.words.views.similar import format_query
from vectutor.vectors.arrays import Float64Array
from vectutor.vectors.projection import convert_cosine_to_distance, project_azimuthal
from vectutor.vectors.table import Neighbour, WordVectors
from vectutor.vectors.terms import WordExpression

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DISPLAYED_TERM_COUNT = 2


def render_neighbourhood(
    vectors: WordVectors,
    expression: WordExpression,
    neighbours: list[Neighbour],
    format_label: LabelFormatter,
) -> Reply:
    """Plot each of `neighbours` at its true angle from `expression`."""
    neighbour_words = [neighbour.word for neighbour in neighbours]
    centre = expression.compute_unit_vector(vectors)
    points = np.vstack([np.zeros(2), project_azimuthal(centre, vectors.vectors(neighbour_words))])
    max_angle = max(compute_angle_degrees(neighbours[-1].score), 1)
    centre_label = format_label(expression.word) if expression.word else "your vector"
    labels = [centre_label, *map(format_label, neighbour_words)]
    return Reply(
        f"The neighbourhood of {format_query(expression)}",
        [
            "Each word is drawn at its true angle from the centre, and words that differ from it "
            "in the same way share a side. A flat picture cannot also show the true gaps between "
            "the neighbours: /compare measures those."
        ],
        data={"results": serialize_word_scores(neighbours)},
        chart=Chart(
            f"{centre_label} in the centre, ringed by {', '.join(neighbour_words)}.",
            partial(_draw_neighbourhood, points, labels, max_angle),
            SQUARE_CHART_SIZE,
        ),
    )


def render_neighbour_explanation(
    vectors: WordVectors, expression: WordExpression, neighbours: list[Neighbour]
) -> Reply:
    """Show how the best cosine is computed, and where each neighbour ranks a single word."""
    best = neighbours[0]
    query_vector = expression.compute_unit_vector(vectors)
    factors = list(zip(query_vector, vectors.vector(best.word), strict=True))
    terms = " + ".join(f"({a:.2f} × {b:.2f})" for a, b in factors[:DISPLAYED_TERM_COUNT])
    header = ["word", "cos", "dist"]
    rows = [
        [word, f"{cosine:.3f}", f"{convert_cosine_to_distance(cosine):.2f}"]
        for word, cosine in neighbours
    ]
    legend = "dist is the Euclidean distance."
    reverse_ranks = []
    if expression.plus:
        first_word = expression.plus[0]
        reverse_ranks = [vectors.rank(first_word, [word]).place for word, _ in neighbours]
        header.append("back")
        rows = [[*row, f"{rank:,}"] for row, rank in zip(rows, reverse_ranks, strict=True)]
        legend += (
            f" back is where {first_word} comes in that word's own list: being a neighbour need "
            "not be mutual."
        )
    scaling = "" if expression.word else "Your vector is first scaled to length 1. "
    mean_cosine = get_mean_cosine(vectors)
    return Reply(
        f"Why {best.word} is nearest to {format_query(expression)}",
        [
            f"{scaling}Multiply the two vectors' {vectors.dimensions} numbers in pairs, and add: "
            f"{terms} + … = {best.score:.3f}. Both have length 1, so that is their cosine. It was "
            f"worked out for all {len(vectors):,} words, and apart from yours this is the highest.",
            Table(header, rows, "<".ljust(len(header), ">")),
            legend,
            describe_mean_cosine(vectors),
        ],
        data={
            "results": serialize_word_scores(neighbours),
            "back": reverse_ranks,
            "typical": mean_cosine,
        },
    )


def _draw_neighbourhood(
    points: Float64Array, labels: list[str], max_angle: float, figure: Figure
) -> None:
    """Draw `points`, whose first row is the centre, over rings of equal angle."""
    from matplotlib.patches import Circle

    axes = figure.subplots()
    ring_step = 10 if max_angle < 30 else 20
    ring_label_direction = _find_widest_gap_direction(points[1:])
    for angle in range(ring_step, int(max_angle) + ring_step, ring_step):
        axes.add_patch(Circle((0, 0), angle, fill=False, color=LIGHT_GREY))
        x, y = angle * ring_label_direction
        axes.text(x, y, f"{angle}°", color=GREY, size=9, ha="center", va="center", clip_on=True)
    draw_points(axes, points, highlighted=np.arange(len(points)) == 0)
    limits = (-1.4 * max_angle, 1.4 * max_angle)
    axes.set(xlim=limits, ylim=limits, aspect="equal", title=f"Around {labels[0]}")
    axes.axis("off")
    add_caption(figure, "Angles from the centre are true. Other gaps are not.")
    label_points(axes, points, labels, bold_indices=[0])


def _find_widest_gap_direction(points: Float64Array) -> Float64Array:
    """Return the unit vector that bisects the widest angular gap between `points`."""
    angles = np.sort(np.arctan2(points[:, 1], points[:, 0]))
    gaps = np.diff(angles, append=angles[0] + 2 * np.pi)
    bisector = (angles + gaps / 2)[gaps.argmax()]
    return np.array([np.cos(bisector), np.sin(bisector)])
