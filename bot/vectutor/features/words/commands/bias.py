"""/bias: how far words lean towards one end of an axis."""

from vectutor.core.command import QueueName, define_command
from vectutor.core.reply import Reply
from vectutor.core.request import Request
from vectutor.core.word_notices import build_rare_word_notices
from vectutor.core.word_options import ModelOption
from vectutor.features.words.axes import DEFAULT_AXIS_NAME, BiasMeasurement
from vectutor.features.words.follow_ups import build_follow_up_buttons
from vectutor.features.words.options import (
    AgainstOption,
    AxisNameOption,
    AxisOptions,
    BiasWordsOption,
    TowardsOption,
)
from vectutor.features.words.views.bias import list_definitions, render_measurement


@define_command(
    "bias",
    "See which way a word leans, such as by gender",
    logged=True,
    allows_subwords=True,
    queue=QueueName.WORDS,
)
def measure_bias(
    request: Request,
    words: BiasWordsOption,
    axis: AxisNameOption = "gender",
    towards: TowardsOption = None,
    against: AgainstOption = None,
    model: ModelOption = None,
) -> Reply:
    """Measure the lean of each of `words` on `axis`, or from `against` to `towards`."""
    vectors = request.get_vectors(model)
    axis_options = AxisOptions(axis=axis, towards=towards, against=against)
    measurement = BiasMeasurement.from_options(vectors, words, axis_options)
    options = {
        "words": words,
        "axis": None if axis == DEFAULT_AXIS_NAME else axis,
        "towards": towards,
        "against": against,
    }
    input_words = [word for item in measurement.items.values() for word in item.words]
    notices = build_rare_word_notices(vectors, input_words, "bias", {**options, "model": model})
    scale = measurement.scale
    axis_title = "Your own" if towards else axis.capitalize()
    return Reply(
        f"{axis_title} lean of {', '.join(measurement.items)}",
        [*measurement.notes, *notices.lines, *render_measurement(measurement)],
        footnotes=list_definitions(scale),
        data={
            "results": measurement.serialize_results(),
            "band": scale.baseline.object_range,
            "towards": scale.axis.positive,
            "against": scale.axis.negative,
            "ends": {"towards": scale.positive_end, "against": scale.negative_end},
            "pair_correlation": scale.pair_correlation and scale.pair_correlation._asdict(),
        },
        buttons=[*notices.buttons, *build_follow_up_buttons("bias", model, **options)],
    )
