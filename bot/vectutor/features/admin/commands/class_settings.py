"""/class commands that show or change settings."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Annotated

from vectutor.core.class_settings import PRACTICE_SERVER_ID, SAMPLE_SERVER_ID, ClassSettings
from vectutor.core.command import Access, define_command
from vectutor.core.formatting import format_count, truncate_text
from vectutor.core.options import ChannelId, Option, RoleId
from vectutor.core.reply import Reply, Table
from vectutor.core.request import Request
from vectutor.core.word_filter import (
    COMPOUND_PATTERN,
    WORD_PATTERN,
    get_word_filter,
    list_identity_words,
)
from vectutor.core.word_options import complete_model
from vectutor.errors import InvalidOptionError, LimitExceededError
from vectutor.features.admin.repository import count_queries_by_class
from vectutor.features.admin.time_zones import complete_time_zone, resolve_time_zone
from vectutor.features.admin.views.class_settings import render_class_settings
from vectutor.formats.text import fold_text

WordsOption = Annotated[str, Option("Whole words, separated by spaces or commas", max_length=2000)]

MAX_CUSTOM_WORDS = 2000
CLASS_KINDS = {PRACTICE_SERVER_ID: "practice", SAMPLE_SERVER_ID: "sample"}


@define_command("class show", "This class's settings", access=Access.STAFF)
def show_settings(request: Request) -> Reply:
    """Show the settings of the caller's class."""
    return render_class_settings(request)


@define_command("class staff", "Let a role review queries and run quizzes", access=Access.MANAGER)
def set_staff_role(
    request: Request,
    role: Annotated[RoleId, Option("The role, such as Teaching assistant")],
    *,
    remove: Annotated[bool, Option("Take the rights away instead")] = False,
) -> Reply:
    """Grant staff access to `role`, or revoke it if `remove` is set."""
    if role == request.server_id:  # the id of @everyone is the server's id
        raise InvalidOptionError(
            "That role is everyone, so students would see each other's queries."
        )

    def update_roles(settings: ClassSettings) -> ClassSettings:
        roles = _update_members(settings.staff_roles, [role], include=not remove)
        return replace(settings, staff_roles=roles)

    return _update_settings(request, update_roles)


@define_command("class model", "Choose the word vectors this class uses", access=Access.MANAGER)
def set_class_model(
    request: Request, model: Annotated[str, Option("An installed model", complete_model)]
) -> Reply:
    """Make `model` the default of this class, after checking that it loads."""
    name = request.app.models.open_model(model, owner=str(request.server_id)).name
    return _update_settings(request, lambda settings: replace(settings, model=name))


@define_command(
    "class timezone", "Set the time zone of reviews and due dates", access=Access.MANAGER
)
def set_time_zone(
    request: Request,
    zone: Annotated[str, Option("A city, such as Europe/Paris", complete_time_zone, max_length=60)],
) -> Reply:
    """Set the class's time zone from an IANA name or a city."""
    name = resolve_time_zone(zone)
    return _update_settings(request, lambda settings: replace(settings, time_zone=name))


@define_command("class public", "Make answers in a channel visible to all", access=Access.MANAGER)
def set_public_channel(
    request: Request,
    channel: Annotated[ChannelId, Option("The channel")],
    *,
    remove: Annotated[bool, Option("Make them private again")] = False,
) -> Reply:
    """Make replies in `channel` public, or private if `remove` is set."""

    def update_channels(settings: ClassSettings) -> ClassSettings:
        channels = _update_members(settings.public_channels, [channel], include=not remove)
        return replace(settings, public_channels=channels)

    return _update_settings(request, update_channels)


@define_command("class mask", "Hide more words in this class", access=Access.MANAGER)
def mask_words(request: Request, words: WordsOption) -> Reply:
    """Add `words` to the class's word filter. Identity terms are rejected."""
    parsed_words = _parse_words(words)
    if identity_words := parsed_words.intersection(list_identity_words()):
        raise InvalidOptionError(
            f"Identity terms cannot be masked: {', '.join(sorted(identity_words))}."
        )
    return _update_word_filter(request, parsed_words, masked=True)


