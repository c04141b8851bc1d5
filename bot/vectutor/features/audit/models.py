"""Records of staff decisions."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class GradeChange:
    """One entry of the audit log."""

    changed_at: datetime
    staff_id: int
    staff_name: str
    label: str
    """What was changed: `Quiz N`, `Homework N` or `Roster`."""
    user_id: int | None
    """The affected student, or None if the change affects every student."""
    description: str


@dataclass(frozen=True)
class Excusal:
    """Exempts a student from the quiz or assignment named by `label`."""

    label: str
    user_id: int


@dataclass(frozen=True)
class GradeOverride:
    """Replaces a student's computed total in the quiz or assignment named by `label`."""

    label: str
    user_id: int
    points: float
    comment: str = ""

    def get_capped_points(self, max_points: float) -> float:
        """Return `points`, limited to a maximum that voiding may since have lowered."""
        return min(self.points, max_points)
