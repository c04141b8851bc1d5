"""The timers of live quizzes, and the synchronization of their channel messages."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from hashlib import blake2b
from typing import Any

import aiohttp
import discord
from discord.ext import tasks

from vectutor.core.app import App
from vectutor.core.masking import mask_reply
from vectutor.core.reply import Reply
from vectutor.core.request import Caller, Request
from vectutor.db import Connection
from vectutor.db.errors import DATABASE_ERRORS, format_database_error
from vectutor.discord_ui.fair_queue import Owner
from vectutor.discord_ui.messages import MessageArguments, build_message, to_edit_arguments
from vectutor.discord_ui.scheduler import CommandScheduler
from vectutor.discord_ui.work_queue import QueueFullError
from vectutor.errors import LimitExceededError, UnavailableError
from vectutor.features.quiz.models import Quiz, QuizKey, QuizNotFoundError
from vectutor.features.quiz.repository.quizzes import (
    advance_timer,
    apply_transition,
    list_unfinished_quizzes,
    load_quiz,
    set_screen,
)
from vectutor.features.quiz.state import (
    TICK_INTERVAL,
    HoldReason,
    QuizPhase,
    QuizState,
    hold_timer,
    is_counting_down,
    postpone_deadline,
    release_undelivered_hold,
)
from vectutor.features.quiz.views.channel import render_screen

logger = logging.getLogger(__name__)

TALLY_INTERVAL = timedelta(seconds=2)
DELETION_CHECK_INTERVAL = timedelta(seconds=4)
"""The longest a countdown runs without an edit. The bot gets no event for a deleted message."""
RETRY_DELAY_SECONDS = 5
PUBLISH_TIMEOUT_SECONDS = 5
TRANSIENT_ERRORS = (*DATABASE_ERRORS, discord.HTTPException, aiohttp.ClientError, QueueFullError)


class QuizManager:
    """Owns a runner for each live quiz of the servers on this process's shards."""

    def __init__(self, bot: discord.Client, app: App, scheduler: CommandScheduler) -> None:
        self.bot = bot
        self.scheduler = scheduler
        self.app = app
        self.is_online = True
        self.runners: dict[QuizKey, QuizRunner] = {}
        self._loop = asyncio.get_running_loop()
        self._is_closed = False
        app.publish_quiz = self._publish_from_thread

    async def resume_quizzes(self) -> None:
        """Start a runner for each unfinished quiz, retrying while the database is unavailable."""
        while not self._is_closed:
            try:
                for quiz in await asyncio.to_thread(self._list_unfinished_quizzes):
                    if self.bot.get_guild(quiz.key.server_id):
                        self._ensure_runner(quiz.key).start_timer()
                return
            except DATABASE_ERRORS:
                await asyncio.sleep(RETRY_DELAY_SECONDS)

    async def close(self) -> None:
        """Stop every runner, and ignore later requests to publish."""
        self._is_closed = True
        await asyncio.gather(*(runner.close() for runner in self.runners.values()))

    def _list_unfinished_quizzes(self) -> list[Quiz]:
        with self.app.database.read() as connection:
            return list_unfinished_quizzes(connection)

    def _publish_from_thread(self, server_id: int, quiz_id: int) -> bool:
        coroutine = self._publish_quiz(QuizKey(server_id, quiz_id))
        future = asyncio.run_coroutine_threadsafe(coroutine, self._loop)
        try:
            return future.result(PUBLISH_TIMEOUT_SECONDS)
        except TRANSIENT_ERRORS as error:  # includes TimeoutError; the next tick retries
            raise UnavailableError("The quiz's message has not been published yet.") from error

    async def _publish_quiz(self, key: QuizKey) -> bool:
        return self._is_closed or await self._ensure_runner(key).publish_quiz()

    def _ensure_runner(self, key: QuizKey) -> QuizRunner:
        if key not in self.runners:
            self.runners[key] = QuizRunner(self, key)
        return self.runners[key]


