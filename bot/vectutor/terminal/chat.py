"""Terminal chat: slash commands read from a prompt or a pipe."""

import sys
from collections.abc import Iterator, Sequence

import click

from vectutor.core.reply import VALUE_SEPARATOR, Button, Reply, build_error_reply
from vectutor.errors import Mistake, NotFoundError, UnavailableError
from vectutor.features.catalog import REGISTRY
from vectutor.formats.text import remove_control_characters
from vectutor.terminal.arguments import (
    ParsedCommand,
    bind_options,
    parse_command_line,
    split_options,
)
from vectutor.terminal.session import Session

EXIT_COMMANDS = {"quit", "exit"}
MAX_BUTTON_DIGITS = 3


def run_chat(session: Session) -> None:
    """Run each line of standard input, until its end or one of `EXIT_COMMANDS`."""
    active_buttons: Sequence[Button] = ()
    for line in filter(None, map(str.strip, _read_lines(session))):
        if line.removeprefix("/").lower() in EXIT_COMMANDS:
            return
        reply = _run_line(session, line, active_buttons)
        buttons = list_buttons(reply)
        if buttons or not reply.failed:  # an error without buttons keeps the previous ones
            active_buttons = buttons
        if not session.as_json:
            _print_buttons(buttons)


def list_buttons(reply: Reply) -> list[Button]:
    """Return the enabled buttons of `reply`, and a button for its form and each menu choice."""
    buttons = [button for button in reply.buttons if not button.disabled]
    if form := reply.form:
        values = {
            field.option: field.value
            or VALUE_SEPARATOR.join(choice.value for choice in field.choices if choice.is_selected)
            for field in form.fields
        }
        buttons.insert(0, Button("Submit", form.command, {**form.options, **values}, list(values)))
    for menu in reply.menus:
        if menu.max_values > 1:
            items = "; ".join(f"{choice.value} = {choice.label}" for choice in menu.choices)
            label = f"{menu.placeholder} (join several with {VALUE_SEPARATOR}): {items}"
            buttons.append(Button(label, menu.command, menu.options, [menu.option]))
        else:
            buttons += [
                Button(choice.label, menu.command, {**menu.options, menu.option: choice.value})
                for choice in menu.choices
            ]
    return buttons


def _read_lines(session: Session) -> Iterator[str]:
    if sys.stdin.isatty():
        from vectutor.terminal.prompt import read_prompt_lines

        return read_prompt_lines(session)
    return iter(click.open_file("-", encoding="utf-8-sig", errors="replace"))


def _run_line(session: Session, line: str, buttons: Sequence[Button]) -> Reply:
    """Run `line`, then print and return its reply or error."""
    try:
        command, options = _parse_button_press(line, buttons) or parse_command_line(line)
        reply = session.run_command(command, options)
        session.print_reply(reply)
        return reply
    except Mistake as error:
        reply = build_error_reply(_mask_error(session, error))
    except KeyboardInterrupt:
        if not sys.stdin.isatty():
            raise
        reply = build_error_reply("Stopped.")
    session.print_reply(reply)
    return reply


def _mask_error(session: Session, error: Mistake) -> str:
    try:
        return session.word_filter(str(error))
    except UnavailableError as settings_error:  # without the class's filter, show no user text
        return str(settings_error)


def _parse_button_press(line: str, buttons: Sequence[Button]) -> ParsedCommand | None:
    """Parse `2` as a press of the second button, and `2 some text` as its modal's values too."""
    number, _, text = line.partition(" ")
    if not number.isdecimal() or len(number) > MAX_BUTTON_DIGITS:
        return None
    if not 1 <= int(number) <= len(buttons):
        raise NotFoundError(f"There is no button {number}. /help lists the commands.")
    button = buttons[int(number) - 1]
    command = REGISTRY.commands[button.command]
    options = dict(button.options)
    if button.modal_fields:
        positional_text, named_values = split_options(command, text)
        if positional_text:
            options[button.modal_fields[0]] = positional_text
        options |= named_values
    return ParsedCommand(command, bind_options(command, [], options))


def _print_buttons(buttons: Sequence[Button]) -> None:
    labels = []
    for number, button in enumerate(buttons, start=1):
        placeholder = f" {button.modal_fields[0].upper()}" if button.modal_fields else ""
        labels.append(f"[{number}{placeholder}] {remove_control_characters(button.label)}")
    if labels:
        click.secho("  ".join(labels), fg="cyan")
    click.echo()
