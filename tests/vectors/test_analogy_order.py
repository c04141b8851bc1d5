import pytest

from vectutor.vectors.analogy_order import suggest_analogy_order
from vectutor.vectors.question_sets import load_google_set


@pytest.mark.parametrize("model", ["glove", "minilm"])
def test_hint_is_rare_for_correct_order_and_common_for_swapped_order(model, request):
    vectors = request.getfixturevalue(model)
    questions = [[word.lower() for word in question] for question in load_google_set()]
    triples = [words[:3] for words in questions if all(word in vectors for word in words)]

    def compute_hint_rate(orders):
        return sum(bool(suggest_analogy_order(vectors, *order)) for order in orders) / len(triples)

    correct_order = compute_hint_rate((b, a, c) for a, b, c in triples)
    first_two_swapped = compute_hint_rate((a, b, c) for a, b, c in triples)
    last_two_swapped = compute_hint_rate((b, c, a) for a, b, c in triples)
    print(f"{model}: {correct_order=:.1%}, {first_two_swapped=:.1%}, {last_two_swapped=:.1%}")
    assert correct_order < 0.03
    assert (first_two_swapped + last_two_swapped) / 2 >= 0.45


def test_hint_restores_correct_order(glove):
    assert suggest_analogy_order(glove, "man", "king", "woman") == ("king", "man", "woman")
    assert suggest_analogy_order(glove, "yen", "russia", "japan") == ("yen", "japan", "russia")
