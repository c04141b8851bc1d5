"""Command options and autocompletion for packs and other question sources."""

from collections.abc import Iterable
from typing import Annotated

from vectutor.core.options import Option
from vectutor.core.request import Request
from vectutor.features.questions.generation.topics import TOPICS
from vectutor.features.questions.packs import normalize_pack_name
from vectutor.features.questions.repository import list_pack_names

GENERATED_SOURCE_NAME = "generated"


def list_source_names(request: Request, *, released_only: bool = False) -> list[str]:
    """Return the name of every question source: the generator, its topics and the packs."""
    return [GENERATED_SOURCE_NAME, *_load_pack_names(request, released_only=released_only), *TOPICS]


def complete_pack(request: Request, text: str) -> list[str]:
    """Return the pack names that contain `text`."""
    return _filter_names(_load_pack_names(request), text)


def complete_source(request: Request, text: str) -> list[str]:
    """Return the source names that contain `text`."""
    return _filter_names(list_source_names(request), text)


def complete_released_source(request: Request, text: str) -> list[str]:
    """Return the source names that contain `text`, excluding staff-only packs."""
    return _filter_names(list_source_names(request, released_only=True), text)


def _load_pack_names(request: Request, *, released_only: bool = False) -> list[str]:
    with request.database.read() as connection:
        return list_pack_names(connection, request.server_id, released_only=released_only)


def _filter_names(names: Iterable[str], text: str) -> list[str]:
    substring = normalize_pack_name(text)
    return [name for name in names if substring in name]


PackNameOption = Annotated[str, Option("The pack's name", complete_pack)]
