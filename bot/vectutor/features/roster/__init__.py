"""The class roster, and its links to Discord accounts."""

from vectutor.core.registry import Feature

FEATURE = Feature(
    __name__,
    command_modules={"commands": ["class", "link"], "import_commands": ["class"]},
    hooks_module="exports",
)
