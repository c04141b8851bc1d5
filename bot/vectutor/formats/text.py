"""Text decoding, folding and removal of invisible characters."""

import re
import unicodedata
from typing import TYPE_CHECKING

from vectutor.formats.containers import OLE_SIGNATURE, ZIP_SIGNATURE

if TYPE_CHECKING:
    from bs4 import UnicodeDammit

LEGACY_ENCODINGS = {"windows-1252": "Windows-1252", "iso-8859-1": "Latin-1"}
"""Latin-1 accepts any bytes, so the library never reaches its unreliable statistical detection."""
MAX_EXCERPT_LENGTH = 100

INVISIBLE_CHARACTERS = "\x00-\x08\x0e-\x1f\u200b\ufeff"
"""Control codes other than line breaks and tabs, the zero-width space and the byte-order mark."""
DIRECTION_MARKS = "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"
SURROGATES = "\ud800-\udfff"
PRIVATE_USE_CHARACTERS = "\ue000-\uf8ff"

ANSI_COLOUR_CODE = "\x1b\\[[0-9;]*m"

INVISIBLE_CHARACTER_PATTERN = re.compile(f"{ANSI_COLOUR_CODE}|[{INVISIBLE_CHARACTERS}]")
CONTROL_CHARACTER_PATTERN = re.compile(
    f"[{INVISIBLE_CHARACTERS}{DIRECTION_MARKS}{SURROGATES}\x0b-\x0d\x7f-\x9f\xad\u2060-\u2065]"
)
TYPESETTING_ARTIFACT_PATTERN = re.compile(
    "\xad\n?"  # a soft hyphen and its line break
    f"|{ANSI_COLOUR_CODE}"
    f"|[{INVISIBLE_CHARACTERS}{SURROGATES}{PRIVATE_USE_CHARACTERS}\x7f\ufffe]"
)
NON_TEXT_PATTERN = re.compile(f"[\x00-\x08\x0e-\x1a\x7f-\x9f{PRIVATE_USE_CHARACTERS}\ufffd]+")
"""Characters that indicate a decoding failure."""
LIGATURE_PATTERN = re.compile("[\ufb00-\ufb06]")
COMBINING_ACCENT_PATTERN = re.compile("[\u0300-\u036f]")


def decode_text(data: bytes, *, is_html: bool = False) -> str:
    """Decode `data` by its byte-order mark, as UTF-8, as its HTML declares, or as Windows-1252.

    Line endings are preserved.
    """
    return (_decode_bytes(data, is_html=is_html).unicode_markup or "") if data else ""


def list_encoding_notices(file_name: str, data: bytes, *, is_html: bool = False) -> list[str]:
    """Return a warning if `data` is text that is neither UTF-8 nor marked with its encoding."""
    if not data or data.startswith((ZIP_SIGNATURE, OLE_SIGNATURE, b"%PDF")):
        return []
    decoded = _decode_bytes(data, is_html=is_html)
    encoding = decoded.original_encoding
    if encoding not in LEGACY_ENCODINGS or encoding == _find_declaration(data, is_html=is_html):
        return []
    lines = re.split(r"\r\n?|\n", decoded.unicode_markup or "")
    number, line = next(item for item in enumerate(lines, 1) if not item[1].isascii())
    first_index = next(index for index, character in enumerate(line) if not character.isascii())
    start = max(0, first_index - MAX_EXCERPT_LENGTH // 2)
    excerpt = remove_control_characters(line[start : start + MAX_EXCERPT_LENGTH]).strip()
    return [
        f"{file_name} is not UTF-8, so it was read as {LEGACY_ENCODINGS[encoding]}. "
        f"Line {number} reads “{excerpt}”. If that is wrong, save the file as UTF-8 and import it "
        "again (Excel: Save As, CSV UTF-8; a text editor: Save As, Encoding)."
    ]


def _decode_bytes(data: bytes, *, is_html: bool) -> UnicodeDammit:
    from bs4.dammit import UnicodeDammit

    encodings = ["utf-8", _find_declaration(data, is_html=is_html) or "utf-8", *LEGACY_ENCODINGS]
    return UnicodeDammit(data, user_encodings=encodings)


def _find_declaration(data: bytes, *, is_html: bool) -> str | None:
    from bs4.dammit import EncodingDetector

    return EncodingDetector.find_declared_encoding(data, is_html=True) if is_html else None


def fold_text(text: str) -> str:
    """Return `text` in NFKC form and case-folded, for comparison."""
    return unicodedata.normalize("NFKC", text).casefold()


def remove_accents(text: str) -> str:
    """Return `text` in NFKD form without combining accents."""
    return COMBINING_ACCENT_PATTERN.sub("", unicodedata.normalize("NFKD", text))


def collapse_whitespace(text: str) -> str:
    """Strip `text` and replace each run of whitespace with one space."""
    return " ".join(text.split())


def remove_invisible_characters(text: str) -> str:
    """Remove the invisible characters that pasting introduces, and keep every line break."""
    return INVISIBLE_CHARACTER_PATTERN.sub("", text)


def remove_control_characters(text: str) -> str:
    """Remove control codes except tab and line feed, zero-width spaces and direction marks."""
    return CONTROL_CHARACTER_PATTERN.sub("", text)


def remove_typesetting_artifacts(text: str) -> str:
    """Expand ligatures, normalize to NFC, and remove invisible and font-specific characters."""
    text = LIGATURE_PATTERN.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return TYPESETTING_ARTIFACT_PATTERN.sub("", unicodedata.normalize("NFC", text))
