"""Ungraded practice questions."""

from vectutor.core.registry import Feature

FEATURE = Feature(
    __name__,
    command_modules={"commands": ["practice"]},
    hooks_module="exports",
)
