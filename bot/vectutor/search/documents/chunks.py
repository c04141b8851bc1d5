"""The options with which knitr, Quarto, MyST and nbdev hide a code chunk or a cell."""

import re

HIDDEN_TAG_PATTERN = re.compile(
    r"(?:remove|hide)[-_](?:cell|input)|hide|hidden|private|answers?|(?:.*[-_])?solutions?"
    r"|(?:instructor|teacher|staff)s?(?:[-_].*)?|otter[-_]assign[-_]solution[-_]cell",
    re.IGNORECASE,
)
# Any value but true hides, since `echo=show_solutions` is evaluated only when it is rendered.
HIDDEN_OPTION_PATTERN = re.compile(
    r"\b(?:echo|include)(?:\s*=|:)\s*+(?!t(?:rue)?\b|fenced|[-\d]|c\()"
    r"|\b(?:solution|answer)\s*[=:]\s*t(?:rue)?\b"
    r"|[-_{](?:solution|answer)\s*(?:[,}]|$)|^\{comment\}|^#\|\s*hide\s*$",
    re.IGNORECASE | re.MULTILINE,
)
ECHO_ON_PATTERN = re.compile(r"\becho\s*[=:]\s*(?:t(?:rue)?\b|fenced)", re.IGNORECASE)
ECHO_OFF_DEFAULT_PATTERN = re.compile(
    r"opts_chunk\$set\((?:[^()]|\([^()]*\))*?\becho\s*=\s*F|^ +echo:\s*(?:false|FALSE)",
    re.MULTILINE,
)
OPTION_LINE_PATTERN = re.compile(r"^(?:#\s?\||:?tags:).*", re.MULTILINE)


def is_hidden_chunk(header: str, code: str, *, is_echoed_by_default: bool = True) -> bool:
    """Return whether the options in `header`, such as `{r}`, or in `code` hide the chunk."""
    options = "\n".join([header, *OPTION_LINE_PATTERN.findall(code)])
    tags = re.findall(r"[\w-]+", " ".join(re.findall(r"\btags:(.*)", options)))
    if HIDDEN_OPTION_PATTERN.search(options) or any(map(HIDDEN_TAG_PATTERN.fullmatch, tags)):
        return True
    return not is_echoed_by_default and not ECHO_ON_PATTERN.search(options)
