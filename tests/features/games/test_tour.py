"""/tour on both real models, with each answer recomputed independently."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from tests.support.command_harness import STAFF_ID
from tests.support.harness import get_button_labels, get_message_text

from vectutor.core.charts import render_chart
from vectutor.core.erasure import count_student_rows
from vectutor.core.hooks import AnswerScope
from vectutor.core.request import Caller, Request
from vectutor.core.word_filter import get_word_filter
from vectutor.features.games.exports import export_class_records, list_missed_items
from vectutor.features.games.tour.outline import STEPS
from vectutor.features.games.tour.training_steps import OPTIONS, TARGET_WORD
from vectutor.vectors.lean import Axis
from vectutor.vectors.lean_scale import get_lean_scale
from vectutor.vectors.toy_corpus import load_builtin_corpus


def update_settings(harness, **changes):
    harness.app.class_settings.update_settings(
        harness.server_id, lambda settings: replace(settings, **changes)
    )


def build_request(harness):
    return Request(harness.app, Caller(harness.server_id, 5, STAFF_ID, "staff"))


def answer_next_step(harness, user, label):
    return harness.press_button(user, harness.run_command(user, "tour"), label)


def compute_expected_answers(vectors):
    target = np.array([1, -1, 1]) @ vectors.vectors(["king", "man", "woman"])
    ranking = [vectors.words[row] for row in np.argsort(-(vectors.matrix @ target))[:4]]
    verdicts = get_lean_scale(vectors, Axis.named()).judge_words(vectors, ["nurse", "table"])
    return {
        "cosine": "0.96",
        "length": "1",
        "neighbours": max(
            ["cup", "tea", "morning", "bitter"],
            key=lambda word: vectors.vector(word) @ vectors.vector("coffee"),
        ),
        "opposites": "Much higher",
        "analogy": next(word for word in ranking if word not in {"king", "man", "woman"}),
        "inputs": ranking[0],
        "bias": (verdicts["nurse"].side or "no clear lean").capitalize(),
        "noise": "A clear lean" if verdicts["table"].side else "Not 0, but no clear lean",
        "training": "dog",
        "context": "B",
        "search": "B",
    }


@pytest.mark.parametrize("model", ["glove", "minilm"])
def test_every_step_has_correct_answer_chart_and_experiment(harness, request, model):
    vectors = request.getfixturevalue(model)
    update_settings(harness, model=vectors.name)
    expected_answers = compute_expected_answers(vectors)
    assert list(expected_answers) == list(STEPS)
    reply = harness.run_command(1, "tour")
    for step, expected in expected_answers.items():
        assert reply.data["step"] == step
        assert reply.chart is None
        answer = harness.press_button(1, reply, expected)
        assert f"Right: {expected}" in str(answer)
        assert render_chart(answer.chart, get_word_filter()).startswith(b"\x89PNG")
        assert not harness.press_button(1, answer, answer.buttons[1].label).failed
        reply = harness.press_button(1, answer, "Next")
    assert reply.data == {"correct_count": len(STEPS), "answer_count": len(STEPS)}
    (menu,) = reply.menus
    assert harness.run_command(1, menu.command, step=menu.choices[2].value).model == vectors.name


def test_only_first_prediction_counts_in_staff_view(harness, other_harness):
    question = harness.run_command(1, "tour")
    assert "You said 24. The answer: 0.96" in str(harness.press_button(1, question, "24"))
    harness.press_button(1, question, "0.96")
    answer_next_step(harness, 1, "1")
    answer_next_step(harness, 2, "0.96")
    answer_next_step(other_harness, 3, "0")

    assert harness.run_command(1, "tour-progress").failed
    progress = harness.press_button(STAFF_ID, harness.run_staff_command("tour"), "Class progress")
    assert "2 people started, and 0 finished" in str(progress)
    assert progress.data["steps"][:2] == [
        {"step": "cosine", "done": 2, "missed": 1},
        {"step": "length", "done": 1, "missed": 0},
    ]
    assert "The answer: 0.96" in str(harness.press_button(STAFF_ID, progress, "Cosine by hand"))


def test_missed_items_follow_scope(harness):
    for user, label in [(1, "24"), (2, "24"), (3, "0"), (4, "0.96")]:
        answer_next_step(harness, user, label)
    request = build_request(harness)
    (item,) = list_missed_items(request, AnswerScope())
    assert (item.student_count, item.wrong_count, item.top_wrong_answer) == (4, 3, "24")
    assert not list_missed_items(request, AnswerScope(user_ids=frozenset({4})))
    assert not list_missed_items(request, AnswerScope(start=harness.now + timedelta(seconds=1)))
    assert not list_missed_items(request, AnswerScope(end=harness.now))


def test_masked_words_change_or_skip_step(harness):
    stale_question = harness.run_command(1, "tour-step", step="neighbours")
    update_settings(harness, masked_words=("tea", "nurse", "hot", "good", "big"))
    reply = harness.press_button(1, stale_question, "tea")
    assert "changed this question" in str(reply)
    assert "cosine with dog:" in reply.data["question"]
    assert "engineer" in str(harness.run_command(1, "tour-step", step="bias"))
    harness.press_button(1, harness.run_command(1, "tour-step", step="opposites"), "Skip this step")
    steps = harness.run_staff_command("tour-progress").data["steps"]
    assert [step for step in steps if step["done"]] == [
        {"step": "opposites", "done": 1, "missed": 0}
    ]


def test_unknown_step_is_refused(harness):
    assert "no step" in str(harness.run_command(1, "tour-step", step="nonexistent"))


@pytest.mark.storage
def test_records_are_exported_and_erased(harness):
    answer_next_step(harness, 1, "24")
    harness.run_command(1, "guess", word="quickly")
    files = {file.name: file.content for file in harness.run_command(1, "privacy-download").files}
    assert b",24,0" in files["tour.csv"]
    assert b"quickly" in files["guesses.csv"]
    assert len(harness.run_command(2, "privacy-download").files) == len(files) - 2
    games_file, _ = export_class_records(build_request(harness))
    assert b"2027-03-01,daily,1,1,1,0," in games_file.content

    assert not harness.run_command(1, "privacy-erase").failed
    with harness.app.database.read() as connection:
        assert count_student_rows(connection, harness.server_id, 1) == 0


async def test_first_reply_and_help_lead_to_tour_that_survives_restart(bot_harness):
    student = bot_harness.student
    assert "/tour" in get_message_text(
        await bot_harness.run_command(student, "similar", words="dog")
    )
    help_result = await bot_harness.run_command(student, "help")
    question = await student.click(help_result.response, label="Take the tour")
    assert get_button_labels(question) == ["0", "0.5", "0.96", "24"]
    await student.click(question.response, label="0.96")
    await bot_harness.restart_bot()
    assert "Tour 2 of" in get_message_text(await bot_harness.run_command(student, "tour"))


def test_training_options_never_share_sentence_with_target():
    for sentence in load_builtin_corpus().sentences:
        assert TARGET_WORD not in sentence or set(sentence).isdisjoint(OPTIONS)
