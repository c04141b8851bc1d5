"""Record linkage between the people in an uploaded file and those on the roster."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Sequence
from functools import partial

from vectutor.features.roster.models import ID_HEADERS, Person

MatchKey = Callable[[Person], Hashable]
NameTokens = frozenset[str]


def match_people(incoming: Sequence[Person], existing: Sequence[Person]) -> dict[int, int]:
    """Map the index of each matched person in `incoming` to their index in `existing`.

    Keys are tried from most to least reliable: an id with the name, an id alone, an id without
    the leading zeros that a spreadsheet drops, and the name alone if the two records have no id
    field in common. A key matches only if it is unique among the unmatched on both sides.
    """
    shared_names = set(map(_get_name_tokens, incoming)) & set(map(_get_name_tokens, existing))
    id_keys: list[MatchKey] = [
        partial(get_key, field)
        for get_key in (_get_id_and_name, _get_id, _get_unpadded_id)
        for field in ID_HEADERS
    ]
    matches: dict[int, int] = {}
    for key in [*id_keys, _get_name_tokens]:
        incoming_groups = _group_indices(key, incoming, excluded=set(matches))
        existing_groups = _group_indices(key, existing, excluded=set(matches.values()))
        for value, incoming_indices in incoming_groups.items():
            existing_indices = existing_groups.get(value, [])
            if not value or len(incoming_indices) != 1 or len(existing_indices) != 1:
                continue
            new = incoming[incoming_indices[0]]
            old = existing[existing_indices[0]]
            if new.ids.keys().isdisjoint(old.ids) or _can_be_same_person(new, old, shared_names):
                matches[incoming_indices[0]] = existing_indices[0]
    return matches


def merge_person(old: Person, new: Person) -> Person:
    """Return `new`, with its empty fields and any lost leading zeros restored from `old`."""
    row = new.to_row()
    for column, old_value in old.to_row().items():
        if row[column] in ("", old_value.lstrip("0")):
            row[column] = old_value
    return Person.from_row(row)


def _group_indices(
    key: MatchKey, people: Sequence[Person], excluded: Container[int]
) -> dict[Hashable, list[int]]:
    groups = defaultdict(list)
    for index, person in enumerate(people):
        if index not in excluded:
            groups[key(person)].append(index)
    return groups


def _can_be_same_person(new: Person, old: Person, shared_names: set[NameTokens]) -> bool:
    """Rule out an id that was reassigned, whose new holder would get the old holder's grades."""
    shared_fields = new.ids.keys() & old.ids.keys()
    equal_fields = {
        field
        for field in shared_fields
        if _get_unpadded_id(field, new) == _get_unpadded_id(field, old)
    }
    if not equal_fields:
        return False
    new_name = _get_name_tokens(new)
    old_name = _get_name_tokens(old)
    if new_name == old_name or not new.name or not old.name or len(equal_fields) > 1:
        return True
    if equal_fields == shared_fields and equal_fields & {"email", "login"}:
        return True
    # A single numeric id may be a row number. It identifies a renamed student only if the names
    # overlap and neither of them appears in both lists.
    return bool(new_name & old_name) and shared_names.isdisjoint([new_name, old_name])


def _get_id_and_name(field: str, person: Person) -> Hashable:
    identifier = _get_id(field, person)
    return (identifier, _get_name_tokens(person)) if identifier else None


def _get_id(field: str, person: Person) -> str:
    return person.ids.get(field, "")


def _get_unpadded_id(field: str, person: Person) -> str:
    identifier = _get_id(field, person)
    return identifier.lstrip("0") or identifier


def _get_name_tokens(person: Person) -> NameTokens:
    """Return a key that is equal for “Lovelace, Ada” and “Ada Lovelace”."""
    return frozenset(re.findall(r"\w+", person.name.casefold()))
