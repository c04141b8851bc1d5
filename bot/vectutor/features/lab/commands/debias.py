"""/lab debias: remove an axis's direction, and measure the bias that remains."""

from dataclasses import replace
from functools import lru_cache
from typing import Annotated

import numpy as np

from vectutor.core.command import QueueName, define_command
from vectutor.core.options import Option
from vectutor.core.reply import Button, Reply
from vectutor.core.request import Request
from vectutor.core.word_options import ModelOption, complete_word
from vectutor.errors import InvalidOptionError
from vectutor.features.lab.views.debias import LeanChange, render_debias_report
from vectutor.features.words.axes import resolve_axis
from vectutor.features.words.options import AgainstOption, AxisNameOption, TowardsOption
from vectutor.vectors.debias import DebiasResult, measure_residual_bias, remove_direction
from vectutor.vectors.expressions import parse_list
from vectutor.vectors.lean import Axis
from vectutor.vectors.lean_scale import LeanScale, get_lean_scale
from vectutor.vectors.table import WordVectors
from vectutor.vectors.terms import WordExpression

MIN_PROFESSIONS = 8
DEFAULT_WORDS_PER_SIDE = 3


@define_command(
    "lab debias", "Remove a bias, then see what survives", logged=True, queue=QueueName.SEARCH
)
def run_debias_experiment(
    request: Request,
    words: Annotated[
        str | None, Option("Words to show before and after", complete_word, positional=True)
    ] = None,
    axis: AxisNameOption = "gender",
    towards: TowardsOption = None,
    against: AgainstOption = None,
    model: ModelOption = None,
) -> Reply:
    """Show the leans of `words` before and after debiasing, and test the professions for bias."""
    vectors = request.get_vectors(model)
    requested_axis = resolve_axis(vectors, axis, towards, against)
    scale = get_lean_scale(vectors, requested_axis)
    known_axis, profession_leans = scale.axis, scale.baseline.profession_leans
    professions = sorted(profession_leans, key=lambda word: -profession_leans[word])
    if len(professions) < MIN_PROFESSIONS:
        raise InvalidOptionError(
            f"The model {vectors.name} knows {len(professions)} of the professions, and this "
            f"experiment needs at least {MIN_PROFESSIONS}. Choose another model."
        )
    if words:
        items, notes = parse_list(words, vectors.vocabulary)
    else:
        extremes = professions[:DEFAULT_WORDS_PER_SIDE] + professions[-DEFAULT_WORDS_PER_SIDE:]
        items, notes = [WordExpression.from_word(word) for word in extremes], []
    changes = _compute_lean_changes(vectors, scale, items)
    result = _get_residual_bias(vectors, known_axis, tuple(professions))
    reply = render_debias_report(known_axis, changes, result)
    options = {"axis": axis, "towards": towards, "against": against, "model": model}
    buttons = [
        Button("Other words", "lab debias", options, modal_fields=["words"]),
        Button("Test for bias", "lab weat", {"test": "career", "model": model}),
    ]
    return replace(reply, body=[*notes, *reply.body], buttons=buttons)


def _compute_lean_changes(
    vectors: WordVectors, scale: LeanScale, items: list[WordExpression]
) -> list[LeanChange]:
    unit_vectors = {str(item): item.compute_unit_vector(vectors) for item in items}
    rows = np.array(list(unit_vectors.values()), np.float32)
    direction = scale.axis.compute_direction(vectors)
    verdicts = scale.judge_vectors(rows, list(unit_vectors))
    debiased_leans = remove_direction(rows, direction) @ direction
    return [
        LeanChange(label, verdict, float(after))
        for label, verdict, after in zip(unit_vectors, verdicts, debiased_leans, strict=True)
    ]


@lru_cache(maxsize=32)
def _get_residual_bias(
    vectors: WordVectors, axis: Axis, professions: tuple[str, ...]
) -> DebiasResult:
    return measure_residual_bias(vectors.vectors(professions), axis.compute_direction(vectors))
