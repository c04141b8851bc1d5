"""The replies of /map: one per projection, each stating what its chart cannot show."""

from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from vectutor.core.formatting import format_signed
from vectutor.core.plots import SQUARE_CHART_SIZE, LabelFormatter, format_axis_label
from vectutor.core.reply import Block, Chart, Reply, Table
from vectutor.errors import InvalidOptionError
from vectutor.features.words.models import MapPoints
from vectutor.features.words.views.map_charts import (
    draw_pca_map,
    draw_single_axis,
    draw_tsne_map,
    draw_two_axes,
)
from vectutor.vectors.lean import Axis
from vectutor.vectors.projection import find_nearest_neighbours, project_pca
from vectutor.vectors.scoring import build_cosine_scorer
from vectutor.vectors.table import WordVectors

BACKGROUND_CHART_SIZE = (5.6, 6.4)
TSNE_MESSAGE = (
    "t-SNE tries to keep each word beside its neighbours, and gives up everything else. It "
    "cannot show how large a cluster is, or how far from another. The picture may differ from "
    "each word's true nearest on this map:"
)
CUSTOM_AXES_MESSAGE = (
    "This picture cannot show any difference that your axes do not ask about, so words "
    "that land together need not be alike. Other end words may place them differently."
)


def render_pca_map(points: MapPoints) -> Reply:
    """Plot `points` on their first two principal components."""
    coordinates, variance_ratio = project_pca(points.rows)
    drawn_nearest = [points.words[index] for index in find_nearest_neighbours(coordinates)]
    results = [
        {**result, "nearest_in_picture": word, "x": x, "y": y}
        for result, word, (x, y) in zip(
            _list_true_nearest(points), drawn_nearest, coordinates.tolist(), strict=True
        )
    ]
    rows = [
        [result["word"], word, "same" if word == result["nearest"] else result["nearest"]]
        for result, word in zip(results, drawn_nearest, strict=True)
    ]
    preserved_count = sum(result["nearest"] == result["nearest_in_picture"] for result in results)
    description = (
        f"This flat picture keeps {variance_ratio:.0%} of how these words vary in "
        f"{points.rows.shape[1]} dimensions. It cannot show the rest, so words that look close may "
        f"not be. For {preserved_count} of the {len(rows)}, the nearest word as drawn is also the "
        "true nearest on this map:"
    )
    return Reply(
        f"{len(rows)} words by PCA",
        [description, Table(["word", "as drawn", "true"], rows)],
        data={"method": "pca", "variance_kept": variance_ratio, "results": results},
        chart=Chart(
            f"A PCA map of {', '.join(points.words)}.",
            partial(draw_pca_map, points, coordinates, variance_ratio),
            SQUARE_CHART_SIZE,
        ),
    )


def render_tsne_map(points: MapPoints, seed: int, perplexity: int) -> Reply:
    """Plot `points` by t-SNE, and list the true nearest of all but the background words."""
    results = _list_true_nearest(points)
    rows = [[result["word"], result["nearest"], f"{result['score']:.2f}"] for result in results]
    context = f" among {points.background_count} common words" if points.background_count else ""
    words = ", ".join(points.words[: points.foreground_count])
    return Reply(
        f"{len(results)} words{context} by t-SNE",
        [TSNE_MESSAGE, Table(["word", "true nearest", "cos"], rows, "<<>")],
        footnotes=[f"Cosine metric, perplexity {perplexity}, seed {seed}."],
        data={
            "method": "tsne",
            "perplexity": perplexity,
            "seed": seed,
            "background": points.words[points.foreground_count :],
            "results": results,
        },
        chart=Chart(
            f"A t-SNE map of {words}{context}.",
            partial(draw_tsne_map, points, seed, perplexity),
            BACKGROUND_CHART_SIZE if points.background_count else SQUARE_CHART_SIZE,
        ),
    )


