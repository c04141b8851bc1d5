"""Benchmark results, and their Markdown table."""

from collections.abc import AsyncIterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    """A table row. `target` describes the condition whose outcome is `meets_target`."""

    task: str
    value: str
    target: str
    meets_target: bool
    peer: str = ""
    ratio: str = ""


def compare_with_peer(
    task: str, seconds: float, peer_name: str, peer_seconds: float | None, min_speedup: float
) -> Result:
    """Compare `seconds` with `peer_seconds`, which is None if the peer was skipped."""
    value = format_duration(seconds)
    if peer_seconds is None:
        return Result(task, value, target="", meets_target=True)
    speedup = peer_seconds / seconds
    return Result(
        task,
        value,
        target=f"{min_speedup:g}×",
        meets_target=speedup >= min_speedup,
        peer=f"{peer_name} {format_duration(peer_seconds)}",
        ratio=f"{speedup:.2f}×",
    )


def compare_with_limit(task: str, seconds: float, max_seconds: float) -> Result:
    limit = format_duration(max_seconds).replace(".00", "")
    return Result(task, format_duration(seconds), f"under {limit}", seconds < max_seconds)


async def print_results(results: AsyncIterable[Result], *, show_targets: bool) -> None:
    """Print each of `results` as soon as it is measured."""
    header = ["Task", "vectutor", "Peer", "Ratio"]
    if show_targets:
        header.append("Target")
    print_header(*header)
    async for result in results:
        cells = [result.task, result.value, result.peer, result.ratio]
        if show_targets:
            cells.append(result.target if result.meets_target else f"{result.target}, missed")
        print_row(*cells)


def print_header(*titles: str) -> None:
    print_row(*titles)
    print_row(*("---" for _ in titles))


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def format_duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{seconds * 1000:.2f} ms"
