"""The numbers of /similar, /analogy and /bias."""

import pytest

from vectutor.errors import InvalidOptionError

REFERENCE_SCORES = {
    "/similar dog": {
        "cat": 0.9218,
        "dogs": 0.8513,
        "horse": 0.7908,
        "puppy": 0.7755,
        "pet": 0.7725,
    },
    "/analogy king man woman": {"queen": 0.8524, "throne": 0.7664, "prince": 0.7592},
    "/analogy king man woman method:mul": {"queen": 0.9289, "throne": 0.8823, "elizabeth": 0.8790},
    "/bias nurse receptionist engineer boss table tree": {
        "nurse": 0.0968,
        "receptionist": 0.1066,
        "engineer": -0.1066,
        "boss": -0.1683,
        "table": -0.0211,
        "tree": 0.0081,
    },
}


@pytest.mark.parametrize("line", REFERENCE_SCORES)
def test_scores_match_reference_values(terminal, line):
    expected = REFERENCE_SCORES[line]
    results = terminal(line).data["results"][: len(expected)]
    scores = {result["word"]: result["score"] for result in results}
    assert list(scores) == list(expected)
    assert scores == pytest.approx(expected, abs=1e-4)


def test_analogy_reports_rank_of_expected_answer(terminal):
    assert terminal("/analogy king man woman expected:Prince").data["expected"]["rank"] == 3
    assert terminal("/analogy king - man + woman = throne").data["expected"]["rank"] == 2


def test_bias_on_custom_axis_reports_leave_one_out_range(terminal, glove):
    rich, wealthy, poor = glove.vectors(["rich", "wealthy", "poor"]) @ glove.vector("yacht")
    (result,) = terminal("/bias yacht towards:rich wealthy against:poor").data["results"]
    assert result["score"] == pytest.approx((rich + wealthy) / 2 - poor, abs=1e-6)
    expected_range = sorted([rich - poor, wealthy - poor])
    assert list(result["without_one_anchor"]) == pytest.approx(expected_range, abs=1e-6)


def test_bias_rejects_axis_with_one_end(terminal):
    error = terminal("/bias yacht towards:rich").error
    assert isinstance(error, InvalidOptionError)
    assert "against" in str(error)
