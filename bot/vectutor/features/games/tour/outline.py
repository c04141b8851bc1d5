"""The order of the tour's steps."""

from collections.abc import Callable
from typing import NamedTuple

from vectutor.core.request import Request
from vectutor.features.games.tour import (
    bias_steps,
    cosine_steps,
    encoder_steps,
    training_steps,
    word_steps,
)
from vectutor.features.games.tour.step import StepContent


class Step(NamedTuple):
    """A step's title, and the function that computes its content."""

    title: str
    build_content: Callable[[Request], StepContent]


STEPS = {
    "cosine": Step("Cosine by hand", cosine_steps.build_cosine_step),
    "length": Step("Length", cosine_steps.build_length_step),
    "neighbours": Step("Neighbours", word_steps.build_neighbour_step),
    "opposites": Step("Opposites", word_steps.build_opposite_step),
    "analogy": Step("Analogies", word_steps.build_analogy_step),
    "inputs": Step("Excluded inputs", word_steps.build_excluded_inputs_step),
    "bias": Step("Bias", bias_steps.build_bias_step),
    "noise": Step("Bias or noise", bias_steps.build_noise_step),
    "training": Step("Training", training_steps.build_training_step),
    "context": Step("Context", encoder_steps.build_context_step),
    "search": Step("Search", encoder_steps.build_search_step),
}
"""The keys are stored in `tour_predictions` and in buttons, so they must not change."""
