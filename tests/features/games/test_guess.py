"""/guess through the real commands, database and vectors."""

import re
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest
from sqlalchemy import func, select
from tests.support.command_harness import STAFF_ID
from tests.support.harness import get_button_labels, get_message_text

from vectutor.core.charts import render_chart
from vectutor.core.erasure import purge_class, remove_student
from vectutor.core.tables import queries
from vectutor.core.word_filter import get_word_filter
from vectutor.discord_ui import shared_messages
from vectutor.features.games import rounds
from vectutor.features.games.commands import guess as guess_commands
from vectutor.features.games.models import Board, compute_streak
from vectutor.features.games.secret_word import SecretWord, list_secret_candidates
from vectutor.features.games.tables import guess_games, guess_rounds, guesses
from vectutor.vectors.table import WordVectors


def list_secrets(app, kind="daily"):
    query = select(guess_rounds.c.secret).filter_by(kind=kind).order_by("day", "number")
    with app.database.read() as connection:
        return connection.scalars(query).all()


def set_secret(app, secret, kind="daily"):
    with app.database.write() as connection:
        connection.execute(guess_rounds.update().filter_by(kind=kind).values(secret=secret))


def update_settings(harness, **changes):
    harness.app.class_settings.update_settings(
        harness.server_id, lambda settings: replace(settings, **changes)
    )


def solve_daily_round(harness):
    harness.run_command(1, "guess")
    return harness.run_command(1, "guess", word=list_secrets(harness.app)[-1])


@pytest.fixture
def game(harness):
    """A class whose daily word is violin."""
    harness.run_command(1, "guess")
    set_secret(harness.app, "violin")
    return harness


@pytest.mark.parametrize("word", ["cello", "music", "potato"])
def test_rank_and_score_match_numpy(game, glove, word):
    cosines = glove.matrix.astype(np.float64) @ glove.vector("violin")
    expected_score = cosines[glove.vocabulary.index(word)]
    data = game.run_command(1, "guess", word=word).data
    assert data["score"] == pytest.approx(expected_score, abs=1e-6)
    assert data["rank"] == pytest.approx((cosines > expected_score).sum(), rel=1e-4)


def test_board_is_sorted_private_and_ignores_repeats(game):
    for word in ["potato", "cello", "music"]:
        game.run_command(1, "guess", word=word)
    reply = game.run_command(1, "guess", word="Music!")
    assert "Already on the board" in str(reply)
    assert [row["word"] for row in reply.data["results"]] == ["cello", "music", "potato"]
    assert max(map(len, str(reply.body[1]).splitlines())) <= 32
    assert game.run_command(2, "guess").data["results"] == []


@pytest.mark.parametrize("word", ["qqqzzzx", "red potato salad", "a" * 61, "fuck"])
def test_invalid_guess_does_not_count(game, word):
    assert game.run_command(1, "guess", word=word).failed
    assert game.run_command(1, "guess").data["guess_count"] == 0


def test_guess_limit_still_allows_giving_up(game, monkeypatch):
    monkeypatch.setattr(guess_commands, "MAX_STUDENT_GUESSES", 1)
    board = game.run_command(1, "guess", word="cat")
    assert "limit of 1" in str(game.run_command(1, "guess", word="dog"))
    prompt = game.press_button(1, board, "Give up")
    assert game.press_button(1, prompt, "Reveal the word").data["secret"] == "violin"


def test_secret_is_in_no_reply_log_row_or_download_of_others(game):
    game.run_command(2, "guess", word="cello")
    ending = game.run_command(2, "guess", word="VIOLIN")
    assert (ending.data["rank"], ending.data["secret"]) == (0, "violin")
    share = game.press_button(2, ending, "Share without spoilers")
    assert "🟥🎯" in str(share)
    assert "cello" not in repr(share)

    board = game.run_command(1, "guess", word="music")
    replies = [share, board, game.press_button(1, board, "Give up")]
    replies += [game.press_button(1, board, "Hint") for _ in range(15)]
    replies.append(game.run_command(1, "privacy-download"))
    assert b"music" in b"".join(file.content for file in replies[-1].files)
    assert "violin" not in repr(replies).lower()
    with game.app.database.read() as connection:
        rows = connection.execute(select(queries)).all()
    assert {row.command for row in rows} == {"guess"}
    assert not re.search("violin|cello", repr(rows), re.IGNORECASE)


