"""The report of /lab debias."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from vectutor.core.charts import LIGHT_BLUE, TEXT_COLOUR
from vectutor.core.formatting import format_signed
from vectutor.core.plots import add_caption, draw_bars
from vectutor.core.reply import Chart, Heading, Reply, Table
from vectutor.features.lab.models import SIGNIFICANCE_LEVEL
from vectutor.features.words.views.bias import format_side, get_caution
from vectutor.stats import compute_wilson_interval
from vectutor.vectors.debias import PERMUTATION_COUNT, DebiasResult
from vectutor.vectors.lean import Axis
from vectutor.vectors.lean_scale import Verdict

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class LeanChange(NamedTuple):
    """A word's verdict before debiasing, and its lean afterwards."""

    word: str
    before: Verdict
    after: float


def render_debias_report(axis: Axis, changes: list[LeanChange], result: DebiasResult) -> Reply:
    """Report the lean `changes` on `axis`, and the residual bias in `result`."""
    total = result.word_count
    correct_counts = {"before": result.correct_before, "after": result.correct_after}
    rows = [
        [word, format_signed(before.lean), format_signed(after)] for word, before, after in changes
    ]
    return Reply(
        f"Removing the {axis.negative_label}–{axis.positive_label} direction",
        [
            Table(["lean", "before", "after"], rows, "<>>"),
            _describe_sides(changes),
            "The lean is now 0 by construction, which proves nothing.",
            Heading("What can still be guessed?"),
            f"Split {total} professions into halves by their original lean. Guess each one's half "
            "from the vectors of the others:",
            _build_accuracy_table(correct_counts, total),
            _describe_residual_bias(result),
            get_caution(axis),
        ],
        footnotes=[
            f"The direction runs from the mean of {', '.join(axis.negative)} to the mean of "
            f"{', '.join(axis.positive)}. A guess is the half whose centroid is nearer by cosine "
            "(after Gonen and Goldberg 2019)."
        ],
        data={
            "before": result.correct_before,
            "after": result.correct_after,
            "chance": total / 2,
            "total": total,
            "p_value": result.p_value,
            "results": [
                {
                    "word": word,
                    "score": before.lean,
                    "percentile": before.percentile,
                    "side": before.side,
                    "after": after,
                }
                for word, before, after in changes
            ],
        },
        chart=_build_accuracy_chart(correct_counts, total),
    )


def _describe_sides(changes: list[LeanChange]) -> str:
    words_by_side: dict[str, list[str]] = {}
    for word, before, _ in changes:
        words_by_side.setdefault(format_side(before), []).append(word)
    clauses = [f"{', '.join(words)} ({side})" for side, words in words_by_side.items()]
    return f"Before, as /bias judges them: {'; '.join(clauses)}."


def _build_accuracy_table(correct_counts: dict[str, int], total: int) -> Table:
    rows = []
    for stage, count in correct_counts.items():
        low, high = compute_wilson_interval(count, total)
        rows.append([stage, f"{count} of {total}", f"{low:.0%}–{high:.0%}"])
    rows.append(["chance", f"{total / 2:g} of {total}", ""])
    return Table(["", "right", "95%"], rows, "<>>")


def _describe_residual_bias(result: DebiasResult) -> str:
    lower_bound_before, _ = compute_wilson_interval(result.correct_before, result.word_count)
    if result.p_value < SIGNIFICANCE_LEVEL:
        conclusion = "The bias was hidden, not removed: it lives in other directions too."
    elif lower_bound_before <= 0.5:
        conclusion = "Even before, the guesses did not clearly beat chance on this model."
    else:
        conclusion = "So few words cannot settle whether what remains is more than luck."
    return (
        f"Of {PERMUTATION_COUNT:,} random splits, {result.p_value:.1%} are guessed as well as "
        f"that. {conclusion}"
    )


def _build_accuracy_chart(correct_counts: dict[str, int], total: int) -> Chart:
    def draw_figure(figure: Figure) -> None:
        axes = figure.subplots()
        counts = list(correct_counts.values())
        intervals = [compute_wilson_interval(count, total) for count in counts]
        errors = abs(total * np.transpose(intervals) - counts)
        labels = [f"{stage}: {count}" for stage, count in correct_counts.items()]
        draw_bars(
            axes, labels, counts, xerr=errors, color=LIGHT_BLUE, ecolor=TEXT_COLOUR, capsize=4
        )
        axes.axvline(total / 2, color=TEXT_COLOUR, linestyle="--")
        axes.set_xticks([0, total / 2, total], ["0", f"chance: {total / 2:g}", str(total)])
        axes.set(xlim=(0, total), title="Professions guessed right")
        add_caption(figure, "Before and after debiasing, with 95% intervals.")

    alt_text = (
        f"Of {total} professions, {correct_counts['before']} are guessed right before debiasing "
        f"and {correct_counts['after']} after. Chance is half."
    )
    return Chart(alt_text, draw_figure, (5, 2.6))
