"""`models train` compared with gensim on the same sentences and settings, on one thread.

Speed is CPU time, excluding imports and numba's one-time compilation. Quality is the mean average
precision (MAP) of ranking a retrieval set's documents by the cosine of their mean word vectors.
"""

import json
import time

import numpy as np
from benchmarks.context import Context
from benchmarks.peer import run_gensim_task
from benchmarks.results import format_duration, print_header, print_row
from benchmarks.retrieval_set import RetrievalSet, load_retrieval_set
from numpy.typing import ArrayLike

from vectutor.vectors.arrays import normalize_nonzero_rows, normalize_rows
from vectutor.vectors.trainer import fit_vectors
from vectutor.vectors.training import tokenize_sentences

DIMENSIONS = 100
MIN_COUNT = 2
MAX_NGRAMS_BY_ALGORITHM = {"skipgram": 0, "fasttext": 200_000}


def print_training_results(context: Context) -> None:
    retrieval_set = load_retrieval_set(context)
    texts = retrieval_set.documents.values()
    corpus = [sentence for text in texts for sentence in tokenize_sentences(text)]
    corpus_path = context.home / "corpus.json"
    corpus_path.write_text(json.dumps(corpus))
    print_header("Algorithm", "vectutor", "gensim", "Speed ratio", "MAP", "gensim's MAP")
    for algorithm, max_ngrams in MAX_NGRAMS_BY_ALGORITHM.items():
        settings = {
            "dimensions": DIMENSIONS,
            "epochs": context.select_size(10, smoke=1),
            "min_count": MIN_COUNT,
            "max_ngrams": max_ngrams,
        }
        # Compile the kernels before timing.
        fit_vectors(corpus[:100], dimensions=2, epochs=1, min_count=1, max_ngrams=max_ngrams)
        start = time.process_time()
        trained = fit_vectors(corpus, **settings)
        seconds = time.process_time() - start
        quality = _compute_mean_average_precision(retrieval_set, trained.words, trained.matrix)
        if context.is_smoke:
            print_row(algorithm, format_duration(seconds), "", "", f"{quality:.4f}", "")
            continue
        peer = run_gensim_task("train_vectors", corpus_path, json.dumps(settings))
        peer_quality = _compute_mean_average_precision(retrieval_set, peer["words"], peer["matrix"])
        print_row(
            algorithm,
            format_duration(seconds),
            format_duration(peer["seconds"]),
            f"{peer['seconds'] / seconds:.1f}",
            f"{quality:.4f}",
            f"{peer_quality:.4f}",
        )


def _compute_mean_average_precision(
    retrieval_set: RetrievalSet, words: list[str], matrix: ArrayLike
) -> float:
    vectors = dict(zip(words, normalize_rows(matrix), strict=True))

    def embed_text(text: str) -> np.ndarray:
        tokens = (token for sentence in tokenize_sentences(text) for token in sentence)
        rows = (vectors[token] for token in tokens if token in vectors)
        return normalize_nonzero_rows(sum(rows, np.zeros(DIMENSIONS)))

    document_ids = list(retrieval_set.documents)
    embeddings = np.array([embed_text(text) for text in retrieval_set.documents.values()])
    average_precisions = []
    for query_id, gains in retrieval_set.gains.items():
        relevant_ids = [document_id for document_id, gain in gains.items() if gain > 0]
        if not relevant_ids:
            continue
        order = np.argsort(-embeddings @ embed_text(retrieval_set.queries[query_id]))
        ranks = 1 + np.flatnonzero(np.isin(document_ids, relevant_ids)[order])
        average_precisions.append(np.mean(np.arange(1, len(ranks) + 1) / ranks))
    return float(np.mean(average_precisions))
