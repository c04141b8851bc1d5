"""Many classes use one bot at once, beside a flooding student, while Discord fails at random."""

import asyncio
import os
import random
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from dataclasses import replace
from functools import partial

from benchmarks.burst import LATENCY_SECONDS
from benchmarks.context import Context
from benchmarks.ledger import RECORD_COLUMNS, Ledger, read_stored_records
from benchmarks.load import (
    WORD_COMMANDS,
    SlashCommand,
    generate_commands,
    get_description,
    is_successful,
    read_cpu_seconds,
    read_memory_megabytes,
)
from benchmarks.results import Result, format_duration
from benchmarks.simulated_class import ActionFailedError, SimulatedClass
from tests.support.fake_discord import FakeDiscordServer, PendingInteraction

FAILURE_RATE = 0.02
FLOODING_USER_ID = 999
FLOOD_COMMANDS_PER_SECOND = 5
QUIZ_INTERVAL_SECONDS = 300
VOTING_SECONDS = 8

Action = Callable[[SimulatedClass], Awaitable[None]]


async def measure_mixed_load(context: Context) -> AsyncIterator[Result]:
    class_sizes = context.select_size([300, *[40] * 19], smoke=[3, 3])
    ledger = Ledger()
    replies: list[PendingInteraction] = []
    flood_replies: list[PendingInteraction] = []
    async with FakeDiscordServer(len(class_sizes), LATENCY_SECONDS, 70_000) as server:
        process = await server.start_bot(log=None, **context.build_environment())
        classes = [
            SimulatedClass(
                server,
                index,
                user_ids=range(1000 * (index + 1), 1000 * (index + 1) + size),
                upload_directory=context.home / "uploads",
                ledger=ledger,
                replies=replies,
                rng=random.Random(index),
            )
            for index, size in enumerate(class_sizes)
        ]
        server.lecturer_ids = {target.lecturer_id for target in classes}
        await asyncio.gather(*(target.create_course() for target in classes))
        server.failure_rate = context.select_size(FAILURE_RATE, smoke=0)
        start, start_cpu_seconds = time.perf_counter(), read_cpu_seconds(process)
        flooded_class = replace(classes[0], replies=flood_replies)
        failures = await _run_load(context, classes, flooded_class)
        seconds = time.perf_counter() - start
        cpu_share = (read_cpu_seconds(process) - start_cpu_seconds) / seconds
        peak_megabytes = read_memory_megabytes(process, "VmHWM")
    # The bot has been killed, so only what it had committed is counted.
    usage = f"{cpu_share:.0%} of a core, {peak_megabytes} MB; load average {os.getloadavg()[1]:.1f}"
    task = f"The bot's process: {len(classes)} classes for {seconds:.0f} s"
    yield Result(task, usage, target="", meets_target=True)
    yield _summarize_deadlines("Students and staff", replies)
    yield _summarize_errors(replies, failures)
    yield _summarize_deadlines("The flooding student", flood_replies)
    for result in _compare_records(context, ledger, server.servers):
        yield result


