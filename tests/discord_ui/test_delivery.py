import io

import discord
from PIL import Image

from support.harness import get_button_labels, get_message_text
from vectutor.core.reply import Chart, File, Reply
from vectutor.discord_ui.components import SHARE_BUTTON


async def test_public_channel_shows_only_successful_queries(
    bot_harness, run_as_student, run_as_instructor
):
    confirmation = await run_as_instructor("class public", channel=bot_harness.channel)
    assert f"<#{bot_harness.channel.id}>" in get_message_text(confirmation)
    result = await run_as_student("similar", words="dog")
    assert not result.ephemeral
    assert SHARE_BUTTON.label not in get_button_labels(result)
    assert (await run_as_student("similar", words="qqzzx")).ephemeral
    assert (await run_as_student("privacy")).ephemeral
    assert (await run_as_instructor("review recent")).ephemeral


async def test_thread_inherits_visibility_of_channel(bot_harness, run_as_instructor):
    await run_as_instructor("class public", channel=bot_harness.channel)
    channel = bot_harness.env.bot.get_channel(bot_harness.channel.id)
    await channel.create_thread(name="lab", type=discord.ChannelType.public_thread)
    await bot_harness.env.settle()
    (thread,) = bot_harness.channel.threads
    assert not (await bot_harness.student.slash(thread, "similar", words="dog")).ephemeral


async def test_public_channels_are_loaded_before_first_command(bot_harness, run_as_instructor):
    await run_as_instructor("class public", channel=bot_harness.channel)
    await bot_harness.restart_bot()
    class_settings = bot_harness.app.class_settings.peek_settings(bot_harness.guild.id)
    assert class_settings.public_channels == (bot_harness.channel.id,)


async def test_files_over_message_limit_are_sent_as_followups(run_as_student, patch_command):
    files = [File(f"{number}.csv", b"a") for number in range(11)]
    patch_command("privacy", lambda request: Reply("Files", files=files))
    result = await run_as_student("privacy")
    filenames = [file.filename for message in result.followups for file in message.attachments]
    assert filenames == [file.name for file in files]


async def test_animation_is_sent_with_its_text_and_can_be_shared(
    bot_harness, run_as_student, patch_command
):
    def draw_text(text):
        return lambda figure: figure.text(0.5, 0.5, text)

    chart = Chart("Steps", draw_text("2"), frames=[draw_text("1")], is_sent_with_text=True)
    patch_command("similar", lambda request, words: Reply("Training", chart=chart))
    result = await run_as_student("similar", words="dog")
    shared = await bot_harness.student.click(result.response, label=SHARE_BUTTON.label)
    (attachment,) = shared.response.attachments
    assert shared.response.embeds[0].image.url.endswith("/chart.gif")
    content = await attachment.read()
    assert Image.open(io.BytesIO(content)).n_frames == 2
