import re
from datetime import UTC, datetime

import pytest

from support.command_harness import STAFF_ID, CommandHarness
from support.harness import TerminalHarness, get_message_text
from vectutor.core.class_settings import PRACTICE_SERVER_ID, SAMPLE_SERVER_ID
from vectutor.core.log_gaps import LogGap, save_log_gap
from vectutor.errors import InvalidOptionError
from vectutor.features.review.options import SAMPLE_CLASS_LABEL

pytestmark = pytest.mark.storage

COMMON_QUESTIONS = "Questions that many students asked"


def get_confusion_examples(terminal):
    """Return the student count of each example's text, by pattern name."""
    return {
        result["pattern"]: {example["text"]: example["students"] for example in result["examples"]}
        for result in terminal("/review confusions").data["results"]
    }


def test_summary_counts_distinct_students_and_applies_filters(log_query, terminal):
    for _ in range(4):
        log_query(1, "/similar cat")
    log_query(2, "/similar Dog!", channel_id=2)
    log_query(3, "/similar dog")
    log_query(3, "/bias dogma")
    log_query(4, "/bias nurse", seconds_ago=10 * 86400)
    summary = terminal("/review summary").data
    assert summary["queries"] == 7
    assert summary["students"] == 3
    assert summary["results"][0] == {"command": "similar", "words": "dog", "students": 2}
    expected = {"period:all": 8, "command:/bias": 1, "channel:2": 1, "student:1": 4, "word:DOG": 2}
    actual = {option: terminal(f"/review summary {option}").data["queries"] for option in expected}
    assert actual == expected


def test_summary_distinguishes_analogy_forms_and_counts_follow_ups(log_query, terminal):
    log_query(1, "/analogy man:king::woman")
    log_query(2, "/analogy-draw Man:king::woman")
    log_query(3, "/analogy man king woman")
    assert terminal("/review summary").data["results"] == [
        {"command": "analogy", "words": "man:king::woman", "students": 2},
        {"command": "analogy", "words": "man king woman", "students": 1},
    ]
    assert "/analogy Man:king::woman button:draw" in str(terminal("/review recent"))


@pytest.mark.parametrize(
    "line",
    [
        "/review recent word:%",
        "/review summary command:privacy",
        "/review report anonymous:yes student:1",
        "/review export answers:yes period:today",
    ],
)
def test_review_rejects_invalid_filter(terminal, line):
    assert isinstance(terminal(line).error, InvalidOptionError)


def test_confusions_group_wrong_orders_by_student(log_query, terminal):
    log_query(1, "/analogy man king woman")
    log_query(1, "/analogy man king woman")
    log_query(2, "/analogy Man - king + woman")
    log_query(3, "/similar dog")
    assert get_confusion_examples(terminal) == {
        "Analogies in the wrong order": {"man − king + woman: probably king − man + woman": 2}
    }


def test_confusions_group_misspellings_by_correction(log_query, terminal):
    log_query(1, "/bias nures", seconds_ago=1)
    log_query(2, "/similar nursse")
    assert get_confusion_examples(terminal) == {
        "Unknown words": {"nures, nursse: probably nurse": 2}
    }


def test_confusions_cluster_paraphrased_searches(log_query, terminal):
    log_query(1, "/search when is the final exam", seconds_ago=1)
    log_query(2, "/search what date is the final exam")
    log_query(3, "/search best pizza near campus")
    examples = get_confusion_examples(terminal)["Searches that found nothing"]
    assert list(examples.items()) == [
        ("what date is the final exam / when is the final exam", 2),
        ("best pizza near campus", 1),
    ]


def test_confusions_count_only_rapid_consecutive_failures_as_retries(log_query, terminal):
    for seconds, words in [(90, "king"), (60, "king queen"), (30, "king nures man")]:
        log_query(1, f"/analogy {words}", seconds_ago=seconds)
        log_query(2, f"/analogy {words}", seconds_ago=seconds * 10)
        log_query(3, f"/analogy {words}", seconds_ago=seconds)
        log_query(3, "/analogy king man woman", seconds_ago=seconds - 1)
    assert get_confusion_examples(terminal)["Runs of retries"] == {
        "/analogy “king”, then “king queen”, then “king nures man”": 1
    }


async def test_reviews_exclude_other_classes(bot_harness):
    await bot_harness.run_command(bot_harness.student, "similar", words="zebra")
    other_guild = bot_harness.add_guild()
    commands = ["review summary", "review recent", "review export", "review report"]
    for command in [*commands, "class archive"]:
        result = await other_guild.run_command(other_guild.instructor, command)
        files = [await attachment.read() for attachment in result.response.attachments]
        assert not re.search("zebra|student1", get_message_text(result) + str(files)), command
    summary = await bot_harness.run_command(bot_harness.instructor, "review summary")
    assert "zebra" in get_message_text(summary)
    assert summary.response.embeds[0].image.url


