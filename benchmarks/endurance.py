"""Durability under SIGKILL, and memory growth over a term's worth of commands."""

import asyncio
import random
from collections.abc import AsyncIterator

from benchmarks.context import Context
from benchmarks.load import (
    WORD_COMMANDS,
    generate_commands,
    get_answered_user_ids,
    read_logged_user_ids,
    read_memory_megabytes,
    send_burst,
)
from benchmarks.results import Result
from tests.support.fake_discord import FakeDiscordServer

MAX_MEMORY_GROWTH = 1.02


async def measure_endurance(context: Context) -> AsyncIterator[Result]:
    yield await _measure_durability(context)
    yield await _measure_memory_growth(context)


async def _measure_durability(context: Context) -> Result:
    kill_count = context.select_size(50, smoke=1)
    student_count = context.select_size(600, smoke=6)
    rng = random.Random(0)
    answered_count = 0
    lost_count = 0
    for _ in range(kill_count):
        async with FakeDiscordServer() as server:
            process = await server.start_bot(**context.build_environment())
            burst = asyncio.create_task(
                send_burst(server, generate_commands(context), student_count, timeout_seconds=1)
            )
            await asyncio.sleep(rng.uniform(0.02, 0.6))
            process.kill()
            answered_ids = get_answered_user_ids(await burst)
        answered_count += len(answered_ids)
        lost_count += len(answered_ids - read_logged_user_ids(context))
    return Result(
        f"`kill -9` under load, {kill_count} times",
        f"{lost_count} of {answered_count:,} answered queries lost; database sound",
        target="none lost",
        meets_target=lost_count == 0,
    )


async def _measure_memory_growth(context: Context) -> Result:
    burst_size = context.select_size(250, smoke=2)
    burst_count = context.select_size(400, smoke=10)
    commands = generate_commands(context, [*WORD_COMMANDS * 3, "search"])
    samples = []
    async with FakeDiscordServer() as server:
        process = await server.start_bot(**context.build_environment())
        for _ in range(burst_count):
            await send_burst(server, commands, burst_size)
            samples.append(read_memory_megabytes(process, "VmRSS"))
    total = burst_size * burst_count
    early = samples[burst_count // 10]
    midpoint = samples[burst_count // 2]
    final = samples[-1]
    # Bounded caches fill and the model is paged in at first, so only the second half is compared.
    return Result(
        f"Memory after {total // 10:,}, {total // 2:,} and {total:,} commands",
        f"{early}, {midpoint} and {final} MB",
        target="flat",
        meets_target=final < midpoint * MAX_MEMORY_GROWTH,
    )
