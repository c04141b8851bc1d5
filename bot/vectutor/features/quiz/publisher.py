"""Publication of a quiz through the front end, which keeps commands independent of Discord."""

from vectutor.core.request import Request
from vectutor.errors import UnavailableError
from vectutor.features.quiz.models import Quiz

CANNOT_POST_MESSAGE = (
    "The bot cannot post in this channel. "
    "Give it View Channel, Send Messages, Embed Links and Attach Files."
)
UNDELIVERED_MESSAGE = (
    "Discord has not accepted the quiz's message, so students do not see this step yet. "
    "The bot keeps trying, and no clock runs until they can see the question."
)


def publish_to_channel(request: Request, quiz: Quiz) -> list[str]:
    """Update the channel messages of `quiz`. Return a notice for staff if that failed."""
    publish_quiz = request.app.publish_quiz
    try:
        is_published = publish_quiz is None or publish_quiz(quiz.key.server_id, quiz.key.quiz)
    except UnavailableError:
        return [UNDELIVERED_MESSAGE]
    return [] if is_published else [CANNOT_POST_MESSAGE]
