"""The filter that selects logged queries, and the aggregates computed from them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple, Self
from zoneinfo import ZoneInfo

from vectutor.core.outcome import Outcome
from vectutor.core.reply import Button
from vectutor.features.roster.options import Section
from vectutor.formats.periods import Period

UNHELPFUL_COMMAND = "search-unhelpful"
MAX_EXAMPLES = 20
BUCKET_SECONDS = 15 * 60  # every time zone's UTC offset is a multiple of 15 minutes
MAX_HOURLY_SPAN_SECONDS = 2 * 24 * 60 * 60
FAILURE_OUTCOMES = (
    Outcome.WRONG_ORDER,
    Outcome.UNKNOWN_WORD,
    Outcome.NOTHING_FOUND,
    Outcome.MISTAKE,
)


@dataclass(frozen=True)
class QueryFilter:
    """Selects the queries of one class. A field that is None matches every query."""

    server_id: int
    period: Period = field(default_factory=Period)
    command: str | None = None
    channel_id: int | None = None
    user_id: int | None = None
    word: str | None = None
    section: Section | None = None

    @property
    def user_ids(self) -> frozenset[int] | None:
        """The students that both `user_id` and `section` select, or None for every student."""
        if self.user_id is None:
            return self.section.user_ids if self.section else None
        user_ids = frozenset([self.user_id])
        return user_ids & self.section.user_ids if self.section else user_ids


class LoggedQuery(NamedTuple):
    """A query, and a summary of the reply that the student received."""

    id: int
    user_id: int
    at: datetime
    command: str
    text: str
    options: str
    model: str | None
    outcome: str
    reply_summary: str


class FailedQuery(NamedTuple):
    """A query whose outcome is in `FAILURE_OUTCOMES`, or that the student corrected."""

    id: int
    user_id: int
    epoch_seconds: int
    command: str
    text: str
    outcome: str
    corrections: dict[str, str] | None


class Search(NamedTuple):
    """A search, or a student's report that its results were unhelpful."""

    id: int
    user_id: int
    command: str
    text: str
    words: str
    outcome: str

    @property
    def has_no_result(self) -> bool:
        """Whether it is a search that found nothing."""
        return self.outcome == Outcome.NOTHING_FOUND and self.command != UNHELPFUL_COMMAND


class PopularQuery(NamedTuple):
    """A normalized query, and the number of distinct students who sent it."""

    command: str
    words: str
    student_count: int


class TimeHistogram(NamedTuple):
    """Query counts, keyed by the naive local time at which each `unit` starts."""

    unit: Literal["hour", "day"]
    counts: Counter[datetime]


@dataclass(frozen=True)
class ActivitySummary:
    """Query counts by student, command and time."""

    by_student: Counter[int]
    by_command: Counter[str]
    failures_by_command: Counter[str]
    """Queries whose outcome is not `Outcome.ANSWERED`."""
    by_time_bucket: dict[int, int]
    """Keyed by the epoch time divided by `BUCKET_SECONDS`."""
    popular_queries: list[PopularQuery]

    @property
    def query_count(self) -> int:
        """The total number of queries."""
        return self.by_command.total()

    @property
    def student_count(self) -> int:
        """The number of students with at least one query."""
        return len(self.by_student)

    def count_by_local_time(self, zone: ZoneInfo) -> TimeHistogram:
        """Count queries by hour in `zone`, or by day if they span more than two days."""
        bucket_span = max(self.by_time_bucket, default=0) - min(self.by_time_bucket, default=0)
        is_hourly = bucket_span * BUCKET_SECONDS <= MAX_HOURLY_SPAN_SECONDS
        counts: Counter[datetime] = Counter()
        for bucket, count in self.by_time_bucket.items():
            local_time = datetime.fromtimestamp(bucket * BUCKET_SECONDS, zone)
            hour = local_time.hour if is_hourly else 0
            counts[local_time.replace(hour=hour, minute=0, tzinfo=None)] += count
        return TimeHistogram("hour" if is_hourly else "day", counts)


class ConfusionExample(NamedTuple):
    """One instance of a pattern, and the number of distinct students that it concerns."""

    text: str
    student_count: int
    shared_text: str
    """`text` without anything that only some of those students typed. Empty if nothing is left."""
    button: Button | None = None
    detail: str = ""
    """Displayed instead of `student_count`."""


ExampleStudents = tuple[ConfusionExample, set[int]]


@dataclass(frozen=True)
class ConfusionPattern:
    """A kind of evidence, with teaching advice and examples by descending student count."""

    name: str
    advice: str
    examples: list[ConfusionExample]
    student_count: int
    """The number of distinct students, including those beyond the first `MAX_EXAMPLES` examples."""
    button: Button | None = None
    """Serves the examples that have no button of their own."""
    is_lower_bound: bool = False
    """Whether `student_count` covers only the first example."""

    @classmethod
    def from_examples(
        cls, name: str, advice: str, pairs: Sequence[ExampleStudents], button: Button | None = None
    ) -> Self:
        """Sort the examples in `pairs`, and count the distinct user ids that accompany them."""
        examples = sorted((pair[0] for pair in pairs), key=lambda example: -example.student_count)
        student_count = len(set().union(*(user_ids for _, user_ids in pairs)))
        return cls(name, advice, examples[:MAX_EXAMPLES], student_count, button)
