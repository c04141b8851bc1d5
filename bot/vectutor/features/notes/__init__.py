"""Course notes and /search."""

from vectutor.core.registry import Feature

FEATURE = Feature(
    __name__,
    command_modules={
        "commands.encoders": ["encoders"],
        "commands.evaluate": ["notes"],
        "commands.notes": ["notes"],
        "commands.search": ["search"],
        "commands.search_buttons": [],
        "commands.search_explanations": [],
    },
    groups={
        "encoders": "The sentence encoders behind /search",
        "notes": "The course material that /search looks through",
    },
)
