import re

import pytest

from support.harness import get_message_text

pytestmark = pytest.mark.storage


def list_queried_words(result):
    return re.findall(r"/similar (\w+)", get_message_text(result))


async def test_student_pages_show_replies_and_ignore_newer_queries(bot_harness):
    student = bot_harness.student
    words = ["ant", "bee", "cat", "dog", "eel", "fox", "goat", "hen", "ibis", "jay"]
    for word in words:
        await bot_harness.run_command(student, "similar", words=word)
        await bot_harness.env.advance_time(1)
    await bot_harness.run_command(bot_harness.classmate, "similar", words="zebra")
    instructor = bot_harness.instructor
    first_page = await bot_harness.run_command(instructor, "review recent", student=student)
    assert list_queried_words(first_page) == list(reversed(words[2:]))
    assert "cat 0.922, dogs 0.851" in get_message_text(first_page)
    await bot_harness.run_command(student, "similar", words="kite")
    second_page = await instructor.click(first_page.response, label="Older")
    assert list_queried_words(second_page) == ["bee", "ant"]
