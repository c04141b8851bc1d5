"""The gradebook and its exports."""

from vectutor.core.registry import Feature

FEATURE = Feature(
    __name__,
    command_modules={"commands": ["class", "grades", "homework"], "regrading": ["homework"]},
    hooks_module="exports",
)
