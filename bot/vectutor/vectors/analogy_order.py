"""Detection of an analogy whose words are in the wrong order.

In king − man + woman, the two added words differ in two attributes (rank and gender), and the
subtracted word differs from each in only one. So the added words are the least similar pair.
"""

from vectutor.vectors.table import WordVectors
from vectutor.vectors.terms import AnalogyWords

COSINE_MARGIN = 0.22  # flags under 3% of the Google set's correctly ordered questions


def suggest_analogy_order(
    vectors: WordVectors, start: str, minus: str, plus: str
) -> AnalogyWords | None:
    """Return the probably intended order of `start` − `minus` + `plus`, or None if it is this."""
    if len({start, minus, plus}) < 3:
        return None
    start_vector, minus_vector, plus_vector = vectors.vectors([start, minus, plus])
    start_minus_cosine = float(minus_vector @ start_vector)
    plus_minus_cosine = float(minus_vector @ plus_vector)
    start_plus_cosine = float(start_vector @ plus_vector)
    if start_plus_cosine - min(start_minus_cosine, plus_minus_cosine) <= COSINE_MARGIN:
        return None
    if plus_minus_cosine < start_minus_cosine:
        return AnalogyWords(minus, start, plus)
    return AnalogyWords(start, plus, minus)
