"""/lab tokens: the subword tokens that the class's encoder makes of a text."""

import re
from dataclasses import replace
from typing import Annotated

from vectutor.core.command import QueueName, define_command
from vectutor.core.options import Option
from vectutor.core.readiness import is_encoder_loaded
from vectutor.core.reply import Button, Reply
from vectutor.core.request import Request
from vectutor.core.word_filter import MASKED, WordFilter
from vectutor.core.word_options import ModelOption
from vectutor.errors import InvalidOptionError
from vectutor.features.lab.models import TokenizedWord
from vectutor.features.lab.views.tokens import render_tokens
from vectutor.search.encoders import Encoder

EXAMPLE_TEXT = "Tokenizers split unfamiliar words like tiktok"
WORD_PATTERN = re.compile(r"\w+|\S")


@define_command(
    "lab tokens",
    "Split a text into a transformer's subword pieces",
    logged=True,
    queue=QueueName.SEARCH,
    is_ready=is_encoder_loaded,
)
def show_tokens(
    request: Request,
    text: Annotated[str, Option("A rare word, or a sentence", positional=True)] = EXAMPLE_TEXT,
    model: ModelOption = None,
) -> Reply:
    """Tokenize `text`, and say which of its split words `model` has whole."""
    vectors = request.get_vectors(model)
    encoder = request.app.encoders.open_encoder(request.class_settings.encoder, request.progress)
    words = _tokenize_words(encoder, text, request.class_settings.word_filter)
    if not words:
        raise InvalidOptionError("The tokenizer discards all of that text. Try a word such as dog.")
    buttons = [
        Button("Another text", "lab tokens", {"model": model}, ["text"], "primary"),
        Button("Tokens in context", "lab context", {"model": model}),
    ]
    return replace(render_tokens(words, encoder.name, vectors), buttons=buttons)


def _tokenize_words(encoder: Encoder, text: str, word_filter: WordFilter) -> list[TokenizedWord]:
    """Group the tokens of `text` by word. A masked word's tokens would spell it, so are masked."""
    masked_spans = [
        range(*match.span())
        for match in re.finditer(r"\S+", text)
        if word_filter.has_masked_word(match[0])
    ]
    matches = list(WORD_PATTERN.finditer(text))
    words: dict[int, TokenizedWord] = {}
    for token in encoder.tokenize_text(text):
        match = next((match for match in matches if match.end() > token.start), matches[-1])
        is_masked = any(match.start() in span for span in masked_spans)
        word = words.setdefault(
            match.start(), TokenizedWord(MASKED if is_masked else match[0], [], [])
        )
        word.tokens.append(MASKED if is_masked else token.text)
        word.token_ids.append(None if is_masked else token.id)
    return list(words.values())
