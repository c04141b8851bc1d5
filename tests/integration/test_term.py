"""Terms through simulated Discord: roster, quiz, homework, marking, export and purge."""

import csv
import re
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import func, select

from support.grading import CANVAS_CSV
from support.harness import get_button_labels, get_message_text
from vectutor.core.erasure import COURSE_MATERIAL_TABLES
from vectutor.db.schema import reflect_class_tables
from vectutor.discord_ui.client import VectutorBot
from vectutor.features.questions.packs import QuestionPack
from vectutor.features.questions.repository import save_pack

pytestmark = pytest.mark.storage

CANVAS_ATTACHMENT = ("canvas.csv", CANVAS_CSV.encode())
LONDON = ZoneInfo("Europe/London")  # daylight saving time starts on 29 March 2026

# Question 3 is voided, and Seán's challenge is two days late.
MAX_POINTS = 1 + 1 + 2 + 2
ZOE_POINTS = 1 + 1 + 1.5
SEAN_POINTS = 1 + 2 * 0.8
KEN_POINTS = 1 + 2


async def read_attachment_rows(result):
    content = await result.response.attachments[0].read()
    return list(csv.reader(content.decode("utf-8-sig").splitlines()))


async def press_button(member, result_or_message, label_suffix, **modal_fields):
    message = getattr(result_or_message, "response", result_or_message)
    (label,) = (label for label in get_button_labels(message) if label.endswith(label_suffix))
    result = await member.click(message, label=label)
    return await member.submit_modal(result, modal_fields) if modal_fields else result


def get_last_public_message(harness):
    return [message for message in harness.channel.history() if not message.flags.ephemeral][-1]


async def finish_quiz(harness):
    for label in ("Reveal", "Finish"):
        await press_button(harness.instructor, get_last_public_message(harness), label)


