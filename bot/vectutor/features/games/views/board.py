"""Replies that never contain the secret: boards, the prompt to give up, and the share."""

from collections.abc import Sequence
from typing import Any

from vectutor.core.formatting import format_count, truncate_text
from vectutor.core.reply import Block, Button, Reply, Span, StyledText, Table
from vectutor.core.word_views import describe_mean_cosine
from vectutor.features.games.models import SECRET_RANK, Board, Guess, Round, RoundKind
from vectutor.vectors.table import WordVectors

MAX_BOARD_ROWS = 10
MAX_WORD_WIDTH = 14
MAX_SHARE_SYMBOLS = 60
RECENT_GUESS_COUNT = 5
RULES_MESSAGE = (
    "Find the secret everyday word. Each guess gets its cosine with the secret, and its rank "
    "among the secret's neighbours. Start broad, with animal, food or music, then follow the "
    "highest cosine."
)
RANK_SYMBOLS = {SECRET_RANK: "🎯", 10: "🟥", 100: "🟧", 1000: "🟨"}
"""The symbol for ranks up to each key."""
SHARE_LEGEND = "⬜ far · 🟨 top 1,000 · 🟧 top 100 · 🟥 top 10 · 💡 hint · 🎯 found"


def build_round_button(label: str, command: str, round_: Round, **fields: Any) -> Button:
    """Return a button that runs `command` on `round_`."""
    return Button(label, command, {"round_id": round_.round_id}, **fields)


def describe_counts(board: Board) -> str:
    """State the numbers of guesses and hints."""
    guesses = format_count(board.guess_count, "guess", "guesses")
    return (
        f"{guesses} and {format_count(board.hint_count, 'hint')}" if board.hint_count else guesses
    )


def describe_score(guess: Guess) -> str:
    """State the cosine and rank of `guess`."""
    return f"cosine {guess.score:.3f}, rank {guess.rank:,}"


def describe_streak(board: Board, streak: int) -> list[str]:
    """Return a line about `streak` for a solved daily round, and otherwise none."""
    is_relevant = streak and board.is_solved and board.round.kind is RoundKind.DAILY
    return [f"Streak: {format_count(streak, 'day')}."] if is_relevant else []


def serialize_board(board: Board) -> dict[str, Any]:
    """Convert `board` to `--json` keys."""
    return {
        "round": board.round.kind.value,
        "day": board.round.day.isoformat(),
        "guess_count": board.guess_count,
        "hint_count": board.hint_count,
        "solved": board.is_solved,
        "results": [
            {"word": guess.word, "score": guess.score, "rank": guess.rank, "hint": guess.is_hint}
            for guess in board.ranked_guesses[:MAX_BOARD_ROWS]
        ],
    }


def render_board(
    board: Board, vectors: WordVectors, latest: Guess | None, *, is_new: bool, has_controls: bool
) -> Reply:
    """Render a running round for one user. `has_controls` adds the hint and give-up buttons."""
    round_ = board.round
    body: list[Block] = []
    if latest:
        prefix = "Hint: " if latest.is_hint else "" if is_new else "Already on the board: "
        line: list[str | Span] = [prefix, Span(latest.word), f": {describe_score(latest)}."]
        if is_new and len(board.guesses) > 1 and board.improvements[-1] == latest:
            line.append(" The nearest so far.")
        body.append(StyledText(line))
    body += _render_guesses(board, latest)
    buttons = [_build_guess_button(round_)]
    if has_controls:
        buttons += [
            build_round_button("Hint", "guess-hint", round_),
            build_round_button(
                "End the round" if round_.is_shared else "Give up", "guess-give-up", round_
            ),
        ]
    if round_.is_shared:
        body.append("Everyone in the channel sees these guesses, without names.")
    if round_.kind is not RoundKind.DAILY:
        buttons.append(Button("Daily word", "guess", {"round": "daily"}))
    footnotes = _build_footnotes(vectors)
    return Reply(round_.title, body, footnotes, serialize_board(board), buttons=buttons)


def render_shared_board(board: Board, vectors: WordVectors) -> Reply:
    """Render a running class round for its channel."""
    body = _render_guesses(board, latest=None)
    if recent_guesses := board.guesses[: -RECENT_GUESS_COUNT - 1 : -1]:
        body.append(f"Latest: {', '.join(guess.word for guess in recent_guesses)}.")
    body.append("One board for everyone: press Guess, or use /guess in this channel.")
    buttons = [
        _build_guess_button(board.round),
        build_round_button("Hint (staff)", "guess-hint", board.round),
        build_round_button("End (staff)", "guess-give-up", board.round),
    ]
    footnotes = _build_footnotes(vectors)
    return Reply(board.round.title, body, footnotes, model=vectors.name, buttons=buttons)


def render_give_up_prompt(round_: Round) -> Reply:
    """Ask for confirmation, since a mistaken tap would end a streak."""
    consequence = {
        RoundKind.DAILY: "This shows the word to you alone, and the day adds nothing to a streak.",
        RoundKind.EXTRA: "This shows the word to you alone.",
        RoundKind.CLASS: "This ends the round, and shows the word to the whole channel.",
    }[round_.kind]
    options = {"round_id": round_.round_id, "confirm": True}
    buttons = [
        build_round_button("Keep playing", "guess-board", round_, style="primary"),
        Button("Reveal the word", "guess-give-up", options, style="danger"),
    ]
    return Reply("Reveal the word?", [consequence], buttons=buttons, edits_message=True)


def render_share(board: Board, streak: int) -> Reply:
    """Render a finished round with one symbol for each guess, and no word or cosine."""
    symbols = "".join(map(_get_symbol, board.guesses[-MAX_SHARE_SYMBOLS:]))
    if len(board.guesses) > MAX_SHARE_SYMBOLS:
        symbols = f"…{symbols}"
    result = f"{'Found with' if board.is_solved else 'Gave up after'} {describe_counts(board)}."
    body = [result, symbols, *describe_streak(board, streak), "Play with /guess."]
    return Reply(board.round.title, body, [SHARE_LEGEND])


def _build_guess_button(round_: Round) -> Button:
    return build_round_button("Guess", "guess-word", round_, modal_fields=["word"], style="primary")


def _build_footnotes(vectors: WordVectors) -> list[str]:
    return [
        f"Rank 1 is the secret's nearest neighbour, of {len(vectors) - 1:,}. "
        f"{describe_mean_cosine(vectors)} This earns no marks."
    ]


def _render_guesses(board: Board, latest: Guess | None) -> list[Block]:
    if not board.guesses:
        return [RULES_MESSAGE]
    summary = f"{describe_counts(board)} so far."
    best_guesses = board.ranked_guesses[:MAX_BOARD_ROWS]
    if len(board.guesses) > MAX_BOARD_ROWS:
        summary += f" These are the best {MAX_BOARD_ROWS}."
    if any(guess.is_hint for guess in best_guesses):
        summary += " * marks a hint."
    return [_build_table(best_guesses, latest), summary]


def _build_table(guesses: Sequence[Guess], latest: Guess | None) -> Table:
    rows = [
        [
            truncate_text(guess.word, MAX_WORD_WIDTH) + ("*" if guess.is_hint else ""),
            f"{guess.score:.3f}",
            f"{guess.rank:,}",
            "<" if latest and guess.word == latest.word else "",
        ]
        for guess in guesses
    ]
    return Table(["word", "cos", "rank", ""], rows, "<>>")


def _get_symbol(guess: Guess) -> str:
    if guess.is_hint:
        return "💡"
    return next((symbol for rank, symbol in RANK_SYMBOLS.items() if guess.rank <= rank), "⬜")
