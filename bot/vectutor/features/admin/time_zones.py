"""Resolves and completes IANA time zone names."""

from collections.abc import Iterable
from functools import cache
from zoneinfo import available_timezones

from vectutor.core.request import Request
from vectutor.errors import InvalidOptionError

MAX_SUGGESTIONS = 5


def resolve_time_zone(text: str) -> str:
    """Return the IANA name that `text` gives in full, or by an unambiguous city, in any case."""
    key = _normalize_name(text)
    zones = _get_zones_by_key()
    if key in zones:
        return zones[key]
    city_matches = [name for zone_key, name in zones.items() if zone_key.endswith(f"/{key}")]
    if len(city_matches) == 1:
        return city_matches[0]
    examples = ", ".join(_search_zones(text)[:MAX_SUGGESTIONS]) or "Europe/Paris or America/Chicago"
    raise InvalidOptionError(
        f"“{text}” is not a time zone. Name a region and a city, such as {examples}."
    )


def complete_time_zone(request: Request, text: str) -> Iterable[str]:
    """Suggest the time zones whose names contain `text`."""
    return _search_zones(text)


def _search_zones(text: str) -> list[str]:
    fragment = _normalize_name(text)
    return [name for key, name in _get_zones_by_key().items() if fragment in key]


def _normalize_name(text: str) -> str:
    return text.lower().replace(" ", "_")


@cache
def _get_zones_by_key() -> dict[str, str]:
    return {_normalize_name(name): name for name in sorted(available_timezones())}
