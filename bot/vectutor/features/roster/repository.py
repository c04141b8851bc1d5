"""Storage of the roster. Graded work is keyed by Discord account, so no change here loses any."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import count

from sqlalchemy import Connection, func, select

from vectutor.core.query_log import get_student_names
from vectutor.db.schema import upsert_rows
from vectutor.errors import InvalidStateError, LimitExceededError
from vectutor.features.roster.codes import generate_code, normalize_code
from vectutor.features.roster.matching import match_people, merge_person
from vectutor.features.roster.models import Person, PersonChange, RosterDiff, RosterEntry
from vectutor.features.roster.tables import roster, wrong_codes

MAX_CODE_ATTEMPTS = 5
CODE_ATTEMPT_WINDOW = timedelta(hours=1)


def get_display_names(connection: Connection, server_id: int) -> dict[int, str]:
    """Map each user id to its roster name if it is linked, and otherwise to its Discord name."""
    roster_names = {
        entry.user_id: entry.person.display_name
        for entry in list_roster_entries(connection, server_id)
        if entry.user_id is not None
    }
    return get_student_names(connection, server_id) | roster_names


def get_linked_people(connection: Connection, server_id: int) -> dict[int, Person]:
    """Map each linked user id to the student's name, ids and sections."""
    entries = list_roster_entries(connection, server_id)
    return {entry.user_id: entry.person for entry in entries if entry.user_id is not None}


def list_roster_entries(
    connection: Connection, server_id: int, **filters: object
) -> list[RosterEntry]:
    """Return the entries of a class whose columns equal `filters`, in order of import."""
    query = select(roster).filter_by(server_id=server_id, **filters).order_by(roster.c.entry)
    return [
        RosterEntry(
            number=row["entry"],
            person=Person.from_row(row),
            is_enrolled=row["enrolled"],
            code=row["code"],
            user_id=row["user_id"],
        )
        for row in connection.execute(query).mappings()
    ]


def update_roster(
    connection: Connection,
    server_id: int,
    people: Sequence[Person],
    *,
    drop_unlisted: bool,
    max_drop_count: int | None = None,
) -> RosterDiff:
    """Enrol `people`, and with `drop_unlisted` drop every other student.

    Nothing is saved if that would drop more than `max_drop_count` students.

    A dropped entry keeps its link, which applies again if a later import lists the student.
    """
    existing = list_roster_entries(connection, server_id)
    matches = match_people(people, [entry.person for entry in existing])
    unused_numbers = count(max((entry.number for entry in existing), default=0) + 1)
    diff = RosterDiff()
    updated_entries = []
    for index, person in enumerate(people):
        if index in matches:
            old = existing[matches[index]]
        else:
            old = RosterEntry(next(unused_numbers), person, is_enrolled=False)
        new = replace(old, person=merge_person(old.person, person), is_enrolled=True)
        updated_entries.append(new)
        if not old.is_enrolled:
            diff.added.append(new.person)
        elif str(old.person) != str(new.person):
            diff.changed.append(PersonChange(old.person, new.person))
        if old.is_enrolled and old.person.section not in ("", new.person.section):
            diff.moved.append(new.person)
    matched_indices = set(matches.values())
    for index, entry in enumerate(existing):
        if drop_unlisted and entry.is_enrolled and index not in matched_indices:
            updated_entries.append(replace(entry, is_enrolled=False))
            diff.dropped.append(entry.person)
    if max_drop_count is None or len(diff.dropped) <= max_drop_count:
        _save_entries(connection, server_id, updated_entries)
    return diff


def redeem_link_code(
    connection: Connection, server_id: int, user_id: int, code: str, now: datetime
) -> RosterEntry | None:
    """Link `user_id` to the entry that has `code`.

    A wrong code returns None instead of raising, so that the failed attempt is committed.
    """
    if linked := list_roster_entries(connection, server_id, user_id=user_id, enrolled=True):
        name = linked[0].person.display_name
        raise InvalidStateError(f"You are already linked as {name}. If that is wrong, ask staff.")
    account = {"server_id": server_id, "user_id": user_id}
    connection.execute(wrong_codes.delete().where(wrong_codes.c.at < now - CODE_ATTEMPT_WINDOW))
    count_query = select(func.count()).select_from(wrong_codes).filter_by(**account)
    if connection.execute(count_query).scalar_one() >= MAX_CODE_ATTEMPTS:
        raise LimitExceededError(
            f"You have entered too many wrong codes (the limit is {MAX_CODE_ATTEMPTS} an hour). "
            "Try again in an hour, or ask staff to link you."
        )
    matches = list_roster_entries(connection, server_id, code=normalize_code(code), enrolled=True)
    if not matches:
        connection.execute(wrong_codes.insert(), {**account, "at": now})
        return None
    return link_account(connection, server_id, matches[0], user_id)


def link_account(
    connection: Connection, server_id: int, entry: RosterEntry, user_id: int | None
) -> RosterEntry:
    """Link `entry` to `user_id`, or unlink it for None. Each unlinked entry gets a new code."""
    if user_id is None:
        updated = _unlink_entry(entry)
    else:
        previously_linked = list_roster_entries(connection, server_id, user_id=user_id)
        _save_entries(connection, server_id, map(_unlink_entry, previously_linked))
        updated = replace(entry, user_id=user_id, code=None)
    _save_entries(connection, server_id, [updated])
    return updated


def _unlink_entry(entry: RosterEntry) -> RosterEntry:
    return replace(entry, user_id=None, code=generate_code())


def _save_entries(connection: Connection, server_id: int, entries: Iterable[RosterEntry]) -> None:
    rows = [
        {
            "server_id": server_id,
            "entry": entry.number,
            **entry.person.to_row(),
            "enrolled": entry.is_enrolled,
            "code": entry.code,
            "user_id": entry.user_id,
        }
        for entry in entries
    ]
    if rows:
        upsert_rows(connection, roster, *rows)
