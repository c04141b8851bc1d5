"""/lab vector: the components of a word's vector."""

from dataclasses import replace
from typing import Annotated

from vectutor.core.command import QueueName, define_command
from vectutor.core.options import Option
from vectutor.core.plots import build_label_formatter
from vectutor.core.reply import Button, Reply
from vectutor.core.request import Request
from vectutor.core.word_notices import build_rare_word_notices
from vectutor.core.word_options import ModelOption, complete_word
from vectutor.features.lab.views.vector import render_word_vectors
from vectutor.vectors.expressions import parse_list

MAX_WORDS = 6
MAX_LABEL_LENGTH = 36


@define_command(
    "lab vector",
    "See the numbers behind a word",
    logged=True,
    allows_subwords=True,
    queue=QueueName.WORDS,
)
def show_word_vectors(
    request: Request,
    words: Annotated[str, Option("A word or a sum, or a few to set side by side", complete_word)],
    model: ModelOption = None,
) -> Reply:
    """Show the frequency rank and the vector of each of `words`."""
    vectors = request.get_vectors(model)
    items, notes = parse_list(words, vectors.vocabulary, MAX_WORDS)
    items = list(dict.fromkeys(items))
    reply = render_word_vectors(vectors, items, build_label_formatter(request, MAX_LABEL_LENGTH))
    input_words = (word for item in items for word in item.words)
    options = {"words": words, "model": model}
    rare = build_rare_word_notices(vectors, input_words, "lab vector", options)
    buttons = rare.buttons
    if len(items) > 1:
        texts = ", ".join(map(str, items))
        buttons.append(Button("Compare them", "compare", {"texts": texts, "model": model}))
    if items[0].words:
        buttons.append(
            Button(f"Nearest to {items[0]}", "similar", {**options, "words": str(items[0])})
        )
    buttons.append(Button("Other words", "lab vector", {"model": model}, modal_fields=["words"]))
    return replace(reply, body=[*notes, *rare.lines, *reply.body], buttons=buttons)
