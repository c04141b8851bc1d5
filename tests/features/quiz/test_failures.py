"""Deleted messages, missing permissions and database errors during a quiz."""

import discord
import pytest

from support.harness import get_message_text
from vectutor.features.quiz.publisher import CANNOT_POST_MESSAGE, UNDELIVERED_MESSAGE
from vectutor.features.quiz.state import QuizPhase

pytestmark = pytest.mark.storage


async def test_status_reposts_deleted_question(bot_harness, quiz):
    await quiz.start_quiz()
    await quiz.list_public_messages()[0].delete()
    await quiz.run_subcommand("status")
    await quiz.press_button(bot_harness.student, "cat")
    assert quiz.load_responses() == {bot_harness.student.id: "cat"}


@pytest.mark.parametrize("failed_post_count", [0, 20])
async def test_deleted_question_is_reposted_and_costs_no_time(bot_harness, quiz, failed_post_count):
    await quiz.start_quiz(seconds=10)
    await quiz.list_public_messages()[0].delete()
    if failed_post_count:
        bot_harness.env.inject_error(
            "POST", "/channels/*/messages", status=503, times=failed_post_count
        )
    elapsed_seconds = 0
    while not quiz.list_public_messages():
        await bot_harness.env.advance_time(1)
        elapsed_seconds += 1
        assert elapsed_seconds <= (60 if failed_post_count else 6)
    await bot_harness.env.advance_time(8)
    await quiz.press_button(bot_harness.student, "cat")
    assert quiz.load_responses() == {bot_harness.student.id: "cat"}
    await bot_harness.env.advance_time(4)
    assert quiz.load_result().quiz.state.phase is QuizPhase.CLOSED
    assert len(quiz.list_public_messages()) == 1


async def test_start_in_forbidden_channel_leaves_no_running_quiz(bot_harness):
    overwrites = {bot_harness.guild.default_role: discord.PermissionOverwrite(send_messages=False)}
    channel = bot_harness.guild.create_text_channel("notices", overwrites=overwrites)
    await bot_harness.env.settle()
    for _ in range(2):
        result = await bot_harness.instructor.slash(channel, "quiz start")
        assert CANNOT_POST_MESSAGE in get_message_text(result)


async def test_revoked_permission_pauses_quiz(bot_harness, quiz):
    await quiz.start_quiz()
    bot_harness.env.inject_error("POST", "/channels/*/messages", status=403, code=50013, times=None)
    controls_text = get_message_text(await quiz.press_control("Skip"))
    assert CANNOT_POST_MESSAGE in controls_text
    assert QuizPhase.PAUSED in controls_text
    await quiz.press_control("Stop the quiz")
    assert quiz.load_result().quiz.has_ended


async def test_database_error_is_reported_instead_of_receipt(bot_harness, quiz, caplog):
    await quiz.start_quiz()
    with bot_harness.app.database.write() as connection:
        connection.exec_driver_sql("DROP TABLE quiz_answers")
    result = await quiz.press_button(bot_harness.student, "cat")
    assert "nothing was saved" in get_message_text(result)
    caplog.clear()


@pytest.mark.parametrize("unattended", [False, True])
async def test_timer_waits_until_question_is_posted(bot_harness, quiz, unattended):
    bot_harness.env.inject_error("POST", "/channels/*/messages", status=503, times=20)
    panel = await quiz.start_quiz(seconds=10, unattended=unattended)
    assert UNDELIVERED_MESSAGE in get_message_text(panel)
    assert "is open" not in get_message_text(panel)
    await bot_harness.env.advance_time(15)
    assert quiz.list_public_messages() == []
    assert quiz.load_result().quiz.state.seconds_left == pytest.approx(10, abs=1)

    await bot_harness.env.advance_time(7)
    assert "0 answers · closes" in quiz.get_screen_text()
    await quiz.press_button(bot_harness.student, "cat")
    assert quiz.load_responses() == {bot_harness.student.id: "cat"}


async def test_failed_tally_edit_does_not_stop_timer(bot_harness, quiz):
    await quiz.start_quiz(seconds=10)
    await quiz.press_button(bot_harness.student, "cat")
    bot_harness.env.inject_error("PATCH", "/channels/*/messages/*", status=503, times=None)
    await bot_harness.env.advance_time(11)
    assert quiz.load_result().quiz.state.phase is QuizPhase.CLOSED


async def test_second_vote_waits_for_its_buttons(bot_harness, quiz):
    await quiz.start_quiz(seconds=10)
    panel = await quiz.press_control("Close voting")
    bot_harness.env.inject_error("PATCH", "/channels/*/messages/*", status=503, times=None)
    await bot_harness.instructor.click(panel.response, label="Discuss and vote again")
    await bot_harness.env.advance_time(15)
    assert UNDELIVERED_MESSAGE in get_message_text(panel)
    assert quiz.load_result().quiz.state.is_voting
