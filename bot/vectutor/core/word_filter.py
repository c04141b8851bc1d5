"""Masks profanity and slurs, matching whole words only."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

import vectutor_data
from vectutor.formats.text import fold_text

MASKED = "[masked]"
# The vowel signs of Hebrew, Arabic, Indic scripts and Thai are not matched by `\w`.
LETTERS_REGEX = r"(?:[^\W_]|[\u0307\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0e4e])+"
WORD_PATTERN = re.compile(LETTERS_REGEX)
COMPOUND_PATTERN = re.compile(rf"{LETTERS_REGEX}(?:[-_]{LETTERS_REGEX})*")
ASCII_SEPARATOR_TABLE = bytes(code if bytes([code]).isalnum() else ord(" ") for code in range(256))


def list_identity_words() -> list[str]:
    """Return the words for identity groups, which are never masked."""
    return list(vectutor_data.load_toml("words/masked")["identity"])


class WordFilter:
    """A callable that replaces each of `words` in a text with `MASKED`.

    It also masks them as parts of a hyphenated compound, unless that is in `allowed_compounds`.
    """

    def __init__(self, words: Iterable[str], allowed_compounds: Iterable[str] = ()) -> None:
        self._words = frozenset(words)
        self._allowed_compounds = frozenset(allowed_compounds) - self._words
        self._ascii_keys = frozenset(max(_split_ascii_runs(word), key=len) for word in self._words)

    def has_masked_word(self, text: str) -> bool:
        """Return whether `text` contains a masked word."""
        folded_text = fold_text(text)
        # This prefilter rejects almost all text, ten times faster than the patterns.
        if self._ascii_keys.isdisjoint(_split_ascii_runs(folded_text)):
            return False
        compounds = set(COMPOUND_PATTERN.findall(folded_text)) - self._allowed_compounds
        return not self._words.isdisjoint([*compounds, *WORD_PATTERN.findall(" ".join(compounds))])

    def __call__(self, text: str) -> str:
        """Return `text` with its masked words replaced."""
        return (
            COMPOUND_PATTERN.sub(self._mask_compound, text) if self.has_masked_word(text) else text
        )

    def _mask_compound(self, match: re.Match[str]) -> str:
        compound = fold_text(match[0])
        if compound in self._words:
            return MASKED
        if compound in self._allowed_compounds:
            return match[0]
        return WORD_PATTERN.sub(
            lambda part: MASKED if fold_text(part[0]) in self._words else part[0], match[0]
        )


def _split_ascii_runs(text: str) -> list[bytes]:
    """Return the runs of ASCII alphanumerics, plus an empty run for words that have none."""
    return [*text.encode("ascii", "replace").translate(ASCII_SEPARATOR_TABLE).split(), b""]


@lru_cache(maxsize=256)
def get_word_filter(
    added: tuple[str, ...] = (), allowed: tuple[str, ...] = (), *, is_strict: bool = False
) -> WordFilter:
    """Return a filter for the packaged words plus `added`, minus `allowed`.

    If `is_strict`, the packaged words include the terms for sexual violence.
    """
    packaged = vectutor_data.load_toml("words/masked")
    words = {*packaged["masked"], *added, *(packaged["sexual_violence"] if is_strict else ())}
    exempt_words = {*allowed, *list_identity_words()}
    return WordFilter(words - exempt_words, [*exempt_words, *packaged["allowed_compounds"]])


def mentions_sexual_violence(text: str) -> bool:
    """Return whether `text` has a term that only a strict filter masks."""
    return _get_sexual_violence_filter().has_masked_word(text)


@cache
def _get_sexual_violence_filter() -> WordFilter:
    return WordFilter(vectutor_data.load_toml("words/masked")["sexual_violence"])
