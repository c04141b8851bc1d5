from datetime import UTC, datetime, timedelta

import pytest

from vectutor.errors import InvalidStateError
from vectutor.features.quiz.state import (
    QuizPhase,
    apply_deadline,
    close_voting,
    create_initial_state,
    extend_voting,
    pause_voting,
    recover_from_outage,
    resume_voting,
    reveal_answer,
    skip_question,
    start_second_vote,
)


def make_time(seconds):
    return datetime(2027, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)


OPEN_STATE = create_initial_state((60, 20), make_time(0), unattended=False)


def test_deadline_closes_question_without_revealing_it():
    assert apply_deadline(OPEN_STATE, make_time(59)) == OPEN_STATE
    closed = apply_deadline(OPEN_STATE, make_time(60))
    assert closed.phase is QuizPhase.CLOSED
    assert apply_deadline(closed, make_time(3600)) == closed
    assert apply_deadline(closed, make_time(13 * 3600)).phase is QuizPhase.ENDED


def test_unattended_quiz_advances_at_each_deadline():
    state = create_initial_state((60, 20), make_time(0), unattended=True)
    history = []
    while state.phase is not QuizPhase.ENDED:
        history.append((state.position, state.phase, state.due_at))
        state = apply_deadline(state, state.due_at)
    assert history == [
        (0, QuizPhase.OPEN, make_time(60)),
        (0, QuizPhase.REVEALED, make_time(80)),
        (1, QuizPhase.OPEN, make_time(100)),
        (1, QuizPhase.REVEALED, make_time(120)),
    ]


def test_resume_restores_remaining_and_extended_time():
    paused = extend_voting(pause_voting(OPEN_STATE, make_time(45)), make_time(50), seconds=10)
    now = make_time(500)
    assert resume_voting(apply_deadline(paused, now), now).due_at == make_time(525)


def test_extend_postpones_deadline_or_reopens_question():
    assert extend_voting(OPEN_STATE, make_time(10)).due_at == make_time(90)
    closed = close_voting(OPEN_STATE, make_time(5))
    assert extend_voting(closed, make_time(100)).due_at == make_time(130)


def test_outage_postpones_deadline():
    recovered = recover_from_outage(OPEN_STATE, last_seen=make_time(20), now=make_time(500))
    assert recovered.due_at == make_time(540)


def test_second_vote_has_full_time_limit_and_applies_to_one_question():
    state = start_second_vote(close_voting(OPEN_STATE, make_time(60)), make_time(200))
    assert (state.vote, state.phase, state.due_at) == (2, QuizPhase.OPEN, make_time(260))
    assert skip_question(state, make_time(201)).vote == 1


@pytest.mark.parametrize("transition", [start_second_vote, reveal_answer])
def test_second_vote_is_rejected_after(transition):
    state = transition(OPEN_STATE, make_time(1))
    with pytest.raises(InvalidStateError):
        start_second_vote(state, make_time(300))
