import numpy as np
import pytest

from vectutor.errors import InvalidOptionError
from vectutor.vectors.odd_one_out import find_odd_one_out
from vectutor.vectors.table import WordVectors

TABLE = WordVectors.of({"dog": [1, 0], "cat": [4, 3], "fish": [0, 1]})


def test_odd_word_has_lowest_mean_cosine():
    result = find_odd_one_out(TABLE, ["dog", "cat", "fish", "dog"])
    assert (result.word, result.runner_up) == ("fish", "dog")
    assert result.margin == pytest.approx(0.1, abs=1e-6)
    assert list(result.mean_cosines) == ["fish", "dog", "cat"]
    np.testing.assert_allclose(list(result.mean_cosines.values()), [0.3, 0.4, 0.7], atol=1e-6)


def test_rejects_fewer_than_three_distinct_words():
    with pytest.raises(InvalidOptionError):
        find_odd_one_out(TABLE, ["dog", "cat", "dog"])
