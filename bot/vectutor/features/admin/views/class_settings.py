"""Renders a class's settings."""

from vectutor.core.formatting import format_count
from vectutor.core.reply import Block, Mentions, Reply
from vectutor.core.request import Request
from vectutor.features.privacy.views import describe_retention


def render_class_settings(request: Request) -> Reply:
    """Render the stored settings of the caller's class, bypassing the cache."""
    settings = request.app.class_settings.load_settings(request.server_id)
    visibility: Block = "Replies are private in every channel."
    if settings.public_channels:
        visibility = Mentions("Replies are public in:", channels=settings.public_channels)
    return Reply(
        "Class settings",
        [
            f"Model: {settings.model or request.get_class_model_name()}",
            f"Time zone: {settings.time_zone}",
            Mentions("Staff: anyone with Manage Server", roles=settings.staff_roles),
            visibility,
            f"Also masked: {format_count(len(settings.masked_words), 'word')}",
            f"Allowed: {', '.join(settings.allowed_words) or 'no masked words'}",
            describe_retention(settings.retention_days),
        ],
        footnotes=["/help class lists the commands that change these."],
        data=settings.to_row(),
    )
