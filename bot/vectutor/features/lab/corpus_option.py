"""The `text` option that /lab count and /lab train share."""

from typing import Annotated

from vectutor.core.options import Option
from vectutor.vectors.toy_corpus import MAX_VOCABULARY_SIZE, ToyCorpus, load_builtin_corpus

MAX_TEXT_LENGTH = 2000

CorpusTextOption = Annotated[
    str | None,
    Option(
        f"Your sentences, separated by |, with up to {MAX_VOCABULARY_SIZE} different words",
        max_length=MAX_TEXT_LENGTH,
        positional=True,
    ),
]


def load_corpus(text: str | None) -> ToyCorpus:
    """Tokenize `text`, or return the built-in corpus if it is None."""
    return ToyCorpus.from_text(text) if text else load_builtin_corpus()
