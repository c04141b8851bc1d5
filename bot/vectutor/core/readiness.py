"""Checks that tell the scheduler whether a command can run without loading anything first."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vectutor.core.request import Request

ReadinessCheck = Callable[["Request", Mapping[str, Any]], bool]
"""Takes the request and its unparsed options."""


def is_model_loaded(request: Request, options: Mapping[str, Any]) -> bool:
    """Return whether the `model` option's model, or else the class's model, is in memory."""
    name = options.get("model") or request.get_class_model_name()
    return not request.app.models.needs_loading(name, owner=str(request.server_id))


def is_encoder_loaded(request: Request, options: Mapping[str, Any]) -> bool:
    """Return whether both the word model and the class's sentence encoder are in memory."""
    is_loaded = request.app.encoders.is_loaded(request.class_settings.encoder)
    return is_loaded and is_model_loaded(request, options)
