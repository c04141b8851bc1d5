"""Parsing of a line of text, or of command-line arguments, into a command and its options."""

import difflib
import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from vectutor.core.command import Command
from vectutor.core.formatting import truncate_text
from vectutor.core.options import Upload
from vectutor.errors import InvalidOptionError, NotFoundError
from vectutor.features.catalog import REGISTRY
from vectutor.terminal.uploads import open_upload, open_uploads

MAX_QUOTED_LENGTH = 40


class ParsedCommand(NamedTuple):
    """A command with its unvalidated option values."""

    command: Command
    options: dict[str, Any]


class CommandText(NamedTuple):
    """A command with the text that follows its name."""

    command: Command
    argument_text: str


class OptionText(NamedTuple):
    """The text before the first `name:`, and the text after each one by option name."""

    positional: str
    named: dict[str, str]


def parse_command_line(line: str) -> ParsedCommand:
    """Parse Discord's syntax, such as `/search why cosine method:keyword count:3`."""
    command, argument_text = split_command(line)
    positional_text, named_values = split_options(command, argument_text)
    positional_types = [
        parameter.value_type for parameter in command.parameters.values() if parameter.positional
    ]
    words = [positional_text] if positional_types == [str] else _split_words(positional_text)
    return ParsedCommand(command, bind_options(command, words, named_values))


def split_command(line: str) -> CommandText:
    """Split `line` after the command's name, whose case and leading slash are ignored."""
    words = line.strip().removeprefix("/").split(maxsplit=2) or [""]
    command = REGISTRY.find_command([word.lower() for word in words])
    if not command:
        raise NotFoundError(_describe_unknown_command(words[0].lower()))
    return CommandText(command, " ".join(words[len(command.name.split()) :]))


def split_options(command: Command, text: str) -> OptionText:
    """Split `text` at each `name:` that names an option and does not start an `a:b::c` analogy."""
    if not command.parameters:
        return OptionText(text, {})
    pattern = rf"(?:^|\s)({'|'.join(command.parameters)}):(?!\S*::)"
    positional_text, *parts = re.split(pattern, text, flags=re.IGNORECASE)
    names = [name.lower() for name in parts[::2]]
    return OptionText(positional_text.strip(), dict(zip(names, parts[1::2], strict=True)))


def bind_options(
    command: Command, words: Sequence[str], named_values: Mapping[str, Any]
) -> dict[str, Any]:
    """Assign `words` to the positional options absent from `named_values`, and open uploads.

    The last positional option takes all remaining words if it is text or a list of uploads.
    """
    options = {name: value for name, value in named_values.items() if value is not None}
    unbound = [
        parameter
        for name, parameter in command.parameters.items()
        if parameter.positional and name not in options
    ]
    remaining_words = [word for word in words if word]
    for parameter in unbound[: len(remaining_words)]:
        if parameter is unbound[-1] and parameter.value_type in (str, list[Upload]):
            is_text = parameter.value_type is str
            options[parameter.name] = " ".join(remaining_words) if is_text else remaining_words
            remaining_words = []
        else:
            options[parameter.name] = remaining_words.pop(0)
    if remaining_words:
        unexpected_word = truncate_text(remaining_words[0], MAX_QUOTED_LENGTH)
        raise InvalidOptionError(
            f"{command.name} does not expect “{unexpected_word}”. "
            f"/help {command.name} lists its options."
        )
    return {
        name: _convert_paths(command.parameters[name].value_type, value)
        for name, value in options.items()
    }


def list_first_words() -> list[str]:
    """Return the sorted names of the visible top-level commands and groups."""
    commands = REGISTRY.commands.values()
    return sorted({command.name.split()[0] for command in commands if not command.hidden})


def _convert_paths(value_type: Any, value: Any) -> Any:
    if value_type is Upload:
        return open_upload(value)
    if value_type == list[Upload]:
        return open_uploads(_split_words(value) if isinstance(value, str) else value)
    return value


def _describe_unknown_command(first_word: str) -> str:
    group = REGISTRY.get_group_commands(first_word)
    if names := [f"/{name}" for name, command in group.items() if not command.hidden]:
        return f"Choose one of: {', '.join(names)}."
    matches = difflib.get_close_matches(first_word[:MAX_QUOTED_LENGTH], list_first_words(), n=1)
    hint = f"Did you mean /{matches[0]}? " if matches else ""
    name = truncate_text(first_word, MAX_QUOTED_LENGTH)
    return f"There is no command /{name}. {hint}/help lists them."


def _split_words(text: str) -> list[str]:
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    lexer.escape = ""  # a backslash is Windows' path separator
    try:
        return list(lexer)
    except ValueError:  # an unbalanced quote is an apostrophe
        return text.split()
