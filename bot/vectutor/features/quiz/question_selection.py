"""Selection of a quiz's questions from a pack or from the generator."""

from collections.abc import Sequence
from typing import NamedTuple

from vectutor.core.formatting import format_count
from vectutor.core.request import Request
from vectutor.errors import InvalidStateError, LimitExceededError
from vectutor.features.questions.generation.generator import generate_questions
from vectutor.features.questions.generation.topics import TOPICS
from vectutor.features.questions.generation.word_pool import InsufficientVocabularyError
from vectutor.features.questions.models import Question
from vectutor.features.questions.options import GENERATED_SOURCE_NAME, list_source_names
from vectutor.features.questions.packs import (
    CONCEPTS_PACK_NAME,
    PackNotFoundError,
    normalize_pack_name,
    sample_questions,
)
from vectutor.features.questions.repository import load_pack

DEFAULT_QUESTION_COUNT = 5
MAX_QUIZ_QUESTIONS = 100


class QuestionSelection(NamedTuple):
    """The questions of a new quiz, with its default title and any notices for the instructor."""

    title: str
    questions: Sequence[Question]
    notices: Sequence[str] = ()


def select_questions(
    request: Request, source: str | None, count: int | None, seed: int
) -> QuestionSelection:
    """Select `count` questions from `source`, which names a pack or a generated topic.

    Without a `source`, generate them, or use the built-in pack if the model has too few words.
    """
    name = normalize_pack_name(source or GENERATED_SOURCE_NAME)
    if name != GENERATED_SOURCE_NAME and name not in TOPICS:
        return _select_pack_questions(request, name, count, seed)
    try:
        questions = generate_questions(
            request.get_vectors(),
            count or DEFAULT_QUESTION_COUNT,
            seed,
            topics=[name] if name in TOPICS else list(TOPICS),
            is_hidden=request.class_settings.word_filter.has_masked_word,
        )
    except InsufficientVocabularyError:
        if source:
            raise
        return _select_pack_questions(request, CONCEPTS_PACK_NAME, count, seed, choices_only=True)
    return QuestionSelection("predictions" if name == GENERATED_SOURCE_NAME else name, questions)


def _select_pack_questions(
    request: Request, name: str, count: int | None, seed: int, *, choices_only: bool = False
) -> QuestionSelection:
    """Exclude the questions of unfinished homework, whose keys a reveal would publish."""
    source_names = list_source_names(request)
    if name not in source_names:
        raise PackNotFoundError(name, source_names)
    with request.database.read() as connection:
        pack = load_pack(connection, request.server_id, name)
        locked = [
            question
            for hooks in request.app.registry.hooks
            for question in hooks.list_locked_questions(connection, request.server_id, request.now)
        ]
    candidates = [question for question in pack.questions if question.options or not choices_only]
    unlocked = [question for question in candidates if not question.has_duplicate_in(locked)]
    if not unlocked:
        raise InvalidStateError(
            f"Homework that has not closed asks every question of {name}, and a quiz would show "
            "its keys. Choose another pack, or wait until it has closed for everyone."
        )
    count = count or (DEFAULT_QUESTION_COUNT if name == CONCEPTS_PACK_NAME else len(candidates))
    if count > MAX_QUIZ_QUESTIONS:
        raise LimitExceededError(
            f"{name} has {count} questions. Give a count of up to {MAX_QUIZ_QUESTIONS}."
        )
    notices = []
    omitted_count = min(count, len(candidates)) - len(unlocked)
    if omitted_count > 0:
        notices.append(
            f"Left out, because homework has not closed: {format_count(omitted_count, 'question')}."
        )
    return QuestionSelection(name, sample_questions(unlocked, count, seed), notices)
