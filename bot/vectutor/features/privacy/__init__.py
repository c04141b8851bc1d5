"""Downloading and erasing stored data."""

from vectutor.core.registry import Feature

FEATURE = Feature(
    __name__,
    command_modules={"commands": ["privacy"]},
)
