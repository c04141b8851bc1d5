import pytest

from vectutor.errors import InvalidOptionError
from vectutor.vectors.vocabulary import UnknownWordsError


def test_two_words_report_metrics_and_both_ranks(terminal):
    data = terminal("/compare Dog, puppy").data
    (result,) = data["results"]
    assert result["score"] == pytest.approx(0.7755, abs=1e-4)
    assert result["angle"] == pytest.approx(39.15, abs=0.005)
    assert result["distance"] == pytest.approx(0.670, abs=0.005)
    assert data["ranks"] == {"puppy": 4, "dog": 2}


@pytest.mark.parametrize(
    ("text", "expected_pair"),
    [
        ("cat dog", ["cat", "dog"]),
        ("cat and dog", ["cat", "dog"]),
        ("cat VS. dog", ["cat", "dog"]),
        ("u.s. china", ["u.s.", "china"]),
        ("well, it rained | yes, it poured", ["well, it rained", "yes, it poured"]),
        ('"it rained", "it poured"', ["it rained", "it poured"]),
        ("Dr. Li came, late. She left!", ["Dr. Li came, late.", "She left!"]),
        ("I love dogs. Prices rose. Puppies are great.", ["I love dogs.", "Puppies are great."]),
    ],
)
def test_most_similar_pair_is_found_with_any_separator(terminal, text, expected_pair):
    assert terminal(f"/compare {text}").data["results"][0]["pair"] == expected_pair


def test_word_order_affects_only_encoder_score(terminal):
    reply = terminal("/compare dog bites man zzxq | zzxq man bites dog")
    assert reply.data["mean_word_cosine"] == pytest.approx(1)
    assert reply.data["results"][0]["score"] < 0.99
    assert "unknown words: zzxq" in str(reply)
    assert reply.model == "all-MiniLM-L6-v2"


@pytest.mark.parametrize("text", ["cat", "a b c d e f g h i"])
def test_text_count_must_be_from_2_to_8(terminal, text):
    error = terminal(f"/compare {text}").error
    assert isinstance(error, InvalidOptionError)
    assert "2 to 8" in str(error)


def test_misspelled_word_gets_correction(terminal):
    reply = terminal("/compare cat, dgo")
    assert isinstance(reply.error, UnknownWordsError)
    assert reply.corrections == {"dgo": "dog"}
