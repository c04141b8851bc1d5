import pytest

from vectutor.errors import InvalidOptionError, LimitExceededError
from vectutor.vectors.vocabulary import UnknownWordsError


def test_single_word_is_mapped_with_its_neighbours(terminal, glove):
    words = [result["word"] for result in terminal("/map dog").data["results"]]
    assert words == ["dog", *(neighbour.word for neighbour in glove.similar("dog", count=15))]


def test_coordinates_on_custom_axes_are_leans(terminal, glove):
    nurse, _ = terminal("/map nurse banker x:he..she y:poor needy…rich").data["results"]
    x_direction = glove.vector("she") - glove.vector("he")
    y_direction = glove.vector("rich") - glove.vectors(["poor", "needy"]).mean(axis=0)
    assert nurse["x"] == pytest.approx(glove.vector("nurse") @ x_direction, abs=1e-6)
    assert nurse["y"] == pytest.approx(glove.vector("nurse") @ y_direction, abs=1e-6)


@pytest.mark.parametrize("options", ["", "method:tsne", "y:he..she"])
def test_every_projection_states_its_limitation(terminal, options):
    assert "cannot show" in str(terminal(f"/map dog {options}"))


@pytest.mark.parametrize(
    ("options", "error_type", "cause"),
    [
        ("", InvalidOptionError, "3 different words"),
        ("zzxq", UnknownWordsError, "zzxq"),
        ("neighbours:30", LimitExceededError, "at most 19"),
        ("x:he", InvalidOptionError, "he..she"),
        ("x:he..he", InvalidOptionError, "both ends"),
        ("x:he..she method:pca", InvalidOptionError, "method"),
    ],
)
def test_invalid_input_is_rejected_with_its_cause(terminal, options, error_type, cause):
    error = terminal(f"/map cat dog {options}").error
    assert isinstance(error, error_type)
    assert cause in str(error)
