"""Formats values for replies and exports."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from vectutor.formats.dates import format_datetime

if TYPE_CHECKING:
    from vectutor.core.request import Request

DEFAULT_MAX_LIST_ITEMS = 20


def format_grade(grade: float | str) -> str:
    """Format a numeric grade to at most two decimals, or a status as it is."""
    return str(grade) if isinstance(grade, str) else f"{round(grade, 2):g}"


def format_local_time(request: Request, timestamp: datetime) -> str:
    """Format `timestamp` in the class's time zone."""
    return format_datetime(timestamp, request.class_settings.zone)


def format_iso_utc(timestamp: datetime) -> str:
    """Format `timestamp` as ISO 8601 in UTC, to the second."""
    return timestamp.astimezone(UTC).isoformat(timespec="seconds")


def format_student_name(names: Mapping[int, str], user_id: int) -> str:
    """Return the name of `user_id`, or a placeholder if `names` has none."""
    return names.get(user_id, f"Discord user {user_id}")


def format_truncated_list(items: Sequence[object], max_items: int = DEFAULT_MAX_LIST_ITEMS) -> str:
    """Join the first `max_items` items, followed by a count of the rest."""
    parts = [str(item) for item in items[:max_items]]
    if len(items) > max_items:
        parts.append(f"and {len(items) - max_items:,} more")
    return "; ".join(parts)


def format_bar(share: float, width: int = 6) -> str:
    """Draw `share`, from 0 to 1, as a bar of up to `width` characters."""
    block_count, eighths = divmod(round(min(max(share, 0.0), 1.0) * width * 8), 8)
    return "█" * block_count + ("▌" if eighths >= 4 else "")


def format_count(count: int, noun: str, plural: str | None = None) -> str:
    """Format `count` with `noun` or its `plural`, which defaults to adding an s."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def truncate_text(text: str, length: int) -> str:
    """Truncate to `length`, at a space if possible: a partial word could evade the word filter."""
    if len(text) <= length:
        return text
    return (text[:length].rpartition(" ")[0] or text[: length - 1]) + "…"


def format_signed(number: float, digits: int = 3) -> str:
    """Format `number` with a plus or a Unicode minus sign, and `digits` decimals."""
    return f"{number:+z.{digits}f}".replace("-", "−")
