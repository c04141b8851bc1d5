"""Storage of question packs."""

from dataclasses import replace

from sqlalchemy import Connection, select

from vectutor.db.schema import upsert_rows
from vectutor.errors import InvalidOptionError, LimitExceededError
from vectutor.features.questions.models import Question
from vectutor.features.questions.packs import (
    CONCEPTS_PACK_NAME,
    PackNotFoundError,
    QuestionPack,
    inherit_question_ids,
    load_concepts_pack,
    normalize_pack_name,
)
from vectutor.features.questions.tables import packs

MAX_PACKS = 200


def list_pack_names(
    connection: Connection, server_id: int, *, released_only: bool = False
) -> list[str]:
    """Return the name of the built-in pack, then the sorted names of the class's packs."""
    query = select(packs.c.name).filter_by(server_id=server_id).order_by(packs.c.name)
    if released_only:
        query = query.filter_by(released=True)
    return [CONCEPTS_PACK_NAME, *connection.scalars(query)]


def find_pack(connection: Connection, server_id: int, name: str) -> QuestionPack | None:
    """Return the pack called `name`, or None if there is none."""
    name = normalize_pack_name(name)
    if name == CONCEPTS_PACK_NAME:
        return load_concepts_pack()
    row = connection.execute(select(packs).filter_by(server_id=server_id, name=name)).first()
    if row is None:
        return None
    # No response is graded against a pack's own copy, so it always uses the current rules.
    questions = tuple(
        replace(Question.from_json(serialized), uses_literal_matching=False)
        for serialized in row.questions
    )
    return QuestionPack(name, questions, row.released)


def load_pack(connection: Connection, server_id: int, name: str) -> QuestionPack:
    """Return the pack called `name`, or raise `PackNotFoundError`."""
    pack = find_pack(connection, server_id, name)
    if pack is None:
        raise PackNotFoundError(normalize_pack_name(name), list_pack_names(connection, server_id))
    return pack


def save_pack(connection: Connection, server_id: int, pack: QuestionPack) -> None:
    """Insert `pack`, or replace the pack of the same name. Edited questions keep their ids."""
    if pack.name == CONCEPTS_PACK_NAME:
        raise InvalidOptionError(
            f"“{CONCEPTS_PACK_NAME}” is the built-in pack and is read-only. Give another name."
        )
    if len({*list_pack_names(connection, server_id), pack.name}) > MAX_PACKS:
        raise LimitExceededError(
            f"A class can store {MAX_PACKS} packs. Remove one from /quiz packs."
        )
    previous_pack = find_pack(connection, server_id, pack.name)
    questions = pack.questions
    if previous_pack:
        questions = inherit_question_ids(questions, previous_pack.questions)
    row = {
        "server_id": server_id,
        "name": pack.name,
        "released": pack.is_released,
        "questions": [question.to_json() for question in questions],
    }
    upsert_rows(connection, packs, row)


def delete_pack(connection: Connection, server_id: int, name: str) -> QuestionPack:
    """Delete the pack called `name` and return it."""
    pack = load_pack(connection, server_id, name)
    if pack.name == CONCEPTS_PACK_NAME:
        raise InvalidOptionError(f"“{CONCEPTS_PACK_NAME}” is built in and cannot be removed.")
    connection.execute(packs.delete().filter_by(server_id=server_id, name=pack.name))
    return pack
