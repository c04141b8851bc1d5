"""Anonymous collections: the map, the groups, the preview and hiding."""

from collections import Counter

import numpy as np
import pytest

from vectutor.core.charts import render_chart
from vectutor.core.word_filter import get_word_filter
from vectutor.features.quiz.collection import (
    MIN_GROUP_COSINE,
    group_sentences,
    summarize_collection,
)
from vectutor.features.quiz.commands import entries

pytestmark = pytest.mark.storage

SENTENCES = [
    "Why are there two matrices in word2vec?",
    "why does word2vec need two matrices",
    "I don't get why word2vec has two weight matrices",
    "How does negative sampling work?",
    "negative sampling was confusing",
    "When is the exam?",
]


def collect_answers(runs, answers):
    runs.harness.run_staff_command("quiz collect", prompt="Say something")
    runs.submit_answers(1, dict(enumerate(answers, start=1)))
    return runs.harness.run_staff_command("quiz entries")


def get_counts(reply):
    return {record["text"]: record["count"] for record in reply.data["results"]}


def test_words_are_mapped_and_every_answer_is_accounted_for(runs):
    runs.import_roster({1: "A"})
    answers = ["Dog", "dog.", "cat", "red wine", "zzqqzz", "shit", "name1 surname smells"]
    preview = collect_answers(runs, answers)
    assert get_counts(preview) == {"dog": 2, "cat": 1, "red wine": 1}
    assert "7 anonymous answers" in str(preview)
    assert "1 not in the model, 2 hidden" in str(preview)
    assert "surname" not in repr(preview)
    assert preview.model == "glove-50"


def test_sentences_are_grouped_by_meaning(runs):
    counts = get_counts(collect_answers(runs, SENTENCES))
    assert list(counts.values()) == [3, 2, 1]
    topics = ["matrices", "sampling", "exam"]
    assert all(topic in text for topic, text in zip(topics, counts, strict=True))


@pytest.mark.parametrize("answers", [["dog"], ["dog", "cat"], ["🙂"], SENTENCES])
def test_small_collection_has_a_picture(runs, answers):
    assert render_chart(collect_answers(runs, answers).chart, get_word_filter())[1:4] == b"PNG"


def test_empty_collection_has_no_picture(runs):
    assert collect_answers(runs, []).chart is None


def test_hidden_entry_stays_hidden_until_restored(runs, harness):
    collect_answers(runs, ["dog", "cat", "boring"])
    harness.run_staff_command("quiz entries", hide="Boring")
    runs.submit_answers(1, {3: "boring", 4: "boring"})
    assert "boring" not in get_counts(harness.run_staff_command("quiz entries"))
    assert get_counts(harness.run_staff_command("quiz entries", restore="boring"))["boring"] == 2
    assert "Poll 1, answers hidden: 1" in runs.get_history()


def test_entry_that_arrives_after_preview_is_not_shown_unseen(runs, harness):
    preview = collect_answers(runs, ["dog"])
    runs.submit_answers(1, {2: "boring"})
    preview = harness.press_button(100, preview, "Show the class")
    assert "has not been shown" in str(preview)
    assert harness.press_button(100, preview, "Show the class").data["phase"] == "revealed"


def test_entry_stored_while_summarizing_is_not_shown_unseen(runs, harness, monkeypatch):
    preview = collect_answers(runs, ["dog"])
    sent_at = harness.now
    harness.advance_time(seconds=1)

    def summarize_during_delayed_answer(request, result):
        harness.run_command(2, "quiz answer", sent_at=sent_at, quiz=1, question=1, answer="boring")
        return summarize_collection(request, result)

    monkeypatch.setattr(entries, "summarize_collection", summarize_during_delayed_answer)
    preview = harness.press_button(100, preview, "Show the class")
    assert "has not been shown" in str(preview)
    assert "boring" in get_counts(preview)


def test_entry_queued_before_reveal_is_refused_after_it(runs, harness):
    preview = collect_answers(runs, ["dog"])
    harness.advance_time(seconds=2)
    harness.press_button(100, preview, "Show the class")
    harness.advance_time(seconds=-1)
    reply = harness.run_command(2, "quiz answer", quiz=1, question=1, answer="boring")
    assert "not recorded" in str(reply)
    assert get_counts(harness.run_staff_command("quiz entries")) == {"dog": 1}


def test_collection_is_revealed_only_from_its_preview(runs, harness):
    collect_answers(runs, ["dog"])
    assert harness.run_command(100, "quiz reveal").failed
    assert harness.run_command(100, "quiz move", quiz=1, question=1, move="reveal").failed
    assert harness.run_staff_command("quiz status").data["phase"] == "open"


def test_staff_cannot_link_an_entry_to_its_author(runs, harness):
    collect_answers(runs, ["zebra", "apple"])
    for by in ("question", "student"):
        assert "user1" not in repr(harness.run_staff_command("quiz results", by=by))
    harness.run_staff_command("quiz stop")
    header, *rows = harness.export_rows("review export", answers=True)
    cells = [dict(zip(header, row, strict=True)) for row in rows]
    assert [row["answer"] for row in cells] == ["apple", "zebra"]
    assert {row[column] for row in cells for column in ("time", "user_id", "name")} == {""}
    assert {row["status"] for row in cells} == {"skipped"}
    assert "zebra" in str(harness.run_command(1, "quiz me"))


@pytest.mark.parametrize("seed", range(10))
def test_groups_partition_the_answers(seed):
    random = np.random.default_rng(seed)
    rows = random.normal(size=(40, 4)).astype(np.float32)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    counts = Counter({str(index): int(random.integers(1, 9)) for index in range(40)})
    groups = group_sentences(counts, rows)
    assert sum(group.student_count for group in groups) == counts.total()
    representatives = rows[[int(group.text) for group in groups]]
    assert (rows @ representatives.T).max(axis=1).min() >= MIN_GROUP_COSINE
