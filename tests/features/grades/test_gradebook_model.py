"""Random sequences of student and staff actions give the grades that a simple model predicts."""

import math
from dataclasses import dataclass, field
from datetime import timedelta
from random import Random

import pytest

from support.command_harness import STAFF_ID, WEEK_1
from support.grading import OPEN_QUESTIONS, import_roster
from vectutor.features.grades.views import MARKS_HIDDEN_MESSAGE
from vectutor.features.questions.packs import QuestionPack
from vectutor.features.questions.repository import save_pack

pytestmark = pytest.mark.storage

USER_IDS = (1, 2, 3, 4)
SECTIONS = {1: "A", 2: "A", 3: "B", 4: "B"}
OPTIONS = WEEK_1[0].options
ESSAYS = ("They share contexts.", "They share their contexts.", "They do not share contexts.")
POINTS = {1: 1, 2: 2}
MAX_ATTEMPTS = 3
LATE_DAYS = 2
LATE_PENALTY = 0.25
STEP_COUNT = 60
HOURS_PER_DAY = 24


@dataclass
class ModelAnswer:
    response: str
    hour: int
    attempt: int
    manual_mark: float | None = None
    was_visible: bool = False


@dataclass
class GradebookModel:
    """One assignment and one quiz. Times are hours from the start, and never equal a deadline."""

    hour: int = 0
    due_hour: float = 72.5
    key: str = "cat"
    is_released: bool = False
    answers: dict = field(default_factory=dict)
    void_items: set = field(default_factory=set)
    extensions: dict = field(default_factory=dict)
    standing_days: dict = field(default_factory=dict)
    overrides: dict = field(default_factory=dict)
    excusals: set = field(default_factory=set)
    quiz_key: str = "cat"
    quiz_answers: dict = field(default_factory=dict)

    @property
    def max_points(self):
        return sum(points for number, points in POINTS.items() if number not in self.void_items)

    def get_due_hour(self, user_id):
        standing_hour = self.due_hour + HOURS_PER_DAY * self.standing_days.get(user_id, 0)
        return max(standing_hour, self.extensions.get(user_id, 0))

    def is_open(self, user_id):
        return self.hour < self.get_due_hour(user_id) + HOURS_PER_DAY * LATE_DAYS

    def shows_all_marks(self, user_id):
        has_closed = not any(map(self.is_open, USER_IDS))
        return has_closed or (self.is_released and not self.is_open(user_id))

    def list_answers(self, user_id):
        return {
            number: answer for (owner, number), answer in self.answers.items() if owner == user_id
        }

    def shows_total(self, user_id):
        answers = self.list_answers(user_id).values()
        were_all_visible = answers and all(answer.was_visible for answer in answers)
        return bool(self.shows_all_marks(user_id) or were_all_visible)

    def record_visible_marks(self):
        self.is_released |= not any(map(self.is_open, USER_IDS))
        for (user_id, _), answer in self.answers.items():
            answer.was_visible |= self.shows_all_marks(user_id)

    def get_grade(self, label, user_id):
        if (label, user_id) in self.excusals:
            return "excused"
        if (label, user_id) in self.overrides:
            return min(self.overrides[label, user_id], self.max_points)
        if label == "Quiz 1":
            response = self.quiz_answers.get(user_id)
            return "missing" if response is None else float(response == self.quiz_key)
        answers = self.list_answers(user_id)
        if not answers:
            return "not yet due" if self.hour < self.get_due_hour(user_id) else "missing"
        total = 0
        for number in answers.keys() - self.void_items:
            answer = answers[number]
            mark = answer.manual_mark
            if mark is None and number == 2:
                return "not yet marked"
            late_days = math.ceil((answer.hour - self.get_due_hour(user_id)) / HOURS_PER_DAY)
            factor = max(0, 1 - LATE_PENALTY * max(0, late_days))
            total += factor * (answer.response == self.key if mark is None else mark)
        return total


