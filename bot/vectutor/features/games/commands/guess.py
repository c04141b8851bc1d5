"""/guess and its buttons. No reply is public, and the query log gets no word, so none spoils."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Annotated, Literal

from vectutor.core.command import Access, Command, FollowUp, define_command
from vectutor.core.options import Option
from vectutor.core.reply import Reply, SharedMessage, SharedMessageState
from vectutor.core.request import Request
from vectutor.errors import InvalidOptionError, InvalidStateError, LimitExceededError
from vectutor.features.games.models import SECRET_RANK, Board, Guess, Round, RoundKind
from vectutor.features.games.repository import rounds as repository
from vectutor.features.games.rounds import get_streak, load_round, open_secret, select_round
from vectutor.features.games.secret_word import SecretWord
from vectutor.features.games.views.board import (
    render_board,
    render_give_up_prompt,
    render_share,
    render_shared_board,
)
from vectutor.features.games.views.ending import render_ending
from vectutor.vectors.word_parsing import parse_word

MAX_WORD_LENGTH = 60
MAX_STUDENT_GUESSES = 500
MAX_CLASS_GUESSES = 3000

WORD_OPTION = Option("Your guess: one word", max_length=MAX_WORD_LENGTH, positional=True)
RoundIdOption = Annotated[int, Option("Which round", minimum=0)]


def _define_button_command(button: str, help: str) -> Callable[[Callable[..., Reply]], Command]:
    follow_up = FollowUp("guess", button)
    return define_command(
        f"guess-{button}", help, hidden=True, logs_usage=True, follow_up=follow_up
    )


@define_command("guess", "Find today's secret word from its cosines", logs_usage=True)
def guess_word(
    request: Request,
    word: Annotated[str | None, WORD_OPTION] = None,
    round: Annotated[
        Literal["daily", "extra", "class"] | None,
        Option("Today's word, an extra one, or one board for the channel (staff start it)"),
    ] = None,
) -> Reply:
    """Score `word` in the caller's current round, or show its board."""
    round_ = select_round(request, RoundKind(round) if round else None)
    if word:
        return _submit_word(request, round_, word)
    return _attach_shared_message(_render_state(request, _load_board(request, round_)), round_)


@_define_button_command("word", "Guess the secret word")
def guess_in_round(
    request: Request, word: Annotated[str, WORD_OPTION], round_id: RoundIdOption
) -> Reply:
    """Score `word` in the round of the board whose button was pressed."""
    return _submit_word(request, load_round(request, round_id), word)


@_define_button_command("board", "Show the board")
def show_board(request: Request, round_id: RoundIdOption) -> Reply:
    """Show the caller's board in round `round_id`."""
    return _render_state(request, _load_board(request, load_round(request, round_id)))


@_define_button_command("hint", "Get a nearer word")
def add_hint(request: Request, round_id: RoundIdOption) -> Reply:
    """Add a word that is nearer than the best guess."""
    round_ = _load_controlled_round(request, round_id)
    secret = open_secret(request, round_)
    return _add_guess(request, round_, secret.select_hint(_load_board(request, round_)))


@_define_button_command("give-up", "End the round")
def give_up_round(
    request: Request,
    round_id: RoundIdOption,
    *,
    confirm: Annotated[bool, Option("Reveal the word")] = False,
) -> Reply:
    """Ask for confirmation, then end the round and reveal its secret."""
    round_ = _load_controlled_round(request, round_id)
    with request.database.write() as connection:
        board = repository.load_board(connection, round_, request.user_id)
        if not board.has_ended:
            if not confirm:
                return render_give_up_prompt(round_)
            repository.end_board(connection, board, request.user_id, request.sent_at)
    return _attach_shared_message(_render_state(request, replace(board, has_ended=True)), round_)


@define_command(
    "guess-share",
    "Show a result without its words",
    hidden=True,
    logged=True,
    follow_up=FollowUp("guess", "share"),
)
def share_result(request: Request, round_id: RoundIdOption) -> Reply:
    """Summarize a finished round in a reply that is safe to share."""
    board = _load_board(request, load_round(request, round_id))
    if not board.has_ended:
        raise InvalidStateError("Finish the round before you share it. /guess shows your board.")
    return render_share(board, get_streak(request))