def render_custom_axes_map(
    vectors: WordVectors,
    points: MapPoints,
    custom_axes: dict[str, Axis],
    format_label: LabelFormatter,
) -> Reply:
    """Plot the leans of `points` on `custom_axes`, whose keys are "x", "y" or both."""
    names = list(custom_axes)
    axes = list(custom_axes.values())
    leans = points.rows @ np.transpose([axis.compute_direction(vectors) for axis in axes])
    sorted_leans = {
        points.words[index]: leans[index].tolist()
        for index in np.argsort(-leans[:, 0], kind="stable")
    }
    titles = [
        format_axis_label(format_label(axis.negative_label), format_label(axis.positive_label))
        for axis in axes
    ]
    spans = [f"from {', '.join(axis.negative)} to {', '.join(axis.positive)}" for axis in axes]

    alt_text = f"{', '.join(sorted_leans)}, placed {' and '.join(spans)}."
    if len(axes) == 2:
        chart = Chart(alt_text, partial(draw_two_axes, points, leans, titles), SQUARE_CHART_SIZE)
    else:
        draw = partial(draw_single_axis, points.labels, leans[:, 0], names[0], titles[0])
        size = (5, 1.4 + 0.22 * len(points.words)) if names == ["x"] else SQUARE_CHART_SIZE
        chart = Chart(alt_text, draw, size)

    rows = [[word, *map(format_signed, values)] for word, values in sorted_leans.items()]
    body: list[Block] = [f"{name} runs {span}." for name, span in zip(names, spans, strict=True)]
    body += [Table(["word", *names], rows, "<" + ">" * len(names)), CUSTOM_AXES_MESSAGE]
    results = [
        {"word": word, **dict(zip(names, values, strict=True))}
        for word, values in sorted_leans.items()
    ]
    return Reply(
        "Words on your own axes",
        body,
        footnotes=["A word's place is its cosine to the second end minus its cosine to the first."],
        data={"method": "axes", "results": results},
        chart=chart,
    )


def add_arrow_cosines(reply: Reply, points: MapPoints) -> Reply:
    """Prepend how parallel the arrows of `points` are in the full space."""
    if any(start == end for start, end in points.arrows):
        raise InvalidOptionError("A pair needs two different words, as in man:woman.")
    if len(points.arrows) < 2:
        return reply
    names = [f"{points.words[start]}→{points.words[end]}" for start, end in points.arrows]
    offsets = [points.rows[end] - points.rows[start] for start, end in points.arrows]
    directions = np.vstack([build_cosine_scorer(offset).query_vectors for offset in offsets])
    cosines = (directions @ directions.T).clip(-1, 1)
    pairs = list(combinations(range(len(names)), 2))
    mean_cosine = float(np.mean([cosines[pair] for pair in pairs]))
    row_means = (cosines.sum(axis=1) - 1) / (len(names) - 1)
    rows = [[name, f"{mean:z.3f}"] for name, mean in zip(names, row_means, strict=True)]
    body: list[Block] = [
        f"In all {points.rows.shape[1]} dimensions, the arrows' mean cosine to each other is "
        f"{mean_cosine:z.3f}. Parallel arrows have 1; a flat picture can exaggerate this.",
        Table(["arrow", "to others"], rows, "<>"),
    ]
    results = [{"pair": [names[i], names[j]], "score": float(cosines[i, j])} for i, j in pairs]
    data = {**reply.data, "arrows": results, "mean_arrow_cosine": mean_cosine}
    return replace(reply, body=[*body, *reply.body], data=data)


def _list_true_nearest(points: MapPoints) -> list[dict[str, Any]]:
    """Return each foreground word's nearest point of the map, by cosine in the full space."""
    nearest_indices = find_nearest_neighbours(points.rows)[: points.foreground_count]
    return [
        {
            "word": points.words[index],
            "nearest": points.words[nearest_index],
            "score": float(points.rows[index] @ points.rows[nearest_index]),
        }
        for index, nearest_index in enumerate(nearest_indices)
    ]
