"""Applies a class's word filter to all user-visible text in a reply."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import orjson

from vectutor.core.reply import (
    Choice,
    Code,
    Countdown,
    Heading,
    Mentions,
    Reply,
    Span,
    StyledText,
    Table,
)
from vectutor.core.word_filter import MASKED, WordFilter

JSON_ESCAPE_PATTERN = re.compile(rb"\\(?:u....|.)")
MASKED_FOOTNOTE = f"{MASKED} stands for a word this class hides. It keeps its true rank and score."


def mask_reply(reply: Reply, word_filter: WordFilter) -> Reply:
    """Replace the masked words in `reply`, and add a footnote if its text had any."""
    if reply.chart:
        reply = replace(reply, chart=replace(reply.chart, alt=word_filter(reply.chart.alt)))
    fields = _list_visible_fields(reply)
    if not word_filter.has_masked_word(_serialize_strings(fields)):
        return reply
    if _map_strings(fields, word_filter) == _map_strings(fields, str):
        return reply  # the match was in serialized structure, such as a field name
    masked_reply = map_reply_text(reply, word_filter)
    return replace(
        masked_reply,
        footnotes=[*masked_reply.footnotes, MASKED_FOOTNOTE],
        data={**masked_reply.data, "masked": True},
    )


def map_reply_text(reply: Reply, transform: Callable[[str], str]) -> Reply:
    """Apply `transform` to every string in the title, body, footnotes, data and labels."""
    menus = [
        replace(
            menu,
            placeholder=transform(menu.placeholder),
            choices=_map_strings(menu.choices, transform),
        )
        for menu in reply.menus
    ]
    form = reply.form
    if form:
        fields = [
            replace(
                field, label=transform(field.label), choices=_map_strings(field.choices, transform)
            )
            for field in form.fields
        ]
        form = replace(form, fields=fields)
    return replace(
        reply,
        menus=menus,
        form=form,
        title=transform(reply.title),
        body=_map_strings(reply.body, transform),
        footnotes=_map_strings(reply.footnotes, transform),
        data=_map_strings(reply.data, transform),
        buttons=[replace(button, label=transform(button.label)) for button in reply.buttons],
    )


def _list_visible_fields(reply: Reply) -> list[Any]:
    labels: list[Any] = [button.label for button in reply.buttons]
    labels += [(menu.placeholder, menu.choices) for menu in reply.menus]
    if reply.form:
        labels += [(field.label, field.choices) for field in reply.form.fields]
    return [reply.title, reply.body, reply.footnotes, reply.data, labels]


def _serialize_strings(value: Any) -> str:
    """Return text that contains every string in `value`, much faster than a traversal would."""
    serialized = orjson.dumps(value, default=str, option=orjson.OPT_NON_STR_KEYS)
    return JSON_ESCAPE_PATTERN.sub(b" ", serialized).decode()


def _map_strings(value: Any, transform: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return transform(value)
    if isinstance(value, (list, tuple)):
        return [_map_strings(item, transform) for item in value]
    if isinstance(value, Mapping):
        return {
            _map_strings(key, transform): _map_strings(item, transform)
            for key, item in value.items()
        }
    if isinstance(value, Table):
        header = _map_strings(value.header, transform)
        return Table(header, _map_strings(value.rows, transform), value.align)
    if isinstance(value, (Heading, Code, Countdown, Mentions, Span)):
        return replace(value, text=transform(value.text))
    if isinstance(value, StyledText):
        return StyledText(_map_strings(value.parts, transform))
    if isinstance(value, Choice):
        label = transform(value.label)
        return replace(value, label=label, description=transform(value.description))
    return value
