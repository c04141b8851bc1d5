"""The buttons under /bias."""

from dataclasses import replace
from typing import Unpack

from vectutor.core.command import QueueName
from vectutor.core.follow_ups import WordScores, run_on_each_model
from vectutor.core.plots import build_label_formatter
from vectutor.core.reply import Block, Reply
from vectutor.core.request import Request
from vectutor.core.word_options import ModelOption
from vectutor.features.words.axes import BiasMeasurement
from vectutor.features.words.follow_ups import define_follow_up
from vectutor.features.words.options import AxisOptions, BiasWordsOption
from vectutor.features.words.views.bias import build_lean_table, describe_verdicts, get_caution
from vectutor.features.words.views.bias_chart import build_bias_chart, describe_bias_chart
from vectutor.features.words.views.bias_explanation import render_bias_explanation
from vectutor.features.words.views.python_script import (
    format_score_statements,
    format_vector_code,
    render_python_script,
)
from vectutor.vectors.table import WordVectors

MODELS_MESSAGE = (
    "pct is the percentile among each model's own common words. A lean describes a model's "
    "training text, and says nothing about any person."
)


@define_follow_up("bias", "draw", "Draw a word's lean among the professions")
def draw_bias(
    request: Request,
    words: BiasWordsOption,
    model: ModelOption = None,
    **axis_options: Unpack[AxisOptions],
) -> Reply:
    """Plot the leans of `words` among those of the professions."""
    measurement = BiasMeasurement.from_options(request.get_vectors(model), words, axis_options)
    return Reply(
        f"{', '.join(measurement.leans)} among the professions",
        [
            *measurement.notes,
            describe_bias_chart(measurement.scale),
            *describe_verdicts(measurement),
            get_caution(measurement.scale.axis),
        ],
        data={"results": measurement.serialize_results()},
        chart=build_bias_chart(measurement, build_label_formatter(request)),
    )


@define_follow_up("bias", "explain", "Explain a word's lean")
def explain_bias(
    request: Request,
    words: BiasWordsOption,
    model: ModelOption = None,
    **axis_options: Unpack[AxisOptions],
) -> Reply:
    """Show the cosines behind the leans of `words`."""
    vectors = request.get_vectors(model)
    measurement = BiasMeasurement.from_options(vectors, words, axis_options)
    return render_bias_explanation(vectors, measurement)


@define_follow_up("bias", "models", "Measure a lean on every model", queue=QueueName.LOADING)
def compare_bias_models(
    request: Request, words: BiasWordsOption, **axis_options: Unpack[AxisOptions]
) -> Reply:
    """Measure the leans of `words` in every model."""

    def run_query(vectors: WordVectors) -> tuple[Block, WordScores]:
        measurement = BiasMeasurement.from_options(vectors, words, axis_options)
        table = build_lean_table(measurement.verdicts, has_sides=True)
        return table, list(measurement.leans.items())

    reply = run_on_each_model(request, "The same lean, model by model", run_query)
    return replace(reply, body=[*reply.body, MODELS_MESSAGE])


@define_follow_up("bias", "python", "Measure a lean in Python")
def show_bias_script(
    request: Request,
    words: BiasWordsOption,
    model: ModelOption = None,
    **axis_options: Unpack[AxisOptions],
) -> Reply:
    """Show a script that reproduces the leans of `words`."""
    vectors = request.get_vectors(model)
    measurement = BiasMeasurement.from_options(vectors, words, axis_options)
    axis = measurement.scale.axis
    statements = [
        f"plus = {list(axis.positive)}",
        f"minus = {list(axis.negative)}",
        "def mean_cos(x, anchors):",
        "    return np.mean([x @ v(a) for a in anchors]) / np.linalg.norm(x)",
    ]
    for label, lean in measurement.leans.items():
        statements.append(f"x = {format_vector_code(measurement.items[label])}")
        statements += format_score_statements("mean_cos(x, plus) - mean_cos(x, minus)", lean)
    title = f"The lean of {', '.join(measurement.items)}, in Python"
    return render_python_script(request, vectors, title, statements)
