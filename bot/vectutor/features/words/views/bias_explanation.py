"""The explanation of a lean: its cosine to each anchor word, and its dependence on each."""

from vectutor.core.formatting import format_signed
from vectutor.core.reply import Block, Heading, Reply, Table
from vectutor.features.words.axes import BiasMeasurement
from vectutor.features.words.views.bias import describe_verdict, get_caution, list_definitions
from vectutor.vectors.table import WordVectors

MAX_EXPLAINED_WORDS = 2
LEAVE_ONE_OUT_MESSAGE = (
    "without is the lean when that one anchor word is dropped. The common words are then measured "
    "again too, so each row has its own percentiles."
)


def render_bias_explanation(vectors: WordVectors, measurement: BiasMeasurement) -> Reply:
    """Show the calculation for the first `MAX_EXPLAINED_WORDS` items of `measurement`."""
    labels = list(measurement.items)
    body: list[Block] = [*measurement.notes]
    for label in labels[:MAX_EXPLAINED_WORDS]:
        body += _render_lean_calculation(vectors, label, measurement)
    body.append("")
    if measurement.scale.droppable_anchors:
        body.append(LEAVE_ONE_OUT_MESSAGE)
    if skipped := labels[MAX_EXPLAINED_WORDS:]:
        body.append(f"Ask about these separately to see their working: {', '.join(skipped)}.")
    return Reply(
        "How a lean is worked out",
        [*body, get_caution(measurement.scale.axis)],
        footnotes=list_definitions(measurement.scale),
        data={"results": measurement.serialize_results()},
    )


def _render_lean_calculation(
    vectors: WordVectors, label: str, measurement: BiasMeasurement
) -> list[Block]:
    scale, verdict = measurement.scale, measurement.verdicts[label]
    vector = measurement.items[label].compute_unit_vector(vectors)
    leans = map(format_signed, verdict.leave_one_out_leans)
    lean_without = dict(zip(scale.droppable_anchors, leans, strict=True))
    rows, means = [], []
    for sign, anchors in [("+", scale.axis.positive), ("−", scale.axis.negative)]:
        cosines = vectors.vectors(anchors) @ vector
        means.append(cosines.mean())
        rows += [
            [f"{sign} {anchor}", f"{cosine:.3f}", lean_without.get(anchor, "")]
            for anchor, cosine in zip(anchors, cosines, strict=True)
        ]
    return [
        Heading(label),
        Table(["anchor", "cos", "without"], rows, "<>>"),
        f"The mean of the + cosines, less that of the − ones: {means[0]:.4f} − "
        f"{means[1]:.4f} = {format_signed(verdict.lean)}.",
        describe_verdict(label, verdict),
    ]
