"""Resolves the axis options, and measures leans on the resulting axis."""

from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np

import vectutor_data
from vectutor.errors import InvalidOptionError, NotFoundError
from vectutor.features.words.options import AxisOptions
from vectutor.vectors.expressions import parse_list
from vectutor.vectors.lean import Axis
from vectutor.vectors.lean_scale import LeanScale, Verdict, get_lean_scale
from vectutor.vectors.table import WordVectors
from vectutor.vectors.terms import WordExpression
from vectutor.vectors.word_parsing import parse_words

DEFAULT_AXIS_NAME = "gender"
MAX_ANCHOR_WORDS = 30

_get_named_axis = cache(Axis.named)


class BiasMeasurement(NamedTuple):
    """The parsed input and its verdicts, both keyed by each item's reading."""

    items: dict[str, WordExpression]
    verdicts: dict[str, Verdict]
    scale: LeanScale
    notes: list[str]
    """How the input was read, and which anchor words the model lacks."""

    @classmethod
    def from_options(cls, vectors: WordVectors, words: str, options: AxisOptions) -> Self:
        """Parse `words` and measure them on the axis that `options` select."""
        expressions, notes = parse_list(words, vectors.vocabulary)
        name = options.get("axis") or DEFAULT_AXIS_NAME
        axis = resolve_axis(vectors, name, options.get("towards"), options.get("against"))
        scale = get_lean_scale(vectors, axis)
        if scale.axis != axis and (
            missing := [word for word in axis.positive + axis.negative if word not in vectors]
        ):
            notes = [*notes, f"Anchors left out, since the model lacks them: {', '.join(missing)}."]
        items = {str(expression): expression for expression in expressions}
        if all(item.word for item in expressions):  # stored rows already have length 1
            rows = vectors.vectors(list(items))
        else:
            rows = np.array([item.compute_unit_vector(vectors) for item in items.values()])
        verdicts = dict(zip(items, scale.judge_vectors(rows, list(items)), strict=True))
        return cls(items, verdicts, scale, notes)

    @property
    def leans(self) -> dict[str, float]:
        """The lean of each item."""
        return {label: verdict.lean for label, verdict in self.verdicts.items()}

    def serialize_results(self) -> list[dict[str, Any]]:
        """Return the `results` of `--json`."""
        results = []
        for label, verdict in self.verdicts.items():
            result: dict[str, Any] = {
                "word": label,
                "score": verdict.lean,
                "percentile": verdict.percentile,
                "side": verdict.side,
                "anchor_of": verdict.anchor_of,
                "place": self.scale.baseline.rank_among_professions(label, verdict.lean).rank,
            }
            if verdict.leave_one_out_range:
                result["without_one_anchor"] = verdict.leave_one_out_range
            results.append(result)
        return results


def resolve_axis(vectors: WordVectors, name: str, towards: str | None, against: str | None) -> Axis:
    """Return the custom axis of `towards` and `against`, or else the predefined axis `name`."""
    if not towards and not against:
        return _get_named_axis(name)
    if not towards or not against:
        raise InvalidOptionError(
            "A custom axis needs both towards and against, such as "
            "towards:rich wealthy against:poor needy"
        )
    return parse_custom_axis(vectors, towards, against)


def parse_custom_axis(vectors: WordVectors, towards: str, against: str) -> Axis:
    """Return the axis from the words of `against` to the words of `towards`."""
    positive = tuple(dict.fromkeys(parse_words(towards, vectors.vocabulary, MAX_ANCHOR_WORDS)))
    negative = tuple(dict.fromkeys(parse_words(against, vectors.vocabulary, MAX_ANCHOR_WORDS)))
    if shared_words := set(positive) & set(negative):
        raise InvalidOptionError(
            f"The word {min(shared_words)} is at both ends of the axis. Remove it from one."
        )
    return Axis(positive[0], negative[0], positive, negative)


def preload_lean_scales(vectors: WordVectors) -> None:
    """Cache the scale of each predefined axis whose poles `vectors` knows."""
    for name in vectutor_data.load_toml("words/bias")["axes"]:
        with suppress(NotFoundError):
            get_lean_scale(vectors, Axis.named(name))
