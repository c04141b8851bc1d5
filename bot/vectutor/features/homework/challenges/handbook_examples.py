"""Detects the examples that the handbook gives, which earn no points."""

from collections.abc import Iterable
from functools import cache

import vectutor_data
from vectutor.errors import InvalidOptionError
from vectutor.vectors.word_list import normalize_word

IRREGULAR_PLURALS = {"men": "man", "women": "woman", "mice": "mouse"}


class HandbookExampleError(InvalidOptionError):
    """A student's example appears in the handbook."""


def reject_handbook_example(words: Iterable[str], example_length: int) -> None:
    """Raise if `words` contains all of a handbook example that has `example_length` words.

    For an analogy, include its answer in `words`, so that a rearrangement is also rejected.
    """
    singular_words = normalize_to_singular(words)
    for example in _load_handbook_examples():
        if len(example) == example_length and singular_words.issuperset(example):
            raise HandbookExampleError(
                f"The handbook already uses {', '.join(example)}, so it does not count. "
                "Find an example of your own."
            )


def normalize_to_singular(words: Iterable[str]) -> set[str]:
    """Normalize `words`, replacing the plural of any handbook word with its singular."""
    singulars = _load_singulars_by_plural()
    return {singulars.get(word, word) for word in map(normalize_word, words)}


def _load_handbook_examples() -> list[list[str]]:
    return list(vectutor_data.load_toml("words/handbook_examples")["examples"])


@cache
def _load_singulars_by_plural() -> dict[str, str]:
    regular_plurals = {
        plural: word
        for example in _load_handbook_examples()
        for word in example
        for plural in (f"{word}s", f"{word}es", f"{word[:-1]}ies")
    }
    return regular_plurals | IRREGULAR_PLURALS
