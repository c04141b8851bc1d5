"""Summaries, reports and exports of the query log, for staff."""

from vectutor.core.registry import Feature

FEATURE = Feature(
    __name__,
    command_modules={
        "commands.export": ["review"],
        "commands.history": ["review"],
        "commands.overview": ["review"],
        "commands.report": ["review"],
        "commands.sample": ["review"],
    },
    groups={"review": "Staff: see what students tried, and where they are confused"},
)
