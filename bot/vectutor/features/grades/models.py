"""Grades and gradebook columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from vectutor.features.audit.models import GradeOverride
from vectutor.features.homework.policy import SubmissionPolicy


class GradeStatus(StrEnum):
    """The reason why a student has no numeric grade. The values appear in exports."""

    MISSING = "missing"
    NOT_MARKED = "not yet marked"
    EXCUSED = "excused"
    NOT_DUE = "not yet due"
    NOT_LINKED = "not linked"


Grade = float | GradeStatus


@dataclass(frozen=True)
class GradebookColumn:
    """The grades in one quiz or assignment at the time `now`."""

    label: str
    """`Quiz N` or `Homework N`."""
    name: str
    max_points: float
    grades: Mapping[int, Grade]
    """By user id, for the students who have answered, are excused or have a mark from staff."""
    now: datetime
    source_labels: Sequence[str]
    """`label`, and those of a quiz's other runs. Staff decisions may be stored under any."""
    policy: SubmissionPolicy | None = None
    """None for a quiz."""
    pending_user_ids: frozenset[int] = frozenset()
    """For a quiz, the students whose section has not had its run."""
    overrides: Mapping[int, GradeOverride] = field(default_factory=dict)
    is_visible: bool = True
    """Whether the student that the column was loaded for, or else any student, may see marks."""

    @property
    def has_closed(self) -> bool:
        """Whether only students with an extension can still submit."""
        return not self.policy or self.now > self.policy.class_closes_at

    @property
    def is_final(self) -> bool:
        """Whether the marks are visible and no student can still submit."""
        return self.is_visible and (not self.policy or self.policy.has_closed(self.now))

    @property
    def unmarked_count(self) -> int:
        """The number of students who have an answer that awaits manual marking."""
        return sum(grade is GradeStatus.NOT_MARKED for grade in self.grades.values())

    def get_grade(self, user_id: int | None) -> Grade:
        """Return the grade of `user_id`, which is None for an unlinked roster entry."""
        if user_id is None:
            return GradeStatus.NOT_LINKED
        if user_id in self.grades:
            return self.grades[user_id]
        if user_id in self.pending_user_ids or (
            self.policy and self.now <= self.policy.get_due_time(user_id)
        ):
            return GradeStatus.NOT_DUE
        return GradeStatus.MISSING

    def can_submit(self, user_id: int) -> bool:
        """Return whether further answers can still change the grade of `user_id`."""
        if not self.policy or user_id in self.overrides:
            return False
        return self.now <= self.policy.get_close_time(user_id)

    def get_exported_grade(self, user_id: int | None) -> Grade:
        """Return the grade for a course system, which gets none while an extension runs."""
        grade = self.get_grade(user_id)
        if user_id is None or grade is GradeStatus.EXCUSED or not self.can_submit(user_id):
            return grade
        return GradeStatus.NOT_DUE if self.has_closed or grade is GradeStatus.MISSING else grade
