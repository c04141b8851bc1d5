"""/lab context: one word's contextual vector in each of several sentences."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated

from vectutor.core.command import QueueName, define_command
from vectutor.core.options import Option
from vectutor.core.readiness import is_encoder_loaded
from vectutor.core.reply import Button, Choice, Menu, Reply
from vectutor.core.request import Request
from vectutor.core.word_options import ModelOption
from vectutor.errors import InvalidOptionError, LimitExceededError
from vectutor.features.lab.views.context import render_contextual_vectors
from vectutor.search.contextual import encode_occurrences, load_context_examples
from vectutor.vectors.toy_corpus import split_sentences

MAX_WORD_LENGTH = 40
MAX_SENTENCES = 8
MAX_SENTENCE_LENGTH = 200
MAX_TEXT_LENGTH = 1000


def _complete_example_word(request: Request, text: str) -> Iterable[str]:
    examples = [word for word in load_context_examples() if word.startswith(text.lower())]
    return dict.fromkeys([text, *examples] if text else examples)


@define_command(
    "lab context",
    "See a word's vector change with its sentence",
    logged=True,
    queue=QueueName.SEARCH,
    is_ready=is_encoder_loaded,
)
def compare_contextual_vectors(
    request: Request,
    word: Annotated[
        str,
        Option(
            "A word with several senses",
            _complete_example_word,
            max_length=MAX_WORD_LENGTH,
            positional=True,
        ),
    ] = "bank",
    sentences: Annotated[
        str | None,
        Option(
            f"2 to {MAX_SENTENCES} sentences with that word, separated by |",
            max_length=MAX_TEXT_LENGTH,
        ),
    ] = None,
    model: ModelOption = None,
) -> Reply:
    """Compare the vectors of `word` in `sentences` with its one static vector in `model`."""
    examples = load_context_examples()
    senses: list[str] = []
    if sentences:
        texts = _parse_sentences(sentences)
    elif example := examples.get(word.lower()):
        texts = [text for group in example.values() for text in group]
        senses = [sense for sense, group in example.items() for _ in group]
    else:
        raise InvalidOptionError(
            f"There are built-in sentences only for {', '.join(examples)}. For “{word}”, give two "
            "or more of your own in the option sentences, separated by |."
        )
    vectors = request.get_vectors(model)
    encoder = request.app.encoders.open_encoder(request.class_settings.encoder, request.progress)
    occurrences = encode_occurrences(encoder, word, texts)
    reply = render_contextual_vectors(request, word, occurrences, senses, encoder.name, vectors)
    options = {"model": model}
    choices = [Choice(name, name, " or ".join(example)) for name, example in examples.items()]
    return replace(
        reply,
        buttons=[
            Button("Your own sentences", "lab context", options, ["word", "sentences"], "primary"),
            Button("See the tokens", "lab tokens", {**options, "text": texts[0]}),
        ],
        menus=[Menu("Another word", "lab context", "word", choices, options)],
    )


def _parse_sentences(text: str) -> list[str]:
    sentences = split_sentences(text)
    if len(sentences) < 2:
        raise InvalidOptionError(
            "Give at least two sentences, separated by |, as in: the river bank | the bank loan"
        )
    if len(sentences) > MAX_SENTENCES:
        raise LimitExceededError(
            f"That is {len(sentences)} sentences. Give at most {MAX_SENTENCES}."
        )
    for number, sentence in enumerate(sentences, start=1):
        if len(sentence) > MAX_SENTENCE_LENGTH:
            raise LimitExceededError(
                f"Sentence {number} has {len(sentence)} characters. Shorten it to "
                f"{MAX_SENTENCE_LENGTH}."
            )
    return sentences
