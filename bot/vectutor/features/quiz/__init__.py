"""Live quizzes."""

from vectutor.core.registry import Feature

FEATURE = Feature(
    __name__,
    command_modules={
        "commands.ask": ["quiz"],
        "commands.control": ["quiz"],
        "commands.corrections": ["quiz"],
        "commands.entries": ["quiz"],
        "commands.merge": ["quiz"],
        "commands.results": ["quiz"],
        "commands.start": ["quiz"],
        "commands.student": ["quiz"],
    },
    groups={"quiz": "Live quizzes: predict, then see what the vectors say"},
    hooks_module="exports",
)
