"""The bot's own process, against a stand-in that injects faults."""

import asyncio

import pytest

from support.fake_discord import DEADLINE_SECONDS, LECTURER_ID, FakeDiscordServer
from vectutor.core.servers import approve_server, has_left, list_servers

STUDENT_ID = 7
POLL_INTERVAL_SECONDS = 0.1
TIMEOUT_SECONDS = 30


async def wait_until(app, condition):
    """Poll `condition(connection)` until it holds."""
    async with asyncio.timeout(TIMEOUT_SECONDS):
        while True:
            with app.database.read() as connection:
                if condition(connection):
                    return
            await asyncio.sleep(POLL_INTERVAL_SECONDS)


async def test_replies_survive_errors_rate_limits_and_slow_uploads(settings):
    async with FakeDiscordServer() as discord:
        await discord.start_bot()
        discord.response_failure_count = 3
        assert "cat" in (await discord.run_command(STUDENT_ID, "similar", "dog")).text

        discord.rate_limit_count = 2
        discord.upload_bytes_per_second = 1000 / DEADLINE_SECONDS
        export = await discord.run_command(LECTURER_ID, "review export")
        assert export.is_deferred
        assert export.message["embeds"]
        assert export.seconds > DEADLINE_SECONDS
        assert not discord.rate_limit_count


async def test_stale_staff_command_is_skipped_but_clock_offset_is_harmless(app):
    async with FakeDiscordServer() as discord:
        await discord.start_bot()
        discord.replay_age_seconds = 30
        stale = await discord.run_command(LECTURER_ID, "class timezone", "Asia/Tokyo")
        assert stale.is_expired

        discord.replay_age_seconds = 0
        discord.clock_offset_seconds = -30
        assert (await discord.run_command(LECTURER_ID, "class show")).message
        assert app.class_settings.load_settings(discord.servers[0]).time_zone == "UTC"
        await discord.run_command(LECTURER_ID, "class timezone", "Asia/Tokyo")
        assert app.class_settings.load_settings(discord.servers[0]).time_zone == "Asia/Tokyo"


@pytest.mark.storage
async def test_public_application_serves_only_owned_or_approved_servers(app):
    async with FakeDiscordServer(servers=2) as discord:
        owned_id, foreign_id = discord.servers
        discord.is_public = True
        discord.servers_with_owner = {owned_id}
        await discord.start_bot()
        assert "cat" in (await discord.run_command(STUDENT_ID, "similar", "dog")).text
        refusal = await discord.run_command(LECTURER_ID, "similar", "dog", server=1)
        assert f"vectutor servers --approve {foreign_id}" in refusal.text
        await wait_until(app, lambda connection: len(list_servers(connection)) == 2)

        with app.database.write() as connection:
            approve_server(connection, foreign_id)
        assert "cat" in (await discord.run_command(STUDENT_ID, "similar", "dog", server=1)).text

        await discord.remove_bot(server=1)
        await wait_until(app, lambda connection: has_left(connection, foreign_id))
