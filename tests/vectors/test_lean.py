import pytest

from vectutor.errors import InvalidOptionError, NotFoundError
from vectutor.vectors.lean import Axis
from vectutor.vectors.lean_scale import LeanScale
from vectutor.vectors.table import WordVectors

TABLE = WordVectors.of({"east": [1, 0], "north": [0, 1], "west": [-1, 0], "word": [4, 3]})


def test_leave_one_out_leans_follow_anchor_order():
    scale = LeanScale(TABLE, Axis("a", "b", ("east", "north"), ("west",)))
    verdict = scale.judge_words(TABLE, ["word"])["word"]
    assert scale.droppable_anchors == ["east", "north"]
    assert verdict.leave_one_out_leans == pytest.approx([1.4, 1.6])
    assert verdict.leave_one_out_range == pytest.approx((1.4, 1.6))


def test_single_anchors_have_no_leave_one_out_range():
    scale = LeanScale(TABLE, Axis("a", "b", ("east",), ("west",)))
    assert scale.judge_words(TABLE, ["word"])["word"].leave_one_out_range is None


def test_named_rejects_unknown_axis():
    with pytest.raises(NotFoundError, match="gender"):
        Axis.named("colour")


def test_axis_rejects_empty_anchor_set():
    with pytest.raises(InvalidOptionError):
        Axis("a", "b", ("east",), ())


def test_leans_treats_string_as_one_word():
    axis = Axis("a", "b", ("east",), ("west",))
    assert axis.leans(TABLE, "word") == {"word": pytest.approx(1.6)}
