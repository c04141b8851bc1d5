from types import SimpleNamespace

import pytest

from support.harness import get_message_text
from vectutor.core.reply import Reply, SharedMessage, SharedMessageState
from vectutor.discord_ui import shared_messages

UPDATE_INTERVAL_SECONDS = 300  # long enough that simcord does not wait for it


@pytest.fixture
def board(bot_harness, patch_command, monkeypatch):
    """The state of a shared counter that /privacy increments."""
    monkeypatch.setattr(shared_messages, "UPDATE_INTERVAL_SECONDS", UPDATE_INTERVAL_SECONDS)
    board = SimpleNamespace(count=0, load_count=0, message_id=None)

    def load_state(request):
        board.load_count += 1
        reply = Reply(f"{board.count} guesses", ["shit"])
        return SharedMessageState(reply, bot_harness.channel.id, board.message_id)

    def save_message_id(request, message_id):
        board.message_id = message_id

    def increment_count(request):
        board.count += 1
        return Reply("Saved", shared_message=SharedMessage("board", load_state, save_message_id))

    patch_command("privacy", increment_count)
    return board


async def test_updates_are_merged_and_masked(bot_harness, run_as_student, board):
    for _ in range(6):
        await run_as_student("privacy")
    await bot_harness.env.advance_time(UPDATE_INTERVAL_SECONDS * 3)
    channel = bot_harness.env.bot.get_channel(bot_harness.channel.id)
    message = await channel.fetch_message(board.message_id)
    assert get_message_text(message).startswith("6 guesses\n[masked]")
    assert board.load_count == 2


async def test_deleted_message_is_posted_again(bot_harness, run_as_student, board):
    await run_as_student("privacy")
    channel = bot_harness.env.bot.get_channel(bot_harness.channel.id)
    await channel.get_partial_message(board.message_id).delete()
    await run_as_student("privacy")
    await bot_harness.env.advance_time(UPDATE_INTERVAL_SECONDS * 3)
    assert get_message_text(await channel.fetch_message(board.message_id)).startswith("2 guesses")
