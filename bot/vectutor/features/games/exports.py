"""Records of /guess and /tour for /privacy, the archive and /review. None reveals a secret."""

from collections.abc import Sequence

from vectutor.core.csv_export import build_csv_file
from vectutor.core.formatting import format_iso_utc
from vectutor.core.hooks import AnswerScope, Hooks, MissedItem
from vectutor.core.reply import File
from vectutor.core.request import Request
from vectutor.features.games.models import Prediction
from vectutor.features.games.repository.predictions import list_predictions
from vectutor.features.games.repository.rounds import list_game_totals, list_student_guesses
from vectutor.features.games.tour.progress import summarize_misses

GUESS_COLUMNS = ["time", "day", "round", "word", "cosine", "rank", "hint"]
GAME_COLUMNS = ["day", "round", "number", "discord_id", "guesses", "hints", "best_rank"]
PREDICTION_COLUMNS = ["time", "discord_id", "step", "text", "answer", "right"]


def export_student_records(request: Request) -> list[File]:
    """Export the caller's guesses and predictions, if there are any."""
    with request.database.read() as connection:
        guesses = list_student_guesses(connection, request.server_id, request.user_id)
        predictions = list_predictions(connection, request.server_id, request.user_id)
    rows = [
        [
            format_iso_utc(row.at),
            row.day.isoformat(),
            row.kind,
            row.word,
            round(row.score, 4),
            row.rank,
            int(row.is_hint),
        ]
        for row in guesses
    ]
    files = [build_csv_file("guesses.csv", GUESS_COLUMNS, rows)] if rows else []
    return files + _export_predictions(predictions)


def export_class_records(request: Request) -> list[File]:
    """Export each student's totals in /guess, without words, and their predictions."""
    with request.database.read() as connection:
        totals = list_game_totals(connection, request.server_id)
        predictions = list_predictions(connection, request.server_id)
    rows = [
        [
            row.day.isoformat(),
            row.kind,
            row.number,
            str(row.user_id),
            row.guess_count,
            row.hint_count,
            row.best_rank,
        ]
        for row in totals
    ]
    files = [build_csv_file("games.csv", GAME_COLUMNS, rows)] if rows else []
    return files + _export_predictions(predictions)


def list_missed_items(request: Request, scope: AnswerScope) -> list[MissedItem]:
    """Summarize the tour's predictions within `scope`."""
    with request.database.read() as connection:
        predictions = list_predictions(connection, request.server_id)
    return summarize_misses(
        [
            prediction
            for prediction in predictions
            if (scope.start is None or prediction.at >= scope.start)
            and (scope.end is None or prediction.at < scope.end)
            and (scope.user_ids is None or prediction.user_id in scope.user_ids)
        ]
    )


def _export_predictions(predictions: Sequence[Prediction]) -> list[File]:
    rows = [
        [
            format_iso_utc(prediction.at),
            str(prediction.user_id),
            prediction.step,
            prediction.question,
            prediction.answer or "",
            "" if prediction.is_correct is None else int(prediction.is_correct),
        ]
        for prediction in predictions
    ]
    return [build_csv_file("tour.csv", PREDICTION_COLUMNS, rows)] if rows else []


HOOKS = Hooks(
    export_student_data=export_student_records,
    export_archive=export_class_records,
    list_missed_items=list_missed_items,
)
