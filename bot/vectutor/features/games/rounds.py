"""Selects the round that a request refers to, and creates it on first use."""

import secrets
from collections.abc import Sequence
from datetime import date

from vectutor.core.command import Access
from vectutor.core.request import Request
from vectutor.errors import InvalidStateError, LimitExceededError, NotFoundError
from vectutor.features.games.models import Round, RoundKind, compute_streak
from vectutor.features.games.repository import rounds as repository
from vectutor.features.games.secret_word import SecretWord, list_secret_candidates

ROUND_ID_BITS = 40
MAX_EXTRA_ROUNDS_PER_DAY = 10


def get_class_date(request: Request) -> date:
    """Return the date of `request` in the class's time zone."""
    return request.sent_at.astimezone(request.class_settings.zone).date()


def get_streak(request: Request) -> int:
    """Return on how many consecutive days the caller has found the daily word."""
    zone = request.class_settings.zone
    with request.database.read() as connection:
        days = repository.list_solved_days(connection, request.server_id, request.user_id, zone)
    return compute_streak(days, get_class_date(request))


def load_round(request: Request, round_id: int) -> Round:
    """Return the round that a button names."""
    with request.database.read() as connection:
        round_ = repository.find_round(connection, request.server_id, round_id)
    if round_ is None:
        raise NotFoundError("That round no longer exists. /guess opens today's word.")
    return round_


def open_secret(request: Request, round_: Round) -> SecretWord:
    """Open the model of `round_`, which a later change of the class's model does not affect."""
    try:
        vectors = request.get_vectors(round_.model)
    except NotFoundError as error:
        raise InvalidStateError(
            f"This round used {round_.model}, which has been removed. "
            "/guess round:extra starts another."
        ) from error
    return SecretWord(vectors, round_.secret, request.class_settings.strict_word_filter)


def select_round(request: Request, kind: RoundKind | None) -> Round:
    """Return today's round of `kind`.

    The default is this channel's running class round, then the caller's unfinished extra round,
    then the daily round.
    """
    day = get_class_date(request)
    with request.database.read() as connection:
        rounds = repository.list_rounds(connection, request.server_id, day)
        extra_game = None
        if any(round_.kind is RoundKind.EXTRA for round_ in rounds):
            extra_game = repository.find_latest_extra_game(
                connection, request.server_id, request.user_id, day
            )
    class_round = _find_running_class_round(rounds, request.caller.channel_id)
    if class_round and kind in (None, RoundKind.CLASS):
        return class_round
    if kind is RoundKind.CLASS:
        return _start_class_round(request, rounds)

    extra_number, has_ended = extra_game or (0, True)
    extra_round = _find_round(rounds, RoundKind.EXTRA, extra_number)
    is_resumable = not has_ended and kind is not RoundKind.DAILY
    if extra_round and is_resumable and _has_model(request, extra_round.model):
        return extra_round
    if kind is RoundKind.EXTRA:
        return _start_extra_round(request, extra_number + 1)
    return _find_round(rounds, RoundKind.DAILY, 1) or _ensure_round(request, RoundKind.DAILY, 1)


def _has_model(request: Request, name: str) -> bool:
    return name == request.class_settings.model or name in request.list_model_names()


def _find_round(rounds: Sequence[Round], kind: RoundKind, number: int) -> Round | None:
    return next((each for each in rounds if (each.kind, each.number) == (kind, number)), None)


def _find_running_class_round(rounds: Sequence[Round], channel_id: int) -> Round | None:
    running_rounds = (each for each in rounds if each.is_shared and not each.ended_at)
    return next((each for each in running_rounds if each.channel_id == channel_id), None)


def _start_class_round(request: Request, rounds: Sequence[Round]) -> Round:
    if not request.has_access(Access.STAFF):
        raise InvalidStateError(
            "No class round is running in this channel, and only staff can start one. "
            "/guess opens today's word."
        )
    return _ensure_round(request, RoundKind.CLASS, 1 + sum(each.is_shared for each in rounds))


def _start_extra_round(request: Request, number: int) -> Round:
    if number > MAX_EXTRA_ROUNDS_PER_DAY:
        raise LimitExceededError(
            f"You have played today's {MAX_EXTRA_ROUNDS_PER_DAY} extra rounds. "
            "There are new ones after midnight."
        )
    round_ = _ensure_round(request, RoundKind.EXTRA, number)
    with request.database.write() as connection:
        repository.start_game(connection, round_, request.user_id)
    return round_


def _ensure_round(request: Request, kind: RoundKind, number: int) -> Round:
    """Return today's round of `kind` and `number`, drawing its secret if it does not exist."""
    day = get_class_date(request)
    vectors = request.get_vectors()
    candidates = list_secret_candidates(vectors, request.class_settings.strict_word_filter)
    channel_id = request.caller.channel_id if kind is RoundKind.CLASS else None
    with request.database.write() as connection:
        rounds = repository.list_rounds(connection, request.server_id, day)
        if round_ := _find_round(rounds, kind, number):
            if round_.channel_id == channel_id:
                return round_
            number = 1 + sum(each.is_shared for each in rounds)  # another channel took the number
        recent_secrets = repository.list_recent_secrets(
            connection, request.server_id, len(candidates) // 2
        )
        secret = secrets.choice(list(set(candidates).difference(recent_secrets)))
        round_id = secrets.randbits(ROUND_ID_BITS)
        round_ = Round(
            request.server_id, round_id, day, kind, number, vectors.name, secret, channel_id
        )
        repository.insert_round(connection, round_)
    return round_
