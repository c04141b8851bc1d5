"""Recognises a document's format from its content, since a suffix can mislead."""

import re

from vectutor.formats.containers import ZIP_SIGNATURE

SUFFIXES_BY_SIGNATURE = {
    rb"%PDF-": ".pdf",
    rb"WEBVTT\b": ".vtt",
    rb"(?:\d+\s+)?\d+:\d+:\d+[,.]\d+ *-->": ".srt",
    rb"(?i:<!doctype html|<html[ >])": ".html",
    rb'\{\s*"(?:cells|nbformat)"\s*:': ".ipynb",
}
SUFFIXES_BY_ZIP_MEMBER = {b"ppt/presentation.xml": ".pptx", b"word/document.xml": ".docx"}


def detect_suffix(data: bytes) -> str | None:
    """Return the usual suffix of the format of `data`, or None if it has no signature."""
    if data.startswith(ZIP_SIGNATURE):
        # The directory of members is at the end, after any embedded document.
        member = max(SUFFIXES_BY_ZIP_MEMBER, key=data.rfind)
        return SUFFIXES_BY_ZIP_MEMBER[member] if member in data else None
    start = data[:1000].removeprefix(b"\xef\xbb\xbf").lstrip()
    signatures = SUFFIXES_BY_SIGNATURE.items()
    return next((suffix for pattern, suffix in signatures if re.match(pattern, start)), None)
