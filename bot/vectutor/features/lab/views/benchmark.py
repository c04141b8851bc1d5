"""The report of an analogy benchmark, which always shows coverage beside accuracy."""

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from vectutor.core.charts import LIGHT_BLUE, TEXT_COLOUR
from vectutor.core.plots import add_caption, build_label_formatter, draw_bars
from vectutor.core.reply import Block, Chart, Heading, Reply, Table
from vectutor.features.lab.benchmark_run import BenchmarkRun
from vectutor.vectors.arrays import BoolArray
from vectutor.vectors.benchmark import AccuracyScore, BenchmarkConfig, BenchmarkResult

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_CATEGORY_LABEL_LENGTH = 14
MAX_DISPLAYED_UNKNOWN_WORDS = 8
METHOD_LABELS = {"add": "3CosAdd", "mul": "3CosMul"}
CATEGORY_ABBREVIATIONS = {
    "capital-common-countries": "capital-common",
    "gram1-adjective-to-adverb": "adverb",
    "gram5-present-participle": "participle",
    "gram6-nationality-adjective": "nationality",
}
LEGEND_MESSAGE = (
    "%: right, of the questions answered. 95%: its Wilson interval, which is too narrow when "
    "questions share words. cover: the share answered, for which all four words must be known."
)
BASELINES_MESSAGE = (
    "Inputs allowed: the question's own words may win. Neighbour of c: for a : b :: c : ?, ignore "
    "a and b, so this much needs no analogy at all. Reversed: ask b : a :: d : ? instead."
)

LabelledScore = tuple[str, AccuracyScore]


def render_benchmark_report(
    run: BenchmarkRun, set_name: str, config: BenchmarkConfig, *, include_baselines: bool
) -> Reply:
    """Report the accuracy of `run` under `config`, overall and by category."""
    result = run.get_result(config, "Answering analogies")
    overall_score = result.compute_score()
    kind_scores = _score_subsets(result, run.questions.build_kind_masks())
    category_scores = _score_subsets(result, run.questions.build_category_masks())
    format_label = build_label_formatter(run.request, MAX_CATEGORY_LABEL_LENGTH)
    category_rows = [
        (format_label(_abbreviate_category(category)), score)
        for category, score in category_scores.items()
    ]
    body: list[Block] = [
        _format_score_summary(overall_score),
        _build_score_table([*category_rows, *kind_scores.items(), ("all", overall_score)]),
    ]
    data = {
        "method": config.rule,
        **_serialize_score(overall_score),
        **{kind: _serialize_score(score) for kind, score in kind_scores.items()},
        "results": [
            {"category": category, **_serialize_score(score)}
            for category, score in category_scores.items()
        ],
    }
    if config.vocabulary_limit:
        full_config = config._replace(vocabulary_limit=None)
        full_result = run.get_result(full_config, "Answering with every word")
        body += _compare_vocabulary_sizes(config.vocabulary_limit, result, full_result)
        data["vocabulary"] = config.vocabulary_limit
        data["whole_vocabulary"] = _serialize_score(full_result.compute_score())
    if include_baselines:
        scores = run.score_baselines(config)
        table = _build_score_table(scores.items())
        body += [Heading("Linzen's baselines"), table, BASELINES_MESSAGE]
        data["baselines"] = {name: _serialize_score(score) for name, score in scores.items()}

    a, b, c, d = run.questions[0]
    footnotes = [LEGEND_MESSAGE, f"The first question is read as: {a} is to {b} as {c} is to {d}."]
    unknown_words = [word for word in run.questions.words if word not in run.vectors]
    data["unknown_words"] = unknown_words
    if unknown_words:
        examples = ", ".join(unknown_words[:MAX_DISPLAYED_UNKNOWN_WORDS])
        footnotes.append(f"Unknown words: {len(unknown_words):,}, starting with {examples}.")

    method_label = METHOD_LABELS[config.rule]
    chart = None
    if overall_score.answered:
        chart = _build_accuracy_chart(category_rows, f"Accuracy by {method_label}")
    return Reply(f"{set_name} by {method_label}", body, footnotes=footnotes, data=data, chart=chart)