@define_command("class allow", "Show words that are masked, in this class", access=Access.MANAGER)
def allow_words(request: Request, words: WordsOption) -> Reply:
    """Exempt `words` from the class's word filter."""
    return _update_word_filter(request, _parse_words(words), masked=False)


@define_command("class list", "Every class, with its id for --server", access=Access.OPERATOR)
def list_classes(request: Request) -> Reply:
    """List every class that has settings or queries."""
    with request.database.read() as connection:
        query_counts = count_queries_by_class(connection)
    all_settings = request.app.class_settings.list_settings()
    models = {settings.server_id: settings.model for settings in all_settings}
    results = [
        {
            "server": str(server_id),
            "kind": CLASS_KINDS.get(server_id, "Discord"),
            "model": models.get(server_id) or "",
            "queries": query_counts.get(server_id, 0),
        }
        for server_id in sorted(models.keys() | query_counts.keys())
    ]
    header = ["server", "kind", "model", "queries"]
    rows = [[str(result[key]) for key in header] for result in results]
    return Reply("Classes", [Table(header, rows, "<<<>")], data={"results": results})


def _update_settings(request: Request, update: Callable[[ClassSettings], ClassSettings]) -> Reply:
    request.app.class_settings.update_settings(request.server_id, update)
    return render_class_settings(request)


def _parse_words(text: str) -> set[str]:
    words = set(COMPOUND_PATTERN.findall(fold_text(text)))
    if not words:
        raise InvalidOptionError(
            f"There is no word in “{truncate_text(text, 40)}”. The mask matches whole words."
        )
    return words


def _update_word_filter(request: Request, words: set[str], *, masked: bool) -> Reply:
    def update_words(settings: ClassSettings) -> ClassSettings:
        updated = _remove_redundant_words(
            replace(
                settings,
                masked_words=_update_members(settings.masked_words, words, include=masked),
                allowed_words=_update_members(settings.allowed_words, words, include=not masked),
            )
        )
        word_count = _count_custom_words(updated)
        # A class that is already over the limit can still shrink its lists.
        if word_count > max(MAX_CUSTOM_WORDS, _count_custom_words(settings)):
            raise LimitExceededError(
                f"A class can mask and allow at most {MAX_CUSTOM_WORDS:,} words of its own, and "
                f"this would make {word_count:,}, so nothing was changed. /class allow removes "
                "a word that you masked, and /class mask one that you allowed."
            )
        return updated

    request.app.class_settings.update_settings(request.server_id, update_words)
    state = "masked" if masked else "shown"
    return Reply("Word mask", [f"{format_count(len(words), 'word')} will now be {state}."])


def _remove_redundant_words(settings: ClassSettings) -> ClassSettings:
    """Drop the entries that have no effect, so that an undone change no longer counts."""
    is_packaged = get_word_filter().has_masked_word
    masked_words = tuple(
        word
        for word in settings.masked_words
        if not is_packaged(word) or not WORD_PATTERN.fullmatch(word)
    )
    is_masked = get_word_filter(masked_words, is_strict=True).has_masked_word
    allowed_words = tuple(filter(is_masked, settings.allowed_words))
    return replace(settings, masked_words=masked_words, allowed_words=allowed_words)


def _count_custom_words(settings: ClassSettings) -> int:
    return len(settings.masked_words) + len(settings.allowed_words)


def _update_members[Item: (int, str)](
    members: Iterable[Item], items: Iterable[Item], *, include: bool
) -> tuple[Item, ...]:
    """Return `members`, sorted, with `items` added if `include` is set and removed otherwise."""
    updated = set(members).union(items) if include else set(members).difference(items)
    return tuple(sorted(updated))
