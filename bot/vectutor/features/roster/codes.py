"""Random codes for account links and receipts, easy to dictate and to type on a phone."""

import re
import secrets

# Omits confusable characters, and vowels so that no code spells a word.
CODE_ALPHABET = "BCDFGHJKMNPQRSTVWXZ23456789"
CODE_LENGTH = 10


def generate_code() -> str:
    """Return a cryptographically random code in its stored form."""
    return normalize_code("".join(secrets.choice(CODE_ALPHABET) for _ in range(CODE_LENGTH)))


def normalize_code(text: str) -> str:
    """Return `text` in the stored form `XXXXX-XXXXX`, ignoring case and separators."""
    characters = re.sub(r"[\W_]", "", text).upper()
    midpoint = CODE_LENGTH // 2
    return f"{characters[:midpoint]}-{characters[midpoint:]}"
