"""Review commands on one term's log and on ten terms', and their effect on student latency."""

import asyncio
import random
from collections.abc import AsyncIterator, Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import batched, islice

from benchmarks.context import MODEL_NAME, Context
from benchmarks.load import WORD_COMMANDS, generate_commands, send_burst, summarize_replies
from benchmarks.results import Result, compare_with_limit
from benchmarks.timing import measure_cli
from tests.support.fake_discord import LECTURER_ID, FakeDiscordServer

from vectutor.core.outcome import Outcome
from vectutor.core.query_log import LogEntry, Query, save_entries
from vectutor.db.database import Database

TERM_DURATION = timedelta(days=100)
INSERT_BATCH_SIZE = 10_000
MAX_SECONDS_PER_TERM = {"summary": 1, "confusions": 1, "report": 5}
OUTCOME_WEIGHTS = {
    Outcome.ANSWERED: 82,
    Outcome.UNKNOWN_WORD: 8,
    Outcome.WRONG_ORDER: 4,
    Outcome.MISTAKE: 3,
    Outcome.NOTHING_FOUND: 3,
}


async def measure_reviews(context: Context) -> AsyncIterator[Result]:
    queries_per_term = context.select_size(100_000, smoke=200)
    term_counts = context.select_size([1, 10], smoke=[1])
    # Server 0 receives the students' requests, and each other server holds one log.
    async with FakeDiscordServer(servers=1 + len(term_counts)) as server:
        await server.start_bot(**context.build_environment())
        for server_id, term_count in zip(server.servers[1:], term_counts, strict=True):
            query_count = term_count * queries_per_term
            await asyncio.to_thread(_populate_log, context, server_id, query_count)
            for name, max_seconds in MAX_SECONDS_PER_TERM.items():
                seconds = await asyncio.to_thread(_measure_review, context, name, server_id)
                task = f"`review {name}`, {query_count:,} queries, whole process"
                yield compare_with_limit(task, seconds, max_seconds * term_count)
        yield await _measure_contention(context, server, log_server_index=len(term_counts))


def _measure_review(context: Context, name: str, server_id: int) -> float:
    options = ["--period", "all", "--json", "--server", str(server_id)]
    if name == "report":
        options += ["--output", str(context.home / "output")]
    return measure_cli(context, "review", name, *options).seconds


async def _measure_contention(
    context: Context, server: FakeDiscordServer, log_server_index: int
) -> Result:
    student_count = context.select_size(100, smoke=3)
    reviews = asyncio.gather(
        *(
            server.run_command(
                LECTURER_ID, name, period="all", server=log_server_index, timeout_seconds=300
            )
            for name in ("review report", "review summary", "review confusions")
        )
    )
    replies = {}
    while not reviews.done():
        replies |= await send_burst(server, generate_commands(context), student_count)
        await asyncio.sleep(1)
    await reviews
    return summarize_replies(f"{student_count} students a second during those reviews", replies)


def _populate_log(context: Context, server_id: int, query_count: int) -> None:
    entries = _generate_log_entries(context, server_id, query_count)
    with closing(Database(context.settings)) as database:
        for batch in batched(entries, INSERT_BATCH_SIZE, strict=False):
            with database.write() as connection:
                save_entries(connection, batch)


def _generate_log_entries(context: Context, server_id: int, query_count: int) -> Iterator[LogEntry]:
    """Yield queries that are nearly all distinct, which is the worst case for grouping."""
    rng = random.Random(query_count)
    start = datetime.now(UTC) - TERM_DURATION
    commands = generate_commands(context, [*WORD_COMMANDS, "search"])
    for index, (name, (text,)) in enumerate(islice(commands, query_count)):
        (outcome,) = rng.choices(list(OUTCOME_WEIGHTS), list(OUTCOME_WEIGHTS.values()))
        reply_summary = ", ".join(f"{word} {rng.random():.3f}" for word in text.split())
        corrections = {}
        if outcome in (Outcome.UNKNOWN_WORD, Outcome.WRONG_ORDER):
            corrections[text[::-1]] = text.split()[-1]
        query = Query(name, text, "", MODEL_NAME, outcome, reply_summary, corrections)
        user_id = rng.randrange(300)
        timestamp = start + TERM_DURATION * (index / query_count)
        yield LogEntry(server_id, 1, user_id, f"Student {user_id}", timestamp, query)