def test_sample_class_is_labelled_and_isolated(app, terminal):
    terminal("/review sample")
    query_count = terminal("/review sample").data["queries"]
    sample_terminal = TerminalHarness(app, SAMPLE_SERVER_ID)
    summary = sample_terminal("/review summary period:all")
    assert summary.data["queries"] == query_count
    assert SAMPLE_CLASS_LABEL in summary.body[0]
    patterns = get_confusion_examples(sample_terminal)
    assert list(patterns)[:2] == [COMMON_QUESTIONS, "Searches marked as unhelpful"]
    assert "two matrices" in next(iter(patterns[COMMON_QUESTIONS]))
    assert "embeding" in str(list(patterns.values())[-1])
    assert terminal("/review summary period:all").data["queries"] == 0


def test_confusions_rank_questions_and_missed_items_above_more_frequent_typos(app):
    harness = CommandHarness(app)
    for user_id in range(1, 9):
        harness.run_command(user_id, "similar", words="embeding")
    wordings = ["why are there two matrices?", "what is the second matrix for"]
    for user_id in range(1, 5):
        harness.run_command(user_id, "search", question=wordings[user_id == 4])
    harness.run_command(1, "search-unhelpful", question=wordings[0])
    harness.run_command(1, "analogy-other-order", words="good better bad")
    harness.run_staff_command("homework set", pack="week1", due="3 days")
    harness.submit_answer(1, 2, "Madagascar")
    review = harness.run_staff_command("review confusions")
    counts = {result["pattern"]: result["students"] for result in review.data["results"]}
    counts.pop("Searches that found nothing", None)
    assert list(counts.items()) == [
        (COMMON_QUESTIONS, 4),
        ("Searches marked as unhelpful", 1),
        ("Most missed questions", 1),
        ("Analogies in the wrong order", 1),
        ("Unknown words", 8),
    ]
    assert "1 of 1 wrong, most often “madagascar”" in str(review).lower()
    replies = [harness.press_button(STAFF_ID, review, button.label) for button in review.buttons]
    assert not any(reply.failed for reply in replies)
    assert replies[0].form.command == "quiz ask"
    assert replies[0].form.fields[0].value == "Why are there two matrices?"
    harness.run_staff_command("class purge", confirm="DELETE")
    assert harness.press_button(STAFF_ID, review, "1. Draft a question").failed


def test_other_order_press_and_hint_count_one_student(log_query, terminal):
    log_query(1, "/analogy man king woman")
    log_query(1, "/analogy-other-order man king woman")
    log_query(2, "/analogy-other-order man king woman")
    assert get_confusion_examples(terminal) == {
        "Analogies in the wrong order": {"man − king + woman: probably king − man + woman": 2}
    }


def test_reviews_show_and_filter_by_roster_fields(log_query, terminal, linked_roster):
    log_query(1, "/similar dog", seconds_ago=60)
    log_query(2, "/similar cat", seconds_ago=3600)
    log_query(2, "/similar cat", seconds_ago=3600)
    expected = {"section:tuesday": 1, "roster:7002": 2, "period:10 minutes": 1}
    actual = {option: terminal(f"/review summary {option}").data["queries"] for option in expected}
    assert actual == expected
    assert terminal("/review summary section:Tuesday student:2").data["queries"] == 0
    for command in ("summary", "recent"):
        reply = terminal(f"/review {command} roster:Zoë Okonkwo")
        assert "Okonkwo, Zoë (0007001) · Tuesday" in str(reply)
        assert reply.buttons[0].options["student"] == 1
    for command in ("report", "export"):
        content = terminal(f"/review {command}").files[0].content.decode()
        assert all(text in content for text in ("Okonkwo, Zoë", "0007001", "Tuesday"))


def test_reviews_show_log_gap_within_period(app, terminal):
    now = datetime.now(UTC)
    with app.database.write() as connection:
        save_log_gap(connection, PRACTICE_SERVER_ID, LogGap(now, now, 12))
    for command in ("summary", "confusions", "recent", "export"):
        assert "a gap: 12 queries" in str(terminal(f"/review {command}"))
    assert b"a gap: 12 queries" in terminal("/review report").files[0].content
    assert "gap" not in str(terminal("/review summary period:yesterday"))
