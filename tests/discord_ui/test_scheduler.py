"""Fair scheduling: one user's or one class's work does not delay another's."""

import asyncio
import os
import threading
import time
from contextlib import closing

import pytest

from vectutor.core.app import App
from vectutor.core.command import QueueName, define_command
from vectutor.core.query_log import get_student_names
from vectutor.core.reply import Chart, Reply
from vectutor.core.request import Caller, Request
from vectutor.core.runner import Invocation
from vectutor.core.word_filter import get_word_filter
from vectutor.core.workers import EXPERIMENT_LIMITS, run_in_worker
from vectutor.discord_ui.fair_queue import Owner
from vectutor.discord_ui.scheduler import CommandScheduler
from vectutor.discord_ui.work_queue import QueueFullError, WorkQueue, make_batch_handler
from vectutor.features.catalog import REGISTRY
from vectutor.settings import Settings

TIMEOUT_SECONDS = 30


@pytest.fixture
def scheduler(app):
    with closing(CommandScheduler(app)) as scheduler:
        yield scheduler


def start_command(scheduler, queue, owner, handler, *, records_caller=True):
    command = define_command("test", "Test", queue=queue, records_caller=records_caller)(handler)
    request = Request(scheduler.app, Caller(owner.server_id, 1, owner.user_id, "student"))
    return asyncio.create_task(scheduler.execute_command(Invocation(command, request, {})))


def return_reply(request):
    return Reply("Done")


async def test_jobs_alternate_between_servers_then_between_users():
    owners = {"a": Owner(1, 1), "b": Owner(1, 2), "c": Owner(2, 3)}
    started_jobs = []
    with closing(WorkQueue(make_batch_handler(started_jobs.append), capacity=20)) as queue:
        jobs = ["a1", "a2", "a3", "a4", "b1", "b2", "c1", "c2"]
        await asyncio.gather(*(queue.submit(job, owners[job[0]]) for job in jobs))
    assert started_jobs == ["a1", "c1", "a2", "c2", "b1", "a3", "b2", "a4"]


async def test_user_at_capacity_does_not_exclude_other_users():
    with closing(WorkQueue(make_batch_handler(int), capacity=20, capacity_per_user=1)) as queue:
        futures = [queue.submit(job, Owner(1, 1)) for job in "12"]
        with pytest.raises(QueueFullError, match="earlier requests"):
            queue.submit("3", Owner(1, 1))
        assert await asyncio.gather(*futures, queue.submit("4", Owner(1, 2))) == [1, 2, 4]


@pytest.mark.parametrize(
    ("blocked_queue", "queue", "owner"),
    [
        (QueueName.RECORDS, QueueName.CONTROLS, Owner(1, 1)),
        (QueueName.RECORDS, QueueName.RECORDS, Owner(1, 2)),
        (QueueName.LAB, QueueName.LAB, Owner(1, 2)),
        (QueueName.FILES, QueueName.FILES, Owner(2, 2)),
        (QueueName.CONTROLS, QueueName.CONTROLS, Owner(2, 2)),
    ],
)
async def test_blocked_user_does_not_occupy_every_thread(scheduler, blocked_queue, queue, owner):
    release_event = threading.Event()

    def wait_for_release(request):
        release_event.wait(TIMEOUT_SECONDS)
        return Reply("Released")

    blocked_jobs = [
        start_command(scheduler, blocked_queue, Owner(1, 1), wait_for_release) for _ in range(10)
    ]
    result = await start_command(scheduler, queue, owner, return_reply)
    has_waited = blocked_jobs[0].done()
    release_event.set()
    await asyncio.gather(*blocked_jobs)
    assert (result.reply.title, has_waited) == ("Done", False)


async def test_chart_is_drawn_in_a_worker_before_another_users_backlog(scheduler):
    parent_id = os.getpid()

    def draw_figure(figure):
        assert os.getpid() != parent_id

    chart = Chart("Empty", draw_figure, (1, 1))
    finished_user_ids = []

    async def render_for_user(user_id):
        png = await scheduler.render_chart(chart, get_word_filter(), Owner(1, user_id))
        assert png.startswith(b"\x89PNG")
        finished_user_ids.append(user_id)

    await asyncio.gather(*map(render_for_user, [1, 1, 1, 1, 2]))
    assert finished_user_ids == [1, 1, 2, 1, 1]


async def test_closing_stops_a_running_experiment(app):
    started_event = threading.Event()

    def run_long_task(request):
        def sleep_after_report(progress):
            progress("Started", 0, 0)
            time.sleep(200)

        return run_in_worker(sleep_after_report, EXPERIMENT_LIMITS, lambda *_: started_event.set())

    with closing(CommandScheduler(app)) as scheduler:
        job = start_command(
            scheduler, QueueName.LAB, Owner(1, 1), run_long_task, records_caller=False
        )
        assert await asyncio.to_thread(started_event.wait, TIMEOUT_SECONDS)
    assert "stopped" in (await asyncio.wait_for(job, TIMEOUT_SECONDS)).reply.data["error"]


@pytest.mark.storage
async def test_postgres_classes_do_not_wait_for_each_other(postgres, tmp_path, caplog):
    def write_nothing(request):
        with request.database.write():
            return Reply("Saved")

    with (
        closing(App(Settings(tmp_path, database_url=postgres), REGISTRY)) as app,
        closing(CommandScheduler(app)) as scheduler,
    ):
        with app.database.write(server_ids=[1]):
            blocked_jobs = [
                start_command(scheduler, queue, Owner(1, user_id), write_nothing)
                for queue in (QueueName.ANSWERS, QueueName.RECORDS)
                for user_id in range(10, 15)
            ]
            await start_command(scheduler, QueueName.RECORDS, Owner(3, 1), return_reply)
            await start_command(scheduler, QueueName.CONTROLS, Owner(1, 9), return_reply)
            assert list(tmp_path.glob("unsaved-queries/*.json"))  # class 1's log entry waits
            for user_id, queue in enumerate([QueueName.ANSWERS, QueueName.RECORDS]):
                result = await start_command(scheduler, queue, Owner(2, user_id), write_nothing)
                assert result.reply.title == "Saved"
            with app.database.read() as connection:
                assert sorted(get_student_names(connection, 2)) == [0, 1]
            assert not any(job.done() for job in blocked_jobs)
        assert {result.reply.title for result in await asyncio.gather(*blocked_jobs)} == {"Saved"}
