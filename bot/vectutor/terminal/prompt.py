"""The interactive prompt, with completion and history."""

from collections.abc import Iterator
from typing import override

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import InMemoryHistory

from vectutor.core.command import Command
from vectutor.core.query_log import list_recent_queries
from vectutor.core.runner import get_completions
from vectutor.db.errors import DATABASE_ERRORS
from vectutor.errors import NotFoundError
from vectutor.features.catalog import REGISTRY
from vectutor.formats.text import fold_text
from vectutor.terminal.arguments import split_command, split_options
from vectutor.terminal.session import TERMINAL_USER_ID, Session

MAX_HISTORY_LENGTH = 500
WELCOME_MESSAGE = """\
vectutor, in the terminal. To run it in Discord, `vectutor run` lists the steps.
Try /similar dog, /analogy king man woman, /bias nurse or /help.
Tab completes, a number presses that button, and Ctrl-D leaves.
"""


def read_prompt_lines(session: Session) -> Iterator[str]:
    """Yield each entered line until Ctrl-D. Ctrl-C discards the current line."""
    print(WELCOME_MESSAGE)
    prompt_session: PromptSession[str] = PromptSession(
        "> ", history=InMemoryHistory(load_history(session)), completer=SlashCompleter(session)
    )
    while True:
        try:
            yield prompt_session.prompt()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return


def load_history(session: Session) -> list[str]:
    """Return past commands, oldest first, from the query log, so that erasure covers them too."""
    try:
        with session.app.database.read() as connection:
            queries = list_recent_queries(
                connection, session.server_id, TERMINAL_USER_ID, MAX_HISTORY_LENGTH
            )
    except DATABASE_ERRORS:
        return []
    return [
        "/" + " ".join(filter(None, [query.command, query.text, query.options]))
        for query in reversed(queries)
    ]


class SlashCompleter(Completer):
    """Completes command names, option names and option values, ignoring case."""

    def __init__(self, session: Session) -> None:
        self._session = session

    @override
    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        line = document.text_before_cursor
        if not line:
            return
        for name, command in REGISTRY.commands.items():
            if not command.hidden and _has_prefix(name, line.removeprefix("/")):
                yield Completion(f"/{name}", -len(line), display_meta=command.help)
        try:
            command, argument_text = split_command(line)
        except NotFoundError:
            return
        if argument_text and command.parameters and not line.endswith(" "):
            yield from self._complete_arguments(command, argument_text)

    def _complete_arguments(self, command: Command, argument_text: str) -> Iterator[Completion]:
        """Complete the last option's value, and the last word as an unused option's name."""
        positional_text, named_values = split_options(command, argument_text)
        option_name = next(reversed(named_values), next(iter(command.parameters)))
        prefix = named_values.get(option_name, positional_text)
        for value in self._list_values(command, option_name, prefix):
            yield Completion(value, -len(prefix), display=value.rpartition(" ")[2])

        _, separator, last_word = argument_text.rpartition(" ")
        used_names = {option_name, *named_values}
        for name in command.parameters:
            if separator and name not in used_names and _has_prefix(name, last_word):
                yield Completion(f"{name}:", -len(last_word))

    def _list_values(self, command: Command, option_name: str, prefix: str) -> list[str]:
        choices = command.parameters[option_name].choices
        if matches := [choice for choice in choices if _has_prefix(choice, prefix)]:
            return matches
        return get_completions(command, option_name, self._session.build_request(), prefix)


def _has_prefix(text: str, prefix: str) -> bool:
    return fold_text(text).startswith(fold_text(prefix))
