"""Reposting of an ephemeral reply to the channel, under the caller's name."""

import discord

from vectutor.core.reply import File
from vectutor.core.word_filter import WordFilter
from vectutor.discord_ui.markdown import escape_markdown
from vectutor.discord_ui.messages import NO_MENTIONS, build_attachment
from vectutor.discord_ui.responder import InteractionResponder
from vectutor.errors import PermissionDeniedError


def can_post(interaction: discord.Interaction) -> bool:
    """Return whether the caller may send messages in the interaction's channel or thread."""
    if isinstance(interaction.user, discord.Member) and interaction.user.is_timed_out():
        return False
    if isinstance(interaction.channel, discord.Thread):
        return interaction.permissions.send_messages_in_threads
    return interaction.permissions.send_messages


async def share_reply(interaction: discord.Interaction, word_filter: WordFilter) -> None:
    """Post a public copy of the message whose Share button was pressed."""
    original = interaction.message
    if not original or not can_post(interaction):
        raise PermissionDeniedError(
            "You cannot post in this channel, so the reply cannot be shared here."
        )
    responder = InteractionResponder(interaction, defers_publicly=True)
    embed = original.embeds[0].copy()
    files = await responder.wait_for_result(_download_files(interaction.client, original))
    if embed.image.url:
        embed.set_image(url=f"attachment://{_get_filename(embed.image.url)}")
    display_name = escape_markdown(word_filter(interaction.user.display_name))
    message = {
        "content": f"Shared by **{display_name}**",
        "embed": embed,
        "files": files,
        "allowed_mentions": NO_MENTIONS,
    }
    await responder.send_response(message, is_public=True)


def _get_filename(url: str) -> str:
    return url.partition("?")[0].rpartition("/")[2]


async def _download_files(client: discord.Client, message: discord.Message) -> list[discord.File]:
    """Copy the files of `message`, because an ephemeral message's attachments expire."""
    files = [await attachment.to_file() for attachment in message.attachments]
    chart_url = message.embeds[0].image.url  # Discord omits an embed's image from `attachments`
    if chart_url and all(file.filename != _get_filename(chart_url) for file in files):
        image = await client.http.get_from_cdn(chart_url)
        files.append(build_attachment(File(_get_filename(chart_url), image)))
    return files
