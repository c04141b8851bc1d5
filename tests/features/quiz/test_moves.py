from dataclasses import replace
from datetime import UTC, datetime

import pytest

from vectutor.features.catalog import REGISTRY
from vectutor.features.quiz.moves import MOVES, list_available_moves, list_public_moves
from vectutor.features.quiz.state import QuizPhase, create_initial_state

NOW = datetime(2027, 1, 1, tzinfo=UTC)
INITIAL_STATE = create_initial_state((60, 20), NOW, unattended=False)


@pytest.mark.parametrize(
    ("phase", "vote", "public_names", "panel_only_names"),
    [
        (QuizPhase.OPEN, 1, "close reveal", "pause extend revote skip stop"),
        (QuizPhase.OPEN, 2, "close reveal", "pause extend skip stop"),
        (QuizPhase.PAUSED, 1, "resume", "close reveal extend skip stop"),
        (QuizPhase.CLOSED, 1, "reveal revote", "extend skip stop"),
        (QuizPhase.CLOSED, 2, "reveal", "extend skip stop"),
        (QuizPhase.REVEALED, 1, "next", "void stop"),
        (QuizPhase.ENDED, 1, "", ""),
    ],
)
def test_phase_offers_valid_moves_in_order(phase, vote, public_names, panel_only_names):
    state = replace(INITIAL_STATE, phase=phase, vote=vote)
    moves = list_available_moves(state)
    assert [move.name for move in list_public_moves(state)] == public_names.split()
    assert [move.name for move in moves] == public_names.split() + panel_only_names.split()
    assert all(move.transition(state, NOW) != state for move in moves if move.transition)


@pytest.mark.parametrize("name", MOVES)
def test_move_is_terminal_command_but_not_slash_command(name):
    command = REGISTRY.commands[f"quiz {name}"]
    assert not command.hidden
    assert not command.is_slash
