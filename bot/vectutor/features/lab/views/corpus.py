"""Text and drawing that the replies about a toy corpus share."""

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vectutor.core.charts import BLUE, GREY, ORANGE, RED
from vectutor.core.formatting import format_count
from vectutor.core.plots import apply_map_style
from vectutor.core.point_labels import label_points
from vectutor.vectors.arrays import Float64Array, normalize_nonzero_rows
from vectutor.vectors.toy_corpus import ToyCorpus

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_WORD_LABEL_LENGTH = 9
MAX_DISPLAYED_WORDS = 24
GROUP_STYLES = ((BLUE, "o"), (RED, "D"), (ORANGE, "s"))


class WordMap(NamedTuple):
    """Labelled points. Each of `groups` lists the indices of points that share a marker."""

    points: Float64Array
    labels: Sequence[str]
    groups: Sequence[Sequence[int]]

    def draw_points(self, axes: Axes) -> None:
        """Draw the points, those outside every group as small dots."""
        x, y = self.points.T
        axes.scatter(x, y, s=16, color=GREY if self.groups else BLUE, zorder=3)
        for group, (colour, marker) in zip(self.groups, GROUP_STYLES, strict=False):
            axes.scatter(
                x[list(group)], y[list(group)], s=46, color=colour, marker=marker, zorder=4
            )
        apply_map_style(axes)

    def draw_labels(self, axes: Axes) -> None:
        """Label the first `MAX_DISPLAYED_WORDS` points. Call it after all other drawing."""
        bold_indices = list(itertools.chain.from_iterable(self.groups))
        label_points(axes, self.points, self.labels[:MAX_DISPLAYED_WORDS], bold_indices)


def list_group_indices(corpus: ToyCorpus, words: Sequence[str]) -> list[list[int]]:
    """Return, for each group of `corpus`, the indices in `words` of its members."""
    return [[words.index(word) for word in group if word in words] for group in corpus.groups]


def describe_corpus(corpus: ToyCorpus, window: int) -> str:
    """State the source and size of `corpus`, and `window`."""
    size = f"{format_count(len(corpus.sentences), 'sentence')}, {len(corpus.words)} different words"
    if not corpus.groups:
        return f"Your text: {size}. Window: {window}."
    first, last = " ".join(corpus.sentences[0]), " ".join(corpus.sentences[-1])
    return f"Built-in text: {size}, from “{first}” to “{last}”. Window: {window}."


def describe_truncation(corpus: ToyCorpus) -> list[str]:
    """Return a footnote if `corpus` has more words than a reply displays."""
    if len(corpus.words) <= MAX_DISPLAYED_WORDS:
        return []
    return [f"Only the {MAX_DISPLAYED_WORDS} most frequent words are named, but all are computed."]


def describe_groups(corpus: ToyCorpus, rows: ArrayLike) -> list[str]:
    """Compare the mean cosine of `rows` within and across the groups of `corpus`, if it has any."""
    if not corpus.groups:
        return []
    unit_rows = normalize_nonzero_rows(np.asarray(rows, np.float64))
    groups = [unit_rows[indices] for indices in list_group_indices(corpus, corpus.words)]
    within = [a @ b for group in groups for a, b in itertools.combinations(group, 2)]
    across = [(a @ b.T).mean() for a, b in itertools.combinations(groups, 2)]
    names = "; ".join(", ".join(group) for group in corpus.groups)
    return [
        f"Mean cosine: {np.mean(within):z.2f} within a group ({names}), "
        f"{np.mean(across):z.2f} across groups."
    ]
