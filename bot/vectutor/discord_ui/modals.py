"""Rendering of a `Form` as a modal, and reading of the values that a user submits."""

from collections.abc import Sequence
from typing import Any

import discord

from vectutor.core.command import Command
from vectutor.core.options import Parameter
from vectutor.core.reply import VALUE_SEPARATOR, Block, Button, Choice, FormField
from vectutor.discord_ui.components import build_select_options, format_label
from vectutor.discord_ui.markdown import join_lines, to_markdown

MAX_TITLE_LENGTH = 45  # also the limit for a field's label
MAX_TEXT_LENGTH = 4000
MAX_SINGLE_LINE_LENGTH = 500


def build_modal(
    command: Command,
    fields: Sequence[FormField],
    custom_id: str,
    title: str = "",
    body: Sequence[Block] = (),
) -> discord.ui.Modal:
    """Return a modal that shows `body` and collects `fields`, which are options of `command`."""
    title = format_label(title or command.help.rstrip("."), MAX_TITLE_LENGTH)
    modal = discord.ui.Modal(title=title, custom_id=custom_id)
    if text := join_lines([to_markdown(block) for block in body], MAX_TEXT_LENGTH, "…"):
        modal.add_item(discord.ui.TextDisplay(text))
    for field in fields:
        parameter = command.parameters[field.option]
        label = field.label or field.option.replace("_", " ").capitalize()
        modal.add_item(
            discord.ui.Label(
                text=format_label(label, MAX_TITLE_LENGTH),
                description=parameter.option.help,
                component=_build_input(field, parameter),
            )
        )
    modal.stop()
    return modal


def get_submitted_values(interaction: discord.Interaction, button: Button) -> dict[str, str]:
    """Return the values of a modal or a menu by option name. A button press has none."""
    data: Any = interaction.data
    if data.get("values"):
        return {button.modal_fields[0]: VALUE_SEPARATOR.join(data["values"])}
    inputs = [item["component"] for item in data.get("components", []) if "component" in item]
    return {
        item["custom_id"]: item.get("value") or VALUE_SEPARATOR.join(item.get("values") or ())
        for item in inputs
    }


def _build_input(field: FormField, parameter: Parameter) -> discord.ui.Item[Any]:
    required = field.required or parameter.required
    choices = field.choices or [
        Choice(text, text, is_selected=text == field.value) for text in parameter.choices
    ]
    if choices:
        options = [discord.SelectOption(**option) for option in build_select_options(choices)]
        return discord.ui.Select(
            custom_id=field.option,
            options=options,
            required=required,
            min_values=int(required),
            max_values=min(field.max_values, len(options)),
        )
    max_length = min(max(parameter.option.max_length, len(field.value)), MAX_TEXT_LENGTH)
    is_multiline = max_length > MAX_SINGLE_LINE_LENGTH or "\n" in field.value
    return discord.ui.TextInput(
        custom_id=field.option,
        default=field.value[:max_length] or None,
        required=required,
        max_length=max_length,
        style=discord.TextStyle.long if is_multiline else discord.TextStyle.short,
    )
