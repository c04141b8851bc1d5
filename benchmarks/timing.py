"""Timers for function calls and whole processes."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.context import Context

ROUND_COUNT = 4


class ProcessTiming(NamedTuple):
    seconds: float
    output: str


def measure_calls[Query](
    function: Callable[[Query], object], queries: Iterable[Query]
) -> list[float]:
    """Return the duration of `function` on each of `queries`, in seconds."""
    durations = []
    for query in queries:
        start = time.perf_counter()
        function(query)
        durations.append(time.perf_counter() - start)
    return durations


def measure_interleaved[Query](
    timers: Mapping[str, Callable[[Sequence[Query]], list[float]]],
    queries: Sequence[Query],
    pause_seconds: float,
) -> dict[str, float]:
    """Return each timer's median over `queries`. Batches alternate, so noise affects all equally.

    `pause_seconds` lets one library's idle threads stop spinning before the next is timed.
    """
    durations: dict[str, list[float]] = {name: [] for name in timers}
    for round_index in range(ROUND_COUNT):
        for name, timer in timers.items():
            time.sleep(pause_seconds)
            durations[name] += timer(queries[round_index::ROUND_COUNT])
    return {name: statistics.median(seconds) for name, seconds in durations.items()}


def measure_process(command: Sequence[str | Path], **environment: str) -> ProcessTiming:
    """Run `command` to completion. A non-zero exit status raises `CalledProcessError`."""
    start = time.perf_counter()
    output = subprocess.check_output(command, env=os.environ | environment, text=True)
    return ProcessTiming(time.perf_counter() - start, output)


def measure_cli(context: Context, *arguments: str | Path) -> ProcessTiming:
    """Run the vectutor command line on `context.home`."""
    command = [sys.executable, "-m", "vectutor", *arguments]
    return measure_process(command, **context.build_environment())
