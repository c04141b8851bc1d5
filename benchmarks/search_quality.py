"""The ranking quality of /search, and how often it reports that no passage is relevant."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import mean

import numpy as np
from benchmarks.context import Context
from benchmarks.retrieval_set import load_retrieval_set

import vectutor_data
from vectutor.search.chunking import split_into_passages
from vectutor.search.encoder_store import EncoderStore
from vectutor.search.handbook import load_passages
from vectutor.search.index import SearchIndex
from vectutor.search.passages import Section
from vectutor.search.ranking import SearchScores
from vectutor.stats import compute_wilson_interval

RANK_CUTOFF = 10
QUESTIONS = vectutor_data.load_toml("search_questions")


def print_rejection_rates(context: Context) -> None:
    """Print how often each kind of handbook question falls below the confidence threshold."""
    lab_questions = QUESTIONS["questions"]
    samples = {
        "answerable": [question["text"] for question in QUESTIONS["answerable"]],
        "answerable, in the article's words": [
            question["text"] for question in lab_questions if question["shares_keywords"]
        ],
        "answerable, avoiding them": [
            question["text"] for question in lab_questions if not question["shares_keywords"]
        ],
        "unanswerable": QUESTIONS["unanswerable"],
    }
    passages = load_passages()[: context.select_size(None, smoke=4)]
    for encoder in (context.encoder, None):
        print(encoder.name if encoder else "keywords alone")
        _print_rejections(context, SearchIndex.from_passages(passages, encoder), samples)


def print_ranking_quality(context: Context) -> None:
    """Print nDCG@10 on the retrieval set. A document has the rank of its first passage."""
    retrieval_set = load_retrieval_set(context)
    passages = [
        passage
        for document_id, text in retrieval_set.documents.items()
        for passage in split_into_passages(document_id, [Section("", text)])
    ]
    index = SearchIndex.from_passages(passages, context.encoder)
    reranker = EncoderStore(context.encoder.directory.parent).find_reranker()
    scores_by_method = defaultdict(list)
    for query_id, text in retrieval_set.queries.items():
        gains = retrieval_set.gains[query_id]
        ideal_dcg = _compute_dcg(sorted(gains.values(), reverse=True))
        scores = SearchScores(index, text, reranker)
        for method in ("hybrid", "keyword", "sentence"):
            hits = scores.rank_passages(method, RANK_CUTOFF).hits
            document_ids = dict.fromkeys(hit.passage.source for hit in hits)
            dcg = _compute_dcg([gains.get(document_id, 0.0) for document_id in document_ids])
            scores_by_method[method].append(dcg / ideal_dcg)
    print(", ".join(f"{method} {mean(values):.3f}" for method, values in scores_by_method.items()))
    samples = {
        "answerable": list(retrieval_set.queries.values()),
        "off the subject": QUESTIONS["unanswerable"],
    }
    _print_rejections(context, index, samples)


def _print_rejections(
    context: Context, index: SearchIndex, samples: Mapping[str, Sequence[str]]
) -> None:
    for label, sample in samples.items():
        questions = sample[: context.select_size(None, smoke=3)]
        rankings = [SearchScores(index, text).rank_passages("hybrid", 1) for text in questions]
        rejected_count = sum(not ranking.is_confident for ranking in rankings)
        low, high = compute_wilson_interval(rejected_count, len(questions))
        rate = f"{rejected_count} of {len(questions)} ({low:.0%} to {high:.0%})"
        print(f"  no relevant passage, {label}: {rate}")


def _compute_dcg(gains: list[float]) -> float:
    top_gains = gains[:RANK_CUTOFF]
    return float(np.sum(top_gains / np.log2(np.arange(len(top_gains)) + 2)))
