"""Recognition of a question after it has been edited, reordered or imported again."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import blake2b
from typing import NamedTuple, Self

from vectutor.formats.text import fold_text

# Thresholds on the Dice coefficient of two texts' character trigrams.
MIN_COPY_SIMILARITY = 0.75
MIN_REVISION_SIMILARITY = 0.5
MAX_TEXT_CANDIDATES = 10
BOOLEAN_TEXTS = frozenset({"true", "false", "yes", "no"})


class Fingerprint(NamedTuple):
    """A question's content, independent of case, spacing and option order."""

    text: str
    trigrams: frozenset[str]
    numbers: tuple[str, ...]
    """The numbers in the text. Exercises that differ only in these are distinct."""
    options: frozenset[str]
    answers: frozenset[str]

    @classmethod
    def from_content(cls, text: str, options: Iterable[str], answers: Iterable[str]) -> Self:
        """Normalize a question's fields."""
        padded = f"  {_normalize_text(text)}  "
        return cls(
            padded,
            frozenset(padded[index : index + 3] for index in range(len(padded) - 2)),
            tuple(re.findall(r"\d+", padded)),
            frozenset(map(_normalize_text, options)),
            frozenset(map(_normalize_text, answers)),
        )

    def compute_similarity(self, other: Self) -> float:
        """Return the similarity of the two texts, from 0 to 1."""
        shared_count = len(self.trigrams & other.trigrams)
        return 2 * shared_count / (len(self.trigrams) + len(other.trigrams))

    def has_similar_text(self, other: Self) -> bool:
        """Return whether the texts differ by no more than a typo or a few words."""
        return (
            self.numbers == other.numbers and self.compute_similarity(other) >= MIN_COPY_SIMILARITY
        )

    def reveals_key_of(self, other: Self) -> bool:
        """Return whether the texts are similar and the keys overlap, or neither has a key."""
        is_same_key = self.answers == other.answers or not self.answers.isdisjoint(other.answers)
        return is_same_key and self.has_similar_text(other)


def derive_question_id(text: str, options: Iterable[str], words: Sequence[str]) -> str:
    """Hash a question's wording. The key and the option order do not affect the result."""
    content = json.dumps([text, sorted(options), words])
    return blake2b(content.encode(), digest_size=8).hexdigest()


def match_fingerprints(
    new_by_index: Mapping[int, Fingerprint], old: Sequence[Fingerprint], *, is_same_pack: bool
) -> dict[int, int]:
    """Map keys of `new_by_index` one-to-one to indices of `old`, the most similar pairs first."""
    old_indices = {fingerprint: index for index, fingerprint in enumerate(old)}
    matches = {
        index: old_indices.pop(fingerprint)
        for index, fingerprint in new_by_index.items()
        if fingerprint in old_indices
    }
    unmatched_new = {index: new for index, new in new_by_index.items() if index not in matches}
    unmatched_old = {index: old[index] for index in old_indices.values()}
    scored_pairs = [
        (score, new_index, old_index)
        for new_index, old_index in _iter_candidate_pairs(unmatched_new, unmatched_old)
        if (
            score := _score_match(
                new_by_index[new_index], old[old_index], is_same_pack=is_same_pack
            )
        )
    ]
    matched_old_indices = set()
    for _, new_index, old_index in sorted(scored_pairs, key=lambda pair: -pair[0]):
        if new_index not in matches and old_index not in matched_old_indices:
            matches[new_index] = old_index
            matched_old_indices.add(old_index)
    return matches


def _iter_candidate_pairs(
    new_by_index: Mapping[int, Fingerprint], old_by_index: Mapping[int, Fingerprint]
) -> Iterator[tuple[int, int]]:
    """Pair each new index with old ones that have a near text, its options or its key."""
    from rapidfuzz import fuzz, process

    old_texts = {index: old.text for index, old in old_by_index.items()}
    indices_by_content = defaultdict(list)
    for index, old in old_by_index.items():
        for content in (old.options, old.answers):
            if not content <= BOOLEAN_TEXTS:
                indices_by_content[content].append(index)
    for new_index, new in new_by_index.items():
        nearest = process.extract(new.text, old_texts, scorer=fuzz.ratio, limit=MAX_TEXT_CANDIDATES)
        old_indices = {index for _, _, index in nearest}
        old_indices.update(indices_by_content[new.options], indices_by_content[new.answers])
        yield from ((new_index, old_index) for old_index in sorted(old_indices))


def _score_match(new: Fingerprint, old: Fingerprint, *, is_same_pack: bool) -> float:
    """Return a positive score if `new` may be an edit of `old`, and 0 otherwise."""
    if not is_same_pack and not new.has_similar_text(old):
        return 0
    has_same_options = new.options == old.options and not new.options <= BOOLEAN_TEXTS
    has_same_key = new.answers == old.answers and not new.answers <= BOOLEAN_TEXTS
    similarity = new.compute_similarity(old)
    if is_same_pack:
        is_match = has_same_options or has_same_key or similarity >= MIN_REVISION_SIMILARITY
    else:
        is_match = new.options == old.options or has_same_key
    return similarity + (has_same_options + has_same_key) / 4 if is_match else 0


def _normalize_text(text: str) -> str:
    return " ".join(fold_text(text).split()).rstrip(".?!: ")
