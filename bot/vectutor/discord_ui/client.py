"""The standalone bot: its client classes, start-up and shutdown."""

import asyncio
import gc
import itertools
import logging
import signal
import sys
from collections import Counter
from contextlib import suppress
from typing import Any, override

import aiohttp
import discord
from discord.ext import commands
from yarl import URL

from vectutor.discord_ui.messages import NO_MENTIONS
from vectutor.discord_ui.network import (
    describe_error,
    get_proxy_url,
    get_retry_delay,
    remove_traceback,
)
from vectutor.errors import ConfigurationError, Mistake, UnavailableError
from vectutor.settings import Settings

logger = logging.getLogger(__name__)

EXTENSION = "vectutor_cogs"
MAX_CONNECTIONS = 400  # well under the default limit of 1,024 file descriptors
THREAD_SWITCH_INTERVAL_SECONDS = 0.001
GC_THRESHOLD = 20_000
PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    embed_links=True,
    attach_files=True,
)
TOKEN_INSTRUCTIONS = """\
  1. Open https://discord.com/developers/applications and choose New Application.
  2. On its Bot page, choose Reset Token and copy the token.
  3. Put it in a file named .env in this directory, as DISCORD_TOKEN=the-token
  4. Run vectutor again. It prints a link that adds the bot to your server.
To try everything without Discord, run `vectutor chat`."""
TOKEN_REJECTED_MESSAGE = f"Discord rejected DISCORD_TOKEN. To get a new one:\n{TOKEN_INSTRUCTIONS}"
AUTHENTICATION_FAILED_CODE = 4004
NETWORK_ERRORS = (aiohttp.ClientError, discord.HTTPException, OSError)


class VectutorBot(commands.Bot):
    """A bot that loads only the vectutor extension and needs no privileged intent."""

    def __init__(self, settings: Settings, **options: Any) -> None:
        super().__init__(
            command_prefix=commands.when_mentioned,
            help_command=None,
            intents=discord.Intents(guilds=True),
            allowed_mentions=NO_MENTIONS,
            max_messages=None,
            **options,
        )
        self.vectutor_settings = settings
        self._sync_task: asyncio.Task[None] | None = None
        self._has_connected = False

    @override
    async def setup_hook(self) -> None:
        try:
            await self.load_extension(EXTENSION)
        except commands.ExtensionFailed as error:
            if isinstance(error.original, Mistake):  # such as a second bot on the same home
                raise error.original from None
            raise
        if not await self._sync_commands():
            self._sync_task = asyncio.create_task(self._retry_command_sync())

    async def on_connect(self) -> None:
        """Print the invite URL after the first connection."""
        if not self._has_connected:
            self._has_connected = True
            invite = discord.utils.oauth_url(self.application_id or 0, permissions=PERMISSIONS)
            print(f"vectutor is running. Add it to your server:\n{invite}", flush=True)

    async def connect_with_retries(self) -> None:
        """Run `connect`, which in discord.py 2.7 reconnects only after a first success."""
        for failure_count in itertools.count(1):
            try:
                await self.connect()
                return
            except AttributeError as error:  # it tried to resume the session of `self.ws`
                if self.ws is not None or error.name != "sequence":
                    raise
                logger.error("The gateway is unreachable: %s", describe_error(error.__context__))
            await asyncio.sleep(get_retry_delay(failure_count))

    @override
    async def close(self) -> None:
        if self._sync_task:
            self._sync_task.cancel()
        await super().close()

    async def _sync_commands(self) -> bool:
        """Upload the command list. Return False if the upload should be retried."""
        try:
            self.dispatch("vectutor_commands_synced", await self.tree.sync())
        except discord.app_commands.CommandSyncFailure as error:  # an identical retry would fail
            logger.error("Discord rejected the command list, so the previous one stays: %s", error)
        except NETWORK_ERRORS as error:
            logger.error("Command sync failed and will be retried: %s", describe_error(error))
            return False
        return True

    async def _retry_command_sync(self) -> None:
        for failure_count in itertools.count(1):
            await asyncio.sleep(get_retry_delay(failure_count))
            if await self._sync_commands():
                return


class ShardedVectutorBot(VectutorBot, commands.AutoShardedBot):
    """The bot for a process that serves one or more shards."""

    def __init__(self, settings: Settings, **options: Any) -> None:
        super().__init__(settings, **options)
        self._launch_counts = Counter[int]()

    @override
    async def launch_shard(self, gateway: URL, shard_id: int, *, initial: bool = False) -> None:
        """Add back-off: after a failure, discord.py calls this again at a fixed interval."""
        if failure_count := self._launch_counts[shard_id]:
            await asyncio.sleep(get_retry_delay(failure_count))
        self._launch_counts[shard_id] += 1
        await super().launch_shard(gateway, shard_id, initial=initial)


def run_bot(settings: Settings) -> None:
    """Run the bot until SIGTERM or SIGINT. A fatal connection error raises a `Mistake`."""
    if not settings.token:
        raise ConfigurationError(
            f"There is no DISCORD_TOKEN in the environment or .env.\n{TOKEN_INSTRUCTIONS}"
        )
    discord.VoiceClient.warn_nacl = False
    discord.VoiceClient.warn_dave = False
    # A thread that renders a chart must release the GIL to the event loop promptly.
    sys.setswitchinterval(THREAD_SWITCH_INTERVAL_SECONDS)
    for logger_name in ("discord.client", "discord.shard"):
        logging.getLogger(logger_name).addFilter(remove_traceback)
    try:
        asyncio.run(_serve_bot(settings, settings.token), loop_factory=_create_event_loop)
    except discord.LoginFailure:
        raise ConfigurationError(TOKEN_REJECTED_MESSAGE) from None
    except discord.ConnectionClosed as error:  # raised only if reconnecting cannot help
        if error.code == AUTHENTICATION_FAILED_CODE:
            raise ConfigurationError(TOKEN_REJECTED_MESSAGE) from None
        raise ConfigurationError(
            f"Discord closed the connection with code {error.code}. Check VECTUTOR_SHARD_COUNT."
        ) from None
    except NETWORK_ERRORS as error:
        raise UnavailableError(
            f"Discord cannot be reached: {describe_error(error)}. "
            "Check the network and HTTPS_PROXY."
        ) from None


def _create_event_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":  # uvloop has no build for it
        return asyncio.new_event_loop()
    import uvloop

    return uvloop.new_event_loop()


def _create_bot(settings: Settings) -> VectutorBot:
    options = {"proxy": get_proxy_url(), "connector": aiohttp.TCPConnector(limit=MAX_CONNECTIONS)}
    if not settings.shard_count:
        return VectutorBot(settings, **options)
    return ShardedVectutorBot(
        settings, shard_count=settings.shard_count, shard_ids=settings.shard_ids, **options
    )


async def _serve_bot(settings: Settings, token: str) -> None:
    bot = _create_bot(settings)
    stop_event = asyncio.Event()
    async with bot:  # exiting unloads the extension, which drains active interactions
        await bot.login(token)
        for signal_number in (signal.SIGTERM, signal.SIGINT):
            with suppress(NotImplementedError):  # Windows
                asyncio.get_running_loop().add_signal_handler(signal_number, stop_event.set)
        gc.freeze()  # otherwise each full collection traverses every library and delays replies
        gc.set_threshold(GC_THRESHOLD)
        connection_task = asyncio.create_task(bot.connect_with_retries())
        stop_task = asyncio.create_task(stop_event.wait())
        await asyncio.wait([connection_task, stop_task], return_when=asyncio.FIRST_COMPLETED)
        if connection_task.done():
            connection_task.result()
