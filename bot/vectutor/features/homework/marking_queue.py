"""Selects and reserves the next answers for one marker."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from vectutor.core.reply import OptionValue
from vectutor.core.request import Request
from vectutor.db import Connection
from vectutor.errors import Mistake
from vectutor.features.homework.answer_similarity import (
    Wording,
    embed_answers,
    get_free_text,
    group_by_wording,
    select_similar_wordings,
)
from vectutor.features.homework.models import Assignment
from vectutor.features.homework.repository.reservations import (
    WaitingSubmission,
    expire_reservations,
    list_waiting_submissions,
    load_reservations,
    reserve_submissions,
)
from vectutor.features.homework.repository.submissions import (
    IS_BY_STUDENT,
    IS_LAST_ATTEMPT,
    list_attempts,
)
from vectutor.features.homework.submissions import Submission
from vectutor.features.roster.options import Section
from vectutor.vectors.arrays import Float32Array


@dataclass(frozen=True)
class MarkingBatch:
    """The answers that are reserved for one decision."""

    id: str
    wordings: Sequence[Wording]
    item_submissions: Sequence[Submission]
    """Every counted submission to the same item, marked or not."""


@dataclass(frozen=True)
class QueuePosition:
    """What a marker is shown next."""

    waiting_count: int
    batch: MarkingBatch | None
    """None if every waiting answer is reserved by another marker."""


@dataclass(frozen=True)
class MarkingQueue:
    """The unmarked answers to `assignment`, optionally of one item and one section."""

    request: Request
    assignment: Assignment
    item_number: int | None = None
    section: Section | None = None

    @property
    def filter_options(self) -> dict[str, OptionValue]:
        """The options with which a button keeps this queue's filters."""
        options = {"question": self.item_number, "section": self.section and self.section.name}
        return {name: value for name, value in options.items() if value}

    def reserve_next_batch(self, preferred_receipts: Collection[str] = ()) -> QueuePosition:
        """Replace the caller's reservation with the next batch, or with `preferred_receipts`."""
        request = self.request
        item_submissions: list[Submission] = []
        embeddings: Mapping[str, Float32Array] = {}
        while True:
            with request.database.write() as connection:
                waiting = self._list_waiting(connection)
                candidates = self._select_candidates(connection, waiting, preferred_receipts)
                by_receipt = {submission.receipt: submission for submission in item_submissions}
                loaded = [
                    by_receipt[row.receipt] for row in candidates if row.receipt in by_receipt
                ]
                if loaded or not candidates:
                    expire_reservations(connection, request.server_id, request.user_id, request.now)
                    if not loaded:
                        return QueuePosition(len(waiting), None)
                    wordings = group_by_wording(loaded)
                    if loaded[0].receipt not in preferred_receipts:
                        wordings = select_similar_wordings(wordings, embeddings)
                    members = [submission for wording in wordings for submission in wording]
                    batch_id = reserve_submissions(
                        connection, request.user_id, members, request.now
                    )
                    batch = MarkingBatch(batch_id, wordings, item_submissions)
                    return QueuePosition(len(waiting), batch)
            # Encoding must not hold the write lock, so the candidates are then selected again.
            item_submissions = self._load_item_submissions(candidates[0].item_number)
            embeddings = self._embed_unmarked_answers(item_submissions)

    def _list_waiting(self, connection: Connection) -> list[WaitingSubmission]:
        filters = self.assignment.key | ({"number": self.item_number} if self.item_number else {})
        waiting = list_waiting_submissions(connection, **filters)
        return [row for row in waiting if not self.section or row.user_id in self.section.user_ids]

    def _select_candidates(
        self,
        connection: Connection,
        waiting: Sequence[WaitingSubmission],
        preferred_receipts: Collection[str],
    ) -> list[WaitingSubmission]:
        """Return the unreserved answers to the first item, among those skipped least often."""
        request = self.request
        reserved_receipts, skip_counts = load_reservations(
            connection, request.server_id, request.user_id, request.now
        )
        available = [row for row in waiting if row.receipt not in reserved_receipts]
        if preferred := [row for row in available if row.receipt in preferred_receipts]:
            return preferred
        ranks = {row: (skip_counts[row.receipt], row.item_number) for row in available}
        first_rank = min(ranks.values(), default=None)
        return [row for row, rank in ranks.items() if rank == first_rank]

    def _load_item_submissions(self, item_number: int) -> list[Submission]:
        key = self.assignment.key
        with self.request.database.read() as connection:
            return list_attempts(
                connection, IS_BY_STUDENT, IS_LAST_ATTEMPT, **key, number=item_number
            )

    def _embed_unmarked_answers(self, submissions: Sequence[Submission]) -> dict[str, Float32Array]:
        unmarked = [entry for entry in submissions if entry.mark is None and get_free_text(entry)]
        if len(unmarked) < 2:
            return {}
        try:
            encoder = self.request.app.encoders.open_encoder(self.request.class_settings.encoder)
        except Mistake:  # without an encoder, only answers with one wording are grouped
            return {}
        return embed_answers(encoder, unmarked)
