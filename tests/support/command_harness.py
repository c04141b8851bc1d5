"""Runs commands directly, without a front end."""

import csv
from datetime import UTC, datetime, timedelta

from vectutor.core.command import Access
from vectutor.core.options import Upload
from vectutor.core.outcome import Outcome
from vectutor.core.request import Caller, Request
from vectutor.core.runner import Invocation, run_command
from vectutor.features.catalog import REGISTRY
from vectutor.features.questions.models import Question, QuestionKind
from vectutor.features.questions.packs import QuestionPack
from vectutor.features.questions.repository import save_pack

STAFF_ID = 100
WEEK_1 = (
    Question(
        QuestionKind.CHOICE,
        "Which purrs?",
        ("cat",),
        ("dog", "cat", "fish"),
        explanation="Felines.",
    ),
    Question(
        QuestionKind.WORD, "Name the secret model.", ("Zanzibar",), explanation="It is an island."
    ),
    Question(QuestionKind.NUMBER, "What is the secret cosine?", ("0.4242",), tolerance="0.01"),
)


class CommandHarness:
    """A class whose clock the test controls. User ids from `STAFF_ID` up are staff."""

    def __init__(self, app, server_id=77):
        self.app = app
        self.server_id = server_id
        self.now = datetime(2027, 3, 1, 12, tzinfo=UTC)
        with app.database.write() as connection:
            save_pack(connection, server_id, QuestionPack("week1", WEEK_1))

    def run_command(self, user, command, /, *, sent_at=None, **options):
        access = Access.OPERATOR if user >= STAFF_ID else Access.STUDENT
        caller = Caller(self.server_id, 5, user, f"user{user}", access)
        request = Request(self.app, caller, self.now, interaction_created_at=sent_at)
        result = run_command(Invocation(REGISTRY.commands[command], request, options))
        if result.log_entry:
            self.app.query_log.record_entries([result.log_entry])
        assert result.reply.outcome is not Outcome.ERROR
        return result.reply

    def run_staff_command(self, command, /, **options):
        reply = self.run_command(STAFF_ID, command, **options)
        assert not reply.failed, str(reply)
        return reply

    def submit_answer(self, user, question, answer, assignment=1):
        options = {"assignment": assignment, "question": question, "answer": answer}
        return self.run_command(user, "homework answer", **options)

    def press_button(self, user, reply, label, **fields):
        (button,) = (button for button in reply.buttons if button.label == label)
        return self.run_command(user, button.command, **button.options, **fields)

    def advance_time(self, **duration):
        self.now += timedelta(**duration)

    def export_rows(self, command="homework export", **options):
        content = self.run_staff_command(command, **options).files[0].content
        return list(csv.reader(content.decode("utf-8-sig").splitlines()))

    def build_upload(self, content, name="class.csv"):
        content = content.encode() if isinstance(content, str) else content
        return Upload(name, len(content), lambda: content)
