"""The table of topics for generated questions.

Each generator samples once, and returns None unless the model's answer leads by a clear margin.
"""

from collections.abc import Callable
from random import Random

from vectutor.features.questions.generation import analogies, bias, similarity
from vectutor.features.questions.generation.word_pool import WordPool
from vectutor.features.questions.models import Question

QuestionGenerator = Callable[[WordPool, Random], Question | None]

TOPICS: dict[str, QuestionGenerator] = {
    "analogy": analogies.generate_analogy_question,
    "neighbour": similarity.generate_neighbour_question,
    "odd-one-out": similarity.generate_odd_one_out_question,
    "closer-pair": similarity.generate_closer_pair_question,
    "cosine": similarity.generate_cosine_question,
    "lean": bias.generate_lean_question,
    "inputs-allowed": analogies.generate_inputs_allowed_question,
}
