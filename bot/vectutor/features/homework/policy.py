"""Deadlines, attempt limits and late penalties. No rule reads the clock."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple, Self
from zoneinfo import ZoneInfo

from vectutor.errors import InvalidOptionError
from vectutor.formats.dates import format_datetime


class StandingExtension(NamedTuple):
    """Extra `days` for one student on assignments due from `starts_at`. Zero days revokes it."""

    user_id: int
    starts_at: datetime
    days: int


@dataclass(frozen=True)
class SubmissionPolicy:
    """The rules under which an assignment accepts submissions."""

    opens_at: datetime
    due_at: datetime
    time_zone: str
    max_attempts: int
    """Per item. The last attempt counts."""
    late_days: int = 0
    late_penalty: int = 0
    """The percentage deducted from a late submission's mark, per started day."""
    instant_feedback: bool = False
    extensions: Mapping[int, datetime] = field(default_factory=dict)
    """Individual due times, by user id."""
    standing_extensions: Sequence[StandingExtension] = ()
    """All of the class's. Each student's are ordered by `starts_at`."""

    def __post_init__(self) -> None:
        if self.due_at <= self.opens_at:
            raise InvalidOptionError(
                f"The due time ({self._format_time(self.due_at)}) must be after the opening time "
                f"({self._format_time(self.opens_at)}). Change the option due or opens."
            )

    @cached_property
    def extended_due_times(self) -> dict[int, datetime]:
        """By user id, each due time after `due_at`: the later of both kinds of extension."""
        due_times = {
            extension.user_id: self._add_local_days(self.due_at, extension.days)
            for extension in self.standing_extensions
            if extension.starts_at <= self.due_at
        }
        for user_id, due_at in self.extensions.items():
            due_times[user_id] = max(due_at, due_times.get(user_id, due_at))
        return {user_id: due_at for user_id, due_at in due_times.items() if due_at > self.due_at}

    def get_due_time(self, user_id: int) -> datetime:
        """Return the due time of `user_id`, including any extension."""
        return self.extended_due_times.get(user_id, self.due_at)

    def get_close_time(self, user_id: int) -> datetime:
        """Return the last time at which `user_id` can submit, including late days."""
        return self._add_local_days(self.get_due_time(user_id), self.late_days)

    def list_open_extensions(self, now: datetime) -> list[int]:
        """Return the ids of the students with an extension who can still submit at `now`."""
        user_ids = self.extended_due_times
        return [user_id for user_id in user_ids if now <= self.get_close_time(user_id)]

    @property
    def class_closes_at(self) -> datetime:
        """The last time at which a student without an extension can submit."""
        return self._add_local_days(self.due_at, self.late_days)

    @property
    def closes_at(self) -> datetime:
        """The last time at which any student can submit."""
        latest_due_at = max(self.extended_due_times.values(), default=self.due_at)
        return self._add_local_days(latest_due_at, self.late_days)

    def has_closed(self, now: datetime) -> bool:
        """Return whether no student can submit any longer at the time `now`."""
        return now > self.closes_at

    def get_late_penalty(self, user_id: int, submitted_at: datetime) -> int:
        """Return the percentage deducted from a submission by `user_id` at `submitted_at`."""
        due_at = self.get_due_time(user_id)
        days_late = 0
        while submitted_at > self._add_local_days(due_at, days_late):
            days_late += 1
        return min(100, days_late * self.late_penalty)

    def get_rejection_reason(self, user_id: int, attempts_used: int, now: datetime) -> str | None:
        """Return why `user_id` cannot submit at the time `now`, or None if they can."""
        if now < self.opens_at:
            return f"This homework opens on {self._format_time(self.opens_at)}."
        if now > self.get_close_time(user_id):
            close_time = self._format_time(self.get_close_time(user_id))
            return f"This homework closed on {close_time}. Only staff can give an extension."
        if attempts_used >= self.max_attempts:
            return "You have no attempts left at this question. Your last answer stands."
        return None

    def to_row(self) -> dict[str, Any]:
        """Serialize to columns of `homework`."""
        return {
            "opens_at": self.opens_at,
            "due_at": self.due_at,
            "time_zone": self.time_zone,
            "attempts": self.max_attempts,
            "late_days": self.late_days,
            "late_penalty": self.late_penalty,
            "instant_feedback": self.instant_feedback,
        }

    @classmethod
    def from_row(
        cls,
        row: Mapping[Any, Any],
        extensions: Mapping[int, datetime],
        standing_extensions: Sequence[StandingExtension] = (),
    ) -> Self:
        """Deserialize from columns of `homework`."""
        return cls(
            opens_at=row["opens_at"],
            due_at=row["due_at"],
            time_zone=row["time_zone"],
            max_attempts=row["attempts"],
            late_days=row["late_days"],
            late_penalty=row["late_penalty"],
            instant_feedback=row["instant_feedback"],
            extensions=extensions,
            standing_extensions=standing_extensions,
        )

    def _add_local_days(self, timestamp: datetime, days: int) -> datetime:
        """Add calendar days in `time_zone`: 23 or 25 hours across a daylight saving transition."""
        if not days:
            return timestamp
        local_time = timestamp.astimezone(ZoneInfo(self.time_zone))
        return (local_time + timedelta(days)).astimezone(UTC)

    def _format_time(self, timestamp: datetime) -> str:
        return format_datetime(timestamp, ZoneInfo(self.time_zone))
