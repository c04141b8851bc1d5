"""Running a search evaluation, and presenting it as a table, a chart and JSON."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from vectutor.core.charts import LIGHT_BLUE, TEXT_COLOUR
from vectutor.core.reply import Chart, Table
from vectutor.core.request import Request
from vectutor.errors import UnavailableError
from vectutor.search.evaluation import (
    MAX_EVALUATED_RANK,
    LabelledQuestion,
    QuestionResult,
    count_hits,
    evaluate_search,
)
from vectutor.search.index import SearchIndex
from vectutor.search.ranking import SEARCH_METHODS
from vectutor.stats import compute_wilson_interval

if TYPE_CHECKING:
    from matplotlib.figure import Figure

EVALUATION_LEGEND_MESSAGE = (
    f"1st and top {MAX_EVALUATED_RANK} count the questions whose source came first, or in the "
    f"first {MAX_EVALUATED_RANK}. The range is the 95% Wilson interval for coming first."
)


class SearchEvaluation(NamedTuple):
    """The result of each question, and a label that names the word model and the encoder."""

    results: list[QuestionResult]
    model_label: str


def run_search_evaluation(
    request: Request,
    index: SearchIndex,
    warnings: list[str],
    questions: Sequence[LabelledQuestion],
    model_name: str | None,
) -> SearchEvaluation:
    """Evaluate every method on `questions`. An `index` with `warnings` is rejected."""
    if warnings or not index.encoder:
        raise UnavailableError(" ".join(["The methods cannot be compared just now.", *warnings]))
    model = request.get_vectors(model_name)
    reranker = request.app.encoders.find_reranker()
    results = evaluate_search(index, questions, model, request.progress, reranker)
    return SearchEvaluation(results, f"{model.name} and {index.encoder.name}")


def build_evaluation_table(results: Sequence[QuestionResult]) -> Table:
    """Tabulate each method's hit counts and confidence interval."""
    rows = []
    for method in SEARCH_METHODS:
        first_count = count_hits(results, method)
        top_count = count_hits(results, method, MAX_EVALUATED_RANK)
        low, high = compute_wilson_interval(first_count, len(results))
        rows.append((method, str(first_count), f"{100 * low:.0f}–{high:.0%}", str(top_count)))
    return Table(("method", "1st", "range", f"top {MAX_EVALUATED_RANK}"), rows, "<>>>")


def serialize_evaluation(results: Sequence[QuestionResult]) -> dict[str, Any]:
    """Serialize each method's hit counts and confidence interval for `--json`."""
    summaries = []
    for method in SEARCH_METHODS:
        first_count = count_hits(results, method)
        low, high = compute_wilson_interval(first_count, len(results))
        summary = {
            "method": method,
            "first": first_count,
            "interval": (low, high),
            "top_three": count_hits(results, method, MAX_EVALUATED_RANK),
        }
        summaries.append(summary)
    return {"questions": len(results), "results": summaries}


def build_evaluation_chart(groups: dict[str, list[QuestionResult]]) -> Chart:
    """Return a chart of each method's accuracy, with one panel for each title in `groups`."""
    alt_text = "How often each search method put the right source first, with 95% intervals."
    size = (5.0, 0.7 + 2.0 * len(groups))
    return Chart(alt_text, partial(_draw_accuracy_intervals, groups), size=size)


def _draw_accuracy_intervals(groups: dict[str, list[QuestionResult]], figure: Figure) -> None:
    panels = figure.subplots(len(groups), sharex=True, squeeze=False)[:, 0]
    for axes, (title, results) in zip(panels, groups.items(), strict=True):
        for method in SEARCH_METHODS:
            first_count = count_hits(results, method)
            bounds = [100 * bound for bound in compute_wilson_interval(first_count, len(results))]
            axes.plot(bounds, [method] * 2, color=LIGHT_BLUE, linewidth=5, solid_capstyle="butt")
            axes.plot(100 * first_count / len(results), method, "o", color=TEXT_COLOUR)
        axes.set(
            title=f"{title} ({len(results):,})",
            xlim=(-3, 103),
            ylim=(len(SEARCH_METHODS) - 0.5, -0.5),
        )
    panels[-1].set_xlabel("right source first, % (95% interval)")