class TermScenario:
    """Four students on the roster and one visitor. Each phase depends on the earlier ones."""

    def __init__(self, harness):
        self.harness = harness
        self.instructor = harness.instructor
        self.zoe = harness.student
        self.sean = harness.classmate
        self.ken = harness.add_member("ken")
        self.ana = harness.add_member("ana")
        self.visitor = harness.add_member("visitor")

    async def restart_at(self, local_time):
        env = self.harness.env
        await env.bot.unload_extension("vectutor_cogs")
        target_time = datetime.fromisoformat(local_time).replace(tzinfo=LONDON)
        await env.advance_time((target_time - env.now()).total_seconds())
        await env.restart_bot(VectutorBot(self.harness.settings))

    async def run_staff_command(self, command, **options):
        return await self.harness.run_command(self.instructor, command, **options)

    async def get_reply_text(self, member, command, **options):
        return get_message_text(await self.harness.run_command(member, command, **options))

    async def answer_question(self, member, question, label_suffix, **modal_fields):
        result = await self.harness.run_command(member, "homework open", question=question)
        assert result.ephemeral
        return await press_button(member, result, label_suffix, **modal_fields)

    async def configure_class(self, questions):
        await self.restart_at("2026-03-23 10:00")
        await self.run_staff_command("class timezone", zone="Europe/London")
        with self.harness.app.database.write() as connection:
            save_pack(connection, self.harness.guild.id, QuestionPack("week1", questions))
            save_pack(connection, self.harness.guild.id, QuestionPack("warm-up", questions[:1]))

    async def link_students(self):
        result = await self.run_staff_command("class roster", file=CANVAS_ATTACHMENT)
        rows = await read_attachment_rows(await press_button(self.instructor, result, "link codes"))
        students = (self.zoe, self.sean, self.ken, self.ana)
        for member, (name, *_, code) in zip(students, rows[1:], strict=True):
            assert name in await self.get_reply_text(member, "link", code=code)

    async def run_quiz(self):
        await self.run_staff_command("quiz start", pack="warm-up")
        question_message = get_last_public_message(self.harness)
        for member, choice in ((self.zoe, "cat"), (self.sean, "dog"), (self.visitor, "cat")):
            await press_button(member, question_message, choice)
        await finish_quiz(self.harness)

    async def create_assignment(self):
        result = await self.run_staff_command(
            "homework set",
            due="Saturday 5pm",
            late_days=2,
            late_penalty=10,
            pack="week1",
            challenges="antonym profession",
            title="Vectors",
        )
        assert "Due: Sat 28 Mar 2026, 17:00 GMT" in get_message_text(result)
        assert "closes for everyone: Mon 30 Mar 2026, 17:00 BST" in get_message_text(result)
        ambiguous_result = await self.run_staff_command(
            "homework extend", assignment="1", student=self.ken, until="1/4 17:00"
        )
        result = await press_button(self.instructor, ambiguous_result, "1 Apr 2026, 17:00 BST")
        assert "1 Apr 2026, 17:00 BST" in get_message_text(result)

    async def submit_punctual_answers(self):
        receipt = await self.answer_question(self.zoe, 1, "cat")
        assert re.search(r"\w{5}-\w{5}, Mon 23 Mar 2026, 10:0\d GMT", get_message_text(receipt))
        second_question = await press_button(self.zoe, receipt, "Next question")
        await press_button(self.zoe, second_question, "your answer", answer="Madagascar")
        await self.answer_question(self.zoe, 3, "number", answer="0,42")
        await self.answer_question(self.sean, 1, "cat")
        await self.answer_question(self.visitor, 1, "dog")
        check_result = await self.answer_question(
            self.zoe, 4, "example", word="buy", antonym="sell", synonym="purchase"
        )
        # The button must survive a restart.
        await self.restart_at("2026-03-28 16:00")
        explanation = "They share their contexts."
        await press_button(self.zoe, check_result, "Explain", explanation=explanation)

    async def submit_late_answers(self):
        # 23.5 hours after the due time, but the second late day in local time.
        await self.restart_at("2026-03-29 17:30")
        receipt = await self.answer_question(self.sean, 5, "example", profession="therapist")
        assert "20% off" in get_message_text(receipt)
        # The last minute of Ken's extension.
        await self.restart_at("2026-04-01 16:59")
        assert "closed on Mon 30 Mar" in await self.get_reply_text(self.sean, "homework open")
        assert "once it has closed" in await self.get_reply_text(self.zoe, "grades")
        await self.answer_question(self.ken, 2, "your answer", answer="zanzibar")
        await self.answer_question(self.ken, 5, "example", profession="midwife")

    async def mark_submissions(self):
        await self.restart_at("2026-04-03 17:01")
        await self.run_staff_command("homework excuse", student=self.ana, work="Quiz 1")
        queue = await self.run_staff_command("homework mark")
        assert "They share their contexts." in get_message_text(queue)
        queue = await press_button(
            self.instructor, queue, "and comment", mark="1.5", comment="Say which."
        )
        rows = await read_attachment_rows(await self.run_staff_command("homework export"))
        assert rows[3][-1] == "not yet marked"
        queue = await press_button(self.instructor, queue, "2 of 2")
        assert "All marked" in get_message_text(queue)
        results = await self.run_staff_command("homework results", question=2)
        preview = await press_button(self.instructor, results, "“Madagascar”")
        await press_button(self.instructor, preview, "Regrade")
        results = await self.run_staff_command("homework results", question=3)
        await press_button(self.instructor, results, "Void the question")

    async def export_grades(self):
        result = await self.run_staff_command("homework export")
        homework_header = f"Homework 1: Vectors (out of {MAX_POINTS})"
        assert [[row[1], *row[-2:]] for row in await read_attachment_rows(result)] == [
            ["Student ID", "Quiz 1: warm-up (out of 1)", homework_header],
            ["00123", "1", str(ZOE_POINTS)],
            ["00456", "0", str(SEAN_POINTS)],
            ["000789012345678", "not yet due", str(KEN_POINTS)],  # his section had no run
            ["04000", "excused", "missing"],
        ]
        assert f"visitor ({self.visitor.id})" in get_message_text(result)
        result = await self.run_staff_command(
            "homework export", canvas=CANVAS_ATTACHMENT, work="1", column="Vectors"
        )
        canvas_rows = await read_attachment_rows(result)
        assert [float(row[-1]) for row in canvas_rows[2:5]] == [
            round(points * 10 / MAX_POINTS, 2) for points in (ZOE_POINTS, SEAN_POINTS, KEN_POINTS)
        ]
        assert f"{ZOE_POINTS} of {MAX_POINTS}" in await self.get_reply_text(self.zoe, "grades")

    async def download_records(self):
        privacy_result = await self.harness.run_command(self.zoe, "privacy")
        download = await press_button(self.zoe, privacy_result, "my data")
        content = b"".join([await file.read() for file in download.response.attachments]).decode()
        for expected in ("00123", "Madagascar", "Say which.", f"{ZOE_POINTS} of"):
            assert expected in content
        report = await self.run_staff_command("review report")
        assert b"Homework 1: Vectors" in await report.response.attachments[0].read()
        archive = await self.run_staff_command("class archive")
        file_names = {file.filename for file in archive.response.attachments}
        assert {"homework.csv", "grades.csv"} <= file_names

    async def purge_class(self):
        await self.run_staff_command("class purge", confirm="DELETE")
        with self.harness.app.database.read() as connection:
            row_counts = {
                table.name: connection.scalar(select(func.count()).select_from(table))
                for table in reflect_class_tables(connection)
                if table.name not in {*COURSE_MATERIAL_TABLES, "servers"}
            }
        assert "homework_submissions" in row_counts
        assert row_counts.pop("grade_changes") <= 1  # the purge itself
        assert not any(row_counts.values())