def _score_subsets(
    result: BenchmarkResult, masks: Mapping[str, BoolArray]
) -> dict[str, AccuracyScore]:
    return {name: result.compute_score(mask) for name, mask in masks.items()}


def _format_score_summary(score: AccuracyScore) -> str:
    if not score.answered:
        return f"None of the {score.total:,} questions can be answered: each has an unknown word."
    low, high = score.confidence_interval
    return (
        f"{score.correct:,} right of {score.answered:,} answered: {score.accuracy:.1%} (95% "
        f"interval {low:.1%} to {high:.1%}). "
        f"Coverage: {score.coverage:.1%} of the {score.total:,} questions."
    )


def _compare_vocabulary_sizes(
    vocabulary_limit: int, limited_result: BenchmarkResult, full_result: BenchmarkResult
) -> list[Block]:
    """Separate the two effects of `vocabulary_limit`: fewer questions and fewer candidates."""
    subset_score = full_result.compute_score(limited_result.is_answered)
    rows = [
        ("every word", full_result.compute_score()),
        ("fewer asked", subset_score._replace(total=len(limited_result.is_answered))),
        ("fewer rivals", limited_result.compute_score()),
    ]
    return [
        Heading(f"That used only the first {vocabulary_limit:,} words"),
        _build_score_table(rows),
        "A small vocabulary flatters a score in two steps: it skips the questions with rare "
        "words, then it removes rivals to the right answer.",
    ]


def _abbreviate_category(category: str) -> str:
    return CATEGORY_ABBREVIATIONS.get(category) or re.sub(r"^gram\d*-(?=.)", "", category)


def _build_score_table(scores: Iterable[LabelledScore]) -> Table:
    rows = []
    for label, score in scores:
        accuracy_cells = ["", ""]
        if score.accuracy is not None:
            low, high = score.confidence_interval
            accuracy_cells = [f"{100 * score.accuracy:.1f}", f"{100 * low:.0f}–{100 * high:.0f}"]
        rows.append([label, *accuracy_cells, f"{score.coverage:.0%}"])
    return Table(["", "%", "95%", "cover"], rows, "<>>>")


def _serialize_score(score: AccuracyScore) -> dict[str, Any]:
    return {
        "correct": score.correct,
        "answered": score.answered,
        "total": score.total,
        "accuracy": score.accuracy,
        "interval": score.confidence_interval,
        "coverage": score.coverage,
    }


def _build_accuracy_chart(rows: list[LabelledScore], title: str) -> Chart:
    labels = [label for label, _ in rows]
    scores = [score for _, score in rows]
    counts = [f"{score.correct:,}/{score.answered:,}" for score in scores]

    def draw_figure(figure: Figure) -> None:
        axes = figure.subplots()
        percentages = np.array([100 * (score.accuracy or 0) for score in scores])
        intervals = [score.confidence_interval if score.answered else (0, 0) for score in scores]
        errors = abs(100 * np.transpose(intervals) - percentages)
        draw_bars(axes, labels, percentages, xerr=errors, color=LIGHT_BLUE, ecolor=TEXT_COLOUR)
        count_axis = axes.secondary_yaxis("right")
        count_axis.set_yticks(range(len(rows)), counts, size=10)
        count_axis.tick_params(length=0)
        axes.set(xlim=(0, 100), xticks=[0, 50, 100], xticklabels=["0", "50", "100%"], title=title)
        add_caption(figure, "Lines are 95% intervals. Counts are right/answered.")

    summary = ", ".join(f"{label} {count}" for label, count in zip(labels, counts, strict=True))
    alt_text = f"{title}, a bar for each category: {summary}."
    return Chart(alt_text, draw_figure, (5, 1.4 + 0.26 * len(rows)))
