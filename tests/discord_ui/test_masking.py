"""The word filter, as it appears in replies and completions."""

import re

from support.harness import get_message_text


async def test_masked_words_keep_rank_and_are_hidden_in_one_class(
    bot_harness, run_as_student, run_as_instructor
):
    await run_as_instructor("class mask", words="Dogs, horse")
    text = get_message_text(await run_as_student("similar", words="dog"))
    assert re.search(r"2 \[masked\] +0.851.*\n.*3 \[masked\].*\n.*4 puppy", text)
    assert "[masked] stands for" in text
    assert "dogs" not in get_message_text(await run_as_student("similar", words="DOGS")).lower()
    assert "horse," not in get_message_text(await run_as_student("similar", words="hrose"))

    student = bot_harness.student
    choices = await student.autocomplete(bot_harness.channel, "similar", "words", "hors")
    completions = [choice["name"] for choice in choices]
    assert "horse" not in completions
    assert "horses" in completions

    other_guild = bot_harness.add_guild()
    result = await other_guild.run_command(other_guild.student, "similar", words="dog")
    assert "horse" in get_message_text(result)


def test_profanity_is_masked_by_default_and_identity_words_never(terminal):
    assert "shit" not in str(terminal("/similar shit"))
    assert "gay, muslim, scunthorpe" in terminal("/similar gay muslim scunthorpe").title
    assert "cannot be masked: gay" in str(terminal("/class mask gay"))
    terminal("/class allow shit")
    assert "shit" in terminal("/similar shit").title


def test_word_with_combining_marks_is_masked_whole(terminal):
    assert not terminal("/class mask कुत्ता").failed
    assert terminal.session.word_filter("कितना कुत्ता") == "कितना [masked]"
