"""Assignments, submissions and marking."""

from vectutor.core.registry import Feature

FEATURE = Feature(
    __name__,
    command_modules={
        "commands.challenges": ["homework"],
        "commands.create": ["homework"],
        "commands.extensions": ["homework"],
        "commands.marking": ["homework"],
        "commands.results": ["homework"],
        "commands.student": ["homework"],
        "commands.update": ["homework"],
    },
    groups={"homework": "Homework that checks itself"},
    hooks_module="exports",
)
