"""Questions, their packs, their file formats and their generation."""

from vectutor.core.registry import Feature

FEATURE = Feature(
    __name__,
    command_modules={
        "commands.importing": ["quiz", "quiz-import-again"],
        "commands.packs": ["quiz"],
    },
)
