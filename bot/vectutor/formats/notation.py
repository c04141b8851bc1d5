"""Linear text for superscripts, subscripts and fractions, so that 10⁵ never reads as 105."""

import re

SCRIPT_CHARACTERS = "0123456789+-−=()ni"
SCRIPT_TRANSLATIONS = {
    "superscript": ("^", str.maketrans(SCRIPT_CHARACTERS, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿⁱ")),
    "subscript": ("_", str.maketrans(SCRIPT_CHARACTERS, "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₙᵢ")),
}
ORDINAL_SUFFIXES = ("st", "nd", "rd", "th")
ATOM_PATTERN = re.compile(r"[\d.]+|[^\W\d]|\([^()]*\)")


def format_script(text: str, alignment: str | None) -> str:
    """Write `text` at `alignment` in Unicode if possible, and otherwise as `^x` or `_(xy)`."""
    if alignment not in SCRIPT_TRANSLATIONS or text.strip() in ("", *ORDINAL_SUFFIXES):
        return text
    operator, translation = SCRIPT_TRANSLATIONS[alignment]
    if set(text.strip()) <= set(SCRIPT_CHARACTERS):
        return text.translate(translation)
    return f"{operator}{text}" if len(text) == 1 else f"{operator}({text})"


def format_fraction(numerator: str, denominator: str, preceding_text: str = "") -> str:
    """Write a fraction with a slash, apart from any digit that ends `preceding_text`."""
    separator = " " if preceding_text[-1:].isdigit() else ""
    return f"{separator}{group_operand(numerator)}/{group_operand(denominator)}"


def group_operand(text: str) -> str:
    """Put `text` in parentheses unless it is one number, one letter or already in them."""
    text = text.strip()
    return text if ATOM_PATTERN.fullmatch(text) else f"({text})"
