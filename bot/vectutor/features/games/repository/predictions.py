"""Storage of each student's predictions in the tour."""

from sqlalchemy import Connection, select

from vectutor.db.schema import upsert_rows
from vectutor.features.games.models import Prediction
from vectutor.features.games.tables import tour_predictions


def save_prediction(connection: Connection, server_id: int, prediction: Prediction) -> None:
    """Store `prediction`, replacing any of the same student and step."""
    row = {
        "server_id": server_id,
        "user_id": prediction.user_id,
        "step": prediction.step,
        "at": prediction.at,
        "question": prediction.question,
        "answer": prediction.answer,
        "is_correct": prediction.is_correct,
    }
    upsert_rows(connection, tour_predictions, row)


def list_predictions(
    connection: Connection, server_id: int, user_id: int | None = None
) -> list[Prediction]:
    """Return the predictions of `user_id`, or else of the class, oldest first."""
    columns = tour_predictions.c["user_id", "step", "at", "question", "answer", "is_correct"]
    query = select(*columns).filter_by(server_id=server_id).order_by(tour_predictions.c.at)
    if user_id is not None:
        query = query.filter_by(user_id=user_id)
    return list(map(Prediction._make, connection.execute(query).all()))
