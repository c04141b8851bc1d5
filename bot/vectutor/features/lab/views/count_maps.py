"""The last two stages of /lab count: the SVD map, alone and beside a model's map."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from vectutor.core.formatting import format_signed, format_truncated_list
from vectutor.core.plots import SQUARE_CHART_SIZE, add_caption
from vectutor.core.reply import Block, Chart, Reply, Table
from vectutor.features.lab.views.corpus import (
    MAX_DISPLAYED_WORDS,
    WordMap,
    describe_groups,
    describe_truncation,
    list_group_indices,
)
from vectutor.vectors.arrays import Float64Array
from vectutor.vectors.cooccurrence import TruncatedSvd, find_nearest_rows
from vectutor.vectors.projection import project_pca
from vectutor.vectors.table import WordVectors
from vectutor.vectors.toy_corpus import ToyCorpus

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MIN_KNOWN_WORDS = 3
STACKED_CHART_SIZE = (5.0, 7.6)
SVD_MAP_TITLE = "From counts: SVD of PPMI"


def render_svd(corpus: ToyCorpus, labels: Sequence[str], svd: TruncatedSvd) -> Reply:
    """Show the two coordinates that `svd` gives each word."""
    rows = [
        [label, format_signed(x, 2), format_signed(y, 2)]
        for label, (x, y) in zip(labels, svd.points.tolist(), strict=True)
    ]
    word_map = WordMap(svd.points, labels, list_group_indices(corpus, corpus.words))
    caption = f"Two of {len(labels)} dimensions keep {svd.retained_share:.0%} of the matrix."
    return Reply(
        "Stage 3 of 4: SVD compresses the rows",
        [
            f"SVD finds the strongest directions in the PPMI matrix. Keeping two turns each row of "
            f"{len(labels)} numbers into a point, and keeps {svd.retained_share:.0%} of the "
            "matrix's sum of squares. Real models keep a few hundred.",
            Table(["word", "x", "y"], rows[:MAX_DISPLAYED_WORDS], "<>>"),
            *describe_groups(corpus, svd.points),
        ],
        footnotes=["x and y are the first two columns of U Σ.", *describe_truncation(corpus)],
        chart=_build_chart({SVD_MAP_TITLE: word_map}, caption),
    )


def render_model_comparison(
    corpus: ToyCorpus,
    labels: Sequence[str],
    ppmi: Float64Array,
    svd: TruncatedSvd,
    vectors: WordVectors,
) -> Reply:
    """Compare each word's nearest word by `ppmi` with its nearest in `vectors`."""
    indices = [index for index, word in enumerate(corpus.words) if word in vectors]
    known_words = [corpus.words[index] for index in indices]
    known_labels = [labels[index] for index in indices]
    unknown_words = [word for word in corpus.words if word not in known_words]
    maps = {SVD_MAP_TITLE: WordMap(svd.points, labels, list_group_indices(corpus, corpus.words))}
    body: list[Block] = []
    results = []
    if len(known_words) < MIN_KNOWN_WORDS:
        body.append(
            f"A comparison needs {MIN_KNOWN_WORDS} words that {vectors.name} knows, and this text "
            f"has {len(known_words)}."
        )
    else:
        model_rows = vectors.vectors(known_words)
        columns = [_list_nearest_indices(rows) for rows in (ppmi[indices], model_rows)]
        triples = list(zip(range(len(indices)), *columns, strict=True))
        cells = [["–" if i is None else known_labels[i] for i in triple] for triple in triples]
        agreement_count = sum(ours is not None and ours == theirs for _, ours, theirs in triples)
        body += [
            "Each word's nearest among these words, by cosine:",
            Table(["word", "by PPMI", "by model"], cells[:MAX_DISPLAYED_WORDS]),
            f"They agree on {agreement_count} of {len(indices)}. The counts come from only "
            f"{corpus.token_count} words of text, and the model from its own training text.",
        ]
        for triple in triples:
            words = [None if index is None else known_words[index] for index in triple]
            results.append(dict(zip(("word", "by_ppmi", "by_model"), words, strict=True)))
        groups = list_group_indices(corpus, known_words)
        points = project_pca(model_rows).points
        maps[f"From {vectors.name}: PCA"] = WordMap(points, known_labels, groups)
    if unknown_words:
        body.append(f"Not in {vectors.name}: {format_truncated_list(unknown_words)}.")
    return Reply(
        f"Stage 4 of 4: beside {vectors.name}",
        body,
        footnotes=describe_truncation(corpus),
        data={"results": results, "unknown_words": unknown_words},
        chart=_build_chart(maps, "Compare the groups. Each map has its own axes."),
    )


def _list_nearest_indices(rows: ArrayLike) -> list[int | None]:
    return [nearest.row_index if nearest else None for nearest in find_nearest_rows(rows)]


def _build_chart(maps: dict[str, WordMap], caption: str) -> Chart:
    def draw_figure(figure: Figure) -> None:
        all_axes = figure.subplots(len(maps), squeeze=False)[:, 0]
        for axes, (title, word_map) in zip(all_axes, maps.items(), strict=True):
            word_map.draw_points(axes)
            axes.set_title(title)
        add_caption(figure, caption)
        for axes, word_map in zip(all_axes, maps.values(), strict=True):
            word_map.draw_labels(axes)

    descriptions = [_describe_map(title, word_map) for title, word_map in maps.items()]
    size = STACKED_CHART_SIZE if len(maps) > 1 else SQUARE_CHART_SIZE
    return Chart(" ".join([*descriptions, caption]), draw_figure, size)


def _describe_map(title: str, word_map: WordMap) -> str:
    left, bottom = (word_map.labels[index] for index in word_map.points.argmin(axis=0))
    right, top = (word_map.labels[index] for index in word_map.points.argmax(axis=0))
    return (
        f"{title}, a map of {len(word_map.labels)} words, from {left} on the left to {right} on "
        f"the right, and from {bottom} at the bottom to {top} at the top."
    )
