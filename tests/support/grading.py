"""Roster files and helpers that the roster, homework and grades tests share."""

from pathlib import Path

from vectutor.features.questions.models import Question, QuestionKind
from vectutor.features.questions.packs import QuestionPack
from vectutor.features.questions.repository import save_pack

ROSTER_DIRECTORY = Path(__file__).parents[1] / "features" / "roster" / "files"
PLAIN_CSV = (ROSTER_DIRECTORY / "plain.csv").read_text("utf-8")
CANVAS_CSV = (ROSTER_DIRECTORY / "canvas.csv").read_text("utf-8")
MOODLE_CSV = (ROSTER_DIRECTORY / "moodle.csv").read_text("utf-8")
STUDENT_IDS = ["00123", "00456", "000789012345678", "04000"]
OPEN_QUESTIONS = (
    Question(QuestionKind.OPEN, "Why are antonyms close?", (), points=2),
    Question(QuestionKind.OPEN, "How many matrices does skip-gram learn?", (), points=2),
)


def import_roster(harness, content, **options):
    return harness.run_staff_command("class roster", file=harness.build_upload(content), **options)


def submit_example(harness, user_id, question=1, **fields):
    """Check an example for a challenge of assignment 1, which submits it if it is complete."""
    return harness.run_command(user_id, "homework find", assignment=1, question=question, **fields)


def get_first_grade(harness, user_id):
    """Return the first grade that /grades shows to `user_id`."""
    return harness.run_command(user_id, "grades").data["results"][0]["grade"]


def set_open_assignment(harness, **options):
    """Set an assignment of `OPEN_QUESTIONS`, due on Friday."""
    with harness.app.database.write() as connection:
        save_pack(connection, harness.server_id, QuestionPack("essays", OPEN_QUESTIONS))
    return harness.run_staff_command("homework set", due="friday", pack="essays", **options)
