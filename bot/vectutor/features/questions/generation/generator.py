"""Deterministic generation of question sets from a model and a seed."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from random import Random

from vectutor.errors import NotFoundError
from vectutor.features.questions.generation.topics import TOPICS
from vectutor.features.questions.generation.word_pool import InsufficientVocabularyError, WordPool
from vectutor.features.questions.models import Question
from vectutor.vectors.table import WordVectors

MAX_GENERATION_ATTEMPTS = 200


def generate_questions(
    vectors: WordVectors,
    count: int,
    seed: int | str,
    topics: Sequence[str] = tuple(TOPICS),
    is_hidden: Callable[[str], bool] = lambda word: False,
) -> list[Question]:
    """Generate `count` distinct questions with shuffled options, round-robin over `topics`.

    A topic that `vectors` cannot supply is skipped. Words that match `is_hidden` are excluded.
    """
    for topic in topics:
        if topic not in TOPICS:
            raise NotFoundError(f"There is no topic “{topic}”. Choose from {', '.join(TOPICS)}.")
    return sample_distinct_questions(WordPool(vectors, is_hidden), count, seed, topics)


def sample_distinct_questions(
    pool: WordPool,
    count: int,
    seed: int | str,
    topics: Sequence[str],
    existing: Iterable[Question] = (),
) -> list[Question]:
    """Generate questions as `generate_questions` does, on other words than those in `existing`."""
    random = Random(seed)
    # Two questions about the same set of words would reveal each other's answers.
    used_word_sets = {frozenset(question.words) for question in existing}
    questions: list[Question] = []
    topic_queue = deque(topics)
    while topic_queue and len(questions) < count:
        topic = topic_queue.popleft()
        for _ in range(MAX_GENERATION_ATTEMPTS):
            question = generate_question(pool, topic, random)
            if question and frozenset(question.words) not in used_word_sets:
                used_word_sets.add(frozenset(question.words))
                questions.append(question)
                topic_queue.append(topic)
                break
    if len(questions) < count:
        raise InsufficientVocabularyError(
            f"{pool.vectors.name} gives only {len(questions)} unambiguous questions of that "
            f"kind, and {count} were requested. Ask for fewer, or for another kind."
        )
    return questions


def generate_question(pool: WordPool, topic: str, random: Random) -> Question | None:
    """Sample one question on `topic`, or return None if the sample has no unambiguous answer."""
    question = TOPICS[topic](pool, random)
    if question is None:
        return None
    return replace(question, topic=topic, model=pool.vectors.name).shuffle_options(random)
