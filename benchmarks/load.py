"""Generates concurrent requests to a running bot, and inspects the replies and the process."""

import asyncio
import os
import random
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import count, cycle
from pathlib import Path
from typing import NamedTuple

from benchmarks.context import Context
from benchmarks.results import Result
from tests.support.fake_discord import FakeDiscordServer, PendingInteraction

from vectutor.discord_ui.messages import ERROR_COLOUR

WORD_COMMANDS = ("similar", "analogy", "bias")
WORD_COUNTS = {"analogy": 3, "map": 10}
SCORE_PATTERN = re.compile(r"\d\.\d")

RepliesByUser = dict[int, PendingInteraction]

_user_ids = count(10_000)
_rng = random.Random(0)


class SlashCommand(NamedTuple):
    """A command's name and its leading option values."""

    name: str
    values: tuple[str, ...] = ()


def generate_commands(
    context: Context, names: Sequence[str] = WORD_COMMANDS
) -> Iterator[SlashCommand]:
    """Cycle through `names` with random frequent words, so that no cache can serve a reply."""
    words = [word for word in context.open_model().words[200:8000] if word.isalpha()]
    for name in cycle(names):
        text = " ".join(_rng.sample(words, WORD_COUNTS.get(name, 2)))
        if name == "search":
            text = f"what is the cosine of {text}"
        yield SlashCommand(name, (text,))


async def send_burst(
    server: FakeDiscordServer,
    commands: Iterator[SlashCommand],
    student_count: int,
    timeout_seconds: float = 60,
) -> RepliesByUser:
    """Send one of `commands` from each of `student_count` new users concurrently."""
    requests = {}
    for _ in range(student_count):
        user_id = next(_user_ids)
        name, values = next(commands)
        requests[user_id] = server.run_command(
            user_id, name, *values, timeout_seconds=timeout_seconds
        )
    replies = await asyncio.gather(*requests.values())
    return dict(zip(requests, replies, strict=True))


def is_successful(reply: PendingInteraction) -> bool:
    """Return whether the bot sent a message or a form that is not an error."""
    return reply.message is not None and all(
        embed.get("color") != int(ERROR_COLOUR) for embed in reply.message["embeds"]
    )


def get_description(reply: PendingInteraction) -> str:
    """Return the body of the message in `reply`."""
    return reply.message["embeds"][0].get("description", "")


def get_answered_user_ids(replies: RepliesByUser) -> set[int]:
    """Return the users whose reply contains a score, which excludes fast error replies."""
    return {user_id for user_id, reply in replies.items() if SCORE_PATTERN.search(reply.text)}


def summarize_replies(task: str, replies: RepliesByUser, other_missed_count: int = 0) -> Result:
    """Report the number of unanswered users, plus `other_missed_count`, and the worst latency."""
    missed_count = len(replies) - len(get_answered_user_ids(replies)) + other_missed_count
    max_seconds = max(reply.seconds or 0 for reply in replies.values())
    value = f"{missed_count} missed; last answer {max_seconds:.2f} s"
    return Result(task, value, "none missed", meets_target=missed_count == 0)


def read_logged_user_ids(context: Context) -> set[int]:
    """Return the users in the query log, after checking the database's integrity."""
    with closing(sqlite3.connect(context.home / "vectutor.db")) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        return {user_id for (user_id,) in connection.execute("SELECT user_id FROM queries")}


def read_cpu_seconds(process: asyncio.subprocess.Process) -> float:
    """Return the user and system time of `process`, without its workers, from /proc/PID/stat."""
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    user_ticks, system_ticks = map(int, fields[11:13])
    return (user_ticks + system_ticks) / os.sysconf("SC_CLK_TCK")


def read_memory_megabytes(process: asyncio.subprocess.Process, field: str) -> int:
    """Return `field` of Linux's /proc/PID/status, such as VmHWM, the peak resident size."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.findall(rf"{field}:\s+(\d+)", status)[0]) // 1024
