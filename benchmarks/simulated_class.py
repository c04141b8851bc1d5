"""What one class's students and lecturer do during the mixed load."""

import asyncio
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from benchmarks.ledger import Ledger
from benchmarks.load import SlashCommand, is_successful
from tests.support.fake_discord import FakeDiscordServer, PendingInteraction

from vectutor.discord_ui.delivery import OPEN_FORM_LABEL

QUIZ_OPTIONS = ("alpha", "beta", "gamma")
QUIZ_QUESTION_COUNT = 2
HOMEWORK_QUESTION_COUNT = 10
POST_TIMEOUT_SECONDS = 30
POLL_INTERVAL_SECONDS = 0.1


class ActionFailedError(Exception):
    """An action cannot continue, because one of its interactions has no successful reply."""


@dataclass
class SimulatedClass:
    """The class of `server.servers[index]`. Every interaction is appended to `replies`."""

    server: FakeDiscordServer
    index: int
    user_ids: range
    upload_directory: Path
    ledger: Ledger
    replies: list[PendingInteraction]
    rng: random.Random
    _serial_numbers: Iterator[int] = field(default_factory=count)
    # An erasure and a query of one student never overlap, so the ledger knows their order.
    _history_locks: dict[int, asyncio.Lock] = field(
        default_factory=lambda: defaultdict(asyncio.Lock)
    )

    @property
    def server_id(self) -> int:
        return self.server.servers[self.index]

    @property
    def lecturer_id(self) -> int:
        return self.user_ids.stop

    async def create_course(self) -> None:
        """Import the packs `lecture` and `essays`, and set the latter as homework."""
        await self.upload_pack("lecture")
        rows = [f"Explain topic {number}.,,open" for number in range(HOMEWORK_QUESTION_COUNT)]
        await self._import_pack("essays", ["question,answer,kind", *rows])
        await self._run_command(
            self.lecturer_id, "homework set", "in 2 weeks", pack="essays", generated=2, attempts=10
        )

    async def send_query(self, command: SlashCommand) -> None:
        user_id = self.rng.choice(self.user_ids)
        async with self._history_locks[user_id]:
            await self.send_query_as(user_id, command)

    async def send_query_as(self, user_id: int, command: SlashCommand) -> None:
        reply = await self.server.run_command(
            user_id, command.name, *command.values, server=self.index
        )
        self.ledger.record_write(("queries", self.server_id, user_id, command.name), reply)
        self._check_reply(reply)

    async def erase_history(self) -> None:
        user_id = self.rng.choice(self.user_ids)
        notice = await self._run_command(user_id, "privacy")
        confirmation = self._check_reply(await self._press_button(user_id, notice, "Erase"))
        async with self._history_locks[user_id]:
            reply = await self._press_button(user_id, confirmation, "Yes")
            self.ledger.record_erasure(self.server_id, user_id, reply)
        self._check_reply(reply)

    async def open_generated_homework(self) -> None:
        number = HOMEWORK_QUESTION_COUNT + self.rng.randint(1, 2)
        await self._run_command(self.rng.choice(self.user_ids), "homework open", question=number)

    async def submit_homework(self) -> None:
        user_id = self.rng.choice(self.user_ids)
        number = self.rng.randint(1, HOMEWORK_QUESTION_COUNT)
        question = await self._run_command(user_id, "homework open", question=number)
        form = self._check_reply(await self._press_button(user_id, question, "your answer"))
        while "custom_id" not in form:  # Discord allows no form after a deferral
            form = self._check_reply(await self._press_button(user_id, form, OPEN_FORM_LABEL))
        answer = f"Essay {next(self._serial_numbers)}"
        reply = await self.server.submit_modal(user_id, form, self.index, answer=answer)
        record = ("homework_submissions", self.server_id, user_id, number, answer)
        self.ledger.record_write(record, reply)
        self._check_reply(reply)

    async def upload_pack(self, name: str | None = None) -> None:
        name = name or f"pack-{next(self._serial_numbers)}"
        rows = [f"Which is item {number}?,{','.join(QUIZ_OPTIONS)},A" for number in range(30)]
        await self._import_pack(name, ["question,A,B,C,answer", *rows])

    async def upload_notes(self) -> None:
        name = f"lecture-{next(self._serial_numbers)}.md"
        lines = [
            f"## Part {number}\n\nPart {number} of {name} is on cosines." for number in range(20)
        ]
        reply = await self._upload_file("notes add", name, lines)
        self.ledger.record_write(("notes", self.server_id, name), reply)
        self._check_reply(reply)

    async def run_quiz(self, quiz_number: int, voting_seconds: float) -> None:
        """Run a quiz in which every student answers each question within `voting_seconds`."""
        panel = await self._run_command(
            self.lecturer_id, "quiz start", "lecture", QUIZ_QUESTION_COUNT
        )
        for position in range(QUIZ_QUESTION_COUNT):
            question = await self._wait_for_question(quiz_number, position)
            async with asyncio.TaskGroup() as tasks:
                for user_id in self.user_ids:
                    delay_seconds = self.rng.uniform(0, voting_seconds)
                    tasks.create_task(
                        self._answer_quiz(user_id, question, (quiz_number, position), delay_seconds)
                    )
            is_last = position == QUIZ_QUESTION_COUNT - 1
            for label in ("Reveal", "Finish" if is_last else "Next"):
                panel = self._check_reply(await self._press_button(self.lecturer_id, panel, label))

    async def _answer_quiz(
        self, user_id: int, question: dict, key: tuple[int, int], delay_seconds: float
    ) -> None:
        await asyncio.sleep(delay_seconds)
        option = self.rng.choice(QUIZ_OPTIONS)
        reply = await self._press_button(user_id, question, option)
        self.ledger.record_write(("quiz_answers", self.server_id, user_id, *key, option), reply)
        self.replies.append(reply)

    async def _wait_for_question(self, quiz_number: int, position: int) -> dict:
        payload = f'quiz answer{{"quiz":{quiz_number},"question":{position + 1},'
        async with asyncio.timeout(POST_TIMEOUT_SECONDS):
            while True:
                for post in self.server.posts.values():
                    if post["channel_id"] == str(self.server_id + 1) and payload in str(post):
                        return post
                await asyncio.sleep(POLL_INTERVAL_SECONDS)

    async def _import_pack(self, name: str, lines: list[str]) -> None:
        reply = await self._upload_file("quiz import", f"{name}.csv", lines)
        self.ledger.record_write(("packs", self.server_id, name), reply)
        self._check_reply(reply)

    async def _upload_file(self, command: str, name: str, lines: list[str]) -> PendingInteraction:
        path = self.upload_directory / str(self.index) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(lines))
        return await self.server.run_command(self.lecturer_id, command, path, server=self.index)

    async def _run_command(self, user_id: int, name: str, /, *values, **named) -> dict:
        reply = await self.server.run_command(user_id, name, *values, server=self.index, **named)
        return self._check_reply(reply)

    async def _press_button(self, user_id: int, message: dict, label: str) -> PendingInteraction:
        return await self.server.press_labelled_button(user_id, message, label, self.index)

    def _check_reply(self, reply: PendingInteraction) -> dict:
        """Record `reply` and return its message, or raise `ActionFailedError`."""
        self.replies.append(reply)
        if not is_successful(reply):
            raise ActionFailedError(reply.text)
        return reply.message