class QuizRunner:
    """Runs one quiz. Its timer ticks only during a countdown or while a message is outdated."""

    def __init__(self, manager: QuizManager, key: QuizKey) -> None:
        self._manager = manager
        self._database = manager.app.database
        self._key = key
        self._lock = asyncio.Lock()
        self._timer: tasks.Loop[Any] | None = None
        self._wakeup_handle: asyncio.TimerHandle | None = None
        self._published_reply: Reply | None = None
        self._published_state: QuizState | None = None
        self._published_at = discord.utils.utcnow()
        self._edited_at = self._published_at
        self._visible_state: QuizState | None = None
        """The last state that reached the channel, or None if its message has been deleted."""

    async def publish_quiz(self) -> bool:
        """Update the messages now, reposting a deleted one. Return whether the bot can post."""
        async with self._lock:
            self.start_timer()
            self._published_reply = None
            self._published_state = None
            return await self._update_channel(await self._run_task(self._load_quiz))

    def start_timer(self) -> None:
        """Cancel any scheduled wake-up, and start ticking if the timer is stopped."""
        if self._wakeup_handle:
            self._wakeup_handle.cancel()
        if not self._timer:
            self._timer = tasks.loop(seconds=TICK_INTERVAL.total_seconds())(self._run_tick)
            self._timer.start()

    async def close(self) -> None:
        """Wait for the current tick, then cancel the timer and any scheduled wake-up."""
        async with self._lock:
            if self._wakeup_handle:
                self._wakeup_handle.cancel()
            if self._timer:
                self._timer.cancel()

    async def _run_tick(self) -> None:
        if not self._manager.is_online:  # `advance_timer` adds the missed time to the deadline
            return
        async with self._lock:
            try:
                await self._advance_quiz()
            except QuizNotFoundError:
                self._stop_timer(restart_at=None)
            except TRANSIENT_ERRORS as error:
                cause = format_database_error(error)
                logger.warning("A quiz update failed and will be retried: %s", cause)
            except Exception:
                logger.exception("A quiz timer failed, and is stopped until staff use /quiz status")
                self._stop_timer(restart_at=None)

    async def _advance_quiz(self) -> None:
        now = discord.utils.utcnow()
        quiz = await self._write(advance_timer, self._key, now)
        if is_counting_down(quiz.state) and now - self._edited_at >= DELETION_CHECK_INTERVAL:
            self._published_reply = None
        # All the answers of one `TALLY_INTERVAL` share one edit.
        if quiz.state != self._published_state or now - self._published_at >= TALLY_INTERVAL:
            await self._update_channel(quiz)
        state = self._published_state or quiz.state
        if not is_counting_down(state):
            self._stop_timer(restart_at=None if quiz.has_ended else state.due_at)

    def _stop_timer(self, restart_at: datetime | None) -> None:
        """Stop ticking. Without `restart_at`, also remove this runner from the manager."""
        if self._timer:
            self._timer.stop()
        self._timer = None
        if restart_at:
            delay_seconds = (restart_at - discord.utils.utcnow()).total_seconds()
            loop = asyncio.get_running_loop()
            self._wakeup_handle = loop.call_later(delay_seconds, self.start_timer)
        else:
            self._manager.runners.pop(self._key, None)

    async def _update_channel(self, quiz: Quiz) -> bool:
        """Post or edit outdated messages. Return False if the bot cannot access the channel."""
        try:
            await self._publish_screens(quiz)
        except (discord.Forbidden, discord.NotFound) as error:
            logger.warning("A quiz cannot post in channel %s: %s", quiz.config.channel_id, error)
            self._published_state = await self._write(self._handle_forbidden)
            return False
        except TRANSIENT_ERRORS:
            if is_counting_down(quiz.state) and not self._is_step_visible(quiz.state):
                await self._write(self._hold_undelivered, quiz.state)
            raise
        self._published_state = self._visible_state = quiz.state
        self._published_at = discord.utils.utcnow()
        if quiz.state.hold is HoldReason.UNDELIVERED:
            return await self._update_channel(await self._write(self._release_hold))
        return True

    async def _publish_screens(self, quiz: Quiz) -> None:
        """Publish each screen from the stored index to the latest, saving the index after each."""
        message_id = quiz.message_id
        for index in range(quiz.screen_index, quiz.last_screen_index + 1):
            reply = await self._run_task(partial(self._render_screen, quiz, index))
            if not message_id or reply != self._published_reply:
                message_id = await self._upsert_message(quiz, index, reply, message_id)
                self._published_reply = reply
                self._edited_at = discord.utils.utcnow()
            next_index = index
            if index < quiz.last_screen_index or quiz.has_ended:  # this screen is final
                next_index = index + 1
                message_id = None
            if next_index != quiz.screen_index or message_id != quiz.message_id:
                await self._write(set_screen, self._key, next_index, message_id)

    async def _upsert_message(
        self, quiz: Quiz, screen_index: int, reply: Reply, message_id: int | None
    ) -> int:
        """Edit a screen's message, or post it if it is new or is the latest and was deleted."""
        channel = self._manager.bot.get_partial_messageable(quiz.config.channel_id)
        if message_id:
            with suppress(discord.NotFound):
                arguments = to_edit_arguments(await self._build_message(reply))
                await channel.get_partial_message(message_id).edit(**arguments)
                return message_id
            if screen_index < quiz.last_screen_index:
                return message_id
            if self._is_step_visible(quiz.state):
                await self._write(self._restore_lost_time, quiz.state)
            self._visible_state = None
        # Discord deduplicates by nonce, so a crash before the id is saved causes no second post.
        identity = f"{quiz.key} {quiz.config.started_at} {screen_index} {message_id}"
        nonce = blake2b(identity.encode(), digest_size=12).hexdigest()
        message = await channel.send(**await self._build_message(reply), nonce=nonce)
        return message.id

    async def _build_message(self, reply: Reply) -> MessageArguments:
        """Render the chart of `reply`, if any. Its text is complete without it."""
        image = None
        if reply.chart:
            server_id = self._key.server_id
            word_filter = self._manager.app.class_settings.peek_settings(server_id).word_filter
            with suppress(LimitExceededError):
                scheduler = self._manager.scheduler
                image = await scheduler.render_chart(reply.chart, word_filter, Owner(server_id))
        return build_message(reply, image=image)

    def _is_step_visible(self, state: QuizState) -> bool:
        """Return whether the channel shows the voting round or the reveal that `state` times."""
        visible = self._visible_state
        return visible is not None and _get_step(visible) == _get_step(state)

    async def _write[*Arguments, Result](
        self, function: Callable[[Connection, *Arguments], Result], *arguments: *Arguments
    ) -> Result:
        """Call `function(connection, *arguments)` in a transaction that locks only this class."""

        def run_transaction() -> Result:
            with self._database.write(server_ids=[self._key.server_id]) as connection:
                return function(connection, *arguments)

        return await self._run_task(run_transaction)

    async def _run_task[Result](self, task: Callable[[], Result]) -> Result:
        return await self._manager.scheduler.run_control_task(task, self._key.server_id)

    def _load_quiz(self) -> Quiz:
        with self._database.read() as connection:
            return load_quiz(connection, self._key)

    def _render_screen(self, quiz: Quiz, screen_index: int) -> Reply:
        caller = Caller(quiz.key.server_id, quiz.config.channel_id, user_id=0, display_name="")
        request = Request(self._manager.app, caller)
        reply = render_screen(request, quiz, screen_index)
        return mask_reply(reply, request.class_settings.word_filter)

    def _handle_forbidden(self, connection: Connection) -> QuizState:
        """Stop the timer, since students may see nothing, or skip an ended quiz's screens."""
        quiz = load_quiz(connection, self._key)
        if quiz.has_ended:
            set_screen(connection, self._key, quiz.last_screen_index + 1, None)
            return quiz.state
        hold = partial(hold_timer, reason=HoldReason.FORBIDDEN)
        return apply_transition(connection, quiz, hold, discord.utils.utcnow()).state

    def _hold_undelivered(self, connection: Connection, state: QuizState) -> None:
        """Stop the timer as of the last heartbeat, so that the failed attempt costs no time."""
        quiz = load_quiz(connection, self._key)
        if _get_step(quiz.state) == _get_step(state) and is_counting_down(quiz.state):
            hold = partial(hold_timer, reason=HoldReason.UNDELIVERED)
            apply_transition(connection, quiz, hold, quiz.seen_at)

    def _restore_lost_time(self, connection: Connection, state: QuizState) -> None:
        """Postpone the deadline by the time for which the message may have been deleted."""
        quiz = load_quiz(connection, self._key)
        if _get_step(quiz.state) == _get_step(state):
            now = discord.utils.utcnow()
            # A longer gap was a pause or an outage, which has cost no time.
            delay = min(now - self._edited_at, DELETION_CHECK_INTERVAL + TALLY_INTERVAL)
            apply_transition(connection, quiz, lambda old, _: postpone_deadline(old, delay), now)

    def _release_hold(self, connection: Connection) -> Quiz:
        quiz = load_quiz(connection, self._key)
        return apply_transition(connection, quiz, release_undelivered_hold, discord.utils.utcnow())


def _get_step(state: QuizState) -> tuple[int, int, QuizPhase]:
    """Identify a question, its voting round and its phase, counting a pause as open."""
    return state.position, state.vote, QuizPhase.OPEN if state.is_voting else state.phase
