"""Text that /privacy and /class show have in common."""

from vectutor.core.formatting import format_count


def describe_retention(retention_days: int | None) -> str:
    """Return a sentence that states how long queries are retained."""
    if retention_days:
        return f"Queries are kept for {format_count(retention_days, 'day')}."
    return "Queries are kept until deleted."
