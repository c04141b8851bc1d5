import pytest

from vectutor.vectors.importing import VectorFormatError
from vectutor.vectors.question_sets import parse_analogy_file
from vectutor.vectors.text_format import read_text_vectors


@pytest.mark.parametrize("separator", [b" ", b"\t", b","])
def test_matrix_without_words_is_rejected(separator):
    content = b"1.1e-01 0.2 0.9\n-0.42 0.3 0.8\n".replace(b" ", separator)
    with pytest.raises(VectorFormatError, match="no words"):
        list(read_text_vectors([content], 1, None))


def test_node_ids_are_words():
    (batch,) = read_text_vectors([b"0 0.2 0.9\n1 0.3 0.8\n"], 1, None)
    assert batch.words == ["0", "1"]


def test_analogy_table_reports_its_columns():
    questions = parse_analogy_file("a.csv", b"word1,word2,word3,target,by\nman,king,woman,queen,x")
    assert questions[0] == ["man", "king", "woman", "queen"]
    assert "Columns left out: by (E)." in questions.notices
