import pytest

from support.harness import get_button_labels, get_message_text
from vectutor.features.questions.models import Question, QuestionKind
from vectutor.features.questions.packs import QuestionPack
from vectutor.features.questions.repository import save_pack
from vectutor.features.quiz.gradebook import list_quiz_columns
from vectutor.features.quiz.repository.results import list_quiz_results
from vectutor.features.roster.models import Person
from vectutor.features.roster.repository import link_account, list_roster_entries, update_roster

DEFAULT_QUESTIONS = (
    Question(
        QuestionKind.CHOICE, "Which purrs?", ("cat",), ("dog", "cat", "fish"), explanation="Why."
    ),
    Question(QuestionKind.WORD, "Name a model.", ("GloVe",)),
)


class QuizHarness:
    """Runs a quiz in the channel of a `BotHarness`."""

    def __init__(self, bot_harness):
        self.bot_harness = bot_harness

    async def start_quiz(self, questions=DEFAULT_QUESTIONS, **options):
        with self.bot_harness.app.database.write() as connection:
            save_pack(connection, self.bot_harness.guild.id, QuestionPack("week1", questions))
        return await self.run_subcommand("start", pack="week1", **options)

    async def run_subcommand(self, name, **options):
        instructor = self.bot_harness.instructor
        return await self.bot_harness.run_command(instructor, f"quiz {name}", **options)

    async def press_control(self, label):
        """Open the control panel and press `label`. Return the panel, which the press edits."""
        panel = await self.run_subcommand("status")
        await self.bot_harness.instructor.click(panel.response, label=label)
        return panel

    def list_public_messages(self):
        messages = self.bot_harness.channel.history()
        return [message for message in messages if not message.flags.ephemeral]

    def get_screen_text(self, index=-1):
        return get_message_text(self.list_public_messages()[index])

    async def press_button(self, member, label_suffix):
        message = self.list_public_messages()[-1]
        (label,) = (label for label in get_button_labels(message) if label.endswith(label_suffix))
        return await member.click(message, label=label)

    async def submit_text(self, member, text):
        modal = await self.press_button(member, "your answer")
        return await member.submit_modal(modal, {"answer": text})

    def load_result(self):
        with self.bot_harness.app.database.read() as connection:
            return list_quiz_results(connection, self.bot_harness.guild.id)[-1]

    def load_responses(self):
        answers = self.load_result().questions[-1].answers
        return {user_id: answer.response for user_id, answer in answers.items()}


@pytest.fixture
async def quiz(bot_harness):
    return QuizHarness(bot_harness)


class RunHarness:
    """Runs quizzes through a `CommandHarness`, with a front end that publishes nothing."""

    def __init__(self, harness):
        self.harness = harness
        harness.app.publish_quiz = lambda *_: True

    def start_quiz(self, questions=DEFAULT_QUESTIONS, pack="week1", **options):
        with self.harness.app.database.write() as connection:
            save_pack(connection, self.harness.server_id, QuestionPack(pack, questions))
        return self.harness.run_staff_command("quiz start", pack=pack, **options).data["quiz"]

    def submit_answers(self, number, answers, question=1):
        for user_id, answer in answers.items():
            options = {"quiz": number, "question": question, "answer": answer}
            reply = self.harness.run_command(user_id, "quiz answer", **options)
            assert not reply.failed, str(reply)

    def run_quiz(self, *answers_by_question, **options):
        number = self.start_quiz(**options)
        for index, answers in enumerate(answers_by_question):
            if index:
                self.harness.run_staff_command("quiz next")
            self.submit_answers(number, answers, index + 1)
            self.harness.run_staff_command("quiz reveal")
        self.harness.run_staff_command("quiz stop")
        self.harness.advance_time(hours=1)
        return number

    def list_columns(self, user_id=None):
        with self.harness.app.database.read() as connection:
            return list_quiz_columns(connection, self.harness.server_id, user_id)

    def list_marks(self):
        return [(column.max_points, column.marks) for column in self.list_columns()]

    def import_roster(self, sections_by_user_id):
        people = [
            Person(name=f"Name{user_id} Surname", student_id=f"s{user_id:06}", section=section)
            for user_id, section in sections_by_user_id.items()
        ]
        server_id = self.harness.server_id
        with self.harness.app.database.write() as connection:
            update_roster(connection, server_id, people, drop_unlisted=False)
            for entry in list_roster_entries(connection, server_id):
                link_account(connection, server_id, entry, int(entry.person.student_id[1:]))

    def get_history(self):
        return str(self.harness.run_staff_command("homework history"))


@pytest.fixture
def runs(harness):
    return RunHarness(harness)
