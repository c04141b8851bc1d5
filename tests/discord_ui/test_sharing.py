import discord
from simcord.backend.models import Overwrite

from support.harness import get_message_text
from vectutor.core.reply import Chart, Reply
from vectutor.discord_ui.components import SHARE_BUTTON


async def test_shared_reply_is_public_and_names_student(bot_harness, run_as_student):
    private = await run_as_student("similar", words="dog")
    shared = await bot_harness.student.click(private.response, label=SHARE_BUTTON.label)
    assert not shared.ephemeral
    assert get_message_text(shared).startswith("Shared by **student1**\nNearest to dog")


async def test_sharing_requires_send_permission(bot_harness, run_as_student):
    private = await run_as_student("similar", words="dog")
    denied_permissions = discord.Permissions(send_messages=True)
    overwrite = Overwrite(bot_harness.guild.id, 0, 0, denied_permissions.value)
    bot_harness.env.backend.set_overwrite(bot_harness.channel.id, overwrite)
    result = await bot_harness.student.click(private.response, label=SHARE_BUTTON.label)
    assert result.ephemeral
    assert "cannot post" in get_message_text(result)


async def test_chart_is_attached_and_shared_with_files(bot_harness, run_as_student, patch_command):
    reply = Reply("Long", ["x" * 5000], chart=Chart("Empty", lambda figure: None))
    patch_command("similar", lambda request, words: reply)
    private = await run_as_student("similar", words="dog")
    assert [file.filename for file in private.response.attachments] == ["chart.png", "reply.txt"]

    # Discord documents that an embed's image is omitted from the attachments.
    stored = bot_harness.env.backend.get_message(bot_harness.channel.id, private.response.id)
    stored.embeds[0]["image"]["url"] = stored.attachments.pop(0)["url"]
    shared = await bot_harness.student.click(private.response, label=SHARE_BUTTON.label)
    contents = {file.filename: await file.read() for file in shared.response.attachments}
    assert contents["reply.txt"] == str(reply).encode()
    assert contents["chart.png"].startswith(b"\x89PNG")
    assert shared.response.embeds[0].image.url == "attachment://chart.png"
