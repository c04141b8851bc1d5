"""Decides whether the input of /compare is a list of expressions or of sentences."""

import re
from itertools import groupby

from vectutor.vectors.expression_parser import WEIGHT_PATTERN, load_known_phrases
from vectutor.vectors.expression_tokens import (
    LITERAL_REGEX,
    SIGNED_NUMBER_REGEX,
    TokenType,
    tokenize_expression,
)
from vectutor.vectors.question_wording import strip_wording
from vectutor.vectors.vocabulary import Vocabulary
from vectutor.vectors.word_parsing import normalize_input

QUOTES_AND_SPACE = '"“” '
# Whitespace after final punctuation, except after abbreviations such as "Dr." and "u.s.".
SENTENCE_BOUNDARY_PATTERN = r"(?<=[.!?])(?<!\b[A-Z][a-z]\.)(?<!\.\w\.)[\"”]?[,;]?\s+"
EXPLICIT_SEPARATOR_PATTERN = r"[|\n]"
VERSUS_PATTERN = r"(?i) (?:vs\.?|versus) "
# In order of precedence. A comma between digits is part of a number.
SEPARATOR_PATTERNS = (EXPLICIT_SEPARATOR_PATTERN, VERSUS_PATTERN, ";", r"(?<!\d),|,(?!\d)")
OPERATOR_TYPES = {TokenType.SIGN, TokenType.TIMES, TokenType.DIVIDE, TokenType.COLON}
# Two or more numbers, unless they are one number such as 1,000.
BARE_VECTOR_PATTERN = (
    rf"(?!\d+(?:,\d{{3}})+$){SIGNED_NUMBER_REGEX}(?:(?:, ?| ){SIGNED_NUMBER_REGEX})+"
)
MAX_OPERAND_WORDS = 2


def normalize_separators(text: str) -> str:
    """Rewrite the separators and the vectors without parentheses that only /compare accepts."""
    text = re.sub(VERSUS_PATTERN, " | ", text.replace("\n", " | "))
    if has_only_bare_vectors(text):
        return " | ".join(f"({part})" for part in text.split("|"))
    return re.sub(r"^(\w[\w.'-]*) (\w[\w.'-]*)$", r"\1 | \2", text)  # two words, not one phrase


def has_only_bare_vectors(text: str) -> bool:
    """Return whether `text` has the form 3,4 | 4,3."""
    parts = [normalize_input(part) for part in text.split("|")]
    return len(parts) > 1 and all(re.fullmatch(BARE_VECTOR_PATTERN, part) for part in parts)


def find_sentences(text: str, vocabulary: Vocabulary) -> list[str] | None:
    """Return the sentences of `text`, or None if every part of it is an expression."""
    if has_only_bare_vectors(text):
        return None
    lines = [re.sub(LITERAL_REGEX, "0", normalize_input(line)) for line in text.splitlines()]
    simplified_text = "\n".join(lines)
    if "|" not in text:
        simplified_text, _ = strip_wording(simplified_text)
    simplified_text = re.sub(r"^([^|]+, \w+),? and (\w+\W*)$", r"\1, \2", simplified_text)
    parts = _split_texts(simplified_text)
    if len(parts) < 2 or all(" " not in part or vocabulary.find(part) for part in parts):
        return None
    has_plus = " + " in simplified_text
    has_operator = False
    for part in parts:
        tokens = tokenize_expression(part, vocabulary)
        has_operator |= any(token.type in OPERATOR_TYPES for token in tokens)
        for is_word, run in groupby(tokens, lambda token: token.type is TokenType.WORD):
            words = [token.text for token in run if not WEIGHT_PATTERN.fullmatch(token.text)]
            if is_word and not _is_operand(words, has_plus=has_plus):
                return _split_texts(text)
    return None if has_operator else _split_texts(text)


def _is_operand(words: list[str], *, has_plus: bool) -> bool:
    """Return whether adjacent `words` are a term. Without a plus sign, a dash may be prose."""
    max_word_count = MAX_OPERAND_WORDS if has_plus else 1
    return len(words) <= max_word_count or " ".join(words).lower() in load_known_phrases()


def _split_texts(text: str) -> list[str]:
    """Split `text` at its highest-precedence separator, so that a sentence may contain commas."""
    if not re.search(EXPLICIT_SEPARATOR_PATTERN, text):
        sentences = re.split(SENTENCE_BOUNDARY_PATTERN, text)
        if len(sentences) > 1 and all(" " in sentence for sentence in sentences):
            return [sentence.strip(QUOTES_AND_SPACE) for sentence in sentences]
    for pattern in SEPARATOR_PATTERNS:
        stripped_parts = (part.strip(QUOTES_AND_SPACE) for part in re.split(pattern, text))
        parts = [part for part in stripped_parts if part]
        if len(parts) > 1:
            return parts
    return [text]
