"""Deadlines, pauses and outages, through the cogs."""

from datetime import timedelta

import discord
import pytest

from support.harness import get_message_text
from vectutor.features.quiz.models import QuizKey
from vectutor.features.quiz.repository.quizzes import advance_timer
from vectutor.features.quiz.state import QuizPhase

pytestmark = pytest.mark.storage


async def test_pause_stops_timer_and_extend_adds_time(bot_harness, quiz):
    await quiz.start_quiz(seconds=10)
    await bot_harness.env.advance_time(4)
    await quiz.press_control("Pause")
    await bot_harness.env.advance_time(600)
    await quiz.press_control("30 s more")
    assert "36 s left" in quiz.get_screen_text()
    await quiz.press_control("Resume")
    assert quiz.load_result().quiz.state.phase is QuizPhase.OPEN
    await quiz.press_button(bot_harness.student, "cat")
    assert quiz.load_responses() == {bot_harness.student.id: "cat"}


async def test_answer_after_deadline_is_rejected(bot_harness, quiz):
    await quiz.start_quiz(seconds=10)
    await quiz.press_control("Skip")
    modal = await quiz.press_button(bot_harness.student, "your answer")
    await bot_harness.env.advance_time(11)
    rejection = await bot_harness.student.submit_modal(modal, {"answer": "glove"})
    assert "closed" in get_message_text(rejection)
    assert quiz.load_responses() == {}


async def test_idle_timeout_ends_quiz_and_counts_answers(bot_harness, quiz):
    await quiz.start_quiz(seconds=5)
    await quiz.press_button(bot_harness.student, "cat")
    await bot_harness.env.advance_time(13 * 3600)
    assert "The quiz is over" in quiz.get_screen_text()
    assert quiz.load_result().max_points == 1
    assert quiz.load_result().marks == {bot_harness.student.id: 1}


async def test_unattended_quiz_posts_every_screen(bot_harness, quiz):
    await quiz.start_quiz(seconds=5, unattended=True)
    await bot_harness.env.advance_time(51)
    titles = [message.embeds[0].title for message in quiz.list_public_messages()]
    assert titles == ["Question 1 of 2", "Question 2 of 2", "The quiz is over"]
    assert quiz.load_result().max_points == 2


async def test_downtime_postpones_deadline(bot_harness, quiz):
    await quiz.start_quiz(seconds=20)
    await quiz.press_button(bot_harness.student, "cat")
    await bot_harness.env.advance_time(5)
    await bot_harness.env.bot.remove_cog("vectutor Quiz")  # Stops the timer, as a crash would.
    await bot_harness.env.advance_time(3600)
    await bot_harness.restart_bot()
    await bot_harness.env.advance_time(13)
    await quiz.press_button(bot_harness.classmate, "dog")
    await bot_harness.env.advance_time(4)
    assert "closed with 2 answers" in quiz.get_screen_text()
    assert len(quiz.list_public_messages()) == 1


async def test_repeated_tick_applies_deadline_once(bot_harness, quiz):
    await quiz.start_quiz(seconds=5, unattended=True)
    await bot_harness.env.advance_time(4)
    key = QuizKey(bot_harness.guild.id, 1)
    now = discord.utils.utcnow() + timedelta(seconds=1.5)
    with bot_harness.app.database.write() as connection:
        first_state = advance_timer(connection, key, now).state
        second_state = advance_timer(connection, key, now).state
    assert first_state.phase is QuizPhase.REVEALED
    assert second_state == first_state
