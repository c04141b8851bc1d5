"""Detects runs of failed attempts at one command."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from vectutor.core.formatting import truncate_text
from vectutor.core.reply import Button
from vectutor.db import Connection
from vectutor.features.review.models import (
    ConfusionExample,
    ExampleStudents,
    FailedQuery,
    QueryFilter,
)
from vectutor.features.review.repository import get_successful_query_ids

MIN_RETRY_COUNT = 3
MAX_RETRY_GAP_SECONDS = 120
MAX_ATTEMPT_LENGTH = 40


def find_retry_sequences(
    connection: Connection, query_filter: QueryFilter, failures: list[FailedQuery]
) -> list[ExampleStudents]:
    """Return one example per command: its latest sequence of failures with no success between."""
    candidates = list(_iter_failure_windows(failures))
    user_ids = {window[0].user_id for window in candidates}
    successful_ids = get_successful_query_ids(connection, query_filter, user_ids)
    sequences_by_command = defaultdict(list)
    for window in candidates:
        first = window[0]
        query_ids = successful_ids[first.user_id, first.command]
        has_success_between = bisect(query_ids, first.id) != bisect(query_ids, window[-1].id)
        if not has_success_between:
            sequences_by_command[first.command].append(window)
    examples = []
    for command, sequences in sequences_by_command.items():
        latest = max(sequences, key=lambda sequence: sequence[0].epoch_seconds)
        attempts = ", then ".join(
            f"“{truncate_text(failure.text, MAX_ATTEMPT_LENGTH)}”" for failure in latest
        )
        affected_ids = {sequence[0].user_id for sequence in sequences}
        button = Button(f"Explain /{command}", "help", {"topic": command.partition("-")[0]})
        example = ConfusionExample(
            f"/{command} {attempts}", len(affected_ids), f"/{command}", button
        )
        examples.append((example, affected_ids))
    return examples


def _iter_failure_windows(failures: list[FailedQuery]) -> Iterator[list[FailedQuery]]:
    """Yield `MIN_RETRY_COUNT` failures of one user and command, with no gap over the maximum."""
    histories = defaultdict(list)
    for failure in failures:
        histories[failure.user_id, failure.command].append(failure)
    for history in histories.values():
        for start in range(len(history) - MIN_RETRY_COUNT + 1):
            window = history[start : start + MIN_RETRY_COUNT]
            if all(
                later.epoch_seconds - earlier.epoch_seconds <= MAX_RETRY_GAP_SECONDS
                for earlier, later in pairwise(window)
            ):
                yield window
