"""Students as the institution identifies them, and their roster entries."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from vectutor.features.roster.codes import generate_code

SECTION_SEPARATOR = "; "
ID_HEADERS = {
    "email": "Email",
    "login": "Login",
    "canvas_id": "Canvas ID",
    "student_id": "Student ID",
}
"""The id fields of `Person`, most reliable first, with their titles in exported files."""


@dataclass(frozen=True)
class Person:
    """A student's name, ids and section. A field that is unknown is empty."""

    name: str
    student_id: str = ""
    canvas_id: str = ""
    login: str = ""
    email: str = ""
    section: str = ""

    @property
    def ids(self) -> dict[str, str]:
        """The non-empty ids by field name, case-folded."""
        row = self.to_row()
        return {column: row[column].casefold() for column in ID_HEADERS if row[column]}

    @property
    def display_name(self) -> str:
        """The name, or an id if there is no name."""
        return self.name or str(self)

    @property
    def sections(self) -> list[str]:
        """Each section in `section`, which may list several."""
        return list(filter(None, map(str.strip, self.section.split(SECTION_SEPARATOR))))

    def __str__(self) -> str:
        identifier = self.student_id or self.login or self.email or self.canvas_id
        if self.name and identifier:
            return f"{self.name} ({identifier})"
        return self.name or identifier

    def to_row(self) -> dict[str, str]:
        """Serialize to columns of `roster`."""
        return {
            "name": self.name,
            "student_id": self.student_id,
            "canvas_id": self.canvas_id,
            "login": self.login,
            "email": self.email,
            "section": self.section,
        }

    @classmethod
    def from_row(cls, row: Mapping[Any, Any]) -> Self:
        """Deserialize from columns of `roster`."""
        return cls(
            name=row["name"],
            student_id=row["student_id"],
            canvas_id=row["canvas_id"],
            login=row["login"],
            email=row["email"],
            section=row["section"],
        )


@dataclass(frozen=True)
class RosterEntry:
    """A student on the roster, with either an unredeemed link `code` or a linked `user_id`."""

    number: int
    person: Person
    is_enrolled: bool = True
    code: str | None = field(default_factory=generate_code)
    user_id: int | None = None


class PersonChange(NamedTuple):
    """One student's details before and after an import."""

    old: Person
    new: Person


@dataclass(frozen=True)
class RosterDiff:
    """The effect of an import on the enrolled students."""

    added: list[Person] = field(default_factory=list)
    dropped: list[Person] = field(default_factory=list)
    changed: list[PersonChange] = field(default_factory=list)
    moved: list[Person] = field(default_factory=list)
    """Students whose sections were replaced."""


@dataclass(frozen=True)
class ImportOptions:
    """How to import the file that is stored under `token`."""

    token: str
    add_only: bool = False
    worksheet: str | None = None
    columns: str | None = None