@pytest.mark.parametrize("model", ["glove", "minilm"])
def test_hints_approach_secret_without_revealing_it(request, model):
    vectors = request.getfixturevalue(model)
    word_filter = get_word_filter()
    for word in list_secret_candidates(vectors, word_filter)[::25]:
        secret = SecretWord(vectors, word, word_filter)
        hints = []
        for _ in range(4):
            hints.append(secret.select_hint(Board(None, hints, has_ended=False)))
        assert [hint.rank for hint in hints] == sorted({hint.rank for hint in hints}, reverse=True)
        assert not any(word in hint.word for hint in hints)


def test_masked_words_are_neither_secrets_nor_hints(glove):
    word_filter = get_word_filter(("violin", "cello"))
    assert "violin" not in list_secret_candidates(glove, word_filter)
    assert "cello" not in SecretWord(glove, "piano", word_filter).common_neighbours


def test_model_without_everyday_words_is_refused():
    with pytest.raises(rounds.InvalidStateError, match="only 1 of the everyday"):
        list_secret_candidates(WordVectors.of({"cat": [1, 0], "chat": [0, 1]}), get_word_filter())


def test_secret_is_random_for_the_same_class_and_day(harness):
    secrets = set()
    for _ in range(6):
        harness.run_command(1, "guess")
        secrets.update(list_secrets(harness.app))
        with harness.app.database.write() as connection:
            purge_class(connection, harness.server_id, include_course_material=False)
    assert len(secrets) > 1


def test_word_changes_at_midnight_in_class_time_zone(harness):
    update_settings(harness, time_zone="Asia/Tokyo")
    harness.now = datetime(2027, 3, 1, 14, 59, tzinfo=UTC)
    old_board = harness.run_command(1, "guess", word="the")
    harness.advance_time(minutes=1)
    new_board = harness.run_command(1, "guess")
    assert (old_board.data["day"], new_board.data["day"]) == ("2027-03-01", "2027-03-02")
    old_secret, new_secret = list_secrets(harness.app)
    assert old_secret != new_secret
    late_ending = harness.press_button(1, old_board, "Guess", word=old_secret)
    assert late_ending.data["solved"]
    assert "Streak" not in str(late_ending)


def test_streak_counts_consecutive_days(harness):
    for day_count, expected in [(0, "1 day"), (1, "2 days"), (1, "3 days"), (2, "1 day")]:
        harness.advance_time(days=day_count)
        assert f"Streak: {expected}." in str(solve_daily_round(harness))
    today = date(2027, 3, 1)
    assert compute_streak({today - timedelta(days=1)}, today) == 1


def test_giving_up_is_final_and_private(game):
    prompt = game.press_button(1, game.run_command(1, "guess", word="cat"), "Give up")
    assert "secret" not in game.press_button(1, prompt, "Keep playing").data
    game.press_button(1, prompt, "Reveal the word")
    reply = game.run_command(1, "guess", word="violin")
    assert "did not count" in str(reply)
    assert not reply.data["solved"]
    assert "secret" not in game.run_command(2, "guess").data


def test_ending_explains_near_misses_and_maps_path(game):
    for word in ["potato", "music", "piano"]:
        game.run_command(1, "guess", word=word)
    ending = game.run_command(1, "guess", word="violin")
    assert "share a topic (instruments) and are both near cello" in str(ending)
    assert "potato" not in str(ending)
    assert "potato" in ending.chart.alt
    assert render_chart(ending.chart, get_word_filter()).startswith(b"\x89PNG")


