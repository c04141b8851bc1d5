"""Lookup of a handbook article by a concept's name, and its reply."""

import re
from collections.abc import Sequence

from vectutor.core.reply import Block, Button, Reply, Span, StyledText
from vectutor.formats.text import fold_text
from vectutor.search.handbook import SOURCE_PREFIX, load_articles

MAX_RELATED_ARTICLES = 3
MIN_TOPIC_LENGTH = 3


def list_titles() -> list[str]:
    """Return every article's title in lower case."""
    return [_get_title(source).lower() for source in load_articles()]


def find_articles(topic: str) -> list[str]:
    """Return the sources that mention `topic`: those named for it, then by number of mentions."""
    phrase = _normalize_text(topic)
    if len(phrase.strip()) < MIN_TOPIC_LENGTH:
        return []
    ranks = {}
    for source, text in load_articles().items():
        names = [_get_title(source), source.removeprefix(SOURCE_PREFIX).removesuffix(".md")]
        names = [_normalize_text(name) for name in names]
        is_named = any(phrase in name for name in names)
        mention_count = _normalize_text(text).count(phrase)
        if is_named or mention_count:
            ranks[source] = (phrase in names, is_named, mention_count)
    return sorted(ranks, key=ranks.__getitem__, reverse=True)


def render_article(sources: Sequence[str]) -> Reply:
    """Show the first of `sources`, with buttons for the next ones."""
    source, *related_sources = sources
    body: list[Block] = []
    for line in load_articles()[source].strip().splitlines()[2:]:
        parts = line.split("`")  # the odd parts are code
        spans = [Span(part, "code") if index % 2 else part for index, part in enumerate(parts)]
        body.append(StyledText(spans) if len(parts) > 1 else line)
    titles = map(_get_title, related_sources[:MAX_RELATED_ARTICLES])
    buttons = [Button(title, "help", {"topic": title}) for title in titles]
    return Reply(_get_title(source), body, data={"source": source}, buttons=buttons)


def _get_title(source: str) -> str:
    return load_articles()[source].partition("\n")[0].removeprefix("# ")


def _normalize_text(text: str) -> str:
    """Return the words of `text` without hyphens or plural endings, each enclosed in spaces."""
    words = re.findall(r"\w+", fold_text(text).replace("-", " "))
    return "".join(f" {word.removesuffix('s')} " for word in words)