async def test_term_from_roster_import_to_purge(bot_harness, week_1):
    term = TermScenario(bot_harness)
    await term.configure_class(week_1)
    await term.link_students()
    await term.run_quiz()
    await term.create_assignment()
    await term.submit_punctual_answers()
    await term.submit_late_answers()
    await term.mark_submissions()
    await term.export_grades()
    await term.download_records()
    await term.purge_class()


SECTIONS = "ABCD"
STUDENT_COUNT = 12
EXTENDED_INDEX = 11
ABSENT_INDEX = 8
PACK_CSV = """question,A,B,C,answer,points,type
Which word is nearest to {word}?,cat,car,sky,B,2,
Why are antonyms close?,,,,,2,open
"""
"""Its key is wrong: the nearest word is cat."""


def get_homework_points(index):
    """Even students choose cat, for 2 points. Markers give an open answer its number modulo 3."""
    return (2 if index % 2 == 0 else 0) + index % 3


class SectionScenario(TermScenario):
    """Twelve students, where student `index` is in section `index % 4`, and four markers."""

    def __init__(self, harness):
        super().__init__(harness)
        self.students = [harness.add_member(f"member{index}") for index in range(STUDENT_COUNT)]
        self.staff_role = harness.guild.create_role("Assistant")
        self.markers = [harness.add_member(f"marker{name}", self.staff_role) for name in SECTIONS]

    def build_canvas_file(self):
        lines = [
            "Student,ID,SIS User ID,SIS Login ID,Section,Homework 1: Vectors (7)",
            "Points Possible,,,,,8",
            *(
                f"Student {index},{900 + index},s{index},login{index},{SECTIONS[index % 4]},-1.00"
                for index in range(STUDENT_COUNT)
            ),
        ]
        return ("canvas.csv", "\n".join(lines).encode())

    async def import_pack(self, word):
        content = PACK_CSV.format(word=word).encode()
        await self.run_staff_command("quiz import", file=("essay.csv", content))

    async def link_students(self):
        await self.run_staff_command("class staff", role=self.staff_role)
        await self.run_staff_command("class roster", file=self.build_canvas_file())
        for index, student in enumerate(self.students):
            await self.run_staff_command("class link", student=f"s{index}", account=student)

    async def run_quiz_in_each_section(self):
        for section_index in range(len(SECTIONS)):
            await self.run_staff_command("quiz start", pack="warm-up")
            message = get_last_public_message(self.harness)
            for index in range(section_index, STUDENT_COUNT, len(SECTIONS)):
                if index != ABSENT_INDEX:
                    await press_button(self.students[index], message, "cat" if index < 6 else "dog")
            await finish_quiz(self.harness)
            if section_index == 0:
                assert "not yet due" in await self.get_reply_text(self.students[1], "grades")

    async def submit_answers(self, index):
        await self.answer_question(self.students[index], 1, "sky" if index % 2 else "cat")
        answer = f"They share {index} contexts."
        await self.answer_question(self.students[index], 2, "your answer", answer=answer)

    async def run_homework(self):
        await self.import_pack("dgo")
        await self.run_staff_command(
            "homework set", due="Friday 5pm", pack="essay", title="Vectors"
        )
        await self.run_staff_command(
            "homework extend",
            assignment="1",
            student=self.students[EXTENDED_INDEX],
            until="10 April",
        )
        await self.answer_question(self.markers[0], 1, "cat")
        for index in range(STUDENT_COUNT):
            await self.submit_answers(index)

    async def fix_typo(self):
        await self.import_pack("dog")
        assert "nearest to" not in await self.get_reply_text(
            self.instructor, "quiz start", pack="essay"
        )
        assert "nearest to" not in get_message_text(get_last_public_message(self.harness))
        wording = "Which word is nearest to dog?"
        await self.run_staff_command("homework change", assignment="1", question=1, wording=wording)
        assert wording in await self.get_reply_text(self.students[0], "homework open", question=1)

    async def mark_concurrently(self):
        """All four markers have an answer on screen before any of them presses."""
        await self.restart_at("2026-03-28 10:00")
        screens = [await self.harness.run_command(user, "homework mark") for user in self.markers]
        marked_indices = []
        for _ in range(STUDENT_COUNT // len(self.markers)):
            for position, marker in enumerate(self.markers):
                screen = screens[position]
                index = int(re.search(r"share (\d+) contexts", get_message_text(screen))[1])
                fields = {"mark": str(index % 3), "comment": f"Seen {index}."}
                screens[position] = await press_button(marker, screen, "and comment", **fields)
                assert f"got {index % 3} and your comment." in get_message_text(screens[position])
                marked_indices.append(index)
        assert sorted(marked_indices) == list(range(STUDENT_COUNT))
        assert "All marked" in get_message_text(screens[-1])

    async def rekey_and_release(self):
        preview = await self.run_staff_command(
            "homework regrade", assignment="1", question=1, answer="cat"
        )
        assert "6 marks: 6 up, 0 down" in get_message_text(preview)
        await press_button(self.instructor, preview, "Regrade")
        await self.run_staff_command("homework release", assignment="1")
        for index, student in enumerate(self.students):
            is_released = index != EXTENDED_INDEX
            grades = await self.get_reply_text(student, "grades")
            assert (f"{get_homework_points(index)} of 4" in grades) == is_released
            answer = await self.get_reply_text(student, "homework open", question=2)
            assert (f"Seen {index}." in answer) == is_released
        assert "Answer:" not in await self.get_reply_text(
            self.students[0], "homework open", question=1
        )

    async def export_grades(self):
        result = await self.run_staff_command(
            "homework export", canvas=self.build_canvas_file(), missing="zero"
        )
        header, _, *rows = await read_attachment_rows(result)
        assert header[5:] == ["Quiz 1: warm-up", "Homework 1: Vectors (7)"]
        assert [row[5] for row in rows] == ["1"] * 6 + ["0"] * 6
        expected_points = [get_homework_points(index) for index in range(EXTENDED_INDEX)]
        assert [row[6] for row in rows] == [
            *(str(2 * points) for points in expected_points),
            "-1.00",
        ]

        result = await self.run_staff_command("homework export", format="moodle", work="1")
        assert [(row[0], row[3]) for row in (await read_attachment_rows(result))[1:]] == [
            (f"s{index}", str(25 * points)) for index, points in enumerate(expected_points)
        ]
        result = await self.run_staff_command("homework export", section="A")
        assert [row[-2:] for row in (await read_attachment_rows(result))[1:]] == [
            ["1", "2"],
            ["1", "3"],
            ["missing", "4"],
        ]
        assert "marker" not in get_message_text(await self.run_staff_command("homework export"))


async def test_term_with_sections_markers_and_corrections(bot_harness, week_1):
    term = SectionScenario(bot_harness)
    await term.configure_class(week_1)
    await term.link_students()
    await term.run_quiz_in_each_section()
    await term.run_homework()
    await term.fix_typo()
    await term.mark_concurrently()
    await term.rekey_and_release()
    await term.export_grades()
