from dataclasses import replace
from itertools import combinations

import pytest

from support.word_helpers import draw_chart

CLUSTERED_WORDS = (
    "cat dog horse cow sheep red green blue yellow pink paris rome london berlin madrid monday "
    "tuesday friday sunday saturday one two three four five"
)


@pytest.mark.parametrize(
    "line",
    [
        f"/map {CLUSTERED_WORDS}",
        f"/map {CLUSTERED_WORDS} model:minilm x:he..she y:poor..rich",
        "/map monday paris neighbours:19",
        "/map telecommunications neighbours:39",
        "/similar-draw monday",
        "/analogy-draw king king woman",
        "/bias-draw nurse doctor table telecommunications pilot poet",
    ],
)
def test_labels_neither_overlap_nor_leave_figure(terminal, line):
    figure = draw_chart(terminal(line))
    boxes = [label.get_window_extent() for label in figure.axes[0].texts]
    assert len(boxes) >= 7
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_long_word_is_masked_before_truncation(terminal, app):
    masked_word = "electroencephalography"
    app.class_settings.update_settings(
        terminal.session.server_id, lambda settings: replace(settings, masked_words=(masked_word,))
    )
    figure = draw_chart(terminal(f"/map cat dog {masked_word}"))
    assert sorted(label.get_text() for label in figure.axes[0].texts) == ["[masked]", "cat", "dog"]
