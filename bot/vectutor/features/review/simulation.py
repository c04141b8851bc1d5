"""Generates the sample class's log by running scripted commands as simulated students."""

import random
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from functools import cache

import vectutor_data
from vectutor.core.class_settings import SAMPLE_SERVER_ID
from vectutor.core.query_log import LogEntry
from vectutor.core.request import Caller, Request
from vectutor.core.runner import Invocation, run_command
from vectutor.features.review.models import UNHELPFUL_COMMAND

STUDENT_COUNT = 60
DAY_WEIGHTS = [1, 4, 1, 1, 4, 1, 1] * 3  # three weeks, each with two lecture days
LAST_LECTURE_DAYS_AGO = 1
UNHELPFUL_PROBABILITY = 0.3
CATEGORY_WEIGHTS = {"usual": 85, "slips": 12, "struggles": 3}  # the keys of sample_class.toml


def simulate_log_entries(request: Request) -> list[LogEntry]:
    """Return seeded log entries for the three weeks before `request.now`, oldest first."""
    caller = Caller(SAMPLE_SERVER_ID, 0, 0, "")

    @cache
    def run_command_line(line: str) -> LogEntry:
        name, _, text = line.removeprefix("/").partition(" ")
        command = request.app.registry.commands[name]
        options = {next(iter(command.parameters)): text}
        entry = run_command(Invocation(command, Request(request.app, caller), options)).log_entry
        assert entry  # every scripted command is logged
        return entry

    rng = random.Random(0)
    entries = []
    for user_id in range(1, STUDENT_COUNT + 1):
        request.progress("Simulating students", user_id, STUDENT_COUNT)
        name = f"Simulated student {user_id}"
        sessions = [
            (rng.choices(range(len(DAY_WEIGHTS)), DAY_WEIGHTS)[0], list(_simulate_session(rng)))
            for _ in range(rng.randint(2, 12))
        ]
        sessions += [(LAST_LECTURE_DAYS_AGO, lines) for lines in _simulate_questions(rng)]
        for days_ago, lines in sessions:
            timestamp = request.now - timedelta(days=days_ago, minutes=rng.randint(20, 400))
            for line in lines:
                timestamp += timedelta(seconds=rng.randint(15, 70))
                entry = run_command_line(line)
                entries.append(replace(entry, user_id=user_id, display_name=name, at=timestamp))
    return sorted(entries, key=lambda entry: entry.at)


def _simulate_questions(rng: random.Random) -> Iterator[list[str]]:
    """Yield the command lines of each misconception that one student has."""
    for misconception in vectutor_data.load_toml("sample_class")["misconceptions"]:
        if rng.random() < misconception["probability"]:
            question = rng.choice(misconception["questions"])
            lines = [f"/search {question}"]
            if rng.random() < UNHELPFUL_PROBABILITY:
                lines.append(f"/{UNHELPFUL_COMMAND} {question}")
            yield lines


def _simulate_session(rng: random.Random) -> Iterator[str]:
    script = vectutor_data.load_toml("sample_class")
    for _ in range(rng.randint(1, 6)):
        (category,) = rng.choices(list(CATEGORY_WEIGHTS), list(CATEGORY_WEIGHTS.values()))
        items = script[category]
        item = items[int(len(items) * rng.random() ** 2)]  # skewed towards the first items
        if isinstance(item, str):
            yield item
        else:
            yield from item
