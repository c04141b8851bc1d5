"""A class guessing at once, and the time to build each reply of /guess and /tour."""

import asyncio
import statistics
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import closing
from typing import Any

from benchmarks.context import Context
from benchmarks.load import (
    SlashCommand,
    generate_commands,
    get_answered_user_ids,
    send_burst,
    summarize_replies,
)
from benchmarks.results import Result, compare_with_limit
from tests.support.fake_discord import DEADLINE_SECONDS, LECTURER_ID, FakeDiscordServer

from vectutor.core.app import App
from vectutor.core.reply import Button, Reply
from vectutor.core.request import Caller, Request
from vectutor.core.runner import Invocation, run_command
from vectutor.features.catalog import REGISTRY
from vectutor.features.games.tour.outline import STEPS

LATENCY_SECONDS = 0.03
MAX_REPLY_SECONDS = 0.05
SERVER_ID = 14


async def measure_games(context: Context) -> AsyncIterator[Result]:
    student_count = context.select_size(300, smoke=6)
    async with FakeDiscordServer(latency=LATENCY_SECONDS) as server:
        await server.start_bot(**context.build_environment())
        await server.run_command(LECTURER_ID, "similar", "dog")
        await asyncio.sleep(context.select_size(2.5, smoke=0))
        replies = await send_burst(server, generate_commands(context, ["similar"]), student_count)
        yield summarize_replies(f"{student_count} students run `/similar`, for reference", replies)
        yield await _measure_burst(context, server, student_count, "the daily word")
        await server.run_command(LECTURER_ID, "guess", round="class")
        yield await _measure_burst(context, server, student_count, "a class round")
    for result in await asyncio.to_thread(_measure_replies, context):
        yield result


def _list_guesses(context: Context) -> list[str]:
    """Return distinct words that are never a secret, since a win would end a class round."""
    return [word for word in context.open_model().words[200:8000] if word.endswith(("ed", "ly"))]


def _generate_guesses(context: Context) -> Iterator[SlashCommand]:
    return (SlashCommand("guess", (word,)) for word in _list_guesses(context))


async def _measure_burst(
    context: Context, server: FakeDiscordServer, student_count: int, round_name: str
) -> Result:
    replies = await send_burst(server, _generate_guesses(context), student_count)
    answered_count = len(get_answered_user_ids(replies))
    max_seconds = max(reply.seconds or 0 for reply in replies.values())
    return Result(
        f"{student_count} students guess at once in {round_name}",
        f"{answered_count} answered; the last {max_seconds:.2f} s",
        target=f"all within {DEADLINE_SECONDS:g} s",
        meets_target=answered_count == student_count and max_seconds < DEADLINE_SECONDS,
    )


def _measure_replies(context: Context) -> list[Result]:
    """Play a game and the tour as several students, and report each command's slowest median."""
    durations: dict[str, dict[str, list[float]]] = {"guess": {}, "tour": {}}
    words = _list_guesses(context)[:20]

    def run_timed(user_id: int, label: str, name: str, options: Any) -> Reply:
        request = Request(app, Caller(SERVER_ID, 1, user_id, "student"))
        start = time.perf_counter()
        reply = run_command(Invocation(REGISTRY.commands[name], request, options)).reply
        durations[name.partition("-")[0]].setdefault(label, []).append(time.perf_counter() - start)
        assert not reply.failed, str(reply)
        return reply

    def press_button(user_id: int, label: str, button: Button) -> Reply:
        return run_timed(user_id, label, button.command, button.options)

    with closing(App(context.settings, REGISTRY)) as app:
        for user_id in range(context.select_size(9, smoke=1)):
            boards = [run_timed(user_id, "a guess", "guess", {"word": word}) for word in words]
            _, hint_button, give_up_button = boards[-1].buttons
            press_button(user_id, "a hint", hint_button)
            prompt = press_button(user_id, "giving up", give_up_button)
            press_button(user_id, "the ending", prompt.buttons[-1])
            # A smoke run must not download the encoder, which the later steps need.
            for step in list(STEPS)[: context.select_size(len(STEPS), smoke=2)]:
                question = run_timed(user_id, f"{step} question", "tour", {})
                press_button(user_id, f"{step} answer", question.buttons[0])
    results = []
    for name, samples in durations.items():
        seconds, label = max((statistics.median(each), label) for label, each in samples.items())
        results.append(
            compare_with_limit(f"`/{name}`, slowest text ({label})", seconds, MAX_REPLY_SECONDS)
        )
    return results
