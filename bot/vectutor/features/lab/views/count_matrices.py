"""The first two stages of /lab count: the count matrix and the PPMI matrix."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from vectutor.core.charts import TEXT_COLOUR
from vectutor.core.formatting import format_count
from vectutor.core.plots import SQUARE_CHART_SIZE, add_caption
from vectutor.core.reply import PHONE_WIDTH, Chart, Reply, Table
from vectutor.features.lab.views.corpus import (
    MAX_DISPLAYED_WORDS,
    describe_groups,
    describe_truncation,
)
from vectutor.vectors.arrays import Float64Array, IndexArray
from vectutor.vectors.cooccurrence import compute_expected_counts
from vectutor.vectors.toy_corpus import ToyCorpus

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ZERO_CELL = "·"
MAX_LARGE_FONT_WORDS = 10


def render_counts(
    corpus: ToyCorpus, labels: Sequence[str], counts: IndexArray, window: int
) -> Reply:
    """Show the co-occurrence matrix `counts`."""
    row, column = _find_largest_cell(counts)
    largest = (
        f"The largest count is {counts[row, column]}, for “{corpus.words[row]}” and "
        f"“{corpus.words[column]}”."
    )
    table, legend = _build_matrix_table(labels, counts, decimals=0)
    return Reply(
        "Stage 1 of 4: count the neighbours",
        [
            f"Each cell counts how often two words are within {format_count(window, 'word')} of "
            "each other in a sentence. A word's row is already a vector.",
            table,
            legend,
            f"{largest} Frequent words get large counts, whatever they mean.",
            *describe_groups(corpus, counts),
        ],
        footnotes=describe_truncation(corpus),
        chart=_build_heatmap("Co-occurrence counts", largest, labels, counts, decimals=0),
    )


def render_ppmi(
    corpus: ToyCorpus, labels: Sequence[str], counts: IndexArray, ppmi: Float64Array
) -> Reply:
    """Show `ppmi`, with the arithmetic of its largest cell and of the largest of `counts`."""
    expected_counts = compute_expected_counts(counts)
    examples = []
    for row, column in dict.fromkeys([_find_largest_cell(ppmi), _find_largest_cell(counts)]):
        examples.append(
            f"“{corpus.words[row]}” and “{corpus.words[column]}”: count {counts[row, column]}, "
            f"expected {expected_counts[row, column]:.3g}, so PPMI {ppmi[row, column]:.1f}."
        )
    table, legend = _build_matrix_table(labels, ppmi, decimals=1)
    return Reply(
        "Stage 2 of 4: PPMI, or counts against chance",
        [
            "PPMI is log₂(count / expected), or 0 if that is negative. The count expected by "
            "chance is row total × column total / grand total.",
            table,
            legend,
            *examples,
            *describe_groups(corpus, ppmi),
        ],
        footnotes=describe_truncation(corpus),
        chart=_build_heatmap("PPMI", examples[0], labels, ppmi, decimals=1),
    )


def _find_largest_cell(matrix: IndexArray | Float64Array) -> tuple[int, int]:
    return divmod(int(matrix.argmax()), len(matrix))


def _build_matrix_table(
    labels: Sequence[str], matrix: IndexArray | Float64Array, decimals: int
) -> tuple[Table, str]:
    """Return a table of the leading columns that fit `PHONE_WIDTH`, and its legend."""
    rows = [
        [str(number), label, *(f"{value:.{decimals}f}" if value else ZERO_CELL for value in values)]
        for number, (label, values) in enumerate(zip(labels, matrix.tolist(), strict=True), start=1)
    ][:MAX_DISPLAYED_WORDS]
    header = ["", "", *map(str, range(1, len(labels) + 1))]
    widths = [max(map(len, column)) + 1 for column in zip(header, *rows, strict=True)]
    end = int((np.cumsum(widths) <= PHONE_WIDTH + 1).sum())
    table = Table(header[:end], [row[:end] for row in rows], "><".ljust(end, ">"))
    legend = f"Columns are numbered like rows, and {ZERO_CELL} is 0."
    if end < len(header):
        legend += f" These are the first {end - 2} of {len(labels)}: the picture has more."
    return table, legend


def _build_heatmap(
    title: str,
    summary: str,
    labels: Sequence[str],
    matrix: IndexArray | Float64Array,
    decimals: int,
) -> Chart:
    labels = labels[:MAX_DISPLAYED_WORDS]
    cells = matrix[: len(labels), : len(labels)]

    def draw_figure(figure: Figure) -> None:
        axes = figure.subplots()
        maximum = float(cells.max()) or 1
        axes.imshow(cells, cmap="Blues", vmin=0, vmax=maximum)
        is_small = len(labels) <= MAX_LARGE_FONT_WORDS
        axes.set_xticks(range(len(labels)), labels, rotation=90)
        axes.set_yticks(range(len(labels)), labels)
        axes.tick_params(length=0, labelsize=12 if is_small else 10)
        axes.set_title(title)
        font_size = 12 if is_small else (150 if decimals else 180) / len(labels)
        for row, column in np.argwhere(cells):
            value = cells[row, column]
            colour = "white" if value > 0.6 * maximum else TEXT_COLOUR
            text = f"{value:.{decimals}f}"
            axes.text(
                column, row, text, ha="center", va="center", size=font_size, color=colour
            ).set_in_layout(False)
        add_caption(figure, "Words with similar rows are used alike. Blank is 0.")

    alt_text = f"{title} of {len(labels)} words as a grid, darker where higher. {summary}"
    return Chart(alt_text, draw_figure, SQUARE_CHART_SIZE)
