"""The word commands: /similar, /analogy, /bias, /compare and /map."""

from vectutor.core.registry import Feature

FEATURE = Feature(
    __name__,
    command_modules={
        "commands.analogy": ["analogy"],
        "commands.analogy_buttons": [],
        "commands.bias": ["bias"],
        "commands.bias_buttons": [],
        "commands.compare": ["compare"],
        "commands.map": ["map"],
        "commands.similar": ["similar"],
        "commands.similar_buttons": [],
    },
)
