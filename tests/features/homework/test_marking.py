"""The marking queue: reservations, grouping, earlier comments and filters."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from support.command_harness import STAFF_ID
from support.grading import get_first_grade, import_roster, set_open_assignment, submit_example
from vectutor.errors import InvalidOptionError

pytestmark = pytest.mark.storage

OTHER_STAFF_ID = STAFF_ID + 1
PARAPHRASES = [
    "Antonyms appear in the same contexts.",
    "antonyms appear in the same  contexts.",
    "Because antonyms occur in similar contexts.",
    "Antonyms are used in the same contexts",
]


def list_grades(harness, user_count):
    return [get_first_grade(harness, user_id) for user_id in range(1, user_count + 1)]


def submit_open_answers(harness, answers):
    set_open_assignment(harness)
    for user_id, answer in enumerate(answers, 1):
        assert not harness.submit_answer(user_id, 1, answer).failed
    harness.advance_time(days=7)


@pytest.fixture
def first_in_queue(harness):
    """The queue's first reply. Users 1 and 3 gave one analogy, and user 2 another between them."""
    harness.run_staff_command("homework set", due="friday", challenges="analogy-right profession")
    submit_example(harness, 1, analogy="tokyo japan egypt", expected="cairo")
    submit_example(harness, 2, analogy="feet foot tooth", expected="teeth")
    submit_example(harness, 3, analogy="cairo egypt japan", expected="tokyo")
    submit_example(harness, 1, question=2, profession="therapist")
    harness.advance_time(days=7)
    return harness.run_staff_command("homework mark")


def test_queue_and_results_name_duplicate_examples(harness, first_in_queue):
    assert first_in_queue.data["waiting"] == 3
    assert "Same example as: user3" in str(first_in_queue)
    assert "user1; user3" in str(harness.run_staff_command("homework results"))


def test_each_marker_gets_another_answer_until_reservations_expire(harness, first_in_queue):
    replies = [harness.run_command(STAFF_ID + offset, "homework mark") for offset in range(4)]
    assert replies[0].data == first_in_queue.data
    assert len({reply.data["receipt"] for reply in replies[:3]}) == 3
    assert "3 answers reserved" in str(replies[3])
    harness.advance_time(minutes=10)
    assert harness.press_button(STAFF_ID + 3, replies[3], "Check again").data == first_in_queue.data


def test_press_after_expiry_keeps_both_the_first_mark_and_the_comment(harness, first_in_queue):
    harness.advance_time(minutes=11)
    harness.press_button(
        OTHER_STAFF_ID, harness.run_command(OTHER_STAFF_ID, "homework mark"), "1 of 2"
    )
    reply = harness.press_button(
        STAFF_ID, first_in_queue, "Mark and comment", mark=0, comment="No."
    )
    assert "colleague" in reply.footnotes[0]
    assert get_first_grade(harness, 1) == "3 of 4"
    harness.press_button(STAFF_ID, reply, "Use my last mark")
    assert get_first_grade(harness, 1) == "2 of 4"
    assert "No." in str(harness.run_command(1, "homework open", question=1))


def test_queue_supports_correcting_skipping_and_earlier_comments(harness, first_in_queue):
    second = harness.press_button(STAFF_ID, first_in_queue, "1 of 2")
    second = harness.press_button(
        STAFF_ID, second, "Change the last mark", mark="1,5", comment="Nearly."
    )
    out_of_range = harness.press_button(STAFF_ID, second, "Mark and comment", mark="3")
    assert isinstance(out_of_range.error, InvalidOptionError)
    third = harness.press_button(STAFF_ID, second, "Skip")
    last = harness.press_button(STAFF_ID, third, "1.5: Nearly.")
    assert last.data == {**second.data, "waiting": 1}
    assert harness.press_button(STAFF_ID, last, "0 of 2").data == {"waiting": 0}
    assert list_grades(harness, 3) == ["3.5 of 4", "0 of 4", "1.5 of 4"]
    assert "Nearly." in str(harness.run_command(3, "homework open", question=1))


