"""The report of a similarity benchmark: cosines against human ratings of word pairs."""

from typing import TYPE_CHECKING

import numpy as np

from vectutor.core.charts import BLUE
from vectutor.core.plots import add_caption
from vectutor.core.reply import Chart, Reply, Table
from vectutor.vectors.benchmark import SimilarityCorrelation, compute_similarity_correlation
from vectutor.vectors.question_sets import load_rated_pairs
from vectutor.vectors.table import WordVectors

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DATASET_TITLES = {"wordsim": "WordSim-353", "simlex": "SimLex-999"}
DATASET_DESCRIPTIONS = {
    "wordsim": "People rated how related the words are, so clothes and closet score high "
    "(Finkelstein et al. 2002). Compare dataset:simlex.",
    "simlex": "People rated how alike the meanings are, so clothes and closet score low, as do "
    "opposites (Hill, Reichart and Korhonen 2015). Compare dataset:wordsim.",
}
DISAGREEMENT_COUNT = 3


def render_rated_pairs_report(
    vectors: WordVectors, dataset: str, vocabulary_limit: int | None
) -> Reply:
    """Report the Spearman correlation between the cosines and the ratings of `dataset`."""
    title = DATASET_TITLES[dataset]
    pairs = load_rated_pairs(dataset)
    correlation = compute_similarity_correlation(vectors, pairs, vocabulary_limit)
    spearman = correlation.spearman
    low, high = correlation.confidence_interval
    scored_count = len(correlation.pairs)

    def draw_figure(figure: Figure) -> None:
        axes = figure.subplots()
        ratings = [pair.rating for pair in correlation.pairs]
        axes.scatter(ratings, correlation.cosines, 12, BLUE, alpha=0.45)
        axes.set(xlabel="people's rating", ylabel="cosine")
        axes.set_title(f"{title}: Spearman {spearman:.2f}")
        add_caption(figure, "Each dot is a pair of words.")

    alt_text = f"Cosine against people's rating for {scored_count} pairs of {title}."
    return Reply(
        f"{title}: cosines against people",
        [
            f"Spearman correlation {spearman:.4f} (95% interval {low:.2f} to {high:.2f}). "
            f"Coverage: {scored_count} of the {len(pairs)} pairs, {scored_count / len(pairs):.1%}.",
            DATASET_DESCRIPTIONS[dataset],
            "Where the model and people disagree most, each way:",
            _build_disagreement_table(correlation),
        ],
        footnotes=["Spearman compares two rankings: 1 is the same order, and 0 is no relation."],
        data={
            "spearman": spearman,
            "interval": (low, high),
            "answered": scored_count,
            "total": len(pairs),
        },
        chart=Chart(alt_text, draw_figure),
    )


def _build_disagreement_table(correlation: SimilarityCorrelation) -> Table:
    """Tabulate the pairs with the largest rank difference in each direction."""
    rating_ranks, cosine_ranks = correlation.ranks
    order = np.argsort(rating_ranks - cosine_ranks, kind="stable")
    rows = []
    for index in dict.fromkeys([*order[:DISAGREEMENT_COUNT], *order[-DISAGREEMENT_COUNT:]]):
        first, second, rating = correlation.pairs[index]
        rows.append([f"{first} {second}", f"{rating:.1f}", f"{correlation.cosines[index]:.2f}"])
    return Table(["pair", "of 10", "cos"], rows, "<>>")
