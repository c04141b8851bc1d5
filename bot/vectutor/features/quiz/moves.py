"""The table of moves: the staff operations on a running quiz."""

from collections.abc import Container
from dataclasses import dataclass

from vectutor.features.quiz.state import (
    DEFAULT_EXTENSION_SECONDS,
    UNREVEALED_PHASES,
    VOTING_PHASES,
    QuizPhase,
    QuizState,
    Transition,
    advance_question,
    close_voting,
    extend_voting,
    pause_voting,
    resume_voting,
    reveal_answer,
    skip_question,
    start_second_vote,
    stop_quiz,
)


@dataclass(frozen=True)
class Move:
    """One operation, offered as a button, and in the terminal also as the command `quiz NAME`."""

    name: str
    """Stored in the `custom_id` of posted buttons, so it must not change."""
    label: str
    description: str
    transition: Transition | None
    """None if the move voids the question, which changes marks and not the state."""
    phases: Container[QuizPhase]
    """The phases in which the control panel has the button."""
    public_phases: Container[QuizPhase] = ()
    """The phases in which the channel message has it too."""
    last_question_label: str | None = None
    requires_first_vote: bool = False
    ends_quiz: bool = False
    applies_to_collections: bool = True

    def is_available(self, state: QuizState) -> bool:
        """Return whether the button is offered in `state`."""
        return state.phase in self.phases and (state.vote == 1 or not self.requires_first_vote)

    def get_label(self, state: QuizState) -> str:
        """Return the button's label in `state`."""
        if state.is_last_question and self.last_question_label:
            return self.last_question_label
        return self.label


_MOVES_IN_BUTTON_ORDER = (
    Move(
        name="close",
        label="Close voting",
        description="Close the voting, and keep the answer secret for now",
        transition=close_voting,
        phases=VOTING_PHASES,
        public_phases=[QuizPhase.OPEN],
    ),
    Move(
        name="reveal",
        label="Reveal",
        description="Show the class's votes and the right answer",
        transition=reveal_answer,
        applies_to_collections=False,
        phases=UNREVEALED_PHASES,
        public_phases=[QuizPhase.OPEN, QuizPhase.CLOSED],
    ),
    Move(
        name="pause",
        label="Pause",
        description="Stop the clock",
        transition=pause_voting,
        phases=[QuizPhase.OPEN],
    ),
    Move(
        name="resume",
        label="Resume",
        description="Start the clock again",
        transition=resume_voting,
        phases=[QuizPhase.PAUSED],
        public_phases=[QuizPhase.PAUSED],
    ),
    Move(
        name="extend",
        label=f"{DEFAULT_EXTENSION_SECONDS} s more",
        description="Add time, or open a closed question again",
        transition=extend_voting,
        phases=UNREVEALED_PHASES,
    ),
    Move(
        name="revote",
        label="Discuss and vote again",
        description="Ask for a second vote, after discussion",
        transition=start_second_vote,
        applies_to_collections=False,
        phases=[QuizPhase.OPEN, QuizPhase.CLOSED],
        public_phases=[QuizPhase.CLOSED],
        requires_first_vote=True,
    ),
    Move(
        name="next",
        label="Next question",
        description="Go on to the next question",
        transition=advance_question,
        phases=[QuizPhase.REVEALED],
        public_phases=[QuizPhase.REVEALED],
        last_question_label="Finish",
    ),
    Move(
        name="void",
        label="Void",
        description="Take a question out of everyone's marks",
        transition=None,
        applies_to_collections=False,
        phases=[QuizPhase.REVEALED],
    ),
    Move(
        name="skip",
        label="Skip",
        description="Leave this question unrevealed and uncounted, and go on",
        transition=skip_question,
        applies_to_collections=False,
        phases=UNREVEALED_PHASES,
    ),
    Move(
        name="stop",
        label="Stop the quiz",
        description="End the quiz. A question that has answers is revealed, and counts",
        transition=stop_quiz,
        phases=[*UNREVEALED_PHASES, QuizPhase.REVEALED],
        ends_quiz=True,
    ),
)
MOVES = {move.name: move for move in _MOVES_IN_BUTTON_ORDER}


def list_available_moves(state: QuizState) -> list[Move]:
    """Return the moves of the control panel, with the public moves first."""
    moves = [move for move in MOVES.values() if move.is_available(state)]
    return sorted(moves, key=lambda move: state.phase not in move.public_phases)


def list_public_moves(state: QuizState) -> list[Move]:
    """Return the moves of the channel message."""
    return [move for move in list_available_moves(state) if state.phase in move.public_phases]
