import bm25s
import numpy as np
import pytest

from vectutor.search.handbook import load_passages
from vectutor.search.keywords import BM25_B, BM25_K1, Bm25Index, build_bm25_arrays, extract_terms


def test_terms_ignore_case_accents_suffixes_and_stop_words():
    assert extract_terms("What are the CAFÉS’ embeddings?") == ["cafe", "embed"]
    assert extract_terms("cafe embedded") == ["cafe", "embed"]


def test_scores_match_bm25s():
    texts = [passage.searchable_text for passage in load_passages()]
    reference = bm25s.BM25(k1=BM25_K1, b=BM25_B)
    reference.index([extract_terms(text) for text in texts], show_progress=False)
    index = Bm25Index(build_bm25_arrays("texts", texts), "texts")
    for question in ("cosine of two vectors", "why are hubs harmful in search", "BM25 zzzz"):
        expected = reference.get_scores(extract_terms(question))
        np.testing.assert_allclose(index.compute_scores(question), expected, rtol=1e-5)


@pytest.mark.parametrize("texts", [[], ["what is it", "?"]])
def test_corpus_without_terms_scores_zero(texts):
    index = Bm25Index(build_bm25_arrays("texts", texts), "texts")
    assert index.compute_scores("cosine").tolist() == [0] * len(texts)


def test_spellings_of_a_date_share_a_term():
    for text in ("March 2nd", "2 Mar", "the 2nd of March", "3/2", "02/03/2027"):
        assert "2/3" in extract_terms(text)
