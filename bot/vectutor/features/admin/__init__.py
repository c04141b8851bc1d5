"""Class settings, models and operator commands."""

from vectutor.core.registry import Feature

FEATURE = Feature(
    __name__,
    command_modules={
        "commands.backup": ["backup"],
        "commands.class_records": ["class"],
        "commands.class_settings": ["class"],
        "commands.course": ["class"],
        "commands.database": ["database"],
        "commands.doctor": ["doctor"],
        "commands.models": ["models"],
        "commands.servers": ["servers"],
    },
    groups={
        "database": "Where records are kept",
        "models": "The word tables that commands can use",
        "class": "Staff: set up this server's class",
    },
)
