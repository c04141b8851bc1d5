"""Named sets of questions: the built-in pack, and packs that staff import."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from random import Random
from typing import Any

import vectutor_data
from vectutor.errors import NotFoundError
from vectutor.features.questions.identity import match_fingerprints
from vectutor.features.questions.models import Question, QuestionKind, build_true_false_question

CONCEPTS_PACK_NAME = "concepts"
MAX_PACK_NAME_LENGTH = 50
MAX_SUGGESTED_NAMES = 30


class PackNotFoundError(NotFoundError):
    """The class has no pack called `name`."""

    def __init__(self, name: str, available_names: Sequence[str]) -> None:
        suggestions = ", ".join(available_names[:MAX_SUGGESTED_NAMES])
        super().__init__(f"There is no pack called “{name}”. Choose from: {suggestions}.")


@dataclass(frozen=True)
class QuestionPack:
    """Quizzes and assignments copy these questions, so a pack can be replaced at any time."""

    name: str
    questions: tuple[Question, ...]
    is_released: bool = False
    """Whether practice, which shows answer keys, may use the pack."""


def normalize_pack_name(name: str) -> str:
    """Fold case and hyphenate `name`. Commas are removed because they delimit lists of packs."""
    return "-".join(name.casefold().replace(",", " ").split())[:MAX_PACK_NAME_LENGTH]


def sample_questions(
    questions: Sequence[Question],
    count: int | None,
    seed: int,
    used_questions: Sequence[Question] = (),
) -> list[Question]:
    """Sample `count` questions, in pack order and with shuffled options.

    Duplicates of `used_questions` are selected only when no other question remains.
    """
    random = Random(seed)
    indices = random.sample(range(len(questions)), len(questions))
    indices.sort(key=lambda index: questions[index].has_duplicate_in(used_questions))
    return [questions[index].shuffle_options(random) for index in sorted(indices[:count])]


def inherit_question_ids(
    questions: Sequence[Question],
    previous_questions: Sequence[Question],
    related_questions: Sequence[Question] = (),
) -> tuple[Question, ...]:
    """Give each of `questions` the id of the question of which it is an edited copy.

    `previous_questions` is the version of the pack being replaced, and is matched leniently.
    `related_questions` come from elsewhere in the class, and match only by similar text.
    """
    known_ids = {question.id for question in (*previous_questions, *related_questions)}
    ids = {
        index: question.id for index, question in enumerate(questions) if question.id in known_ids
    }
    for candidates, is_same_pack in ((previous_questions, True), (related_questions, False)):
        claimed_ids = set(ids.values())
        unclaimed = [question for question in candidates if question.id not in claimed_ids]
        matches = match_fingerprints(
            {
                index: question.fingerprint
                for index, question in enumerate(questions)
                if index not in ids
            },
            [question.fingerprint for question in unclaimed],
            is_same_pack=is_same_pack,
        )
        ids.update((index, unclaimed[match].id) for index, match in matches.items())
    return tuple(
        replace(question, id=ids.get(index, question.id))
        for index, question in enumerate(questions)
    )


@cache
def load_concepts_pack() -> QuestionPack:
    """Load the built-in pack from the package data."""
    entries = vectutor_data.load_toml(f"packs/{CONCEPTS_PACK_NAME}")["questions"]
    questions = tuple(map(_parse_pack_entry, entries))
    return QuestionPack(CONCEPTS_PACK_NAME, questions, is_released=True)


def _parse_pack_entry(entry: Mapping[str, Any]) -> Question:
    kind = QuestionKind(entry["kind"])
    answer = entry["answer"]
    if kind is QuestionKind.TRUE_FALSE:
        question = build_true_false_question(entry["text"], is_true=answer)
    else:
        question = Question(
            kind,
            entry["text"],
            answers=tuple(answer) if kind is QuestionKind.WORD else (str(answer),),
            options=tuple(entry.get("options", ())),
            tolerance=str(entry.get("tolerance", 0)),
        )
    return replace(question, explanation=entry["explanation"], article=entry["article"])
