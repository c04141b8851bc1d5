"""Rendering of a `Reply` as a message within Discord's limits."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import discord

from vectutor.core.formatting import truncate_text
from vectutor.core.reply import Button, Chart, File, Heading, Reply
from vectutor.discord_ui.components import build_view
from vectutor.discord_ui.markdown import (
    escape_markdown,
    escape_mentions,
    join_lines,
    link_commands,
    to_markdown,
)

MessageArguments = dict[str, Any]
"""Keyword arguments for discord.py's methods that send or edit a message."""

NO_MENTIONS = discord.AllowedMentions.none()
SUCCESS_COLOUR = 0x0072B2
ERROR_COLOUR = 0xE69F00
MAX_TITLE_LENGTH = 256
MAX_DESCRIPTION_LENGTH = 4096
MAX_FOOTER_LENGTH = 1500  # keeps a whole embed within Discord's 6,000 characters
MAX_ALT_TEXT_LENGTH = 1024
TRUNCATED_MESSAGE = "The whole reply is in the attached file."


def build_message(
    reply: Reply,
    user_id: int = 0,
    extra_buttons: Sequence[Button] = (),
    *,
    image: bytes | None = None,
    command_ids: Mapping[str, int] | None = None,
) -> MessageArguments:
    """Return the arguments that send `reply`. An overlong body is truncated and attached whole.

    `image` is the rendered `reply.chart`. The commands in `command_ids` become mentions.
    """
    lines = [to_markdown(block) for block in reply.body]
    if command_ids:
        lines = [
            link_commands(line, command_ids) if isinstance(block, (str, Heading)) else line
            for block, line in zip(reply.body, lines, strict=True)
        ]
    files = [build_attachment(file) for file in reply.files]
    if len("\n".join(lines)) > MAX_DESCRIPTION_LENGTH:
        files.append(build_attachment(File("reply.txt", str(reply).encode())))
    embed = discord.Embed(
        title=truncate_text(escape_markdown(reply.title), MAX_TITLE_LENGTH) or None,
        description=join_lines(lines, MAX_DESCRIPTION_LENGTH, TRUNCATED_MESSAGE) or None,
        colour=ERROR_COLOUR if reply.failed else SUCCESS_COLOUR,
    )
    if reply.footer_lines:
        footer = escape_mentions("\n".join(reply.footer_lines))
        embed.set_footer(text=truncate_text(footer, MAX_FOOTER_LENGTH))
    message: MessageArguments = {"embed": embed, "allowed_mentions": NO_MENTIONS}
    buttons = [*reply.buttons, *extra_buttons]
    if buttons or reply.menus:
        message["view"] = build_view(buttons, user_id, reply.menus)
    if reply.chart and image:
        files.insert(0, _embed_chart(embed, reply.chart, image))
    if files:
        message["files"] = files
    return message


def to_edit_arguments(message: MessageArguments) -> MessageArguments:
    """Convert send arguments to edit arguments that also clear the previous content."""
    arguments = {"content": None, "view": None, **message}
    arguments["attachments"] = arguments.pop("files", [])
    return arguments


def build_chart_edit(message: MessageArguments, chart: Chart, image: bytes) -> MessageArguments:
    """Return the edit arguments that add a chart to the sent `message`."""
    files = message.get("files", [])  # uploaded again, because an edit removes omitted files
    for file in files:
        file.reset()
    return {
        "embed": message["embed"],
        "attachments": [_embed_chart(message["embed"], chart, image), *files],
        "allowed_mentions": NO_MENTIONS,
    }


def build_attachment(file: File) -> discord.File:
    """Convert `file` to discord.py's type."""
    return discord.File(io.BytesIO(file.content), file.name)


def _embed_chart(embed: discord.Embed, chart: Chart, image: bytes) -> discord.File:
    """Set `chart` as the image of `embed`, and return the attachment that must accompany it."""
    embed.set_image(url=f"attachment://{chart.filename}")
    description = truncate_text(chart.alt, MAX_ALT_TEXT_LENGTH)
    return discord.File(io.BytesIO(image), chart.filename, description=description)
