"""Run the benchmarks and print their results as Markdown. See docs/measurements.md."""

import argparse
import asyncio
import tempfile
from collections.abc import AsyncIterator, Callable
from functools import partial
from pathlib import Path

from benchmarks import smoke_data
from benchmarks.burst import measure_bursts
from benchmarks.class_commands import print_class_command_latencies
from benchmarks.commands import print_command_latencies
from benchmarks.context import Context
from benchmarks.endurance import measure_endurance
from benchmarks.games import measure_games
from benchmarks.homework import measure_homework
from benchmarks.isolation import measure_isolation
from benchmarks.mixed_load import measure_mixed_load
from benchmarks.oversized_files import measure_oversized_files
from benchmarks.results import Result, print_results
from benchmarks.review import measure_reviews
from benchmarks.search_quality import print_ranking_quality, print_rejection_rates
from benchmarks.search_speed import print_search_speed
from benchmarks.training import print_training_results
from benchmarks.vectors import import_model, measure_vectors


def print_table(measure: Callable[[Context], AsyncIterator[Result]], context: Context) -> None:
    asyncio.run(print_results(measure(context), show_targets=not context.is_smoke))


BENCHMARKS: dict[str, Callable[[Context], None]] = {
    "vectors": partial(print_table, measure_vectors),
    "burst": partial(print_table, measure_bursts),
    "review": partial(print_table, measure_reviews),
    "endurance": partial(print_table, measure_endurance),
    "commands": lambda context: asyncio.run(print_command_latencies(context)),
    "class-commands": lambda context: asyncio.run(print_class_command_latencies(context)),
    "games": partial(print_table, measure_games),
    "homework": partial(print_table, measure_homework),
    "isolation": partial(print_table, measure_isolation),
    "mixed": partial(print_table, measure_mixed_load),
    "oversized-files": partial(print_table, measure_oversized_files),
    "training": print_training_results,
    "search-threshold": print_rejection_rates,
    "search-speed": print_search_speed,
    "search-quality": print_ranking_quality,
}
REQUIRE_MODEL = {name for name in BENCHMARKS if not name.startswith(("training", "search"))}
REQUIRE_PEER_MODEL = {"vectors", "burst"}
REQUIRE_RETRIEVAL_SET = {"training", "search-quality"}


def parse_arguments() -> argparse.Namespace:
    """Parse the command line. `only` defaults to every benchmark that has its retrieval set."""
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("glove", nargs="?", type=Path, help="the path of glove.6B.50d.txt")
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS)
    parser.add_argument("--retrieval-set", type=Path, help="a directory; see retrieval_set.py")
    parser.add_argument("--queries", default="queries.jsonl", help="a file in the retrieval set")
    parser.add_argument("--encoder", help="for the search benchmarks, as `encoders add` takes it")
    parser.add_argument("--seconds", type=float, default=600, help="the duration of `mixed`")
    parser.add_argument(
        "--smoke", action="store_true", help="use tiny generated inputs, no peers and no targets"
    )
    arguments = parser.parse_args()
    unavailable = set() if arguments.smoke or arguments.retrieval_set else REQUIRE_RETRIEVAL_SET
    arguments.only = arguments.only or [name for name in BENCHMARKS if name not in unavailable]
    for name in arguments.only:
        if name in unavailable:
            parser.error(f"the benchmark {name} requires --retrieval-set")
        if name in REQUIRE_MODEL and not (arguments.glove or arguments.smoke):
            parser.error(f"the benchmark {name} requires the argument glove")
    return arguments


def run_benchmarks(arguments: argparse.Namespace, home: Path) -> None:
    retrieval_directory = arguments.retrieval_set
    if arguments.smoke and not retrieval_directory:
        retrieval_directory = smoke_data.write_retrieval_set(home)
    context = Context(
        home=home,
        is_smoke=arguments.smoke,
        retrieval_directory=retrieval_directory,
        queries_file_name=arguments.queries,
        encoder_source=arguments.encoder,
        mixed_load_seconds=arguments.seconds,
    )
    if REQUIRE_MODEL.intersection(arguments.only):
        vector_file = arguments.glove or smoke_data.write_vector_file(home)
        has_peer = not arguments.smoke and not REQUIRE_PEER_MODEL.isdisjoint(arguments.only)
        print_table(partial(import_model, vector_file=vector_file, has_peer=has_peer), context)
    for name in arguments.only:
        print(f"\n## {name}\n", flush=True)
        BENCHMARKS[name](context)


def main() -> None:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as home:
        run_benchmarks(arguments, Path(home))


if __name__ == "__main__":
    main()
