"""The outcome of a command."""

from enum import StrEnum


class Outcome(StrEnum):
    """How a command ended. The values are stored in `queries.outcome`."""

    ANSWERED = "answered"
    WRONG_ORDER = "wrong order"
    NOTHING_FOUND = "nothing found"
    UNKNOWN_WORD = "unknown word"
    MISTAKE = "mistake"
    BUSY = "busy"
    ERROR = "error"
