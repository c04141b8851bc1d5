"""Conversion of declared commands to discord.py's application commands."""

import asyncio
import inspect
from typing import Any, override

import discord
from discord import app_commands

from vectutor.core.command import ACCESS_PREFIXES, Access, Command
from vectutor.core.formatting import truncate_text
from vectutor.core.options import ChannelId, Parameter, RoleId, Upload, UserId
from vectutor.discord_ui.interaction_handler import InteractionHandler
from vectutor.discord_ui.responder import DELIVERY_ERRORS
from vectutor.errors import UnavailableError
from vectutor.formats.text import remove_control_characters

SlashCommand = app_commands.Command[Any, ..., None]


class ChannelTransformer(app_commands.Transformer[discord.Client]):
    """A channel option limited to types in which commands can run, so without categories."""

    @property
    @override
    def type(self) -> discord.AppCommandOptionType:
        return discord.AppCommandOptionType.channel

    @property
    @override
    def channel_types(self) -> list[discord.ChannelType]:
        names = ("text", "news", "voice", "forum", "public_thread", "private_thread")
        return [discord.ChannelType[name] for name in names]

    @override
    async def transform(self, interaction: discord.Interaction, value: Any) -> Any:
        return value


GUILD_ONLY = app_commands.AppCommandContext(guild=True)
GUILD_INSTALL = app_commands.AppInstallationType(guild=True, user=False)
MAX_DESCRIPTION_LENGTH = 100
DISCORD_TYPES: dict[Any, Any] = {
    UserId: discord.User,
    RoleId: discord.Role,
    ChannelId: ChannelTransformer,
    Upload: discord.Attachment,
    list[Upload]: discord.Attachment,
}


def build_slash_command(
    handler: InteractionHandler, first_word: str, name: str
) -> SlashCommand | app_commands.Group:
    """Build the command or group that is declared as `first_word`, named `name` in Discord."""
    registry = handler.app.registry
    commands = registry.get_group_commands(first_word)
    if first_word in commands:
        return _build_command(handler, commands[first_word], name)
    access = min(command.access for command in commands.values() if command.is_slash)
    group = app_commands.Group(
        name=name,
        description=_build_description(registry.groups[first_word], access),
        allowed_contexts=GUILD_ONLY,
        allowed_installs=GUILD_INSTALL,
    )
    for command in commands.values():
        if command.is_slash:
            group.add_command(_build_command(handler, command, command.name.split()[1]))
    return group


def _build_description(text: str, access: Access) -> str:
    prefix = "" if text.startswith("Staff") else ACCESS_PREFIXES.get(access, "")
    return truncate_text(prefix + text, MAX_DESCRIPTION_LENGTH)


def _build_command(handler: InteractionHandler, command: Command, name: str) -> SlashCommand:
    parameters = command.parameters

    async def callback(interaction: discord.Interaction, **values: Any) -> None:
        options = {key: _convert_value(parameters[key], value) for key, value in values.items()}
        await handler.handle_command(interaction, command, options)

    # discord.py derives the options from the callback's signature.
    callback.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [
            inspect.Parameter("interaction", inspect.Parameter.POSITIONAL_OR_KEYWORD),
            *map(_build_signature_parameter, parameters.values()),
        ]
    )
    descriptions = {key: parameter.option.help for key, parameter in parameters.items()}
    app_commands.describe(**descriptions)(callback)
    slash_command: SlashCommand = app_commands.Command(
        name=name,
        description=_build_description(command.help, command.access),
        callback=callback,
        allowed_contexts=GUILD_ONLY,
        allowed_installs=GUILD_INSTALL,
    )
    for key, parameter in parameters.items():
        if parameter.choices:
            choices = [app_commands.Choice(name=text, value=text) for text in parameter.choices]
            app_commands.choices(**{key: choices})(slash_command)
        elif parameter.option.complete:
            slash_command.autocomplete(key)(_build_autocomplete_callback(handler, command, key))
    return slash_command


def _build_signature_parameter(parameter: Parameter) -> inspect.Parameter:
    value_type = parameter.value_type
    option = parameter.option
    annotation = DISCORD_TYPES.get(value_type, value_type)
    if option.minimum is not None or option.maximum is not None:
        annotation = app_commands.Range[value_type, option.minimum, option.maximum]
    default = inspect.Parameter.empty if parameter.required else None
    return inspect.Parameter(
        parameter.name, inspect.Parameter.KEYWORD_ONLY, annotation=annotation, default=default
    )


def _build_autocomplete_callback(
    handler: InteractionHandler, command: Command, option_name: str
) -> Any:
    async def complete_option(
        interaction: discord.Interaction, text: str
    ) -> list[app_commands.Choice[str]]:
        values = await handler.handle_autocomplete(interaction, command, option_name, text)
        return [app_commands.Choice(name=value, value=value) for value in values]

    return complete_option


def _convert_value(parameter: Parameter, value: Any) -> Any:
    """Convert a user, role or channel to its id, and an attachment to a lazy `Upload`."""
    if not isinstance(value, discord.Attachment):
        return getattr(value, "id", value)
    name = _get_original_name(value)
    loop = asyncio.get_running_loop()

    def download_attachment() -> bytes:
        # Runs in the command's worker thread, so only after the access and size checks.
        try:
            return asyncio.run_coroutine_threadsafe(value.read(), loop).result()
        except (*DELIVERY_ERRORS, OSError) as error:
            raise UnavailableError(
                f"{name} could not be downloaded from Discord. Upload it again."
            ) from error

    upload = Upload(name, value.size, download_attachment)
    return upload if parameter.value_type is Upload else [upload]


def _get_original_name(attachment: discord.Attachment) -> str:
    """Return the uploader's file name. Discord moves it to `title`, usually without its suffix."""
    title = remove_control_characters(attachment.title or "").strip()
    if not title:
        return attachment.filename
    _, dot, extension = attachment.filename.rpartition(".")
    has_suffix = not dot or title.lower().endswith(f".{extension.lower()}")
    return title if has_suffix else f"{title}.{extension}"
