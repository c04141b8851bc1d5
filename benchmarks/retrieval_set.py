"""Reads a retrieval test collection, such as Cranfield.

Its directory holds corpus.jsonl and queries.jsonl, with the keys `id` and `text`, and qrels.tsv,
with the columns `query-id`, `corpus-id` and `score`.
"""

import csv
import json
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from benchmarks.context import Context


class RetrievalSet(NamedTuple):
    """Texts by id. `gains` maps a query id to the relevance of each judged document id."""

    documents: dict[str, str]
    queries: dict[str, str]
    gains: dict[str, dict[str, float]]


def load_retrieval_set(context: Context) -> RetrievalSet:
    directory = context.retrieval_directory
    gains = defaultdict(dict)
    with (directory / "qrels.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            gains[row["query-id"]][row["corpus-id"]] = float(row["score"])
    documents = _read_texts(directory / "corpus.jsonl")
    queries = _read_texts(directory / context.queries_file_name)
    return RetrievalSet(documents, queries, gains)


def _read_texts(path: Path) -> dict[str, str]:
    with path.open(encoding="utf-8") as file:
        return {str(record["id"]): record["text"] for record in map(json.loads, file)}
