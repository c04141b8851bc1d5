"""The reply of /lab vector: leading components as text, and whole vectors as heatmaps."""

import math
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from vectutor.core.formatting import format_signed
from vectutor.core.plots import LabelFormatter, add_caption
from vectutor.core.reply import Block, Chart, Reply
from vectutor.vectors.arrays import Float64Array
from vectutor.vectors.table import WordVectors
from vectutor.vectors.terms import WordExpression, compute_matrix

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DISPLAYED_COMPONENT_COUNT = 4
HEATMAP_COLUMN_COUNT = 64
VECTOR_MESSAGE = (
    "Rows are scaled to length 1. A row's number is its frequency rank in GloVe, word2vec and "
    "fastText, and only roughly so in a transformer's table."
)


def render_word_vectors(
    vectors: WordVectors, items: list[WordExpression], format_label: LabelFormatter
) -> Reply:
    """Show the vector of each of `items`, and the size of the whole table."""
    rows = compute_matrix(vectors, items)
    words = list(map(str, items))
    body: list[Block] = []
    results = []
    for item, components in zip(items, rows.tolist(), strict=True):
        row = vectors.vocabulary.find_row(item.word) if item.word else None
        rank = None if row is None else row + 1
        body.append(_describe_vector(str(item), rank, components))
        results.append({"word": str(item), "rank": rank, "vector": components})
    dimensions = rows.shape[1]
    body.append(
        f"The table is V × d = {len(vectors):,} × {vectors.dimensions} = "
        f"{vectors.matrix.size:,} numbers, or {vectors.matrix.nbytes / 1e6:,.1f} MB. "
        "An embedding layer just looks up a word's row."
    )
    line_count = math.ceil(dimensions / HEATMAP_COLUMN_COUNT)
    return Reply(
        f"The {dimensions} numbers of {', '.join(words)}",
        body,
        footnotes=[VECTOR_MESSAGE],
        data={"size": len(vectors), "dimensions": vectors.dimensions, "results": results},
        chart=Chart(
            f"A strip of {dimensions} coloured cells for each of {', '.join(words)}. "
            "Red is positive and blue is negative.",
            partial(_draw_heatmaps, list(map(format_label, words)), rows, line_count),
            (5, 1.1 + len(words) * (0.6 + 0.06 * min(line_count, 16))),
        ),
    )


def _describe_vector(word: str, rank: int | None, components: list[float]) -> str:
    """Describe one vector. `rank` is None if the vector is not a row of the table."""
    cells = [format_signed(component) for component in components[:DISPLAYED_COMPONENT_COUNT]]
    if len(components) > DISPLAYED_COMPONENT_COUNT:
        cells.append("…")
    rank_text = (
        f"frequency rank {rank:,}" if rank else f"no row, and length {math.hypot(*components):.3f}"
    )
    return f"{word} has {rank_text}: ({', '.join(cells)})"


def _draw_heatmaps(labels: list[str], rows: Float64Array, line_count: int, figure: Figure) -> None:
    """Draw one heatmap for each of `rows`, wrapped onto `line_count` lines."""
    subplots = figure.subplots(len(rows), squeeze=False)[:, 0]
    padding = -rows.shape[1] % line_count
    padded_rows = np.pad(rows, [(0, 0), (0, padding)], constant_values=np.nan)
    # Clip the colour scale, because outliers would remove the contrast of all other cells.
    limit = float(np.quantile(abs(rows), 0.99, method="higher"))
    for axes, label, row in zip(subplots, labels, padded_rows, strict=True):
        cells = row.reshape(line_count, -1)
        image = axes.imshow(cells, "RdBu_r", aspect="auto", vmin=-limit, vmax=limit)
        axes.set_title(label, loc="left")
        axes.axis("off")
    colour_bar = figure.colorbar(image, ax=subplots, location="bottom", aspect=40, extend="both")
    colour_bar.ax.locator_params(nbins=5)
    add_caption(figure, "No one cell has a meaning. Similar words have similar patterns.")
