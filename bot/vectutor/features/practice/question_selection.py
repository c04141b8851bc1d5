"""Selection of a student's next practice question."""

import re
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from vectutor.core.request import Request
from vectutor.db import Connection
from vectutor.errors import InvalidStateError, NotFoundError
from vectutor.features.homework.repository.assignments import list_locked_homework_questions
from vectutor.features.practice.models import StudentKey, choose_subject, get_subject
from vectutor.features.practice.repository import get_history
from vectutor.features.questions.generation.generator import generate_questions
from vectutor.features.questions.generation.topics import TOPICS
from vectutor.features.questions.generation.word_pool import InsufficientVocabularyError
from vectutor.features.questions.models import Question
from vectutor.features.questions.options import GENERATED_SOURCE_NAME, list_source_names
from vectutor.features.questions.packs import MAX_SUGGESTED_NAMES, normalize_pack_name
from vectutor.features.questions.repository import list_pack_names, load_pack
from vectutor.features.quiz.repository.quizzes import list_locked_quiz_questions

MAX_SELECTION_ATTEMPTS = 20
TOPIC_SYNONYM_PATTERNS = {
    "analogy": "analogies|arithmetic",
    "neighbour": "neighbou?rs?|nearest(-neighbou?rs?)?|similar",
    "odd-one-out": "odd|outliers?",
    "closer-pair": "pairs?|compare|similarity|antonyms?",
    "cosine": "cosines|cosine-similarity",
    "lean": "leans|(gender-)?bias(es)?|stereotypes?|fairness",
}


class SelectedQuestion(NamedTuple):
    """A question, and the subject under which its result is recorded."""

    subject: str
    question: Question


def select_next_question(request: Request, source: str | None) -> SelectedQuestion:
    """Select an unlocked question from the pack or topic `source`, or from any if it is None."""
    with request.database.read() as connection:
        locked_questions = list_locked_questions(connection, request)
        history = get_history(connection, StudentKey(request.server_id, request.user_id))
        pack_questions = _load_pack_questions(connection, request, source, locked_questions)
    topics = [topic for topic in TOPICS if source in (None, GENERATED_SOURCE_NAME, topic)]
    random = Random()
    for _ in range(MAX_SELECTION_ATTEMPTS):
        groups = [group for group in (topics, list(pack_questions)) if group]
        if not groups:
            break
        subject = choose_subject(groups, history, random)
        if subject in pack_questions:
            return SelectedQuestion(subject, pack_questions[subject].shuffle_options(random))
        try:
            question = _generate_topic_question(request, subject, seed=random.getrandbits(64))
        except InsufficientVocabularyError:
            topics.remove(subject)
            continue
        if not question.has_duplicate_in(locked_questions):
            return SelectedQuestion(subject, question)
    raise InvalidStateError(
        "No question on that topic is available for practice now. Try /practice without a topic."
    )


def list_locked_questions(connection: Connection, request: Request) -> list[Question]:
    """Return the questions whose keys practice must hide because a quiz or homework uses them."""
    return [
        *list_locked_quiz_questions(connection, request.server_id),
        *list_locked_homework_questions(connection, request.server_id, request.now),
    ]


def resolve_source(request: Request, text: str) -> str:
    """Return the released pack or topic that `text` names, by a synonym or a unique part."""
    name = normalize_pack_name(text)
    source_names = list_source_names(request, released_only=True)
    if name in source_names:
        return name
    matches = [
        topic for topic, pattern in TOPIC_SYNONYM_PATTERNS.items() if re.fullmatch(pattern, name)
    ] or [source for source in source_names if name in source.split("-")]
    if len(matches) != 1:
        suggestions = ", ".join(source_names[:MAX_SUGGESTED_NAMES])
        raise NotFoundError(f"There is no practice topic called “{name}”. Try {suggestions}.")
    return matches[0]


def _load_pack_questions(
    connection: Connection,
    request: Request,
    source: str | None,
    locked_questions: Sequence[Question],
) -> dict[str, Question]:
    """Return, by subject, the unlocked questions of the released packs that match `source`."""
    return {
        get_subject(question): question
        for name in list_pack_names(connection, request.server_id, released_only=True)
        if source in (None, name)
        for question in load_pack(connection, request.server_id, name).questions
        if not question.is_poll and not question.has_duplicate_in(locked_questions)
    }


def _generate_topic_question(request: Request, topic: str, seed: int) -> Question:
    is_hidden = request.class_settings.word_filter.has_masked_word
    (question,) = generate_questions(request.get_vectors(), 1, seed, [topic], is_hidden)
    return question
