"""The reply of /similar."""

from collections.abc import Mapping

from vectutor.core.reply import Choice, Menu, OptionValue, Reply
from vectutor.core.word_filter import WordFilter
from vectutor.core.word_notices import build_rare_word_notices
from vectutor.core.word_views import (
    build_ranking_table,
    describe_mean_cosine,
    serialize_word_scores,
)
from vectutor.features.words.follow_ups import build_ranking_buttons
from vectutor.vectors.expressions import ParsedSum
from vectutor.vectors.table import Neighbour, WordVectors
from vectutor.vectors.terms import WordExpression
from vectutor.vectors.vocabulary import COMMON_WORD_COUNT

MAX_MENU_CHOICES = 25
MAX_CHOICE_LENGTH = 100
COMMON_WORDS_MESSAGE = f"Only the {COMMON_WORD_COUNT:,} commonest words are listed."


def render_similar_words(
    vectors: WordVectors,
    parsed: ParsedSum,
    neighbours: list[Neighbour],
    options: Mapping[str, OptionValue],
    word_filter: WordFilter,
) -> Reply:
    """List `neighbours`. `options` are those of the command, for its buttons."""
    expression = parsed.expression
    rare = build_rare_word_notices(vectors, expression.words, "similar", options)
    scope = [COMMON_WORDS_MESSAGE] if options["common"] else []
    return Reply(
        f"Nearest to {format_query(expression)}",
        [*parsed.notes, *rare.lines, *scope, build_ranking_table(neighbours)],
        footnotes=[
            f"Cosine 1 is the same direction (0°). {describe_mean_cosine(vectors)} Near words are "
            "used in similar contexts, so opposites can be near too."
        ],
        data={
            "words": expression.words,
            "expression": str(expression),
            "results": serialize_word_scores(neighbours),
        },
        buttons=rare.buttons + build_ranking_buttons(vectors, neighbours, "similar", options),
        menus=_build_neighbour_menus(neighbours, options, word_filter),
    )


def _build_neighbour_menus(
    neighbours: list[Neighbour], options: Mapping[str, OptionValue], word_filter: WordFilter
) -> list[Menu]:
    """Return a menu that repeats /similar on a neighbour. Its values would bypass the mask."""
    words = [word for word, _ in neighbours[:MAX_MENU_CHOICES] if len(word) <= MAX_CHOICE_LENGTH]
    if word_filter.has_masked_word(" ".join(words)):
        words = [word for word in words if not word_filter.has_masked_word(word)]
    choices = [Choice(word, word) for word in words]
    other_options = {name: value for name, value in options.items() if name != "words"}
    return [Menu("Go to a neighbour", "similar", "words", choices, other_options)] if words else []


def format_query(expression: WordExpression) -> str:
    """Name the query vector. A sum of words has the direction of their mean."""
    if expression.is_plain and not expression.minus and not expression.word:
        return f"the mean of {', '.join(expression.words)}"
    return str(expression)
