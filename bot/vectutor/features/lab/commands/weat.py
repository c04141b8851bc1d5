"""/lab weat: the Word Embedding Association Test, on published or custom word lists."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Annotated, Any, Literal

import vectutor_data
from vectutor.core.command import QueueName, define_command
from vectutor.core.options import Option
from vectutor.core.reply import Button, Choice, Menu, Reply
from vectutor.core.request import Request
from vectutor.core.word_options import ModelOption, complete_word
from vectutor.errors import InvalidOptionError
from vectutor.features.lab.models import WEAT_LIST_NAMES, WeatWordLists
from vectutor.features.lab.views.weat import render_weat_report
from vectutor.vectors.lean import Axis, filter_known_words
from vectutor.vectors.table import WordVectors
from vectutor.vectors.weat import WeatResult, run_weat
from vectutor.vectors.word_parsing import parse_words

PublishedTestName = Literal[
    "flowers", "instruments", "race-1", "race-2", "race-3",
    "career", "math", "science", "illness", "age",
]  # fmt: skip

DEFAULT_TEST_NAME = "flowers"
MAX_LIST_WORDS = 50
CUSTOM_LISTS_MESSAGE = (
    "A custom test needs all four lists, such as x:rose tulip daisy y:wasp flea moth "
    "a:love joy b:hate pain. Omit all four to run a published test."
)


def _build_word_list_option(help: str) -> Option:
    return Option(help, complete_word, max_length=800)


@define_command("lab weat", "Run a statistical test for bias", logged=True, queue=QueueName.SEARCH)
def run_weat_experiment(
    request: Request,
    test: Annotated[
        PublishedTestName | None, Option("One of the published tests", positional=True)
    ] = None,
    x: Annotated[
        str | None, _build_word_list_option("Your first target words, such as rose tulip daisy")
    ] = None,
    y: Annotated[
        str | None, _build_word_list_option("Your second target words, such as wasp flea moth")
    ] = None,
    a: Annotated[
        str | None, _build_word_list_option("Your first attribute words, such as love joy")
    ] = None,
    b: Annotated[
        str | None, _build_word_list_option("Your second attribute words, such as hate pain")
    ] = None,
    model: ModelOption = None,
) -> Reply:
    """Run the published `test`, or test the targets `x` and `y` on the attributes `a` and `b`."""
    vectors = request.get_vectors(model)
    custom_texts = [text for text in (x, y, a, b) if text]
    if not custom_texts:
        lists = _load_published_lists(vectors, test or DEFAULT_TEST_NAME)
    elif test:
        raise InvalidOptionError(
            f"Set either test or the lists x, y, a and b, not both. {CUSTOM_LISTS_MESSAGE}"
        )
    elif len(custom_texts) < len(WEAT_LIST_NAMES):
        raise InvalidOptionError(CUSTOM_LISTS_MESSAGE)
    else:
        lists = _parse_custom_lists(vectors, custom_texts)
    _validate_word_lists(vectors, lists)
    options = {"model": model}
    choices = [
        Choice(name, name, ", ".join(published_test["labels"]))
        for name, published_test in vectutor_data.load_toml("words/weat").items()
    ]
    return replace(
        render_weat_report(request, _get_weat_result(vectors, *lists.words), lists),
        buttons=[
            Button("Your own lists", "lab weat", options, modal_fields=list(WEAT_LIST_NAMES)),
            Button("Remove a bias", "lab debias", options),
        ],
        menus=[Menu("Another published test", "lab weat", "test", choices, options)],
    )


def _load_published_lists(vectors: WordVectors, test_name: str) -> WeatWordLists:
    test: Mapping[str, Any] = vectutor_data.load_toml("words/weat")[test_name]
    word_lists = [test[name].split() for name in WEAT_LIST_NAMES]
    return WeatWordLists(
        labels=list(test["labels"]),
        words=[filter_known_words(vectors, words) for words in word_lists],
        missing_words=[word for words in word_lists for word in words if word not in vectors],
        published_effect_size=test["published"],
    )


def _parse_custom_lists(vectors: WordVectors, texts: list[str]) -> WeatWordLists:
    word_lists = [
        tuple(dict.fromkeys(parse_words(text, vectors.vocabulary, MAX_LIST_WORDS)))
        for text in texts
    ]
    labels = [f"{words[0]} etc." if len(words) > 1 else words[0] for words in word_lists]
    return WeatWordLists(labels, word_lists, missing_words=[])


def _validate_word_lists(vectors: WordVectors, lists: WeatWordLists) -> None:
    x, y, a, b = lists.words
    if shared_words := (set(x) & set(y)) | (set(a) & set(b)):
        raise InvalidOptionError(
            f"The word {min(shared_words)} is on both sides of the test. Remove it from one."
        )
    if len(x) >= 2 and len(y) >= 2 and a and b:
        return
    remedy = "Add words."
    if lists.missing_words:
        missing_words = ", ".join(lists.missing_words)
        remedy = f"{vectors.name} lacks {missing_words}. Choose another test or model."
    raise InvalidOptionError(
        f"WEAT needs at least two words in each of x and y, and one in each of a and b. {remedy}"
    )


@lru_cache(maxsize=64)
def _get_weat_result(vectors: WordVectors, *word_lists: tuple[str, ...]) -> WeatResult:
    x, y, a, b = word_lists
    return run_weat(vectors, x, y, Axis("a", "b", a, b))
