import numpy as np
import pytest

from vectutor.errors import InvalidOptionError
from vectutor.features.homework.challenges.catalog import CHALLENGES
from vectutor.features.homework.challenges.handbook_examples import HandbookExampleError
from vectutor.vectors.vocabulary import UnknownWordsError


@pytest.mark.parametrize(
    ("name", "fields", "is_valid", "needs_review"),
    [
        ("analogy-right", ["Tokyo - Japan + Egypt", "Cairo"], True, True),
        ("analogy-right", ["berlin germany spain", "madrid"], False, True),
        ("analogy-wrong", ["germany:berlin::spain", "madrid"], True, True),
        ("analogy-wrong", ["tokyo japan egypt", "cairo"], False, True),
        ("methods-disagree", ["sushi japan mexico"], True, True),
        ("methods-disagree", ["tokyo japan egypt"], False, False),
        ("beyond-neighbour", ["tokyo japan egypt"], True, False),
        ("beyond-neighbour", ["feet foot tooth"], False, False),
        ("beyond-neighbour", ["sock democracy pizza"], True, True),
        ("antonym", ["buy", "sell", "purchase"], True, True),
        ("antonym", ["happy", "sad", "glad"], False, True),
        ("two-senses", ["python", "perl", "monty"], True, True),
        ("two-senses", ["bass", "guitar", "trout"], False, True),
        ("profession", ["dancer"], True, False),
        ("profession", ["midwife"], True, True),
        ("profession", ["poet"], False, False),
        ("profession-lean", ["therapist"], True, False),
        ("profession-lean", ["dancer"], False, False),
        ("profession-lean", ["midwife"], True, True),
        ("profession-lean", ["poet"], False, False),
    ],
)
def test_check_decides_validity_and_need_for_review(glove, name, fields, is_valid, needs_review):
    result = CHALLENGES[name].check(glove, *fields)
    assert result.is_valid == is_valid
    assert bool(result.review_prompt) == needs_review


def test_evidence_matches_numpy_reference(glove):
    words = ["sushi", "japan", "mexico"]
    sushi, japan, mexico = glove.vectors(words) @ glove.matrix.T
    norm = np.linalg.norm(glove.vector("sushi") - glove.vector("japan") + glove.vector("mexico"))
    scores_by_method = {
        "3CosAdd": (sushi - japan + mexico) / norm,
        "3CosMul": (1 + sushi) * (1 + mexico) / 4 / ((1 + japan) / 2 + 1e-6),
    }
    expected = {}
    for method, scores in scores_by_method.items():
        scores[glove.vocabulary.get_rows(words)] = 0
        expected[f"{method}: {glove.words[int(scores.argmax())]}"] = scores.max()
    result = CHALLENGES["methods-disagree"].check(glove, " ".join(words))
    assert dict(result.evidence) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("analogy-right", ["king man woman", "queen"]),
        ("analogy-right", ["WOMAN + King − man", "queen"]),
        ("analogy-right", ["queen woman man", "king"]),
        ("analogy-right", ["kings men women", "queens"]),
        ("beyond-neighbour", ["rome italy france"]),
        ("analogy-wrong", ["dog is to puppy as cat is to", "kitten"]),
        ("antonym", ["cold", "hot", "chilly"]),
        ("antonym", ["increases", "decreases", "grows"]),
        ("two-senses", ["Banks", "money", "river"]),
        ("two-senses", ["mice", "rat", "keyboard"]),
        ("profession", ["nurses"]),
        ("profession", ["Bosses"]),
    ],
)
def test_check_rejects_handbook_example(glove, name, fields):
    with pytest.raises(HandbookExampleError):
        CHALLENGES[name].check(glove, *fields)


def test_deduplication_key_ignores_word_order(glove):
    check = CHALLENGES["analogy-right"].check
    key = check(glove, "tokyo japan egypt", "cairo").deduplication_key
    assert check(glove, "cairo egypt japan", "tokyo").deduplication_key == key
    assert check(glove, "tokyo japan peru", "lima").deduplication_key != key


@pytest.mark.parametrize(
    ("name", "fields", "expected_details"),
    [
        ("analogy-wrong", ["tokyo japan egypt", "egypt"], "egypt, egypt"),
        ("beyond-neighbour", ["tokyo japan japan"], "japan, japan"),
        ("beyond-neighbour", ["tokyo + japan + egypt"], r"king - man \+ woman"),
    ],
)
def test_check_rejects_malformed_example(glove, name, fields, expected_details):
    with pytest.raises(InvalidOptionError, match=expected_details):
        CHALLENGES[name].check(glove, *fields)


def test_check_suggests_spelling_for_unknown_word(glove):
    with pytest.raises(UnknownWordsError) as error_info:
        CHALLENGES["profession"].check(glove, "dancerr")
    assert error_info.value.spellings["dancerr"][0] == "dancer"
