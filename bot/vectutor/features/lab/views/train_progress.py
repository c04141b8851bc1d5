"""Many steps of /lab train: the loss curve, and an animation of the words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from vectutor.core.charts import BLUE, LIGHT_GREY
from vectutor.core.plots import SQUARE_CHART_SIZE, add_caption
from vectutor.core.reply import Chart, Reply, Table
from vectutor.features.lab.views.corpus import (
    MAX_DISPLAYED_WORDS,
    WordMap,
    describe_groups,
    describe_truncation,
    list_group_indices,
)
from vectutor.vectors.arrays import Float64Array, normalize_nonzero_rows
from vectutor.vectors.cooccurrence import find_nearest_rows
from vectutor.vectors.projection import project_pca
from vectutor.vectors.toy_corpus import ToyCorpus
from vectutor.vectors.toy_trainer import TrainingRun

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_AVERAGED_STEPS = 50
MAP_MARGIN = 0.08
LOSS_MESSAGE = (
    "The loss is low when context words score high and negatives low. It stays above 0, because "
    "a word's context varies."
)


def render_training_progress(corpus: ToyCorpus, labels: Sequence[str], run: TrainingRun) -> Reply:
    """Show the loss of `run`, which has at least two steps, and the words' nearest words."""
    step_count = len(run.losses)
    span = min(MAX_AVERAGED_STEPS, max(step_count // 4, 1))
    summary = (
        f"Mean loss: {np.mean(run.losses[:span]):.2f} over the first {span}, and "
        f"{np.mean(run.losses[-span:]):.2f} over the last {span} of {step_count:,} steps."
    )
    groups = list_group_indices(corpus, corpus.words)
    indices = [index for group in groups for index in group] or list(range(len(labels)))
    row_labels = [labels[index] for index in indices]
    columns = [
        [row_labels[each.row_index] if each else "–" for each in find_nearest_rows(matrix[indices])]
        for matrix in (run.snapshots[0], run.vectors)
    ]
    rows = list(zip(row_labels, *columns, strict=True))[:MAX_DISPLAYED_WORDS]
    animation = _Animation(_project_snapshots(run), labels, groups, run.losses, span)
    *frames, final_frame = (partial(animation.draw_frame, step) for step in run.snapshots)
    alt_text = (
        f"An animation of {len(labels)} words moving from random positions, above the loss curve. "
        f"{summary} Nearest at the end: {', '.join(f'{row[0]} to {row[2]}' for row in rows[:9])}."
    )
    return Reply(
        f"Skip-gram after {step_count:,} steps",
        [
            summary,
            "Each word's nearest among these words, by the cosine of their centre vectors:",
            Table(["word", "at start", "now"], rows),
            *describe_groups(corpus, run.vectors),
        ],
        footnotes=[LOSS_MESSAGE, *describe_truncation(corpus)],
        chart=Chart(alt_text, final_frame, SQUARE_CHART_SIZE, frames),
    )


def _project_snapshots(run: TrainingRun) -> dict[int, Float64Array]:
    """Project each snapshot's unit vectors onto the principal components of the last one."""
    unit_rows = {step: normalize_nonzero_rows(rows) for step, rows in run.snapshots.items()}
    centred_rows = {step: rows - rows.mean(axis=0) for step, rows in unit_rows.items()}
    final_rows = centred_rows[len(run.losses)]
    components = normalize_nonzero_rows(project_pca(final_rows).points.T @ final_rows)
    return {step: rows @ components.T for step, rows in centred_rows.items()}


@dataclass(frozen=True)
class _Animation:
    points_by_step: dict[int, Float64Array]
    labels: Sequence[str]
    groups: Sequence[Sequence[int]]
    losses: Sequence[float]
    averaged_step_count: int

    def draw_frame(self, step: int, figure: Figure) -> None:
        """Draw the words and the loss after `step` steps, on the axis limits of the whole run."""
        figure.set_layout_engine("none")  # a computed layout would shift between frames
        map_axes = figure.add_axes((0.03, 0.34, 0.94, 0.6))
        word_map = WordMap(self.points_by_step[step], self.labels, self.groups)
        word_map.draw_points(map_axes)
        all_points = np.concatenate(list(self.points_by_step.values()))
        map_axes.update_datalim([all_points.min(axis=0), all_points.max(axis=0)])
        map_axes.margins(MAP_MARGIN)
        map_axes.set_title(f"Step {step:,} of {len(self.losses):,}")

        loss_axes = figure.add_axes((0.12, 0.15, 0.82, 0.16))
        steps = np.arange(1, len(self.losses) + 1)
        sums = np.convolve(self.losses, np.ones(self.averaged_step_count))[: len(steps)]
        means = sums / steps.clip(max=self.averaged_step_count)
        loss_axes.plot(steps[:step], self.losses[:step], color=LIGHT_GREY, linewidth=1)
        loss_axes.plot(steps[:step], means[:step], color=BLUE, linewidth=2)
        loss_axes.set(xlim=(0, len(steps)), ylim=(0, 1.05 * max(self.losses)), ylabel="loss")
        loss_axes.locator_params(nbins=4, integer=True)
        add_caption(
            figure,
            "Map: the centre vectors on their final PCA axes.\n"
            f"Loss: each step, and the mean of the last {self.averaged_step_count}.",
        )
        word_map.draw_labels(map_axes)
