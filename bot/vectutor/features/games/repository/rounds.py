"""Storage of rounds, each student's games, and guesses."""

from collections.abc import Sequence
from datetime import date, datetime, tzinfo
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, bindparam, func, select

from vectutor.db.schema import upsert_rows
from vectutor.features.games.models import Board, Guess, Round, RoundKind
from vectutor.features.games.tables import guess_games, guess_rounds, guesses


def _match_parameters(table: Table, *names: str) -> list[ColumnElement[bool]]:
    return [table.c[name] == bindparam(name) for name in names]


def _match_round(table: Table) -> ColumnElement[bool]:
    is_same_class = table.c.server_id == guess_rounds.c.server_id
    return is_same_class & (table.c.round_id == guess_rounds.c.round_id)


# Every guess runs these statements, and building one costs more than executing it.
_ROUND_QUERY = select(guess_rounds).where(*_match_parameters(guess_rounds, "server_id", "round_id"))
_DAY_ROUNDS_QUERY = (
    select(guess_rounds)
    .where(*_match_parameters(guess_rounds, "server_id", "day"))
    .order_by(guess_rounds.c.number)
)
_GAME_QUERY = select(guess_games.c.ended_at).where(
    *_match_parameters(guess_games, "server_id", "user_id", "round_id")
)
_CLASS_GUESSES_QUERY = (
    select(guesses.c.word, guesses.c.score, guesses.c.rank, guesses.c.is_hint)
    .where(*_match_parameters(guesses, "server_id", "round_id"))
    .order_by(guesses.c.at, guesses.c.number)
)
_STUDENT_GUESSES_QUERY = _CLASS_GUESSES_QUERY.where(*_match_parameters(guesses, "user_id"))
_GUESS_INSERT = guesses.insert()


def insert_round(connection: Connection, round_: Round) -> None:
    """Store a new round."""
    connection.execute(guess_rounds.insert(), round_.to_row())


def find_round(connection: Connection, server_id: int, round_id: int) -> Round | None:
    """Return the class's round `round_id`, or None if it does not exist."""
    key = {"server_id": server_id, "round_id": round_id}
    row = connection.execute(_ROUND_QUERY, key).mappings().first()
    return Round.from_row(row) if row else None


def list_rounds(connection: Connection, server_id: int, day: date) -> list[Round]:
    """Return the class's rounds of `day`, by number."""
    rows = connection.execute(_DAY_ROUNDS_QUERY, {"server_id": server_id, "day": day})
    return [Round.from_row(row) for row in rows.mappings()]


def list_recent_secrets(connection: Connection, server_id: int, count: int) -> Sequence[str]:
    """Return the secrets of the class's latest `count` rounds."""
    query = select(guess_rounds.c.secret).filter_by(server_id=server_id)
    return connection.scalars(query.order_by(guess_rounds.c.day.desc()).limit(count)).all()


def save_message_id(connection: Connection, round_: Round, message_id: int) -> None:
    """Store the id of a class round's shared message."""
    statement = guess_rounds.update().filter_by(**_build_round_key(round_))
    connection.execute(statement.values(message_id=message_id))


def load_board(connection: Connection, round_: Round, user_id: int) -> Board:
    """Return the current board of `user_id`, which in a class round is the shared one."""
    key = _build_round_key(round_)
    if round_.is_shared:
        ended_at = connection.execute(_ROUND_QUERY, key).mappings().one()["ended_at"]
        rows = connection.execute(_CLASS_GUESSES_QUERY, key)
    else:
        key["user_id"] = user_id
        ended_at = connection.scalar(_GAME_QUERY, key)
        rows = connection.execute(_STUDENT_GUESSES_QUERY, key)
    return Board(round_, list(map(Guess._make, rows.all())), has_ended=ended_at is not None)


def insert_guess(
    connection: Connection, board: Board, user_id: int, guess: Guess, now: datetime
) -> None:
    """Append `guess` to `board`."""
    row = {
        **_build_round_key(board.round),
        "user_id": user_id,
        "word": guess.word,
        "number": len(board.guesses) + 1,
        "at": now,
        "score": guess.score,
        "rank": guess.rank,
        "is_hint": guess.is_hint,
    }
    connection.execute(_GUESS_INSERT, row)


def start_game(connection: Connection, round_: Round, user_id: int) -> None:
    """Record that `user_id` has opened `round_`, unless that is already recorded."""
    row = {**_build_round_key(round_), "user_id": user_id, "is_solved": False}
    upsert_rows(connection, guess_games, row, keep_existing=True)


def end_board(connection: Connection, board: Board, user_id: int, now: datetime) -> None:
    """End the game of `user_id`, or a class round for everyone."""
    key = _build_round_key(board.round)
    if board.round.is_shared:
        connection.execute(guess_rounds.update().filter_by(**key).values(ended_at=now))
    else:
        row = {**key, "user_id": user_id, "ended_at": now, "is_solved": board.is_solved}
        upsert_rows(connection, guess_games, row)


def find_latest_extra_game(
    connection: Connection, server_id: int, user_id: int, day: date
) -> tuple[int, bool] | None:
    """Return the number of the student's latest extra round of `day`, and whether it has ended."""
    query = (
        select(guess_rounds.c.number, guess_games.c.ended_at)
        .join(guess_games, _match_round(guess_games))
        .where(guess_rounds.c.server_id == server_id, guess_games.c.user_id == user_id)
        .where(guess_rounds.c.day == day, guess_rounds.c.kind == RoundKind.EXTRA.value)
        .order_by(guess_rounds.c.number.desc())
    )
    row = connection.execute(query).first()
    return (row.number, row.ended_at is not None) if row else None


def list_solved_days(
    connection: Connection, server_id: int, user_id: int, zone: tzinfo
) -> set[date]:
    """Return the days whose daily word the student found before midnight in `zone`."""
    query = (
        select(guess_rounds.c.day, guess_games.c.ended_at)
        .join(guess_games, _match_round(guess_games))
        .where(guess_games.c.server_id == server_id, guess_games.c.user_id == user_id)
        .where(guess_games.c.is_solved, guess_rounds.c.kind == RoundKind.DAILY.value)
    )
    rows = connection.execute(query)
    return {day for day, ended_at in rows if ended_at.astimezone(zone).date() <= day}


def list_student_guesses(connection: Connection, server_id: int, user_id: int) -> Sequence[Any]:
    """Return the student's rows of `guesses`, oldest first, with each round's day and kind."""
    query = (
        select(guesses, guess_rounds.c.day, guess_rounds.c.kind)
        .join(guess_rounds, _match_round(guesses))
        .where(guesses.c.server_id == server_id, guesses.c.user_id == user_id)
        .order_by(guesses.c.at, guesses.c.number)
    )
    return connection.execute(query).all()


def list_game_totals(connection: Connection, server_id: int) -> Sequence[Any]:
    """Return each student's totals in each round. They hold no word, so they reveal no secret."""
    group = (guess_rounds.c.day, guess_rounds.c.kind, guess_rounds.c.number, guesses.c.user_id)
    query = (
        select(
            *group,
            func.count().filter(~guesses.c.is_hint).label("guess_count"),
            func.count().filter(guesses.c.is_hint).label("hint_count"),
            func.min(guesses.c.rank).label("best_rank"),
        )
        .join(guesses, _match_round(guesses))
        .where(guess_rounds.c.server_id == server_id)
        .group_by(*group)
        .order_by(*group)
    )
    return connection.execute(query).all()


def _build_round_key(round_: Round) -> dict[str, Any]:
    return {"server_id": round_.server_id, "round_id": round_.round_id}
