"""The report of /lab hubs."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from vectutor.core.charts import BLUE, RED
from vectutor.core.plots import add_caption
from vectutor.core.reply import Chart, Heading, Reply, Table
from vectutor.vectors.arrays import IndexArray
from vectutor.vectors.hubness import HubnessAnalysis
from vectutor.vectors.table import WordVectors

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DISPLAYED_HUB_COUNT = 8
MAX_HISTOGRAM_BINS = 40
CSLS_MESSAGE = (
    "CSLS scores a pair as twice its cosine, minus each word's mean cosine to its own top ten. "
    "A word in a crowded region pays more, so it drops down other words' lists."
)


def render_hubness_report(
    vectors: WordVectors, analysis: HubnessAnalysis, example_word: str | None
) -> Reply:
    """Report the largest hubs, and the neighbours of `example_word` by cosine and by CSLS.

    The default example is the word that lists the largest hub and whose list CSLS changes most.
    """
    cosine_counts, csls_counts = analysis.count_occurrences()
    hub_rows = np.argsort(-cosine_counts, kind="stable")[:DISPLAYED_HUB_COUNT].tolist()
    hubs = [
        {
            "word": vectors.words[row],
            "score": cosine_counts.item(row),
            "csls": csls_counts.item(row),
        }
        for row in hub_rows
    ]
    hub_cells = [[str(value) for value in hub.values()] for hub in hubs]
    unlisted = {"cosine": int((cosine_counts == 0).sum()), "csls": int((csls_counts == 0).sum())}

    if example_word:
        example_row = vectors.vocabulary.index(example_word)
    else:
        example_row = analysis.find_row_with_largest_change(hub_rows[0])
    cosine_rows, csls_rows = analysis.find_neighbours(vectors, example_row)
    cosine_words = [vectors.words[row] for row in cosine_rows]
    csls_words = [vectors.words[row] for row in csls_rows]

    return Reply(
        "Hubs: everybody's neighbours",
        [
            f"Each of the first {len(cosine_counts):,} words lists its ten nearest among them, so "
            "the average word is in 10 lists. These are in most:",
            Table(["word", "cosine", "CSLS"], hub_cells, "<>>"),
            f"By cosine, {unlisted['cosine']:,} words are in no list. "
            f"By CSLS, {unlisted['csls']:,} are.",
            Heading(f"The list of {vectors.words[example_row]}"),
            _build_neighbour_table(cosine_words, csls_words),
        ],
        footnotes=["* is in one list only.", CSLS_MESSAGE],
        data={
            "words": len(cosine_counts),
            "results": hubs,
            "unlisted": unlisted,
            "list": {
                "word": vectors.words[example_row],
                "cosine": cosine_words,
                "csls": csls_words,
            },
        },
        chart=Chart(
            f"How many lists each word is in: up to {cosine_counts.max()} by cosine, and up to "
            f"{csls_counts.max()} by CSLS.",
            partial(_draw_occurrence_histogram, cosine_counts, csls_counts),
            (5, 3.8),
        ),
    )


def _build_neighbour_table(cosine_words: list[str], csls_words: list[str]) -> Table:
    shared_words = set(cosine_words) & set(csls_words)
    rows = [
        [word if word in shared_words else f"{word}*" for word in pair]
        for pair in zip(cosine_words, csls_words, strict=True)
    ]
    return Table(["cosine", "CSLS"], rows)


def _draw_occurrence_histogram(
    cosine_counts: IndexArray, csls_counts: IndexArray, figure: Figure
) -> None:
    axes = figure.subplots()
    max_count = max(cosine_counts.max(), csls_counts.max())
    bin_width = 1 + max_count // MAX_HISTOGRAM_BINS
    bin_edges = list(range(0, max_count + bin_width + 1, bin_width))
    axes.hist(cosine_counts, bin_edges, color=BLUE, alpha=0.45, label="cosine")
    axes.hist(csls_counts, bin_edges, color=RED, histtype="step", linewidth=2, label="CSLS")
    axes.set(xlabel="top-ten lists that a word is in", ylabel="words", yscale="log")
    axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_minor_formatter("")
    axes.set_title("Hubs are the long tail")
    axes.legend()
    add_caption(figure, "Each step up the scale is ten times as many words.")
