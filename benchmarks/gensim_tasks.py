"""gensim's side of the benchmarks. Runs on Python 3.13 in the peer environment, without vectutor.

The first argument names a function, the others are passed to it, and its result is printed as JSON.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
from gensim.models import FastText, KeyedVectors, Word2Vec


def import_text_file(text_path: str, model_path: str) -> None:
    vectors = KeyedVectors.load_word2vec_format(text_path, no_header=True)
    vectors.save(model_path, separately=["vectors"])


def find_similar(model_path: str, word: str) -> list[tuple[str, float]]:
    return KeyedVectors.load(model_path, mmap="r").most_similar(word)


def count_correct_analogies(model_path: str, questions_path: str) -> int:
    vectors = KeyedVectors.load(model_path, mmap="r")
    _, sections = vectors.evaluate_word_analogies(questions_path, len(vectors))
    return len(sections[-1]["correct"])


def measure_queries(
    model_path: str, matrix_path: str, method: str, queries_json: str
) -> list[float]:
    """Return seconds per query, on the words of `model_path` and the rows of `matrix_path`."""
    vectors = KeyedVectors.load(model_path, mmap="r")
    vectors.vectors = np.load(matrix_path)
    vectors.vector_size = vectors.vectors.shape[1]
    vectors.fill_norms(force=True)
    solve = vectors.most_similar_cosmul if method == "mul" else vectors.most_similar
    solve(vectors.index_to_key[0])  # starts the BLAS threads
    durations = []
    for positive, negative in json.loads(queries_json):
        start = time.perf_counter()
        solve(positive, negative)
        durations.append(time.perf_counter() - start)
    return durations


def train_vectors(corpus_path: str, settings_json: str) -> dict:
    """Train skip-gram on one thread, or fastText if the setting `max_ngrams` is positive."""
    corpus = json.loads(Path(corpus_path).read_text())
    settings = json.loads(settings_json)
    options = {
        "vector_size": settings["dimensions"],
        "min_count": settings["min_count"],
        "epochs": settings["epochs"],
        "sg": 1,
        "workers": 1,
        "seed": 0,
    }
    start = time.process_time()
    if settings["max_ngrams"]:
        model = FastText(corpus, bucket=settings["max_ngrams"], **options)
    else:
        model = Word2Vec(corpus, **options)
    seconds = time.process_time() - start
    return {"seconds": seconds, "words": model.wv.index_to_key, "matrix": model.wv.vectors.tolist()}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
