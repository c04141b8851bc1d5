"""Options and autocompletion shared by the commands that take words or a model."""

import re
from collections.abc import Iterable
from typing import Annotated

from vectutor.core.options import Option
from vectutor.core.request import Request

MAX_CHOICE_LENGTH = 100
LAST_WORD_PATTERN = re.compile(r"(.*?)([^\s+,:;=|*×(\"“”‘−–—]*)", re.DOTALL)


def complete_word(request: Request, text: str) -> Iterable[str]:
    """Return copies of `text` with its last word completed from the class's vocabulary."""
    if len(text) > MAX_CHOICE_LENGTH:
        return []  # selecting a choice would truncate the input
    match = LAST_WORD_PATTERN.fullmatch(text)
    if not match:
        return []
    preceding_text, prefix = match.groups()
    if prefix.startswith("-"):
        preceding_text += "-"
        prefix = prefix[1:]
    if not prefix:
        return [text] if text.strip() else []

    vocabulary = request.get_vectors().vocabulary
    words = vocabulary.complete(prefix, 40) or vocabulary.spellings(prefix, 5)
    if exact_match := vocabulary.find(prefix):
        # Enter selects the first choice, so "cat" must precede the more frequent "catholic".
        words = [exact_match, *(word for word in words if word != exact_match)]
    return (preceding_text + word for word in words)


def complete_model(request: Request, text: str) -> Iterable[str]:
    """Return the names of the class's available models that contain `text`."""
    return (name for name in request.list_model_names() if text.lower() in name)


ModelOption = Annotated[
    str | None, Option("Another model than the class's", complete=complete_model)
]
WordCountOption = Annotated[int, Option("How many words to show", minimum=1, maximum=100)]
