"""The daily word and the self-paced lesson. Neither earns marks."""

from vectutor.core.registry import Feature

FEATURE = Feature(
    __name__,
    command_modules={"commands.guess": ["guess"], "commands.tour": ["tour"]},
    hooks_module="exports",
)
