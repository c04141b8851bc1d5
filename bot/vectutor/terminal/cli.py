"""Conversion of declared commands to click commands."""

from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, override

import click

from vectutor.core.app import App
from vectutor.core.class_settings import PRACTICE_SERVER_ID, SAMPLE_SERVER_ID
from vectutor.core.command import Command
from vectutor.core.options import Parameter, Upload
from vectutor.core.reply import Reply
from vectutor.errors import Mistake, NotFoundError
from vectutor.features.catalog import REGISTRY
from vectutor.settings import Settings
from vectutor.terminal.arguments import bind_options, list_first_words
from vectutor.terminal.session import Session

Decorator = Callable[[Any], Any]

MAX_SERVER_ID = 2**63 - 1


class CommandFailedError(Mistake):
    """A one-shot command returned a failed reply, so the process must exit non-zero."""


def _parse_server_id(_context: click.Context, _parameter: click.Parameter, text: str | None) -> int:
    if text is None:
        return PRACTICE_SERVER_ID
    if text == "sample":
        return SAMPLE_SERVER_ID
    if text.isdecimal() and len(text) <= len(str(MAX_SERVER_ID)) and int(text) <= MAX_SERVER_ID:
        return int(text)
    raise click.BadParameter("give a Discord server's id, which `vectutor class list` shows.")


server_option = click.option(
    "--server",
    metavar="ID",
    callback=_parse_server_id,
    help="A Discord server's id, or `sample`. Else the terminal's own practice class.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
output_option = click.option(
    "--output", type=click.Path(path_type=Path), help="A file or folder for the reply's files."
)


class LazyCommandGroup(click.Group):
    """A group that imports and converts a declared command only when it is requested."""

    @override
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.commands, *list_first_words()]

    @override
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        command = None if args[0] in self.commands else REGISTRY.find_command(args)
        if not command:
            return super().resolve_command(ctx, args)
        return command.name, _build_click_command(command), args[len(command.name.split()) :]

    @override
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.commands:
            return self.commands[cmd_name]
        commands = REGISTRY.get_group_commands(cmd_name)
        if not commands:
            return None
        if cmd_name in commands:
            return _build_click_command(commands[cmd_name])
        subcommands = [_build_click_command(command) for command in commands.values()]
        return click.Group(cmd_name, subcommands, help=REGISTRY.groups.get(cmd_name))


def open_session(server_id: int, *, as_json: bool, output: Path | None = None) -> Session:
    """Create an app from the environment. A missing database is not created yet."""
    app = App(Settings.from_environment(), REGISTRY)
    if not app.database.is_missing:
        app.open_database()
    session = Session(app, server_id, as_json=as_json, output=output)
    try:
        session.require_known_server()
    except NotFoundError:
        app.close()
        raise
    return session


def _build_click_command(command: Command) -> click.Command:
    # `_words` has an underscore so that it cannot collide with a declared option.
    def run_command(
        *, _words: Sequence[str], server: int, as_json: bool, output: Path | None, **values: Any
    ) -> None:
        for word in _words:
            if word.startswith("--") and word[2:3].isalpha():
                raise click.NoSuchOption(word)
        session = open_session(server, as_json=as_json, output=output)
        with closing(session.app):
            reply = session.run_command(command, bind_options(command, _words, values))
            _print_result(session, command, reply)

    parameters = command.parameters.values()
    positionals = [parameter for parameter in parameters if parameter.positional]
    decorators: list[Decorator] = [
        click.argument("_words", nargs=-1, metavar=" ".join(map(_format_metavar, positionals))),
        *map(_build_option, parameters),
        server_option,
        json_option,
        output_option,
    ]
    for decorator in reversed(decorators):
        decorator(run_command)
    positional_help = [
        f"{parameter.name.upper()}: {parameter.option.help}" for parameter in positionals
    ]
    return click.command(
        command.name.split()[-1],
        help="\n\n".join([command.help, *positional_help]),
        short_help=command.help,
        hidden=command.hidden,
        context_settings={"ignore_unknown_options": True},  # accepts -man in `king -man +woman`
    )(run_command)


def _print_result(session: Session, command: Command, reply: Reply) -> None:
    """Print `reply`, or its data file for piping. A failed reply raises `CommandFailedError`."""
    if reply.failed:
        if session.as_json and "results" in reply.data:  # such as the checks of `doctor`
            session.print_reply(reply)
        raise CommandFailedError(reply.data.get("error") or str(reply))
    data_file = next((file for file in reply.files if file.writes_to_stdout), None)
    is_export = data_file or command.name.endswith("export")
    if is_export and not session.output and not session.as_json:
        session.print_data(reply, data_file)
    else:
        session.print_reply(reply)


def _format_metavar(parameter: Parameter) -> str:
    metavar = parameter.name.upper()
    if parameter.value_type == list[Upload]:
        metavar += "..."
    return metavar if parameter.required else f"[{metavar}]"


def _build_option(parameter: Parameter) -> Decorator:
    flag = parameter.name.replace("_", "-")
    attributes: dict[str, Any] = {"help": parameter.option.help, "hidden": parameter.positional}
    if parameter.value_type is bool:
        return click.option(f"--{flag}/--no-{flag}", parameter.name, default=None, **attributes)
    metavar = "|".join(parameter.choices) or parameter.name.upper()
    return click.option(f"--{flag}", parameter.name, metavar=metavar, **attributes)
