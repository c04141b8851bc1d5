"""/similar, /analogy and /bias through the real cogs."""

import re

import pytest
from sqlalchemy import select

from support.harness import get_button_labels, get_message_text
from vectutor.core.outcome import Outcome
from vectutor.core.tables import queries

PRIVACY_NOTICE = "instructors can see"
FOLLOW_UP_LABELS = ["Draw it", "Explain", "Other models", "Python"]


def list_log_rows(app):
    with app.database.read() as connection:
        return connection.execute(select(queries).order_by(queries.c.id)).all()


async def get_reply_text(bot_harness, member, command, **options):
    return get_message_text(await bot_harness.run_command(member, command, **options))


async def test_similar_is_private_names_its_model_and_is_logged(bot_harness):
    result = await bot_harness.run_command(bot_harness.student, "similar", words="Dog!")
    assert result.ephemeral
    assert re.search(r"1 cat +0.922 +23° █", get_message_text(result))
    assert "Model: glove-50" in get_message_text(result)
    (row,) = list_log_rows(bot_harness.app)
    assert row.server_id == bot_harness.guild.id
    assert row.channel_id == bot_harness.channel.id
    assert row.user_id == bot_harness.student.id
    assert (row.command, row.text, row.model) == ("similar", "Dog!", "glove-50")
    assert row.outcome == Outcome.ANSWERED
    assert row.shown.startswith("cat 0.922, dogs 0.851")


async def test_privacy_notice_appears_once_per_student(bot_harness):
    assert PRIVACY_NOTICE in await get_reply_text(bot_harness, bot_harness.student, "help")
    await bot_harness.restart_bot()
    text = await get_reply_text(bot_harness, bot_harness.student, "similar", words="dog")
    assert PRIVACY_NOTICE not in text
    text = await get_reply_text(bot_harness, bot_harness.classmate, "similar", words="dgo")
    assert PRIVACY_NOTICE in text


async def test_analogy_shows_both_notations_and_best_result_with_inputs(bot_harness):
    text = await get_reply_text(bot_harness, bot_harness.student, "analogy", words="king man woman")
    assert "king − man + woman" in text
    assert "man is to king as woman is to ?" in text
    assert re.search(r"1 queen +0.852", text)
    assert "king would win (0.885)" in text


async def test_wrong_order_hint_has_button_for_corrected_analogy(bot_harness):
    result = await bot_harness.run_command(bot_harness.student, "analogy", words="man king woman")
    assert "Did you mean king − man + woman?" in get_message_text(result)
    retry = await bot_harness.student.click(result.response, label="Try king − man + woman")
    assert "queen" in get_message_text(retry)
    outcomes = [row.outcome for row in list_log_rows(bot_harness.app)]
    assert outcomes == [Outcome.WRONG_ORDER, Outcome.ANSWERED]
    press = list_log_rows(bot_harness.app)[1]
    assert (press.command, press.text) == ("analogy", "man king woman")
    assert "button:other-order" in press.options


async def test_bias_shows_baseline_anchors_and_caveat(bot_harness):
    text = await get_reply_text(bot_harness, bot_harness.student, "bias", words="nurse, table")
    assert re.search(r"nurse +\+0.097 +99", text)
    assert "**nurse** leans towards the female words, more than 99% of common words" in text
    assert "**table** has no clear lean" in text
    assert "nurse is 2 of 52" in text
    assert "woman, girl, mother, wife, sister, daughter" in text
    assert "says nothing about any person" in text


@pytest.mark.parametrize("command", ["similar", "analogy", "bias"])
async def test_unknown_word_gets_suggestions_and_is_logged(bot_harness, command):
    text = await get_reply_text(bot_harness, bot_harness.student, command, words="kign man woman")
    assert "Did you mean king" in text
    assert "Model: glove-50" in text
    (row,) = list_log_rows(bot_harness.app)
    assert row.outcome == Outcome.UNKNOWN_WORD
    assert row.corrections == {"kign": "king"}


@pytest.mark.parametrize(
    ("command", "text", "expected"),
    [
        ("analogy", "king - man + woma", ["king - man + woman"]),
        ("similar", "puppy", ["puppy"]),
        ("similar", "Cat", ["cat"]),
    ],
)
async def test_autocomplete_completes_last_word(bot_harness, command, text, expected):
    choices = await bot_harness.student.autocomplete(bot_harness.channel, command, "words", text)
    assert [choice["value"] for choice in choices[: len(expected)]] == expected


@pytest.mark.parametrize(
    ("command", "words"), [("similar", "dog"), ("analogy", "king man woman"), ("bias", "nurse")]
)
async def test_follow_up_buttons_reply_privately_and_are_logged(bot_harness, command, words):
    result = await bot_harness.run_command(bot_harness.student, command, words=words)
    assert get_button_labels(result)[:4] == FOLLOW_UP_LABELS
    for label in FOLLOW_UP_LABELS:
        follow_up = await bot_harness.student.click(result.response, label=label)
        assert follow_up.ephemeral
        assert "glove-50" in get_message_text(follow_up)
        assert len(follow_up.response.attachments) == (1 if label == "Draw it" else 0)
    assert [row.outcome for row in list_log_rows(bot_harness.app)] == [Outcome.ANSWERED] * 5
