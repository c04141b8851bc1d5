"""Parsing of words and word lists from free text."""

import re
import string
import unicodedata

from vectutor.errors import InvalidOptionError, LimitExceededError
from vectutor.vectors.vocabulary import Vocabulary

MAX_INPUT_WORDS = 12
PUNCTUATION_TRANSLATION_TABLE = str.maketrans(
    dict.fromkeys("‐‑‒–—―−➖－", "-")
    | dict.fromkeys("‘’‚ʼ", "'")
    | dict.fromkeys("“”„«»", '"')
    | dict(zip("＋＝：（）？", "+=:()?", strict=True))
    | {"➕": "+", "∷": "::", "∶": ":", "\ufe0f": "", "，": ",", "、": ",", "…": " "}
)
ENCLOSING_PUNCTUATION = "\"'`*_~()[]{}<>,;:!?¿¡ "
PUNCTUATION = string.punctuation + "¿¡ "
SYMBOL_WORDS = {"$", "%"}  # punctuation characters that are words on their own
SEPARATOR_PATTERN = re.compile(r"(?<!\d)[,;]|[,;](?!\d)")  # not the comma of 1,000


def parse_words(text: str, vocabulary: Vocabulary, max_words: int = MAX_INPUT_WORDS) -> list[str]:
    """Return the stored form of each word in `text`. A known phrase between commas is one word."""
    words = split_words(normalize_input(text), vocabulary)
    if not words:
        raise InvalidOptionError("There is no word in that. Try a word such as dog.")
    if len(words) > max_words:
        raise LimitExceededError(f"That is {len(words):,} words. Give at most {max_words}.")
    return vocabulary.resolve_words(words)


def parse_word(text: str, vocabulary: Vocabulary) -> str:
    """Return the stored form of the single word or phrase in `text`."""
    return vocabulary.resolve_words([strip_punctuation(normalize_input(text), vocabulary)])[0]


def normalize_input(text: str) -> str:
    """Convert typographic punctuation in `text` to ASCII, apply NFC and collapse whitespace."""
    text = unicodedata.normalize("NFC", text.translate(PUNCTUATION_TRANSLATION_TABLE))
    return " ".join(text.split())


def split_words(text: str, vocabulary: Vocabulary) -> list[str]:
    """Split `text` at commas and semicolons, then at spaces unless the part is a known phrase."""
    tokens = []
    for part in SEPARATOR_PATTERN.split(text):
        phrase = strip_punctuation(part, vocabulary)
        if vocabulary.find(phrase):
            tokens.append(phrase)
        else:
            tokens += [strip_punctuation(token, vocabulary) for token in part.split()]
    words = [token for token in tokens if is_word(token)]
    if not words and vocabulary.find(text):  # punctuation that is itself in the vocabulary
        return [text]
    return words


def is_word(text: str) -> bool:
    """Return whether `text` has more than punctuation, or is one of `SYMBOL_WORDS`."""
    return bool(text.strip(PUNCTUATION)) or text.strip(ENCLOSING_PUNCTUATION) in SYMBOL_WORDS


def strip_punctuation(text: str, vocabulary: Vocabulary) -> str:
    """Strip punctuation around `text`, unless it is part of a known word such as u.s. or c++."""
    word = text.strip(ENCLOSING_PUNCTUATION)
    bare_word = word.strip(PUNCTUATION)
    # A final full stop or dash ends the sentence, even if the vocabulary has the word with it.
    is_sentence_end = word.strip(".-") == bare_word and "." not in bare_word
    if is_sentence_end and vocabulary.find(bare_word):
        return bare_word
    if vocabulary.find(word):
        return word
    return bare_word or word