class GradebookMachine:
    """Applies each action to both the product and the model."""

    def __init__(self, harness, seed):
        self.harness = harness
        self.random = Random(seed)
        self.model = GradebookModel()
        self.start = harness.now
        self.run_staff_command = harness.run_staff_command
        rows = "".join(f"Name {key},s{key},{section}\n" for key, section in SECTIONS.items())
        import_roster(harness, f"Name,ID,Section\n{rows}")
        for user_id in USER_IDS:
            self.run_staff_command("class link", student=f"s{user_id}", account=user_id)
        with harness.app.database.write() as connection:
            save_pack(connection, 77, QuestionPack("live", WEEK_1[:1]))
            save_pack(connection, 77, QuestionPack("mixed", (WEEK_1[0], OPEN_QUESTIONS[0])))
        self.run_quiz_in_each_section()
        self.run_staff_command(
            "homework set",
            due=self.format_hour(self.model.due_hour),
            pack="mixed",
            late_days=LATE_DAYS,
            late_penalty=int(100 * LATE_PENALTY),
        )

    def format_hour(self, hour):
        return (self.start + timedelta(hours=hour)).isoformat()

    def run_quiz_in_each_section(self):
        self.harness.app.publish_quiz = lambda *_: True
        for quiz, user_ids in enumerate((USER_IDS[:2], USER_IDS[2:]), 1):
            self.run_staff_command("quiz start", pack="live")
            for user_id in self.random.sample(user_ids, self.random.randint(1, 2)):
                answer = self.model.quiz_answers[user_id] = self.random.choice(OPTIONS)
                self.harness.run_command(
                    user_id, "quiz answer", quiz=quiz, question=1, answer=answer
                )
            self.run_staff_command("quiz reveal")
            self.run_staff_command("quiz stop")

    def submit_answer(self, user_id):
        model = self.model
        number = self.random.choice((1, 2))
        response = self.random.choice(OPTIONS if number == 1 else ESSAYS)
        reply = self.harness.submit_answer(user_id, number, response)
        previous = model.answers.get((user_id, number))
        if previous and previous.response == response:
            return
        attempt = previous.attempt + 1 if previous else 1
        is_allowed = model.is_open(user_id) and number not in model.void_items
        assert reply.failed != (is_allowed and attempt <= MAX_ATTEMPTS)
        if not reply.failed:
            model.answers[user_id, number] = ModelAnswer(response, model.hour, attempt)

    def submit_staff_trial(self, _):
        self.harness.submit_answer(STAFF_ID + 1, 2, ESSAYS[0])

    def advance_time(self, _):
        hours = self.random.randint(1, 60)
        self.model.hour += hours
        self.harness.advance_time(hours=hours)

    def mark_batch(self, user_id):
        staff_id = STAFF_ID + user_id
        reply = self.harness.run_command(staff_id, "homework mark")
        if "receipt" not in reply.data:
            return
        mark = self.random.randint(0, 2)
        shown_answers = [
            answer
            for answer in self.model.answers.values()
            if answer.manual_mark is None and answer.response in reply.body
        ]
        assert len(shown_answers) == reply.data["answers"]
        for answer in shown_answers:
            answer.manual_mark = mark
        self.harness.press_button(staff_id, reply, f"{mark} of 2")
        self.model.hour += 1  # expires the next reservation, which the press made
        self.harness.advance_time(hours=1)

    def mark_item(self, user_id):
        if answer := self.model.answers.get((user_id, 1)):
            answer.manual_mark = 0.5
            self.run_staff_command(
                "homework regrade", assignment=1, question=1, student=user_id, mark=0.5
            )

    def change_key(self, _):
        key = self.random.choice(OPTIONS)
        preview = self.run_staff_command("homework regrade", assignment=1, question=1, answer=key)
        assert preview.data["changed"] == sum(
            (answer.response == key) != (answer.response == self.model.key)
            for answer in self.model.answers.values()
            if answer.manual_mark is None
        )
        if self.random.random() < 0.7:
            self.harness.press_button(STAFF_ID, preview, "Regrade")
            self.model.key = key

    def change_quiz_key(self, _):
        self.model.quiz_key = key = self.random.choice(OPTIONS)
        self.run_staff_command("quiz rekey", answer=key, quiz=1, question=1, confirm=True)

    def fix_typo(self, user_id):
        wording = f"Which purrs, version {user_id}?"
        self.run_staff_command("homework change", assignment=1, question=1, wording=wording)

    def toggle_void(self, _):
        number = next(iter(self.model.void_items), self.random.choice((1, 2)))
        undo = number in self.model.void_items
        self.run_staff_command("homework void", assignment=1, question=number, undo=undo)
        self.model.void_items ^= {number}

    def grant_extension(self, user_id):
        self.model.record_visible_marks()
        hour = self.model.due_hour + self.random.choice((0, 24, 100, 200))
        self.model.extensions[user_id] = hour
        until = "none" if hour == self.model.due_hour else self.format_hour(hour)
        self.run_staff_command("homework extend", assignment=1, student=user_id, until=until)

    def grant_standing_extension(self, user_id):
        days = self.random.randint(0, 3)
        self.run_staff_command("homework extend", assignment="all", student=user_id, until=days)
        if self.model.hour < self.model.due_hour:
            self.model.standing_days[user_id] = days

    def release_marks(self, _):
        self.run_staff_command("homework release", assignment=1)
        self.model.is_released = True

    def toggle_excusal(self, user_id):
        label = self.random.choice(("Quiz 1", "Homework 1"))
        undo = (label, user_id) in self.model.excusals
        self.run_staff_command("homework excuse", student=user_id, work=label, undo=undo)
        self.model.excusals ^= {(label, user_id)}

    def toggle_override(self, user_id):
        label = self.random.choice(("Quiz 1", "Homework 1"))
        options = {"assignment": label, "student": user_id}
        if self.model.overrides.pop((label, user_id), None) is not None:
            self.run_staff_command("homework regrade", undo=True, **options)
            return
        mark = 0.75 if label == "Quiz 1" else self.model.max_points
        self.run_staff_command("homework regrade", mark=mark, **options)
        self.model.overrides[label, user_id] = mark
        self.model.excusals.discard((label, user_id))

    def run_random_action(self):
        weights = {
            self.submit_answer: 9,
            self.advance_time: 3,
            self.mark_batch: 3,
            self.change_key: 2,
            self.grant_extension: 2,
            self.submit_staff_trial: 1,
            self.mark_item: 1,
            self.change_quiz_key: 1,
            self.fix_typo: 1,
            self.toggle_void: 1,
            self.grant_standing_extension: 1,
            self.release_marks: 0.5,
            self.toggle_excusal: 1,
            self.toggle_override: 1,
        }
        (action,) = self.random.choices(list(weights), list(weights.values()))
        action(self.random.choice(USER_IDS))

    def check_grades(self):
        model = self.model
        reply = self.run_staff_command("homework export")
        assert len(reply.files) == 1
        for user_id, row in zip(USER_IDS, reply.data["results"], strict=True):
            grades = [model.get_grade(label, user_id) for label in ("Quiz 1", "Homework 1")]
            expected = [
                grade if isinstance(grade, str) else f"{round(grade, 2):g}" for grade in grades
            ]
            assert list(row.values())[3:] == expected
        user_id = self.random.choice(USER_IDS)
        shown_grade = self.harness.run_command(user_id, "grades").data["results"][1]["grade"]
        if model.get_grade("Homework 1", user_id) not in ("excused", "missing", "not yet due"):
            assert (shown_grade != MARKS_HIDDEN_MESSAGE) == model.shows_total(user_id)

    def check_moodle_export(self):
        model = self.model
        expected = {}
        for user_id in USER_IDS:
            grade = model.get_grade("Homework 1", user_id)
            has_class_closed = not model.is_open(None)
            is_extended = has_class_closed and model.is_open(user_id)
            if not isinstance(grade, str) and (
                not is_extended or ("Homework 1", user_id) in model.overrides
            ):
                expected[f"s{user_id}"] = 100 * round(grade, 2) / model.max_points
        reply = self.harness.run_command(STAFF_ID, "homework export", format="moodle", work="1")
        rows = reply.data.get("results", [])
        actual = {row["ID number"]: float(row["Homework 1: mixed"]) for row in rows}
        assert actual == pytest.approx(expected, abs=0.006)


@pytest.mark.parametrize("seed", range(5))
def test_gradebook_matches_model(harness, seed):
    machine = GradebookMachine(harness, seed)
    for _ in range(STEP_COUNT):
        machine.run_random_action()
        machine.check_grades()
        machine.check_moodle_export()
