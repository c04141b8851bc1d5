"""A whole class opens generated homework at once, through a fake Discord server."""

import asyncio
from collections.abc import AsyncIterator

from benchmarks.burst import LATENCY_SECONDS
from benchmarks.context import Context
from benchmarks.results import Result, compare_with_limit
from tests.support.fake_discord import LECTURER_ID, FakeDiscordServer

FIRST_STUDENT_ID = 7_000_000
MAX_SECONDS = 3


async def measure_homework(context: Context) -> AsyncIterator[Result]:
    student_count = context.select_size(300, smoke=3)
    question_count = context.select_size(7, smoke=1)  # one of each topic
    async with FakeDiscordServer(latency=LATENCY_SECONDS) as server:
        await server.start_bot(**context.build_environment())
        await server.run_command(
            LECTURER_ID, "homework set", "in 2 weeks", generated=question_count
        )
        latencies = []
        for number in range(1, question_count + 1):
            replies = await asyncio.gather(
                *(
                    server.run_command(FIRST_STUDENT_ID + index, "homework open", question=number)
                    for index in range(student_count)
                )
            )
            assert all(f"question {number} of" in reply.text for reply in replies), replies[0].text
            latencies.append(max(reply.seconds for reply in replies))
    task = f"{student_count} students open generated homework at once, last answer"
    yield compare_with_limit(f"{task}, first question", latencies[0], MAX_SECONDS)
    yield compare_with_limit(f"{task}, slowest question", max(latencies), MAX_SECONDS)
