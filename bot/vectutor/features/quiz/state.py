"""The state machine of a live quiz. Transitions are pure functions of the state and the time."""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any, Self

from vectutor.errors import InvalidStateError

REVEAL_DURATION = timedelta(seconds=20)  # How long an unattended quiz shows each solution.
IDLE_TIMEOUT = timedelta(hours=12)
TICK_INTERVAL = timedelta(seconds=1)  # How often a running timer records a heartbeat.
OUTAGE_THRESHOLD = 3 * TICK_INTERVAL
DEFAULT_EXTENSION_SECONDS = 30

Transition = Callable[["QuizState", datetime], "QuizState"]


class QuizPhase(StrEnum):
    """The phase of the current question, or ENDED after the last one."""

    OPEN = "open"
    PAUSED = "paused"
    CLOSED = "closed"
    """Voting has finished, and the answer key is still hidden."""
    REVEALED = "revealed"
    ENDED = "ended"


class HoldReason(StrEnum):
    """Why the bot, as opposed to staff, stopped the timer."""

    INTERRUPTED = "interrupted"
    """Staff asked another question in the channel."""
    FORBIDDEN = "forbidden"
    """The bot lacks the permission to post."""
    UNDELIVERED = "undelivered"
    """Posting failed with a transient error. The timer restarts when a retry succeeds."""


VOTING_PHASES = (QuizPhase.OPEN, QuizPhase.PAUSED)
UNREVEALED_PHASES = (*VOTING_PHASES, QuizPhase.CLOSED)


@dataclass(frozen=True)
class QuizState:
    """The progress and timer of a quiz."""

    seconds: tuple[int, ...]
    """The time limit of each question."""
    unattended: bool
    """Whether the timer reveals each answer and advances without staff."""
    position: int
    """The index of the current question."""
    vote: int
    """The voting round of the current question: 1 or 2."""
    phase: QuizPhase
    due_at: datetime
    """The deadline at which `apply_deadline` next changes the state."""
    seconds_left: float = 0
    """The remaining voting time while paused."""
    hold: HoldReason | None = None

    @property
    def is_voting(self) -> bool:
        """Whether the current question accepts answers."""
        return self.phase in VOTING_PHASES

    @property
    def question_count(self) -> int:
        """The number of questions in the quiz."""
        return len(self.seconds)

    @property
    def is_last_question(self) -> bool:
        """Whether no question follows the current one."""
        return self.position == self.question_count - 1

    def to_row(self) -> dict[str, Any]:
        """Serialize to columns of `quizzes`."""
        return {
            "seconds": self.seconds,
            "unattended": self.unattended,
            "position": self.position,
            "vote": self.vote,
            "phase": self.phase,
            "due_at": self.due_at,
            "seconds_left": self.seconds_left,
            "hold": self.hold,
        }

    @classmethod
    def from_row(cls, row: Mapping[Any, Any]) -> Self:
        """Deserialize from columns of `quizzes`."""
        return cls(
            seconds=tuple(row["seconds"]),
            unattended=row["unattended"],
            position=row["position"],
            vote=row["vote"],
            phase=QuizPhase(row["phase"]),
            due_at=row["due_at"],
            seconds_left=row["seconds_left"],
            hold=HoldReason(row["hold"]) if row["hold"] else None,
        )


def create_initial_state(seconds: tuple[int, ...], now: datetime, *, unattended: bool) -> QuizState:
    """Return the state in which the first question opens. `seconds` holds each time limit."""
    state = QuizState(seconds, unattended, position=0, vote=1, phase=QuizPhase.OPEN, due_at=now)
    return _open_voting(state, now)


def pause_voting(state: QuizState, now: datetime) -> QuizState:
    """Stop the timer and store the remaining time."""
    _require_phase(state, [QuizPhase.OPEN], "paused")
    seconds_left = max(0.0, (state.due_at - now).total_seconds())
    return replace(_wait_for_staff(state, QuizPhase.PAUSED, now), seconds_left=seconds_left)


def resume_voting(state: QuizState, now: datetime) -> QuizState:
    """Restart the timer with the time that remained at the pause."""
    _require_phase(state, [QuizPhase.PAUSED], "resumed")
    due_at = now + timedelta(seconds=state.seconds_left)
    return replace(state, phase=QuizPhase.OPEN, due_at=due_at, hold=None)


def hold_timer(state: QuizState, now: datetime, reason: HoldReason) -> QuizState:
    """Stop a countdown because of `reason`, or replace the reason of an existing hold."""
    if not is_counting_down(state):
        return replace(state, hold=reason) if state.hold else state
    if state.phase is QuizPhase.OPEN:
        return replace(pause_voting(state, now), hold=reason)
    return replace(_wait_for_staff(state, state.phase, now), hold=reason)


