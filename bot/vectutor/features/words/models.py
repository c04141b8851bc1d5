"""Value types of /compare and /map."""

from typing import NamedTuple

from vectutor.vectors.arrays import Float32Array


class ScoredPair(NamedTuple):
    """The indices of two compared texts, and their cosine."""

    first_index: int
    second_index: int
    cosine: float


class MapPoints(NamedTuple):
    """The points of a map: a name, a chart label and a unit vector for each."""

    words: list[str]
    labels: list[str]
    rows: Float32Array
    highlighted: list[bool]
    """True for the input words, if other words were added to them."""
    arrows: list[tuple[int, int]]
    """The start index and the end index of each input pair."""
    background_count: int = 0
    """How many of the last points are common words that only give context."""

    @property
    def foreground_count(self) -> int:
        """The number of input words and their neighbours, which come first."""
        return len(self.words) - self.background_count
