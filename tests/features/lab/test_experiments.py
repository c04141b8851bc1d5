"""/lab weat, debias, hubs, vector and odd."""

import pytest

import vectutor_data
from support.word_helpers import draw_chart, install_tiny_model
from vectutor.core.command import QueueName
from vectutor.errors import InvalidOptionError, Mistake
from vectutor.features.catalog import REGISTRY
from vectutor.vectors.vocabulary import UnknownWordsError


def test_weat_offers_every_published_test():
    choices = REGISTRY.commands["lab weat"].parameters["test"].choices
    assert list(choices) == list(vectutor_data.load_toml("words/weat"))


def test_weat_reports_missing_words(terminal):
    reply = terminal("/lab weat")
    assert reply.data["missing"][0] == "gladiola"
    assert "gladiola" in str(reply)


def test_weat_custom_lists_match_published_test(terminal):
    published = terminal("/lab weat").data
    options = " ".join(f"{name}:{' '.join(published[name])}" for name in "xyab")
    custom = terminal(f"/lab weat {options}").data
    assert custom["effect_size"] == published["effect_size"] == pytest.approx(1.08, abs=0.005)


def test_debias_removes_lean_but_not_predictability(terminal):
    data = terminal("/lab debias nurse").data
    assert (data["before"], data["after"], data["chance"]) == (39, 31, 26)
    (nurse,) = data["results"]
    assert nurse["score"] == pytest.approx(0.0968, abs=1e-4)
    assert nurse["after"] == pytest.approx(0, abs=1e-4)


def test_debias_reports_inconclusive_baseline(terminal):
    assert "did not clearly beat chance" in str(terminal("/lab debias model:minilm"))


def test_hubs_counts_occurrences_and_lists_only_frequent_neighbours(terminal, glove):
    data = terminal("/lab hubs").data
    assert data["results"][0] == {"word": "smith", "score": 78, "csls": 26}
    assert data["unlisted"] == {"cosine": 226, "csls": 5}
    neighbours = terminal("/lab hubs aardvark").data["list"]
    assert set(neighbours["cosine"] + neighbours["csls"]) <= set(glove.words[:10_000])


def test_vector_reports_components_and_table_size(terminal, glove):
    reply = terminal("/lab vector the")
    components = glove.vector("the").tolist()
    assert reply.data["results"] == [{"word": "the", "rank": 1, "vector": components}]
    assert "400,000 × 50 = 20,000,000" in str(reply)


def test_vector_draws_two_dimensional_model(app, tmp_path):
    terminal = install_tiny_model(app, tmp_path)
    assert draw_chart(terminal("/lab vector boy model:tiny")).axes


def test_odd_selects_least_similar_word(terminal):
    assert terminal("/lab odd breakfast cereal dinner lunch").data["odd"] == "cereal"


@pytest.mark.parametrize(
    ("line", "error_type", "cause"),
    [
        ("/lab weat x:rose tulip", InvalidOptionError, "all four lists"),
        ("/lab weat career x:rose tulip", InvalidOptionError, "not both"),
        ("/lab weat x:rose tulpi y:ant bee a:joy b:pain", UnknownWordsError, "tulip"),
        ("/lab weat x:rose ant y:ant bee a:joy b:pain", InvalidOptionError, "both sides"),
        ("/lab weat x:rose y:ant bee a:joy b:pain", InvalidOptionError, "at least two"),
        ("/lab odd cat dog cat", InvalidOptionError, "different words"),
    ],
)
def test_invalid_input_is_rejected_with_its_cause(terminal, line, error_type, cause):
    error = terminal(line).error
    assert isinstance(error, error_type)
    assert cause in str(error)


@pytest.mark.parametrize("experiment", ["hubs", "debias", "weat", "benchmark simlex"])
def test_experiment_rejects_five_word_model(app, tmp_path, experiment):
    terminal = install_tiny_model(app, tmp_path)
    error = terminal(f"/lab {experiment} model:tiny").error
    assert isinstance(error, Mistake)
    assert "model." in str(error)


def test_only_long_experiments_use_lab_queue():
    for name in ("lab benchmark", "lab hubs"):
        assert REGISTRY.commands[name].queue is QueueName.LAB
    for name in ("map", "compare", "lab weat", "lab debias", "lab vector", "lab odd"):
        assert REGISTRY.commands[name].queue is not QueueName.LAB
