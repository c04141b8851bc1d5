"""The bot's process against a fake server that fails at first, and through a proxy."""

import asyncio
from contextlib import suppress

from support.fake_discord import FakeDiscordServer


async def test_first_gateway_connection_and_command_sync_are_retried(settings, tmp_path):
    with (tmp_path / "log").open("w") as log:
        async with FakeDiscordServer() as discord:
            discord.gateway_failure_count = 1
            discord.sync_failure_count = 1
            await discord.start_bot(log=log)
            await asyncio.wait_for(discord.synced.wait(), 30)
            assert "cat" in (await discord.run_command(1, "similar", "dog")).text
    output = (tmp_path / "log").read_text()
    assert output.index("gateway is unreachable: 503") < output.index("vectutor is running")
    assert "Command sync failed" in output
    assert "Traceback" not in output


async def test_api_and_gateway_use_https_proxy(settings):
    traffic = bytearray()

    async def copy_stream(reader, writer):
        with suppress(ConnectionError):
            while chunk := await reader.read(65536):
                traffic.extend(chunk)
                writer.write(chunk)
        writer.close()

    async def forward_connection(reader, writer):
        upstream_reader, upstream_writer = await asyncio.open_connection("127.0.0.1", discord.port)
        await asyncio.gather(
            copy_stream(reader, upstream_writer), copy_stream(upstream_reader, writer)
        )

    proxy = await asyncio.start_server(forward_connection, "127.0.0.1", 0)
    proxy_url = f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
    async with proxy, FakeDiscordServer() as discord:
        await discord.start_bot(
            HTTPS_PROXY=proxy_url, https_proxy=proxy_url, NO_PROXY="", no_proxy=""
        )
        assert "cat" in (await discord.run_command(1, "similar", "dog")).text
    assert b"/api/users/@me" in traffic
    assert b"INTERACTION_CREATE" in traffic
    assert b"/callback" in traffic
