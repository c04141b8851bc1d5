"""Experiments on word vectors."""

from vectutor.core.registry import Feature

FEATURE = Feature(
    __name__,
    command_modules={
        "commands.benchmark": ["lab"],
        "commands.context": ["lab"],
        "commands.count": ["lab"],
        "commands.debias": ["lab"],
        "commands.hubs": ["lab"],
        "commands.odd": ["lab"],
        "commands.search": ["lab"],
        "commands.tokens": ["lab"],
        "commands.train": ["lab"],
        "commands.vector": ["lab"],
        "commands.weat": ["lab"],
    },
    groups={"lab": "Build word vectors, and test your textbook's claims about them"},
)
