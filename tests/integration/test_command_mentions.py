"""Every `/command` that a user may read is in Discord's list."""

import ast
import re
from pathlib import Path

import pytest

from vectutor.features.catalog import REGISTRY

ROOT = Path(__file__).parents[2]
MENTION_PATTERN = re.compile(r"(?<![^\s`(\"“*])/([a-z]{2,})(?![\w/-]|\.\w)(?: ([a-z]+))?")
SLASH_NAMES = {name for name, command in REGISTRY.commands.items() if command.is_slash}
CHAT_ONLY_NAMES = {"quit"}
SKIPPED_FILES = {"changelog.md", "commands.md"}
"""The first names removed commands, and the second is generated from the registry."""


def find_unlisted_commands(text):
    """Return the mentions in `text` that are neither a slash command nor a whole group."""
    group_names = {name.split()[0] for name in SLASH_NAMES}
    mentions = []
    for first_word, second_word in MENTION_PATTERN.findall(text):
        name = f"{first_word} {second_word}".strip()
        if name in REGISTRY.commands:
            is_listed = name in SLASH_NAMES
        elif second_word:
            is_listed = first_word in SLASH_NAMES | CHAT_ONLY_NAMES
        else:
            is_listed = first_word in group_names | CHAT_ONLY_NAMES
        if not is_listed:
            mentions.append(f"/{name}")
    return mentions


def read_visible_text(path):
    """Return a page's text, or a module's string literals other than its docstrings."""
    text = path.read_text(encoding="utf-8")
    if path.suffix != ".py":
        return text
    nodes = list(ast.walk(ast.parse(text)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    return "\n".join(
        node.value
        for node in nodes
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings
    )


def test_unlisted_commands_are_detected():
    text = "Use `/quiz stop`, /quiz halt or /nothing. /quiz status, /similar dog, /lab, a/b, /etc/x"
    assert find_unlisted_commands(text) == ["/quiz stop", "/quiz halt", "/nothing"]


@pytest.mark.parametrize(
    "pattern", ["README.md", "docs/*.md", "data/**/*.md", "data/**/*.toml", "bot/**/*.py"]
)
def test_mentioned_commands_are_listed(pattern):
    paths = [path for path in ROOT.glob(pattern) if path.name not in SKIPPED_FILES]
    assert paths
    mentions = [
        f"{path.relative_to(ROOT)}: {mention}"
        for path in paths
        for mention in find_unlisted_commands(read_visible_text(path))
    ]
    assert not mentions, "\n".join(mentions)
