"""The responses to one interaction: deferral, progress, reply, edits and follow-ups."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import aiohttp
import discord

from vectutor.core.formatting import format_bar
from vectutor.discord_ui.deferrals import DeferralTracker
from vectutor.discord_ui.markdown import escape_markdown
from vectutor.discord_ui.messages import NO_MENTIONS, MessageArguments, to_edit_arguments
from vectutor.discord_ui.retries import enable_fast_retries

DEFER_AFTER_SECONDS = 1.7  # leaves time for retries after server errors
PROGRESS_INTERVAL_SECONDS = 3.0
PROGRESS_BAR_WIDTH = 10
DELIVERY_ERRORS = (discord.HTTPException, aiohttp.ClientError, ConnectionError, TimeoutError)


def is_from_ephemeral_message(interaction: discord.Interaction) -> bool:
    """Return whether `interaction` came from a component of an ephemeral message."""
    return interaction.message is not None and interaction.message.flags.ephemeral


@dataclass
class InteractionResponder:
    """Responds in one request, and defers only for a slow result or an upload."""

    interaction: discord.Interaction
    defers_publicly: bool = False
    deferrals: DeferralTracker = field(default_factory=DeferralTracker)
    _progress: tuple[asyncio.Task[None], asyncio.Event] | None = field(default=None, init=False)
    _progress_text: str = field(default="", init=False)
    _followup_message: discord.WebhookMessage | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        enable_fast_retries(self.interaction)

    @property
    def has_deferred_privately(self) -> bool:
        """Whether an ephemeral deferral has ruled out a public reply."""
        return self.interaction.response.is_done() and not self.defers_publicly

    def report_progress(self, description: str, completed: int, total: int) -> None:
        """Set the text of the next progress edit. A `total` of 0 means unknown. Thread-safe."""
        suffix = "…"
        if total:
            fraction = completed / total
            suffix = f" {format_bar(fraction, PROGRESS_BAR_WIDTH)} {fraction:.0%}"
        self._progress_text = escape_markdown(description) + suffix

    async def defer_response(self) -> None:
        """Acknowledge the interaction, unless it has a response already."""
        if not self.interaction.response.is_done():
            with self.deferrals.track_deferral():
                await self.interaction.response.defer(
                    ephemeral=not self.defers_publicly, thinking=True
                )

    async def prepare_upload(self, *, is_public: bool, edits_message: bool = False) -> None:
        """Defer now that the visibility is known: the deadline includes a response's upload."""
        if self.interaction.response.is_done():
            return
        if edits_message and is_from_ephemeral_message(self.interaction):
            self.defers_publicly = False
            await self.interaction.response.defer()  # the next edit replaces the button's message
        else:
            self.defers_publicly = is_public
            await self.defer_response()

    async def wait_for_result[Result](
        self, awaitable: Awaitable[Result], *, timeout_seconds: float = 1.0
    ) -> Result:
        """Await `awaitable`, deferring and showing progress after `timeout_seconds`."""
        if timeout_seconds <= 0:
            self._start_progress()
        # A timer is much cheaper than a task, and most results arrive before it fires.
        timer = asyncio.get_running_loop().call_later(timeout_seconds, self._start_progress)
        try:
            return await awaitable
        finally:
            timer.cancel()
            if self._progress:
                task, has_result = self._progress
                has_result.set()
                await task

    def _start_progress(self) -> None:
        if not self._progress:
            has_result = asyncio.Event()
            self._progress = asyncio.create_task(self._show_progress(has_result)), has_result

    async def _show_progress(self, has_result: asyncio.Event) -> None:
        """Defer, then edit the progress text into the response until `has_result` is set."""
        with suppress(*DELIVERY_ERRORS):  # the result may still update a shared message
            await self.defer_response()
        sent_text = ""
        while not has_result.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(has_result.wait(), PROGRESS_INTERVAL_SECONDS)
            if not has_result.is_set() and self._progress_text != sent_text:
                sent_text = self._progress_text
                with suppress(*DELIVERY_ERRORS):  # a failed progress edit must not lose the result
                    await self.edit_response(content=sent_text, allowed_mentions=NO_MENTIONS)
        await self.deferrals.wait_until_drained()

    async def send_response(
        self, message: MessageArguments, *, is_public: bool, edits_message: bool = False
    ) -> None:
        """Send `message`. With `edits_message`, it replaces the button's ephemeral message."""
        if message.get("files"):
            await self.prepare_upload(is_public=is_public, edits_message=edits_message)
        response = self.interaction.response
        if not response.is_done():
            if edits_message and is_from_ephemeral_message(self.interaction):
                await response.edit_message(**to_edit_arguments(message))
            else:
                await response.send_message(**message, ephemeral=not is_public)
        elif self.defers_publicly and not is_public:  # an edit cannot make a message ephemeral
            await self.interaction.delete_original_response()
            self._followup_message = await self.interaction.followup.send(
                **message, ephemeral=True, wait=True
            )
        else:
            await self.edit_response(**to_edit_arguments(message))

    async def edit_response(self, **arguments: Any) -> None:
        """Edit the message that holds the reply."""
        if self._followup_message:
            await self._followup_message.edit(**arguments)
        else:
            await self.interaction.edit_original_response(**arguments)

    async def send_followup(self, **arguments: Any) -> None:
        """Send a further, ephemeral message."""
        await self.interaction.followup.send(
            **arguments, ephemeral=True, allowed_mentions=NO_MENTIONS
        )