def _load_board(request: Request, round_: Round) -> Board:
    with request.database.read() as connection:
        return repository.load_board(connection, round_, request.user_id)


def _load_controlled_round(request: Request, round_id: int) -> Round:
    """Load a round in which the caller may take a hint or give up."""
    round_ = load_round(request, round_id)
    if round_.is_shared:
        request.require_access(Access.STAFF)
    return round_


def _submit_word(request: Request, round_: Round, text: str) -> Reply:
    secret = open_secret(request, round_)
    return _add_guess(request, round_, secret.score_word(_parse_guess(text, secret)))


def _parse_guess(text: str, secret: SecretWord) -> str:
    vocabulary = secret.vectors.vocabulary
    if len(text.split()) > 1 and not vocabulary.find(text.strip()):
        raise InvalidOptionError("Guess one word at a time. That did not count as a guess.")
    word = parse_word(text, vocabulary)
    # The secret itself stays guessable if staff mask it during its round.
    if secret.word_filter.has_masked_word(word) and word != secret.word:
        raise InvalidOptionError("This class hides that word. It did not count as a guess.")
    return word


def _add_guess(request: Request, round_: Round, guess: Guess) -> Reply:
    """Store `guess` unless it is a repeat or the round has ended, and render the board."""
    max_guesses = MAX_CLASS_GUESSES if round_.is_shared else MAX_STUDENT_GUESSES
    with request.database.write() as connection:
        board = repository.load_board(connection, round_, request.user_id)
        is_new = not board.has_ended and not board.find_guess(guess.word)
        if is_new:
            if len(board.guesses) >= max_guesses:
                raise LimitExceededError(
                    f"This board has reached its limit of {max_guesses:,} guesses. "
                    "Giving up reveals the word."
                )
            repository.insert_guess(connection, board, request.user_id, guess, request.sent_at)
            board = Board(round_, [*board.guesses, guess], has_ended=guess.rank == SECRET_RANK)
            if board.has_ended:
                repository.end_board(connection, board, request.user_id, request.sent_at)
    reply = _render_state(request, board, guess, is_new=is_new)
    return _attach_shared_message(reply, round_) if is_new else reply


def _render_state(
    request: Request, board: Board, latest: Guess | None = None, *, is_new: bool = False
) -> Reply:
    """Render the caller's private view of `board`, after the guess `latest`."""
    secret = open_secret(request, board.round)
    if board.has_ended:
        late_guess = None if is_new else latest
        reply = render_ending(board, secret, get_streak(request), late_guess)
    else:
        has_controls = not board.round.is_shared or request.has_access(Access.STAFF)
        reply = render_board(
            board, secret.vectors, latest, is_new=is_new, has_controls=has_controls
        )
    if board.round.is_shared and board.has_ended:
        reply = replace(reply, chart=None if latest else reply.chart)  # the channel gets the map
    data = {
        **({"word": latest.word, "rank": latest.rank, "score": latest.score} if latest else {}),
        **reply.data,
    }
    return replace(reply, data=data, edits_message=True)


def _attach_shared_message(reply: Reply, round_: Round) -> Reply:
    if not round_.is_shared:
        return reply
    message = SharedMessage(
        f"guess {round_.round_id}",
        partial(_load_shared_state, round_.round_id),
        partial(_save_message_id, round_),
    )
    return replace(reply, shared_message=message)


def _load_shared_state(round_id: int, request: Request) -> SharedMessageState:
    round_ = load_round(request, round_id)
    board = _load_board(request, round_)
    secret = open_secret(request, round_)
    if board.has_ended:
        reply = render_ending(board, secret)
    else:
        reply = render_shared_board(board, secret.vectors)
    return SharedMessageState(reply, round_.channel_id or 0, round_.message_id)


def _save_message_id(round_: Round, request: Request, message_id: int) -> None:
    with request.database.write() as connection:
        repository.save_message_id(connection, round_, message_id)
