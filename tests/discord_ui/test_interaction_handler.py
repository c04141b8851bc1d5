import asyncio
import threading
from contextlib import closing
from dataclasses import replace

from support.harness import get_message_text
from vectutor.core.command import QueueName
from vectutor.core.reply import Reply
from vectutor.core.request import Caller, Request
from vectutor.core.runner import Invocation, get_completions
from vectutor.discord_ui.interaction_handler import (
    DELIVERY_FAILED_MESSAGE,
    RATE_LIMITED_MESSAGE,
    RESTARTING_MESSAGE,
    InteractionHandler,
)
from vectutor.discord_ui.scheduler import BUSY_MESSAGE
from vectutor.features.catalog import REGISTRY


async def get_similar_text(guild, member):
    return get_message_text(await guild.run_command(member, "similar", words="dog"))


async def test_class_keeps_model_until_manager_changes_it(bot_harness, run_as_instructor):
    await get_similar_text(bot_harness, bot_harness.student)
    bot_harness.settings = replace(bot_harness.settings, model="minilm")
    await bot_harness.restart_bot()
    other_guild = bot_harness.add_guild()
    assert "Model: glove-50" in await get_similar_text(bot_harness, bot_harness.student)
    assert "Model: minilm" in await get_similar_text(other_guild, other_guild.student)
    await run_as_instructor("class model", model="minilm")
    assert "Model: minilm" in await get_similar_text(bot_harness, bot_harness.student)


async def test_rate_limit_applies_per_user_and_per_minute(bot_harness):
    bot_harness.handler.command_limiter.per_minute = 2
    await bot_harness.env.advance_time(60 - bot_harness.env.now().second)
    texts = [await get_similar_text(bot_harness, bot_harness.student) for _ in range(3)]
    assert [text == RATE_LIMITED_MESSAGE for text in texts] == [False, False, True]
    assert "cat" in await get_similar_text(bot_harness, bot_harness.classmate)
    await bot_harness.env.advance_time(60)
    assert "cat" in await get_similar_text(bot_harness, bot_harness.student)


async def test_full_queue_is_reported_and_logged(bot_harness, run_as_instructor):
    bot_harness.handler.scheduler.queues[QueueName.WORDS].capacity = 0
    assert BUSY_MESSAGE in await get_similar_text(bot_harness, bot_harness.student)
    assert "busy: " in get_message_text(await run_as_instructor("review recent"))


async def test_rejected_response_is_reported(bot_harness):
    bot_harness.env.inject_error("POST", "/interactions/*/callback", status=400, code=50035)
    assert await get_similar_text(bot_harness, bot_harness.student) == DELIVERY_FAILED_MESSAGE


async def test_drain_finishes_running_job_and_rejects_queued_job(app, patch_command):
    release_event = threading.Event()
    patch_command("lab hubs", lambda request: release_event.wait(10) and Reply("Done"))
    with closing(InteractionHandler(app)) as handler:

        def start_job(user_id):
            request = Request(app, Caller(5, 6, user_id, "student"))
            invocation = Invocation(REGISTRY.commands["lab hubs"], request, {})
            return asyncio.create_task(handler.scheduler.execute_command(invocation))

        running_job = start_job(7)
        queued_job = start_job(7)
        await asyncio.sleep(0)
        await handler.drain_interactions(timeout_seconds=0)
        release_event.set()
        assert (await running_job).reply.title == "Done"
        assert (await queued_job).reply.body == [RESTARTING_MESSAGE]


def test_completion_over_length_limit_is_omitted_not_truncated(terminal):
    request = terminal.session.build_request()
    text = "bird " * 19 + "horse cat"
    assert get_completions(REGISTRY.commands["similar"], "words", request, text) == []
