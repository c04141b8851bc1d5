"""The picture and the text that show a collection to the class."""

from collections.abc import Sequence
from functools import partial
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np

from vectutor.core.charts import BLUE
from vectutor.core.formatting import format_count, truncate_text
from vectutor.core.plots import add_caption, draw_bars
from vectutor.core.point_labels import label_points
from vectutor.core.reply import Chart, Reply
from vectutor.features.questions.views import render_text
from vectutor.features.quiz.collection import CollectionSummary, Group
from vectutor.vectors.projection import PcaProjection

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CHART_SIZE = (7.2, 4.05)
MAX_HEADING_LENGTH = 64
MAX_WORD_LABEL_LENGTH = 22
SENTENCE_LINE_LENGTH = 46
BOLD_LABEL_COUNT = 3
GROUPING_MESSAGE = "Each sentence stands for answers on its topic, which may disagree with it."


def render_summary(summary: CollectionSummary, prompt: str, title: str) -> Reply:
    """Render `summary` for the class. `title` is the masked heading of the picture."""
    groups = summary.shown_groups
    answer_count = sum(len(entry.user_ids) for entry in summary.entries)
    body = [*render_text(prompt), "", f"{format_count(answer_count, 'anonymous answer')}."]
    heading = truncate_text(title, MAX_HEADING_LENGTH)
    labels = [f"{group.text} ({group.student_count:,})" for group in groups]
    if summary.projection:
        body.append(", ".join(labels))
        draw = partial(_draw_map, heading, summary.groups, len(groups), summary.projection)
    else:
        body += [f"• {label}" for label in labels]
        draw = partial(_draw_groups, heading, groups)
    alt_text = f"The class's answers: {'; '.join(labels)}"
    return Reply(
        "The class's answers",
        [*body, *_describe_omissions(summary)],
        data={"results": [{"text": text, "count": count} for text, count in groups]},
        model=summary.model,
        chart=Chart(alt_text, draw, CHART_SIZE) if groups else None,
    )


def _describe_omissions(summary: CollectionSummary) -> list[str]:
    """Account for every answer that no displayed group includes."""
    answer_count = sum(len(entry.user_ids) for entry in summary.entries)
    hidden_count = sum(
        len(entry.user_ids) for entry in summary.entries if entry.is_hidden or entry.is_masked
    )
    grouped_count = sum(group.student_count for group in summary.groups)
    shown_count = sum(group.student_count for group in summary.shown_groups)
    counts = {
        "unlabelled" if summary.projection else "in smaller groups": grouped_count - shown_count,
        "not in the model": answer_count - hidden_count - grouped_count,
        "hidden": hidden_count,
    }
    parts = [f"{count:,} {reason}" for reason, count in counts.items() if count]
    return [f"Other answers: {', '.join(parts)}."] if parts else []


def _draw_map(
    heading: str,
    groups: Sequence[Group],
    label_count: int,
    projection: PcaProjection,
    figure: Figure,
) -> None:
    axes = figure.add_subplot(title=heading, xticks=[], yticks=[])
    axes.spines[:].set_visible(False)
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.08)
    counts = np.array([group.student_count for group in groups])
    x, y = projection.points.T
    axes.scatter(x, y, 170 * counts / counts.max(), BLUE, alpha=0.45, linewidths=0)
    variance = projection.explained_variance_ratio
    add_caption(
        figure, f"Area shows the count. This flat view (PCA) keeps {variance:.0%} of the variance."
    )
    labels = [
        f"{truncate_text(text, MAX_WORD_LABEL_LENGTH)} {count}"
        for text, count in groups[:label_count]
    ]
    label_points(axes, projection.points[:label_count], labels, range(BOLD_LABEL_COUNT))


def _draw_groups(heading: str, groups: Sequence[Group], figure: Figure) -> None:
    figure.suptitle(heading, weight="bold", size=13)
    axes = figure.add_subplot()
    labels = [
        fill(group.text, SENTENCE_LINE_LENGTH, max_lines=2, placeholder="…") for group in groups
    ]
    draw_bars(axes, labels, [group.student_count for group in groups])
    for index, group in enumerate(groups):
        axes.text(group.student_count, index, f" {group.student_count}", va="center", weight="bold")
    axes.margins(x=0.18)
    axes.set_xticks([])
    axes.spines["bottom"].set_visible(False)
    add_caption(figure, GROUPING_MESSAGE)
