"""An exception in a batch fails only the job that caused it."""

import asyncio
from contextlib import closing

from vectutor.discord_ui.work_queue import QueueFullError, WorkQueue, make_batch_handler


async def run_jobs(handler, jobs):
    """The first job starts at once, and the others form one batch."""
    with closing(WorkQueue(handler, capacity=10, batch_size=10)) as queue:
        return await asyncio.gather(*map(queue.submit, jobs), return_exceptions=True)


async def test_job_exception_does_not_fail_or_repeat_other_jobs():
    started_jobs = []

    def parse_job(text):
        started_jobs.append(text)
        return int(text)

    jobs = ["1", "2", "x", "4"]
    results = await run_jobs(make_batch_handler(parse_job), jobs)
    assert isinstance(results.pop(2), ValueError)
    assert results == [1, 2, 4]
    assert started_jobs == jobs


async def test_failed_batch_is_retried_job_by_job():
    results = await run_jobs(lambda jobs: [int(text) for text in jobs], ["1", "2", "x", "4"])
    assert isinstance(results.pop(2), ValueError)
    assert results == [1, 2, 4]


async def test_reject_pending_does_not_affect_active_batch():
    with closing(WorkQueue(make_batch_handler(int), capacity=10)) as queue:
        active_future = queue.submit("1")
        pending_future = queue.submit("2")
        queue.reject_pending("restarting")
        assert await active_future == 1
        assert isinstance(pending_future.exception(), QueueFullError)
