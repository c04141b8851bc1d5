"""One lecture through the cogs: a quiz, a poll in its middle, a class map, then the review."""

from collections import Counter
from random import Random

import discord

from support.harness import get_button_labels, get_message_text
from vectutor.core.hooks import AnswerScope
from vectutor.core.request import Caller, Request
from vectutor.core.runner import Invocation, run_command
from vectutor.features.questions.models import Question, QuestionKind
from vectutor.features.questions.packs import QuestionPack
from vectutor.features.questions.repository import save_pack
from vectutor.features.quiz.collection import compute_digest
from vectutor.features.quiz.exports import list_missed_quiz_items
from vectutor.features.quiz.gradebook import list_quiz_columns

STUDENT_COUNT = 300
MEMBER_COUNT = 6
"""The students who answer through simcord, whose cost grows with each member and message."""
QUESTIONS = (
    Question(QuestionKind.CHOICE, "Which is nearest to hot?", ("cold",), ("cold", "warm", "red")),
    Question(QuestionKind.NUMBER, "What is the cosine at 60 degrees?", ("0.5",)),
)
WORDS = ["vector", "matrix", "cosine", "meaning", "context", "king", "queen", "bias", "coffee"]


async def press_button(member, message, label_suffix):
    (label,) = (label for label in get_button_labels(message) if label.endswith(label_suffix))
    return await member.click(message, label=label)


async def submit_text(member, message, label, text):
    modal = await press_button(member, message, label)
    receipt = await member.submit_modal(modal, {"answer": text})
    assert "saved" in get_message_text(receipt)
    return modal


def submit_without_discord(bot_harness, user_id, **options):
    app = bot_harness.app
    caller = Caller(bot_harness.guild.id, bot_harness.channel.id, user_id, f"user{user_id}")
    request = Request(app, caller, discord.utils.utcnow())
    result = run_command(Invocation(app.registry.commands["quiz answer"], request, options))
    assert not result.reply.failed


async def test_lecture(bot_harness):
    instructor = bot_harness.instructor
    students = [bot_harness.add_member(f"member{index}") for index in range(MEMBER_COUNT)]
    with bot_harness.app.database.write() as connection:
        save_pack(connection, bot_harness.guild.id, QuestionPack("week1", QUESTIONS))

    def get_screen(index=-1):
        history = bot_harness.channel.history()
        return [message for message in history if not message.flags.ephemeral][index]

    await bot_harness.run_command(instructor, "quiz start", pack="week1")
    for index, student in enumerate(students):
        await press_button(student, get_screen(), "warm" if index else "cold")

    # The poll stops the quiz's clock.
    await bot_harness.run_command(
        instructor, "quiz ask", question="Too fast?", options="yes|no", seconds=10
    )
    poll_panel = await bot_harness.run_command(instructor, "quiz status")
    assert "Stop Poll 2" in get_button_labels(poll_panel)
    for student, option in zip(students, ["yes", "yes", "yes", "no"], strict=False):
        await press_button(student, get_screen(), option)
    await bot_harness.env.advance_time(11)
    await press_button(instructor, get_screen(), "Reveal")
    assert "75%" in get_message_text(get_screen())
    panel = await press_button(instructor, get_screen(), "Finish")
    assert "The clock is paused" in get_message_text(get_screen(0))

    for label in ("Go to Quiz 1", "Resume", "Projector", "Reveal"):
        await instructor.click(panel.response, label=label)
    assert panel.response.attachments
    assert "1 of 6 got it right" in get_message_text(get_screen(0))
    await instructor.click(panel.response, label="Next question")
    modal = await submit_text(students[0], get_screen(), "number", "1/2")
    assert "cosine at 60 degrees" in str(modal.modal)
    await press_button(instructor, get_screen(), "Reveal")
    await press_button(instructor, get_screen(), "Finish")

    await bot_harness.run_command(instructor, "quiz collect", prompt="One word?", seconds=3600)
    words = Random(0).choices(WORDS, k=STUDENT_COUNT - 2)
    for student, word in zip(students, ["boring", "shit"], strict=False):
        await submit_text(student, get_screen(), "your answer", word)
    for user_id, word in enumerate(words, 1):
        submit_without_discord(bot_harness, user_id, quiz=3, question=1, answer=word)
    preview = await press_button(instructor, get_screen(), "Preview")
    assert preview.ephemeral
    assert "vector" not in get_message_text(get_screen())
    await instructor.select(preview.response, [compute_digest(["boring"])])
    await instructor.click(preview.response, label="Show the class")
    await bot_harness.env.settle()
    map_text = get_message_text(get_screen())
    assert "300 anonymous answers" in map_text
    assert "2 hidden" in map_text
    assert "boring" not in map_text
    assert all(f"{word} ({count})" in map_text for word, count in Counter(words).items())
    assert len(get_screen().attachments) == 1

    with bot_harness.app.database.read() as connection:
        (column,) = list_quiz_columns(connection, bot_harness.guild.id)
    assert column.marks == {student.id: 2 * (student is students[0]) for student in students}
    request = Request(bot_harness.app, Caller(bot_harness.guild.id, 0, instructor.id, "instructor"))
    (item,) = list_missed_quiz_items(request, AnswerScope())
    assert (item.text, item.wrong_count, item.top_wrong_answer) == (QUESTIONS[0].text, 5, "warm")
    review = await bot_harness.run_command(instructor, "review confusions")
    assert review.ephemeral
    assert "boring" not in get_message_text(review)
    assert f"{QUESTIONS[0].text} (5 of 6 wrong, most often “warm”)" in get_message_text(review)
