"""Keeps each `SharedMessage` up to date in its channel, merging frequent updates."""

import asyncio
import logging
from contextlib import suppress
from functools import partial
from hashlib import blake2b
from typing import NamedTuple

import discord

from vectutor.core.masking import mask_reply
from vectutor.core.reply import SharedMessage, SharedMessageState
from vectutor.core.request import Request
from vectutor.core.saved_buttons import SavedPayloads, save_payloads
from vectutor.db.errors import DATABASE_ERRORS
from vectutor.discord_ui.components import find_oversized_payloads
from vectutor.discord_ui.messages import build_message, to_edit_arguments
from vectutor.discord_ui.network import get_retry_delay
from vectutor.discord_ui.responder import DELIVERY_ERRORS, InteractionResponder
from vectutor.discord_ui.scheduler import CommandScheduler, get_owner
from vectutor.discord_ui.work_queue import QueueFullError
from vectutor.errors import Mistake

logger = logging.getLogger(__name__)

UPDATE_INTERVAL_SECONDS = 2
MAX_ATTEMPTS = 8
TRANSIENT_ERRORS = (*DELIVERY_ERRORS, *DATABASE_ERRORS, QueueFullError)
CANNOT_POST_MESSAGE = (
    "The bot cannot post the class's shared message in its channel. It needs the View Channel, "
    "Send Messages, Embed Links and Attach Files permissions there."
)


class _Update(NamedTuple):
    message: SharedMessage
    request: Request
    interaction: discord.Interaction


class SharedMessageUpdater:
    """Runs one task for each outdated message, which publishes its latest state."""

    def __init__(self, scheduler: CommandScheduler) -> None:
        self.tasks: dict[tuple[int, str], asyncio.Task[None]] = {}
        self._scheduler = scheduler
        self._pending: dict[tuple[int, str], _Update] = {}

    def schedule_update(
        self, message: SharedMessage, request: Request, interaction: discord.Interaction
    ) -> None:
        """Publish `message` now or, after a recent update, within `UPDATE_INTERVAL_SECONDS`."""
        key = (request.server_id, message.key)
        self._pending[key] = _Update(message, request, interaction)
        if key not in self.tasks:
            self.tasks[key] = asyncio.create_task(self._run_updates(key))

    def close(self) -> None:
        """Cancel every update."""
        for task in self.tasks.values():
            task.cancel()

    async def _run_updates(self, key: tuple[int, str]) -> None:
        failure_count = 0
        try:
            while update := self._pending.pop(key, None):
                try:
                    await self._publish_update(update)
                    failure_count = 0
                except discord.Forbidden, discord.NotFound:
                    with suppress(*DELIVERY_ERRORS):
                        responder = InteractionResponder(update.interaction)
                        await responder.send_followup(content=CANNOT_POST_MESSAGE)
                except TRANSIENT_ERRORS as error:
                    logger.warning("A shared message was not updated: %s", type(error).__name__)
                    failure_count += 1
                    if failure_count < MAX_ATTEMPTS:
                        self._pending.setdefault(key, update)
                        await asyncio.sleep(get_retry_delay(failure_count))
                await asyncio.sleep(UPDATE_INTERVAL_SECONDS)
        except Mistake as error:  # such as a purge of its records
            logger.warning("A shared message was not updated: %s", error)
        except Exception:
            logger.exception("A shared message failed")
        finally:
            self._pending.pop(key, None)
            del self.tasks[key]

    async def _publish_update(self, update: _Update) -> None:
        request = Request(update.request.app, update.request.caller, discord.utils.utcnow())
        owner = get_owner(request)
        load = partial(_load_state, update.message, request)
        reply, channel_id, message_id = await self._scheduler.run_short_task(load, owner)
        image = None
        if reply.chart:
            word_filter = request.class_settings.word_filter
            image = await self._scheduler.render_chart(reply.chart, word_filter, owner)
        channel = update.interaction.client.get_partial_messageable(channel_id)
        if message_id:
            with suppress(discord.NotFound):  # a deleted message is posted again
                arguments = to_edit_arguments(build_message(reply, image=image))
                await channel.get_partial_message(message_id).edit(**arguments)
                return
        # Discord deduplicates by nonce, so a retry causes no second post.
        identity = f"{channel_id} {update.message.key} {message_id}"
        nonce = blake2b(identity.encode(), digest_size=12).hexdigest()
        posted = await channel.send(**build_message(reply, image=image), nonce=nonce)
        save = partial(update.message.save_message_id, request, posted.id)
        await self._scheduler.run_short_task(save, owner)


def _load_state(message: SharedMessage, request: Request) -> SharedMessageState:
    state = message.load_state(request)
    reply = mask_reply(state.reply, request.class_settings.word_filter)
    if payloads := find_oversized_payloads(reply):
        job = SavedPayloads(request.server_id, 0, request.now, payloads)
        save_payloads(request.app.database, [job])
    return state._replace(reply=reply)
