"""What a review knows of each student, from Discord and from the roster."""

from dataclasses import dataclass
from typing import Self

from vectutor.core.query_log import get_student_names
from vectutor.db import Connection
from vectutor.features.roster.models import Person
from vectutor.features.roster.repository import get_linked_people

ROSTER_FIELDS = ("roster_name", "student_id", "section")


@dataclass(frozen=True)
class StudentDirectory:
    """A class's Discord names and linked roster entries, by user id."""

    discord_names: dict[int, str]
    linked_people: dict[int, Person]

    @classmethod
    def from_database(cls, connection: Connection, server_id: int) -> Self:
        """Load the students of the class `server_id`."""
        names = get_student_names(connection, server_id)
        return cls(names, get_linked_people(connection, server_id))

    def get_person(self, user_id: int) -> Person:
        """Return the roster entry of `user_id`, or else one with only a Discord name or id."""
        fallback_name = self.discord_names.get(user_id) or str(user_id)
        return self.linked_people.get(user_id) or Person(fallback_name)

    def describe_student(self, user_id: int) -> str:
        """Return the student's name, followed by their roster id and section if they have them."""
        person = self.get_person(user_id)
        return " · ".join(filter(None, [str(person), person.section]))

    def serialize_roster_fields(self, user_id: int) -> dict[str, str]:
        """Return the values of `ROSTER_FIELDS`, which are empty for an unlinked account."""
        person = self.linked_people.get(user_id) or Person("")
        return dict(zip(ROSTER_FIELDS, [person.name, get_id(person), person.section], strict=True))


def get_id(person: Person) -> str:
    """Return the id by which staff most likely know `person`."""
    return person.student_id or person.login or person.email or person.canvas_id