async def _run_load(
    context: Context, classes: list[SimulatedClass], flooded_class: SimulatedClass
) -> list[str]:
    """Run the actions on a fixed schedule, and return why any of them could not continue."""
    seconds = context.select_size(context.mixed_load_seconds, smoke=1)
    queries = generate_commands(context, [*WORD_COMMANDS * 3, "compare", "search", "search"])
    maps = generate_commands(context, ["map"])
    flood = _generate_flood(context)
    rates: dict[Action, float] = {  # actions per second, over all classes
        lambda target: target.send_query(next(queries)): 8,
        lambda target: target.send_query(next(maps)): 0.1,
        SimulatedClass.submit_homework: 1,
        SimulatedClass.open_generated_homework: 0.3,
        SimulatedClass.erase_history: 0.1,
        SimulatedClass.upload_notes: 0.05,
        SimulatedClass.upload_pack: 0.05,
        lambda _: flooded_class.send_query_as(FLOODING_USER_ID, next(flood)): (
            FLOOD_COMMANDS_PER_SECOND
        ),
    }
    rng = random.Random(0)
    schedule = sorted(
        (
            (rng.uniform(0, seconds), action)
            for action, rate in rates.items()
            for _ in range(max(1, round(rate * seconds)))
        ),
        key=lambda entry: entry[0],
    )
    class_sizes = [len(target.user_ids) for target in classes]
    failures = []

    async def run_action(action: Action, target: SimulatedClass) -> None:
        try:
            await action(target)
        except ActionFailedError:
            pass  # its reply is counted with the others
        except (LookupError, TimeoutError) as error:  # a button or a quiz question is missing
            failures.append(repr(error))

    start = time.perf_counter()
    async with asyncio.TaskGroup() as tasks:
        for index, target in enumerate(classes):
            run_quizzes = partial(_run_quizzes, context, seconds, index / len(classes))
            tasks.create_task(run_action(run_quizzes, target))
        for offset_seconds, action in schedule:
            await asyncio.sleep(start + offset_seconds - time.perf_counter())
            (target,) = rng.choices(classes, class_sizes)
            tasks.create_task(run_action(action, target))
    return failures


def _generate_flood(context: Context) -> Iterator[SlashCommand]:
    """Yield word commands and searches, with a t-SNE map as every tenth command."""
    others = generate_commands(context, [*WORD_COMMANDS, "search"])
    maps = generate_commands(context, ["map"])
    while True:
        yield from (next(others) for _ in range(9))
        yield SlashCommand("map", (*next(maps).values, "tsne"))


async def _run_quizzes(
    context: Context, seconds: float, phase: float, target: SimulatedClass
) -> None:
    """Start a quiz every `QUIZ_INTERVAL_SECONDS`, beginning at the fraction `phase` of that."""
    start = time.perf_counter()
    offsets = range(round(phase * QUIZ_INTERVAL_SECONDS), round(seconds), QUIZ_INTERVAL_SECONDS)
    for quiz_number, offset_seconds in enumerate(offsets, start=1):
        await asyncio.sleep(start + offset_seconds - time.perf_counter())
        await target.run_quiz(quiz_number, context.select_size(VOTING_SECONDS, smoke=0))


def _summarize_deadlines(task: str, replies: list[PendingInteraction]) -> Result:
    missed_count = sum(reply.response_seconds is None for reply in replies)
    unanswered_count = sum(reply.is_deferred and reply.message is None for reply in replies)
    latencies = sorted(reply.seconds for reply in replies if reply.seconds)
    median, percentile_99 = (latencies[int(len(latencies) * share)] for share in (0.5, 0.99))
    return Result(
        f"{task}: {len(replies):,} interactions",
        f"{missed_count} deadlines missed, {unanswered_count} deferred and unanswered; "
        f"median {format_duration(median)}, 99th percentile {format_duration(percentile_99)}, "
        f"slowest {format_duration(latencies[-1])}",
        target="none missed",
        meets_target=missed_count + unanswered_count == 0,
    )


def _summarize_errors(replies: list[PendingInteraction], failures: list[str]) -> Result:
    errors = Counter(
        get_description(reply).partition("\n")[0]
        for reply in replies
        if reply.message and not is_successful(reply)
    )
    errors.update(failures)
    examples = [f"{count} × “{text}”" for text, count in errors.most_common(3)]
    return Result("Their errors", "; ".join(examples) or "0", "none", not errors)


def _compare_records(context: Context, ledger: Ledger, server_ids: list[int]) -> Iterator[Result]:
    stored = read_stored_records(context.home / "vectutor.db", server_ids)
    counters = (ledger.acknowledged, ledger.acknowledged - stored, stored - ledger.sent)
    for table in RECORD_COLUMNS:
        acknowledged_count, lost_count, extra_count = (
            sum(count for record, count in counter.items() if record[0] == table)
            for counter in counters
        )
        yield Result(
            f"`{table}`: {acknowledged_count:,} acknowledged",
            f"{lost_count} lost, {extra_count} doubled or not erased",
            target="none",
            meets_target=lost_count + extra_count == 0,
        )