def test_one_press_marks_paraphrases_and_shows_every_wording(harness):
    submit_open_answers(harness, [*PARAPHRASES, "The learning rate is too high."])
    reply = harness.run_staff_command("homework mark", question=1)
    assert reply.data["answers"] == 4
    assert all(text in str(reply) for text in (PARAPHRASES[0], *PARAPHRASES[2:]))
    assert "learning rate" in str(harness.press_button(STAFF_ID, reply, "2 of 2"))
    assert list_grades(harness, 5) == ["2 of 4"] * 4 + ["not yet marked"]


@pytest.mark.parametrize(
    "answers",
    [
        (PARAPHRASES[0], "Antonyms do not appear in the same contexts."),
        (PARAPHRASES[0], "Antonyms don’t appear in the same contexts."),
        (PARAPHRASES[0], "Antonyms never appear in the same contexts."),
        ("Their cosine is 0.8, so they are close.", "Their cosine is 0.3, so they are close."),
        ("Their cosine is 0.8, so they are close.", "Their cosine is -0.8, so they are close."),
        ("The model learns two matrices.", "The model learns three matrices."),
    ],
)
def test_negation_or_other_number_is_a_separate_decision(harness, answers):
    submit_open_answers(harness, answers)
    assert harness.run_staff_command("homework mark").data["answers"] == 1


def test_excluded_wording_and_unseen_answer_are_not_marked(harness):
    submit_open_answers(harness, PARAPHRASES)
    (menu,) = harness.run_staff_command("homework mark").menus
    selection = {menu.option: menu.choices[0].value}
    reply = harness.run_staff_command(menu.command, **menu.options, **selection)
    harness.run_staff_command("homework extend", assignment=1, student=5, until="20 March")
    harness.submit_answer(5, 1, PARAPHRASES[2])
    assert harness.press_button(STAFF_ID, reply, "1 of 2").data["waiting"] == 3
    assert list_grades(harness, 4) == ["not yet marked"] * 2 + ["1 of 4"] * 2


def test_released_twins_button_marks_identical_answers(harness):
    harness.run_staff_command("homework set", due="friday", challenges="profession")
    for user_id, profession in enumerate(["midwife", "Midwife", "waitress"], 1):
        receipt = submit_example(harness, user_id, profession=profession).data["receipt"]
        if user_id == 1:
            options = {"receipt": receipt, "mark": 2, "twins": True}
    assert harness.run_staff_command("homework give", **options).data["waiting"] == 1


def test_filters_persist_between_presses(harness):
    import_roster(harness, "Name,ID,Section\nAna,s1,Red\nBo,s2,Blue\nCy,s3,Blue\n")
    set_open_assignment(harness)
    for user_id in (1, 2, 3):
        harness.run_staff_command("class link", student=f"s{user_id}", account=user_id)
        for number in (1, 2):
            harness.submit_answer(user_id, number, f"It is {user_id}.")
    reply = harness.run_staff_command("homework mark", question=2, section="blue")
    for name in ("Bo", "Cy"):
        assert reply.title.endswith("question 2")
        assert reply.footnotes[-2].startswith(name)
        reply = harness.press_button(STAFF_ID, reply, "2 of 2")
    assert reply.title == "All marked"
    results = harness.run_staff_command("homework results", section="Blue")
    assert results.data == {"students": 2, "waiting": 2, "possible": 4}
    assert [row[0] for row in harness.export_rows(section="red")] == ["Name", "Ana"]


def test_marker_threads_never_share_an_answer(harness):
    submit_open_answers(harness, [f"It is {number}." for number in range(24)])

    def mark_until_done(staff_id):
        receipts = []
        reply = harness.run_command(staff_id, "homework mark")
        while "receipt" in reply.data:
            receipts.append(reply.data["receipt"])
            reply = harness.press_button(staff_id, reply, "1 of 2")
        return receipts

    with ThreadPoolExecutor(4) as pool:
        batches = pool.map(mark_until_done, range(STAFF_ID, STAFF_ID + 4))
    receipts = [receipt for batch in batches for receipt in batch]
    assert len(receipts) == len(set(receipts)) == 24
