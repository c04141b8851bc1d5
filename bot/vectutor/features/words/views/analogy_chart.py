"""The chart of an analogy: its inputs, their sum and the best answers."""

from typing import TYPE_CHECKING

import numpy as np

from vectutor.core.charts import GREY, RED, TEXT_COLOUR
from vectutor.core.plots import (
    LabelFormatter,
    add_caption,
    apply_map_style,
    draw_arrow,
    draw_points,
)
from vectutor.core.point_labels import label_points
from vectutor.core.reply import Chart, Reply
from vectutor.core.word_views import serialize_word_scores
from vectutor.vectors.arrays import Float64Array
from vectutor.vectors.expressions import WordExpression
from vectutor.vectors.projection import project_onto_plane, project_pca
from vectutor.vectors.table import Neighbour, WordVectors

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def render_analogy_chart(
    vectors: WordVectors,
    expression: WordExpression,
    answers: list[Neighbour],
    format_label: LabelFormatter,
) -> Reply:
    """Plot a three-word `expression` in the plane of its parallelogram, and any other by PCA."""
    terms = sorted(expression.terms, key=lambda term: term.weight >= 0)
    answer_words = [answer.word for answer in answers]
    sum_vector = expression.compute_vector(vectors)
    sum_index = len(terms)
    operands = [term.compute_operand(vectors) for term in terms]
    rows = np.vstack([*operands, sum_vector, vectors.vectors(answer_words)])
    points = project_onto_plane(rows) if expression.analogy_terms else project_pca(rows)[0]
    labels = [*(format_label(term.label) for term in terms), "the sum"]
    labels += [f"{rank}. {format_label(word)}" for rank, word in enumerate(answer_words, start=1)]

    def draw_figure(figure: Figure) -> None:
        axes = figure.subplots()
        edges = _draw_parallelogram(axes, points) if expression.analogy_terms else []
        word_points = np.delete(points, sum_index, axis=0)
        draw_points(axes, word_points, highlighted=np.arange(len(word_points)) < sum_index)
        x, y = points[sum_index]
        axes.plot(x, y, "x", color=TEXT_COLOUR, markersize=9, markeredgewidth=2, zorder=4)
        apply_map_style(axes)
        axes.set_title("The same step, twice" if expression.analogy_terms else "The sum, by PCA")
        add_caption(figure, "Numbered answers are projected: they lie outside this plane.")
        label_points(axes, points, labels, bold_indices=range(sum_index + 1), obstacle_lines=edges)

    distance = float(np.linalg.norm(rows[sum_index + 1] - sum_vector))
    alt_text = f"{expression}: the inputs, their sum, and the answers {', '.join(answer_words)}."
    return Reply(
        f"{expression}, drawn",
        [
            _describe_projection(expression),
            f"{answer_words[0]} is really {distance:.2f} from the sum; each word's vector has "
            "length 1.",
        ],
        data={"results": serialize_word_scores(answers), "distance_from_sum": distance},
        chart=Chart(alt_text, draw_figure),
    )


def _draw_parallelogram(axes: Axes, points: Float64Array) -> list[Float64Array]:
    """Draw and return the four edges. `points` start in the order man, king, woman, the sum."""
    arrows = [points[[0, 2]], points[[1, 3]]]
    dotted_lines = [points[[0, 1]], points[[2, 3]]]
    for start, end in arrows:
        draw_arrow(axes, start, end, RED)
    for line in dotted_lines:
        axes.plot(*line.T, color=GREY, linestyle=":")
    return arrows + dotted_lines


def _describe_projection(expression: WordExpression) -> str:
    caveat = "A flat picture cannot show how far above or below it the answers lie."
    if not expression.analogy_terms:
        return caveat
    start, minus, plus = (term.label for term in expression.analogy_terms)
    return (
        f"The step from {minus} to {plus} is taken again from {start}. It ends at the sum. "
        f"The parallelogram is true to scale. {caveat}"
    )
