"""Rendering of a `Reply` as styled terminal text."""

import shutil
import sys
import textwrap

import click

from vectutor.core.reply import (
    VALUE_SEPARATOR,
    Block,
    FormField,
    Heading,
    Reply,
    Span,
    StyledText,
    Table,
)
from vectutor.formats.text import remove_control_characters

MAX_LINE_WIDTH = 100


def render_reply(reply: Reply) -> list[str]:
    """Return one string for the title, each block and each footer line."""
    blocks = [Heading(reply.title), *reply.body] if reply.title else reply.body
    if reply.form:
        blocks = [*blocks, *map(_describe_field, reply.form.fields)]
    footer_lines = [click.style(_wrap_text(line), dim=True) for line in reply.footer_lines]
    return [*map(_render_block, blocks), *footer_lines]


def _describe_field(field: FormField) -> str:
    choices = "; ".join(
        choice.value if choice.label == choice.value else f"{choice.value} = {choice.label}"
        for choice in field.choices
    )
    if field.max_values > 1:
        choices += f" (join several with {VALUE_SEPARATOR})"
    current_value = f"[{field.value}]" if field.value else ""
    return " ".join(filter(None, [f"{field.option}:", field.label, choices, current_value]))


def _render_block(block: Block) -> str:
    match block:
        case Heading(text):
            return click.style(_wrap_text(text), bold=True)
        case str():
            return _wrap_text(block)
        case StyledText(parts):
            return "".join(map(_render_span, parts))
        case Table():
            return textwrap.indent(remove_control_characters(str(block)), "  ")
    return remove_control_characters(str(block))


def _render_span(span: str | Span) -> str:
    text = remove_control_characters(str(span))
    if isinstance(span, str):
        return text
    return f"`{text}`" if span.style == "code" else click.style(text, bold=True)


def _wrap_text(text: str) -> str:
    """Remove control characters and, if standard output is a TTY, wrap each line."""
    text = remove_control_characters(text)
    if not sys.stdout.isatty():
        return text
    width = min(shutil.get_terminal_size().columns, MAX_LINE_WIDTH)
    lines = [textwrap.fill(line, width, break_long_words=False) for line in text.split("\n")]
    return "\n".join(lines)
