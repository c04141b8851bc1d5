"""Explanations and retry buttons for input words that are rare or unknown."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from vectutor.core.command import Command
from vectutor.core.formatting import truncate_text
from vectutor.core.outcome import Outcome
from vectutor.core.reply import Button, OptionValue, Reply, build_error_reply
from vectutor.core.request import Request
from vectutor.vectors.table import WordVectors
from vectutor.vectors.vocabulary import (
    COMMON_WORD_COUNT,
    MAX_SPELLING_CANDIDATES,
    UnknownWordsError,
)

MAX_RETRY_BUTTONS = 3
MAX_LABEL_LENGTH = 40
MAX_TOKENS_TEXT_LENGTH = 200
DIFFERENCE_PATTERN = re.compile(r"[^\W\d]+-[^\W\d]+")
GLOVE_MODEL_PATTERN = re.compile("glove-(50|100|200|300)")
GLOVE_VOCABULARY_MESSAGE = (
    "It knows the 400,000 commonest words of English Wikipedia and news up to 2014. That text "
    "could not contain newer words, and has few from other languages."
)
MINILM_VOCABULARY_MESSAGE = (
    "It has only the whole words of an English word-piece list from 2018. The list could not "
    "contain newer words, and splits rarer ones into pieces."
)
DEFAULT_VOCABULARY_MESSAGE = (
    "A model knows only words that recur in its training text. That text could not contain newer "
    "words, and may have none from other languages."
)


class Notices(NamedTuple):
    """Lines for the top of a reply, and buttons that act on them."""

    lines: list[str]
    buttons: list[Button]


def build_rare_word_notices(
    vectors: WordVectors, words: Iterable[str], command_name: str, options: Mapping[str, Any]
) -> Notices:
    """Name the rare ones of `words`, and offer `command_name` with a common spelling of each."""
    vocabulary = vectors.vocabulary
    notices = Notices([], [])
    for word in dict.fromkeys(words):
        row = vocabulary.find_row(word)
        if row is None or row < MAX_SPELLING_CANDIDATES:
            continue
        line = (
            f"{word} is rare: row {row + 1:,} of {len(vectors):,}. A vector learned from so "
            "little text may be unreliable."
        )
        spellings = vocabulary.spellings(word, 1) if len(notices.lines) < MAX_RETRY_BUTTONS else []
        if spellings and vocabulary.index(spellings[0]) < COMMON_WORD_COUNT:
            line += f" Did you mean {spellings[0]}?"
            notices.buttons.extend(
                _build_retry_buttons(command_name, options, {word: spellings[0]})
            )
        notices.lines.append(line)
    return notices


def render_unknown_words(
    error: UnknownWordsError, command: Command, request: Request, options: Mapping[str, Any]
) -> Reply:
    """Say why the words of `error` may be missing, and offer spellings and their subword pieces."""
    corrections = {word: next(iter(matches), "") for word, matches in error.spellings.items()}
    body = [str(error), _describe_vocabulary(error.model_name)]
    if symbols := [word for word in corrections if not _has_latin_letter_or_digit(word)]:
        body.append(f"“{truncate_text(symbols[0], MAX_LABEL_LENGTH)}” is not in the Latin script.")
    if any(DIFFERENCE_PATTERN.fullmatch(word) for word in corrections):
        body.append("To subtract, put spaces around the minus sign: king - man.")

    buttons = []
    if command.logged:  # a button must not submit a graded answer with a guessed spelling
        word, matches = next(iter(error.spellings.items()))
        choices = [{word: match} for match in matches] if len(corrections) == 1 else [corrections]
        if all(DIFFERENCE_PATTERN.fullmatch(word) for word in corrections):
            choices.insert(0, {word: word.replace("-", " - ") for word in corrections})
        for replacements in choices:
            buttons += _build_retry_buttons(command.name, options, replacements)
    buttons += build_tokens_buttons(request, " ".join(corrections))
    reply = build_error_reply(str(error), Outcome.UNKNOWN_WORD)
    return replace(reply, body=body, buttons=buttons, corrections=corrections, error=error)


def build_tokens_buttons(request: Request, text: str) -> list[Button]:
    """Return a button for `/lab tokens` on `text`, if that command is registered."""
    if not request.app.registry.find_command(["lab", "tokens"]):
        return []
    options = {"text": truncate_text(text, MAX_TOKENS_TEXT_LENGTH)}
    return [Button("See its subword pieces", "lab tokens", options)]


def _build_retry_buttons(
    command_name: str, options: Mapping[str, Any], replacements: Mapping[str, str]
) -> list[Button]:
    """Return a button that repeats the command with `replacements`, unless it would not differ."""
    if not all(replacements.values()):
        return []
    if not all(isinstance(value, OptionValue) for value in options.values()):
        return []  # a button cannot carry an upload
    folded_replacements = {word.lower(): spelling for word, spelling in replacements.items()}
    pattern = re.compile(rf"(?i)(?<!\w)(?:{'|'.join(map(re.escape, replacements))})(?!\w)")

    def replace_words(text: str) -> str:
        return pattern.sub(lambda match: folded_replacements.get(match[0].lower(), match[0]), text)

    new_options = {
        name: replace_words(value) if isinstance(value, str) and name != "model" else value
        for name, value in options.items()
    }
    label = truncate_text(f"Try {', '.join(replacements.values())}", MAX_LABEL_LENGTH)
    button = Button(label, command_name, new_options, style="primary")
    return [button] if new_options != options else []


def _describe_vocabulary(model_name: str) -> str:
    if GLOVE_MODEL_PATTERN.fullmatch(model_name):
        return GLOVE_VOCABULARY_MESSAGE
    return MINILM_VOCABULARY_MESSAGE if model_name == "minilm" else DEFAULT_VOCABULARY_MESSAGE


def _has_latin_letter_or_digit(word: str) -> bool:
    return any(unicodedata.name(character, "").startswith(("LATIN", "DIGIT")) for character in word)