def test_extra_rounds_have_new_words_and_a_limit(harness, monkeypatch):
    monkeypatch.setattr(rounds, "MAX_EXTRA_ROUNDS_PER_DAY", 2)
    ending = solve_daily_round(harness)
    for number in (1, 2):
        assert harness.press_button(1, ending, "Extra round").title.startswith(
            f"Extra round {number}"
        )
        assert harness.run_command(2, "guess").data["round"] == "daily"
        ending = harness.run_command(1, "guess", word=list_secrets(harness.app, "extra")[-1])
        assert ending.data["solved"]
    assert len({*list_secrets(harness.app), *list_secrets(harness.app, "extra")}) == 3
    assert harness.press_button(1, ending, "Extra round").failed


def test_round_keeps_its_model(game):
    update_settings(game, model="minilm")
    assert game.run_command(1, "guess", word="cat").model == "glove-50"
    assert game.run_command(1, "guess", round="extra").model == "minilm"


def test_removed_model_leaves_extra_rounds_playable(game):
    with game.app.database.write() as connection:
        connection.execute(guess_rounds.update().values(model="removed"))
    assert "round:extra" in str(game.run_command(1, "guess", word="cat"))
    assert not game.run_command(1, "guess", round="extra", word="the").failed


def test_only_staff_control_class_round(game, other_harness):
    assert game.run_command(1, "guess", round="class").failed
    panel = game.run_staff_command("guess", round="class")
    assert game.press_button(1, panel, "Hint").failed
    assert game.press_button(1, panel, "End the round").failed
    assert other_harness.press_button(STAFF_ID, panel, "Hint").failed
    assert game.press_button(STAFF_ID, panel, "Hint").data["hint_count"] == 1
    prompt = game.press_button(STAFF_ID, panel, "End the round")
    assert game.press_button(STAFF_ID, prompt, "Reveal the word").data["secret"] != "violin"
    assert game.run_command(1, "guess").data["round"] == "daily"


@pytest.mark.storage
def test_forget_and_purge_delete_games(game):
    def count_rows():
        with game.app.database.read() as connection:
            tables = (guess_rounds, guess_games, guesses)
            return [connection.scalar(select(func.count()).select_from(each)) for each in tables]

    endings = [game.run_command(user, "guess", word="violin") for user in (1, 2)]
    assert "Streak: 1 day" in str(endings[0])
    with game.app.database.write() as connection:
        remove_student(connection, game.server_id, 1)
    assert count_rows() == [1, 1, 1]
    with game.app.database.write() as connection:
        purge_class(connection, game.server_id, include_course_material=False)
    assert count_rows() == [0, 0, 0]
    assert game.press_button(2, endings[1], "Share without spoilers").failed


async def test_ending_is_private_in_public_channel_after_restart(bot_harness):
    student = bot_harness.student
    bot_harness.app.class_settings.update_settings(
        bot_harness.guild.id,
        lambda settings: replace(settings, public_channels=(bot_harness.channel.id,)),
    )
    await bot_harness.run_command(student, "guess", word="the")
    (secret,) = list_secrets(bot_harness.app)
    await bot_harness.restart_bot()
    result = await bot_harness.run_command(student, "guess", word=secret)
    assert result.response.ephemeral
    assert "Found with 2 guesses" in get_message_text(result)
    assert get_button_labels(result) == ["Share without spoilers", "Extra round"]


async def test_class_round_edits_one_shared_message(bot_harness, monkeypatch):
    monkeypatch.setattr(shared_messages, "UPDATE_INTERVAL_SECONDS", 0)
    await bot_harness.run_command(bot_harness.instructor, "guess", round="class")
    set_secret(bot_harness.app, "violin", "class")

    def get_shared_message():
        (message,) = bot_harness.channel.history(viewer=bot_harness.add_member("observer"))
        return message

    await bot_harness.run_command(bot_harness.student, "guess", word="potato")
    shown = await bot_harness.classmate.click(get_shared_message(), label="Guess")
    await bot_harness.classmate.submit_modal(shown, {"word": "cello"})
    text = get_message_text(get_shared_message())
    assert "Latest: cello, potato." in text
    assert not re.search("violin|student", text)

    await bot_harness.restart_bot()
    await bot_harness.run_command(bot_harness.student, "guess", word="violin")
    assert "Found with 3 guesses" in get_message_text(get_shared_message())
    assert get_shared_message().attachments
