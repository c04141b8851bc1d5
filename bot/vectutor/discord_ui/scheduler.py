"""Routes commands to their queues, limits long jobs per user, and records the query log."""

import asyncio
import operator
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import Any, cast

from cachetools import TTLCache

from vectutor.core.app import App
from vectutor.core.charts import render_chart
from vectutor.core.command import QueueName
from vectutor.core.outcome import Outcome
from vectutor.core.reply import Chart, Reply, build_error_reply
from vectutor.core.request import Request
from vectutor.core.runner import (
    CommandResult,
    Invocation,
    build_log_entry,
    run_command,
    run_with_shared_scans,
)
from vectutor.core.saved_buttons import SavedPayloads, save_payloads
from vectutor.core.shared_commit import run_with_shared_commit
from vectutor.core.word_filter import WordFilter
from vectutor.core.worker_protocol import serialize_message
from vectutor.core.workers import CHART_LIMITS, run_in_worker, stop_busy_workers
from vectutor.db.errors import DATABASE_ERRORS
from vectutor.discord_ui.components import find_oversized_payloads, serialize_button
from vectutor.discord_ui.fair_queue import Owner
from vectutor.discord_ui.work_queue import (
    BOT_OWNER,
    TOO_MANY_JOBS_MESSAGE,
    QueueFullError,
    WorkQueue,
    make_batch_handler,
)
from vectutor.errors import Mistake

LONG_QUEUES = (QueueName.LAB, QueueName.FILES)
MAX_LONG_JOBS_PER_USER = 3
MAX_PAUSE_SECONDS = 2.0
POLL_INTERVAL_SECONDS = 0.05
BUSY_MESSAGE = "The bot is busy with more questions than it can take. Please try again in a minute."
MAX_CHARTS_PER_USER = 120
MAX_CACHED_ANIMATIONS = 32
ANIMATION_TTL_SECONDS = 600
SHORT_JOB_WORKERS = {"worker_count": 4, "workers_per_server": 2, "workers_per_user": 1}
CONTROL_WORKERS = {"worker_count": 8, "workers_per_server": 2}
COMMIT_WORKERS_ON_POSTGRES = {"worker_count": 4, "workers_per_server": 1}


@dataclass(frozen=True)
class ScheduledResult:
    """A reply whose log entry and button payloads have been stored."""

    reply: Reply
    is_first_use: bool = False


