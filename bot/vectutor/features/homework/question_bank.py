"""Supplies the generated questions of an assignment, quickly enough for a whole class at once."""

from collections.abc import Collection, Iterable
from random import Random
from threading import Condition

from cachetools import TTLCache, cached

from vectutor.core.word_filter import WordFilter
from vectutor.features.homework.models import Assignment
from vectutor.features.questions.generation.generator import sample_distinct_questions
from vectutor.features.questions.generation.word_pool import WordPool
from vectutor.features.questions.models import Question
from vectutor.vectors.table import WordVectors

VARIANT_COUNT = 60
"""Per item. Each student draws every item's variant independently."""
MAX_CACHED_BANKS = 8
BANK_TTL_SECONDS = 3600


class QuestionBank:
    """The variants of an assignment's generated items, each generated when first drawn."""

    def __init__(self, assignment: Assignment, pool: WordPool) -> None:
        self._seed = assignment.seed
        self._topics = {item.number: item.topic for item in assignment.items if item.topic}
        self._pool = pool
        self._variants: dict[tuple[int, int], Question] = {}

    def draw_question(
        self, item_number: int, user_id: int, existing: Collection[Question]
    ) -> Question:
        """Return the question of `user_id` for an item, on other words than their `existing`."""
        seed = f"{self._seed} {item_number} user {user_id}"
        random = Random(seed)
        key = (item_number, random.randrange(VARIANT_COUNT))
        if key not in self._variants:
            self._variants[key] = self._generate_question(item_number, f"{self._seed} {key}")
        question = self._variants[key]
        if any(set(question.words) == set(other.words) for other in existing):
            return self._generate_question(item_number, seed, existing)
        return question.shuffle_options(random)

    def _generate_question(
        self, item_number: int, seed: str, existing: Iterable[Question] = ()
    ) -> Question:
        """Generate on the item's topic or, if that is exhausted, on another item's."""
        topics = dict.fromkeys([self._topics[item_number], *self._topics.values()])
        return sample_distinct_questions(self._pool, 1, seed, list(topics), existing)[0]


@cached(
    TTLCache(MAX_CACHED_BANKS, BANK_TTL_SECONDS),
    key=lambda assignment, _vectors, word_filter: (assignment.seed, word_filter),
    condition=Condition(),
)
def get_question_bank(
    assignment: Assignment, vectors: WordVectors, word_filter: WordFilter
) -> QuestionBank:
    """Return the bank that all students of `assignment` share."""
    return QuestionBank(assignment, WordPool(vectors, word_filter.has_masked_word))
