"""Deletes one student's records of /guess and /tour."""

from sqlalchemy import Connection

from vectutor.features.games.tables import guess_games, guesses, tour_predictions


def erase_student_games(connection: Connection, server_id: int, user_id: int) -> int:
    """Delete the student's guesses, streak and predictions. Return the row count."""
    return sum(
        connection.execute(table.delete().filter_by(server_id=server_id, user_id=user_id)).rowcount
        for table in (guesses, guess_games, tour_predictions)
    )
