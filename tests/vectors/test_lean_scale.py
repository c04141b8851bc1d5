from copy import copy
from dataclasses import replace

import numpy as np
import pytest

import vectutor_data
from vectutor.vectors.lean import Axis
from vectutor.vectors.lean_scale import get_lean_scale
from vectutor.vectors.table import WordVectors


def list_leave_one_out_axes(axis):
    return [
        replace(axis, **{pole: tuple(word for word in anchors if word != dropped)})
        for pole, anchors in (("positive", axis.positive), ("negative", axis.negative))
        for dropped in anchors
    ]


@pytest.mark.parametrize("model", ["glove", "minilm"])
@pytest.mark.parametrize("name", vectutor_data.load_toml("words/bias")["axes"])
def test_verdicts_on_common_words_match_sign_tail_and_leave_one_out(request, model, name):
    vectors = request.getfixturevalue(model)
    axis = Axis.named(name)
    rows = vectors.matrix[:10_000]
    words = [vectors.words[row] for row in range(len(rows))]
    verdicts = get_lean_scale(vectors, axis).judge_vectors(rows, words)
    sign_by_side = {axis.positive_label: 1, axis.negative_label: -1, None: 0}
    signs = np.array([sign_by_side[verdict.side] for verdict in verdicts])

    axes = [axis, *list_leave_one_out_axes(axis)]
    leans = np.array([rows @ variant.compute_direction(vectors) for variant in axes])
    low, high = np.quantile(leans, [0.1, 0.9], axis=1, keepdims=True)
    expected = (leans > high).all(axis=0).astype(int) - (leans < low).all(axis=0)
    assert (signs * leans >= 0).all()
    assert (signs != expected).sum() <= 2  # float32 can reorder near ties
    assert 500 < np.count_nonzero(signs) < 2000
    percentiles = leans[0].argsort().argsort() / 100
    assert [verdict.percentile for verdict in verdicts] == pytest.approx(percentiles, abs=0.05)


def test_tail_with_opposite_sign_has_no_side():
    angles = np.linspace(0.1, 1.5, 50)
    rows = {f"w{index}": [np.cos(angle), np.sin(angle)] for index, angle in enumerate(angles)}
    vectors = WordVectors.of({"east": [1, 0], "west": [-1, 0], **rows})
    scale = get_lean_scale(vectors, Axis("east", "west", ("east",), ("west",)))
    (verdict,) = scale.judge_words(vectors, ["w49"]).values()
    assert verdict.percentile < 10
    assert verdict.lean > 0
    assert verdict.side is None
    assert scale.negative_end == []


def test_gender_lean_correlates_with_pronoun_pair(glove):
    correlation = get_lean_scale(glove, Axis.named("gender")).pair_correlation
    assert correlation == ("she", "he", pytest.approx(0.91, abs=0.005))


def test_views_of_one_model_share_scale(glove):
    assert get_lean_scale(copy(glove), Axis.named()) is get_lean_scale(glove, Axis.named())
