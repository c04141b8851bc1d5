"""Generates the inputs of a smoke run from packaged data."""

import json
import re
from pathlib import Path

import numpy as np

from vectutor_data import DATA_DIRECTORY

DIMENSIONS = 50
DOCUMENT_COUNT = 4
WORD_SOURCES = ("words/bias.toml", "words/everyday.toml", "evaluation/questions-words.txt")


def write_vector_file(directory: Path) -> Path:
    """Write random vectors in GloVe's format, for every word that the benchmarks look up."""
    text = " ".join((DATA_DIRECTORY / name).read_text(encoding="utf-8") for name in WORD_SOURCES)
    words = dict.fromkeys(re.findall(r"[a-z]+", text.lower()))
    matrix = np.random.default_rng(0).standard_normal((len(words), DIMENSIONS))
    path = directory / "random.50d.txt"
    np.savetxt(path, np.column_stack([list(words), matrix.round(4)]), fmt="%s")
    return path


def write_retrieval_set(directory: Path) -> Path:
    """Write a retrieval set in which each handbook article's title is a query for that article."""
    paths = sorted((DATA_DIRECTORY / "handbook").glob("*.md"))[:DOCUMENT_COUNT]
    documents = {path.stem: path.read_text(encoding="utf-8") for path in paths}
    queries = {name: text.splitlines()[0].removeprefix("# ") for name, text in documents.items()}
    for file_name, texts in [("corpus.jsonl", documents), ("queries.jsonl", queries)]:
        lines = [json.dumps({"id": name, "text": text}) for name, text in texts.items()]
        (directory / file_name).write_text("\n".join(lines))
    judgments = [f"{name}\t{name}\t1" for name in documents]
    (directory / "qrels.tsv").write_text("\n".join(["query-id\tcorpus-id\tscore", *judgments]))
    return directory
