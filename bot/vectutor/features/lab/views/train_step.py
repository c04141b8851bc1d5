"""One step of /lab train: its words, and their dot products before and after."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from vectutor.core.charts import BLUE, GREY, RED
from vectutor.core.formatting import format_signed
from vectutor.core.plots import add_caption
from vectutor.core.reply import Block, Chart, Reply, Span, StyledText, Table
from vectutor.vectors.toy_corpus import ToyCorpus
from vectutor.vectors.toy_trainer import TrainingRun, TrainingStep, compute_loss

if TYPE_CHECKING:
    from matplotlib.figure import Figure

EXCERPT_RADIUS = 5
TWO_VECTORS_MESSAGE = (
    "Each word has a centre vector and a context vector. Both start random. A dot product pairs "
    "the centre word's first with the other word's second."
)


def render_training_step(corpus: ToyCorpus, labels: Sequence[str], run: TrainingRun) -> Reply:
    """Show the last step of `run`."""
    step = run.last_step
    centre = corpus.words[step.window.centre]
    target_labels = [labels[index] for index in step.context + step.negatives]
    rows = [
        [label, format_signed(before, 2), format_signed(after, 2)]
        for label, before, after in zip(
            target_labels, step.dot_products_before, step.dot_products_after, strict=True
        )
    ]
    positive_count = len(step.context)
    changes = np.subtract(step.dot_products_after, step.dot_products_before)
    summary = (
        f"The dot product rose for {(changes[:positive_count] > 0).sum()} of {positive_count} "
        f"context words, and fell for {(changes[positive_count:] < 0).sum()} of "
        f"{len(step.negatives)} negatives."
    )
    body: list[Block] = [
        _build_excerpt(corpus, step),
        f"The centre word is “{centre}”. The step tries to raise its dot product with each word "
        "around it:",
        Table(["context", "before", "after"], rows[:positive_count], "<>>"),
    ]
    if step.negatives:
        body += [
            "and to lower it with random words that are not around it:",
            Table(["negative", "before", "after"], rows[positive_count:], "<>>"),
        ]
    loss_after = compute_loss(step.dot_products_after, positive_count)
    body.append(f"{summary} This step's loss went from {run.losses[-1]:.2f} to {loss_after:.2f}.")
    return Reply(
        f"Skip-gram, step {len(run.losses):,}",
        body,
        footnotes=[TWO_VECTORS_MESSAGE],
        chart=_build_chart(step, labels[step.window.centre], target_labels, summary),
    )


def _build_excerpt(corpus: ToyCorpus, step: TrainingStep) -> StyledText:
    """Quote the sentence of `step` around its centre word, which is bold."""
    sentence = corpus.sentences[step.window.sentence_index]
    position = step.window.position
    start = max(position - EXCERPT_RADIUS, 0)
    end = position + 1 + EXCERPT_RADIUS
    preceding = " ".join(["“…" if start else "“", *sentence[start:position], ""]).replace("“ ", "“")
    following = " ".join(["", *sentence[position + 1 : end]])
    closing = " …”" if end < len(sentence) else "”"
    return StyledText([preceding, Span(sentence[position]), following + closing])


def _build_chart(step: TrainingStep, centre: str, labels: Sequence[str], summary: str) -> Chart:
    def draw_figure(figure: Figure) -> None:
        axes = figure.subplots()
        before, after = np.array([step.dot_products_before, step.dot_products_after])
        rows = np.arange(len(labels))
        is_context = rows < len(step.context)
        axes.axvline(0, color=GREY, linewidth=0.8)
        for name, mask, colour in (("context", is_context, BLUE), ("negative", ~is_context, RED)):
            axes.hlines(rows[mask], before[mask], after[mask], colour, linewidth=3, label=name)
            axes.scatter(before[mask], rows[mask], 50, "white", edgecolors=colour, zorder=3)
            for row in rows[mask]:
                marker = ">" if after[row] > before[row] else "<"
                axes.scatter(after[row], row, 70, colour, marker=marker, zorder=4)
        axes.axhline(len(step.context) - 0.5, color=GREY, linestyle=":")
        axes.set_yticks(rows, labels)
        axes.set(ylim=(len(labels) - 0.4, -0.6), title=f"Dot products with “{centre}”")
        axes.locator_params(axis="x", nbins=5)
        figure.legend(loc="outside upper center", ncols=2)
        add_caption(figure, "A circle is before the step, and an arrowhead after it.")

    alt_text = f"An arrow for each dot product with {centre}, from before to after. {summary}"
    return Chart(alt_text, draw_figure, (5, 4))
