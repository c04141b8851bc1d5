"""Completion and resolution of the options that name a student or a section."""

import re
from collections.abc import Sequence
from typing import Annotated, NamedTuple

from vectutor.core.formatting import format_truncated_list, truncate_text
from vectutor.core.options import INT64_LIMIT, Option
from vectutor.core.query_log import get_student_names
from vectutor.core.request import Request
from vectutor.db import Connection
from vectutor.errors import InvalidOptionError, InvalidStateError, NotFoundError
from vectutor.features.roster.models import Person, RosterEntry
from vectutor.features.roster.repository import list_roster_entries
from vectutor.formats.text import fold_text

MENTION_PATTERN = re.compile(r"<@!?([0-9]{1,19})>")
DISCORD_ID_PATTERN = re.compile(r"[1-9][0-9]{0,18}")
MIN_DISCORD_ID_LENGTH = 17


class Section(NamedTuple):
    """A section's name as the roster spells it, and its enrolled students' linked accounts."""

    name: str
    user_ids: frozenset[int]


def complete_student(request: Request, text: str) -> list[str]:
    """Return the enrolled students whose name or id contains `text`."""
    labels = (str(entry.person) for entry in list_enrolled_entries(request))
    return [label for label in labels if text.casefold() in label.casefold()]


def list_enrolled_entries(request: Request) -> list[RosterEntry]:
    """Return the roster of the caller's class, without dropped students."""
    with request.database.read() as connection:
        return list_roster_entries(connection, request.server_id, enrolled=True)


def resolve_roster_entry(entries: Sequence[RosterEntry], text: str) -> RosterEntry:
    """Return the one entry whose full name, id or completion label equals `text`."""
    matches = [entry for entry in entries if _is_identified_by(entry.person, text)]
    if not matches:
        raise NotFoundError(
            f"Student “{truncate_text(text, 60)}” is not on the roster. Give their full name or id."
        )
    if len(matches) > 1:
        candidates = format_truncated_list([entry.person for entry in matches])
        raise InvalidOptionError(
            f"The option student matches several roster entries: {candidates}. Give one of them."
        )
    return matches[0]


def complete_section(request: Request, text: str) -> list[str]:
    """Return the sections whose name contains `text`."""
    names = list_section_names(list_enrolled_entries(request))
    return [name for name in names if fold_text(text) in fold_text(name)]


SectionOption = Annotated[str | None, Option("Only this section of the roster", complete_section)]
StudentOption = Annotated[
    str, Option("Their roster name, id or email, or an @mention", complete_student)
]


def list_section_names(entries: Sequence[RosterEntry]) -> list[str]:
    """Return the distinct sections of `entries`, sorted."""
    return sorted({name for entry in entries for name in entry.person.sections})


def resolve_section(connection: Connection, server_id: int, text: str) -> Section:
    """Return the section named `text`, ignoring case."""
    entries = list_roster_entries(connection, server_id, enrolled=True)
    names = list_section_names(entries)
    matching_names = [name for name in names if fold_text(name) == fold_text(text)]
    if not matching_names:
        remedy = (
            f"The roster has: {format_truncated_list(names)}."
            if names
            else "Import a roster that has a Section column with /class roster."
        )
        raise NotFoundError(f"There is no section “{truncate_text(text, 60)}”. {remedy}")
    user_ids = frozenset(
        entry.user_id
        for entry in entries
        if entry.user_id is not None and set(entry.person.sections) & set(matching_names)
    )
    return Section(matching_names[0], user_ids)


def resolve_user_id(connection: Connection, server_id: int, text: str) -> int:
    """Return the account that `text` identifies: a roster name, id or email, or a Discord user.

    A number that is on the roster is never taken for a Discord id.
    """
    mention = MENTION_PATTERN.fullmatch(text)
    if mention and int(mention[1]) < INT64_LIMIT:
        return int(mention[1])
    entries = list_roster_entries(connection, server_id)
    if matches := [entry for entry in entries if _is_identified_by(entry.person, text)]:
        entry = resolve_roster_entry(
            [item for item in matches if item.is_enrolled] or matches, text
        )
        if entry.user_id is None:
            raise InvalidStateError(
                f"{entry.person} has not linked a Discord account. Link one with /class link."
            )
        return entry.user_id

    discord_names = get_student_names(connection, server_id)
    if DISCORD_ID_PATTERN.fullmatch(text) and int(text) < INT64_LIMIT:
        known_ids = {*discord_names, *(entry.user_id for entry in entries)}
        if len(text) >= MIN_DISCORD_ID_LENGTH or int(text) in known_ids or not entries:
            return int(text)
    name = fold_text(text.removeprefix("@"))
    user_ids = [user_id for user_id, known in discord_names.items() if fold_text(known) == name]
    if len(user_ids) > 1:
        raise InvalidOptionError(
            f"Several accounts are named “{text}”: {format_truncated_list(user_ids)}. Give one id."
        )
    if not user_ids:
        raise NotFoundError(
            f"No student matches “{truncate_text(text, 60)}”. "
            "Give their full name, id or email on the roster, or their Discord id."
        )
    return user_ids[0]


def _is_identified_by(person: Person, text: str) -> bool:
    """Compare ids without leading zeros, and accept “Ada Lovelace” for “Lovelace, Ada”."""
    key = fold_text(text)
    last_name, _, first_name = person.name.partition(", ")
    names = (str(person), person.name, f"{first_name} {last_name}")
    return key in map(fold_text, names) or any(
        key.lstrip("0") == identifier.lstrip("0") for identifier in person.ids.values()
    )