class CommandScheduler:
    """Owns the work queues, so that no blocking call runs on the event loop."""

    def __init__(self, app: App) -> None:
        self.app = app
        run_commands = make_batch_handler(run_command)
        run_long_commands = make_batch_handler(self._run_long_command)
        # SQLite has one writer, so all classes share a commit. PostgreSQL locks each class.
        commit_workers = {} if app.database.sqlite_path else COMMIT_WORKERS_ON_POSTGRES
        self.queues: dict[QueueName, WorkQueue[Invocation, Any]] = {
            QueueName.WORDS: WorkQueue(_run_ready_commands, capacity=5000, batch_size=32),
            QueueName.SEARCH: WorkQueue(_run_ready_commands, capacity=5000, batch_size=4),
            QueueName.LOADING: WorkQueue(run_commands, capacity=5000, **SHORT_JOB_WORKERS),
            QueueName.RECORDS: WorkQueue(run_commands, capacity=5000, **SHORT_JOB_WORKERS),
            QueueName.CONTROLS: WorkQueue(run_commands, capacity=5000, **CONTROL_WORKERS),
            QueueName.ANSWERS: WorkQueue(
                run_with_shared_commit, capacity=10_000, batch_size=100, **commit_workers
            ),
            QueueName.LAB: WorkQueue(
                run_long_commands, capacity=500, worker_count=2, workers_per_user=1
            ),
            QueueName.FILES: WorkQueue(
                run_long_commands, capacity=500, worker_count=2, workers_per_server=1
            ),
        }
        self._log_queue = WorkQueue(
            app.query_log.record_entries, capacity=50_000, batch_size=1000, **commit_workers
        )
        self._payload_queue = WorkQueue(
            self._save_payloads, capacity=5000, batch_size=1000, **commit_workers
        )
        run_tasks = make_batch_handler(operator.call)
        self._task_queue: WorkQueue[Any, Any] = WorkQueue(run_tasks, capacity=1000, worker_count=2)
        self._control_task_queue: WorkQueue[Any, Any] = WorkQueue(
            run_tasks, capacity=5000, **CONTROL_WORKERS
        )
        self._background_queue: WorkQueue[Any, Any] = WorkQueue(
            make_batch_handler(self._run_low_priority), capacity=500
        )
        self._animations: TTLCache[object, asyncio.Future[bytes]] = TTLCache(
            MAX_CACHED_ANIMATIONS, ANIMATION_TTL_SECONDS
        )
        self._chart_queue: WorkQueue[Any, bytes] = WorkQueue(
            make_batch_handler(partial(run_in_worker, limits=CHART_LIMITS)),
            capacity=2000,
            capacity_per_user=MAX_CHARTS_PER_USER,
        )
        self._long_job_counts: Counter[int] = Counter()

    async def execute_command(self, invocation: Invocation) -> ScheduledResult:
        """Run `invocation` in its queue, and return the reply once it has been logged."""
        invocation.request.queued_at = time.monotonic()
        try:
            result = await self._submit_command(invocation)
        except QueueFullError as error:
            reply = build_error_reply(str(error) or BUSY_MESSAGE, Outcome.BUSY)
            result = CommandResult(reply, build_log_entry(invocation, reply))
        reply = await self._store_oversized_buttons(invocation.request, result.reply)
        with suppress(QueueFullError):
            if result.log_entry:
                owner = get_owner(invocation.request)
                return ScheduledResult(reply, await self._log_queue.submit(result.log_entry, owner))
        return ScheduledResult(reply)

    async def run_short_task[Result](
        self, task: Callable[[], Result], owner: Owner = BOT_OWNER
    ) -> Result:
        """Run a short `task` that is not a command, such as autocompletion."""
        return cast(Result, await self._task_queue.submit(task, owner))

    async def run_control_task[Result](self, task: Callable[[], Result], server_id: int) -> Result:
        """Run a live quiz's `task` in threads that no other work can occupy."""
        return cast(Result, await self._control_task_queue.submit(task, Owner(server_id)))

    async def run_background_task[Result](
        self, task: Callable[[], Result], owner: Owner = BOT_OWNER
    ) -> Result:
        """Run a `task` that has no deadline, such as splitting a file, at low priority."""
        return cast(Result, await self._background_queue.submit(task, owner))

    async def render_chart(self, chart: Chart, word_filter: WordFilter, owner: Owner) -> bytes:
        """Render `chart` in a worker process. Raises `QueueFullError` or `LimitExceededError`.

        An animation takes seconds, so a class's identical animations share one rendering.
        """
        task = partial(render_chart, chart, word_filter)
        if not chart.frames:
            return await self._chart_queue.submit(task, owner)
        key = (owner.server_id, word_filter, serialize_message(chart))
        rendering = self._animations.get(key)
        if rendering is None:
            rendering = self._chart_queue.submit(task, owner)
            self._animations[key] = rendering
        try:
            return await asyncio.shield(rendering)
        except Exception:
            self._animations.pop(key, None)
            raise

    def wait_for_interactive_queues(self) -> None:
        """Block this thread, for up to `MAX_PAUSE_SECONDS`, while short commands are pending."""
        queues = [queue for name, queue in self.queues.items() if name not in LONG_QUEUES]
        deadline = time.monotonic() + MAX_PAUSE_SECONDS
        while any(queues) and time.monotonic() < deadline:
            time.sleep(POLL_INTERVAL_SECONDS)

    def reject_pending(self, reason: str) -> None:
        """Reply with `reason` to every command that has not started."""
        for queue in self.queues.values():
            queue.reject_pending(reason)

    def close(self) -> None:
        """Close every queue, and stop the tasks that are running in worker processes."""
        self._log_queue.close()
        self._payload_queue.close()
        self._task_queue.close()
        self._control_task_queue.close()
        self._chart_queue.close()
        self._background_queue.close()
        for queue in self.queues.values():
            queue.close()
        stop_busy_workers()

    async def _submit_command(self, invocation: Invocation) -> CommandResult:
        queue: WorkQueue[Invocation, CommandResult] = self.queues[invocation.command.queue]
        owner = get_owner(invocation.request)
        if invocation.command.queue not in LONG_QUEUES:
            result = await queue.submit(invocation, owner)
            return result or await self.queues[QueueName.LOADING].submit(invocation, owner)
        user_id = invocation.request.user_id
        if self._long_job_counts[user_id] >= MAX_LONG_JOBS_PER_USER:
            raise QueueFullError(TOO_MANY_JOBS_MESSAGE)
        self._long_job_counts[user_id] += 1
        try:
            return await queue.submit(invocation, owner)
        finally:
            self._long_job_counts -= Counter([user_id])  # also removes a count of zero

    async def _store_oversized_buttons(self, request: Request, reply: Reply) -> Reply:
        """Store the payloads that do not fit a `custom_id`, or drop their buttons on failure."""
        payloads = find_oversized_payloads(reply)
        if not payloads:
            return reply
        job = SavedPayloads(request.server_id, request.user_id, request.now, payloads)
        with suppress(QueueFullError):
            if await self._payload_queue.submit(job, get_owner(request)):
                return reply
        buttons = [button for button in reply.buttons if serialize_button(button) not in payloads]
        return replace(reply, buttons=buttons)

    def _save_payloads(self, jobs: Sequence[SavedPayloads]) -> list[bool]:
        """Return whether each job was saved. A database error is not worth a retry per job."""
        try:
            save_payloads(self.app.database, jobs)
        except DATABASE_ERRORS:
            return [False for _ in jobs]
        return [True for _ in jobs]

    def _run_long_command(self, invocation: Invocation) -> CommandResult:
        return self._run_low_priority(lambda: run_command(invocation))

    def _run_low_priority[Result](self, task: Callable[[], Result]) -> Result:
        self.wait_for_interactive_queues()
        return task()


def get_owner(request: Request) -> Owner:
    """Return the server and the user whose share of the queues `request` uses."""
    return Owner(request.server_id, request.user_id)


def _run_ready_commands(invocations: Sequence[Invocation]) -> list[CommandResult | None]:
    """Run `invocations`, with None for each that would block the queue by loading something."""
    readiness = [_is_ready(invocation) for invocation in invocations]
    results = iter(run_with_shared_scans(list(compress(invocations, readiness))))
    return [next(results) if is_ready else None for is_ready in readiness]


def _is_ready(invocation: Invocation) -> bool:
    with suppress(Mistake, *DATABASE_ERRORS):  # running the command reports the same error
        return invocation.command.is_ready(invocation.request, invocation.options)
    return True
