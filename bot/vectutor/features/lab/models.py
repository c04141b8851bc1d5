"""Value types of the lab's experiments."""

from typing import NamedTuple

SIGNIFICANCE_LEVEL = 0.05
WEAT_LIST_NAMES = ("x", "y", "a", "b")


class WeatWordLists(NamedTuple):
    """The target and attribute lists of a WEAT, in the order of `WEAT_LIST_NAMES`."""

    labels: list[str]
    words: list[tuple[str, ...]]
    """The words of each list that the model knows."""
    missing_words: list[str]
    published_effect_size: float | None = None


class TokenizedWord(NamedTuple):
    """A word or punctuation mark, and its subword tokens. A masked word's ids are None."""

    text: str
    tokens: list[str]
    token_ids: list[int | None]
