"""Parsing and normalization of free-text answers."""

import re
import unicodedata
from fractions import Fraction
from typing import NamedTuple

from vectutor.errors import InvalidOptionError
from vectutor.formats.text import fold_text

_NUMBER_PATTERN = re.compile(
    r"[+-]?(\d{1,20}\.?\d{0,20}|\.\d{1,20})(e[+-]?\d{1,2})?", re.IGNORECASE
)
_AMBIGUOUS_COMMA_PATTERN = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_THOUSANDS_PATTERN = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_FRACTION_PATTERN = re.compile(r"[+-]?\d{1,20}/0*[1-9]\d{0,19}")
# Normalization would turn "1 1/2" and "1½" into 11/2, and "10⁵" into 105.
_MIXED_NUMBER_PATTERN = re.compile(r"\d\s+\d+\s*/|\d\s*[¼-¾⅐-⅞]|\d[⁰¹²³⁴-⁹⁻]")
_PERCENT_PATTERN = re.compile(r"([%％]|per ?cent)\s*$", re.IGNORECASE)
_LEADING_ARTICLE_PATTERN = re.compile(r"^(an?|the) (?=\w{3})")
_WORD_HYPHEN_PATTERN = re.compile(r"(?<=[^\W\d]{2})[-‐–](?=[^\W\d]{2})")


class InvalidNumberError(InvalidOptionError):
    """Text cannot be parsed as a number."""


class AmbiguousNumberError(InvalidNumberError):
    """A comma could be either a thousands separator or a decimal separator."""


class ValueWithTolerance(NamedTuple):
    """The unparsed operands of `0.5 ± 0.1`."""

    value: str
    tolerance: str


def normalize_answer(text: str) -> str:
    """Fold case and strip the quotes and final punctuation that mobile keyboards insert."""
    folded = fold_text(text).replace("’", "'")
    return " ".join(folded.split()).strip("\"'“”‘.! ") or folded


def canonicalize_phrase(text: str) -> str:
    """Return a form that ignores case, a leading article, hyphens and a number's notation."""
    if is_number(text):
        return format_number(parse_proportion(text))
    return _WORD_HYPHEN_PATTERN.sub(" ", _LEADING_ARTICLE_PATTERN.sub("", normalize_answer(text)))


def is_number(text: str) -> bool:
    """Return whether `parse_number` accepts `text`."""
    try:
        parse_number(text)
    except InvalidNumberError:
        return False
    return True


def is_percentage(text: str) -> bool:
    """Return whether `text` ends with a percent sign or the word."""
    return bool(_PERCENT_PATTERN.search(text))


def parse_proportion(text: str) -> Fraction:
    """Parse `text` like `parse_number`, but divide a percentage by 100."""
    return parse_number(text) / (100 if is_percentage(text) else 1)


def parse_number(text: str) -> Fraction:
    """Parse a decimal or a fraction exactly. A trailing `%` or `°` is ignored as a unit."""
    if _MIXED_NUMBER_PATTERN.search(text):
        raise InvalidNumberError(f"Write “{text[:40]}” as a decimal, such as 1.5.")
    literal = "".join(unicodedata.normalize("NFKC", _PERCENT_PATTERN.sub("", text)).split())
    literal = literal.replace("−", "-").replace("⁄", "/").rstrip("%°")
    if _FRACTION_PATTERN.fullmatch(literal):
        return Fraction(literal)
    if _AMBIGUOUS_COMMA_PATTERN.fullmatch(literal):
        as_integer = literal.replace(",", "")
        as_decimal = literal.replace(",", ".")
        raise AmbiguousNumberError(
            f"“{text}” could mean {as_integer} or {as_decimal}. Write one of those."
        )
    literal = literal.replace(",", "" if _THOUSANDS_PATTERN.fullmatch(literal) else ".")
    if not _NUMBER_PATTERN.fullmatch(literal):
        raise InvalidNumberError(f"“{text[:40]}” is not a number. Write one such as 0.75 or -3.")
    return Fraction(literal)


def format_number(value: Fraction) -> str:
    """Format `value` in one canonical notation, with up to 15 significant digits."""
    return f"{float(value):.15g}"


def split_tolerance(text: str) -> ValueWithTolerance:
    """Split `text` at `±`, `+-` or `+/-`. The tolerance is empty if there is no separator."""
    value, _, tolerance = re.sub(r"\+/?[-−]", "±", text).partition("±")
    return ValueWithTolerance(value.strip(), tolerance.strip())