def release_undelivered_hold(state: QuizState, now: datetime) -> QuizState:
    """Restart a countdown that `HoldReason.UNDELIVERED` stopped."""
    if state.hold is not HoldReason.UNDELIVERED:
        return state
    if state.phase is QuizPhase.PAUSED:
        return resume_voting(state, now)
    return replace(state, due_at=now + REVEAL_DURATION, hold=None)


def extend_voting(
    state: QuizState, now: datetime, seconds: int = DEFAULT_EXTENSION_SECONDS
) -> QuizState:
    """Add `seconds` of voting time, reopening the question if it is closed."""
    _require_phase(state, UNREVEALED_PHASES, "extended")
    if state.phase is QuizPhase.PAUSED:
        return replace(state, seconds_left=state.seconds_left + seconds)
    start = max(now, state.due_at) if state.phase is QuizPhase.OPEN else now
    return replace(state, phase=QuizPhase.OPEN, due_at=start + timedelta(seconds=seconds))


def close_voting(state: QuizState, now: datetime) -> QuizState:
    """Stop accepting answers, without revealing the answer key."""
    _require_phase(state, VOTING_PHASES, "closed")
    return _wait_for_staff(state, QuizPhase.CLOSED, now)


def start_second_vote(state: QuizState, now: datetime) -> QuizState:
    """Open the second voting round, with the full time limit."""
    _require_phase(state, UNREVEALED_PHASES, "voted on again")
    if state.vote > 1:
        raise InvalidStateError(
            "This question has had its second vote. Extend it, or reveal the answer."
        )
    return _open_voting(replace(state, vote=2), now)


def reveal_answer(state: QuizState, now: datetime) -> QuizState:
    """End voting and reveal the answer key."""
    _require_phase(state, UNREVEALED_PHASES, "revealed")
    timeout = REVEAL_DURATION if state.unattended else IDLE_TIMEOUT
    return replace(state, phase=QuizPhase.REVEALED, due_at=now + timeout, hold=None)


def advance_question(state: QuizState, now: datetime) -> QuizState:
    """Advance from a revealed question."""
    _require_phase(state, [QuizPhase.REVEALED], "followed by the next one")
    return skip_question(state, now)


def skip_question(state: QuizState, now: datetime) -> QuizState:
    """Open the next question from any phase, or end the quiz after the last question."""
    if state.is_last_question:
        return stop_quiz(state, now)
    return _open_voting(replace(state, position=state.position + 1, vote=1), now)


def stop_quiz(state: QuizState, now: datetime) -> QuizState:
    """End the quiz."""
    return replace(state, phase=QuizPhase.ENDED, due_at=now, hold=None)


def apply_deadline(state: QuizState, now: datetime) -> QuizState:
    """Apply the timer's transition if `due_at` has passed. Idempotent for one value of `now`."""
    if state.phase is QuizPhase.ENDED or now < state.due_at:
        return state
    if state.phase is QuizPhase.OPEN:
        return reveal_answer(state, now) if state.unattended else close_voting(state, now)
    if is_counting_down(state):
        return advance_question(state, now)
    return stop_quiz(state, now)


def is_counting_down(state: QuizState) -> bool:
    """Return whether `due_at` is a deadline that students see, as opposed to the idle timeout."""
    if state.phase is QuizPhase.REVEALED:
        return state.unattended and not state.hold
    return state.phase is QuizPhase.OPEN


def recover_from_outage(state: QuizState, last_seen: datetime, now: datetime) -> QuizState:
    """Postpone the deadline by the downtime since `last_seen`, during which nobody could answer."""
    downtime = now - last_seen
    return state if downtime < OUTAGE_THRESHOLD else postpone_deadline(state, downtime)


def postpone_deadline(state: QuizState, delay: timedelta) -> QuizState:
    """Add `delay` to a running countdown."""
    return replace(state, due_at=state.due_at + delay) if is_counting_down(state) else state


def _open_voting(state: QuizState, now: datetime) -> QuizState:
    time_limit = timedelta(seconds=state.seconds[state.position])
    return replace(state, phase=QuizPhase.OPEN, due_at=now + time_limit, hold=None)


def _wait_for_staff(state: QuizState, phase: QuizPhase, now: datetime) -> QuizState:
    return replace(state, phase=phase, due_at=now + IDLE_TIMEOUT, hold=None)


def _require_phase(state: QuizState, phases: Container[QuizPhase], participle: str) -> None:
    """Reject a transition, which `participle` names in the message, outside `phases`."""
    if state.phase not in phases:
        raise InvalidStateError(
            f"The question is {state.phase}, so it cannot be {participle} now. "
            "/quiz status has the controls that apply."
        )
