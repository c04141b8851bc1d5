"""/compare: the pairwise similarity of two or more expressions or sentences."""

from dataclasses import replace
from itertools import combinations
from string import ascii_uppercase
from typing import Annotated, Any

import numpy as np

from vectutor.core.command import QueueName, define_command
from vectutor.core.options import Option
from vectutor.core.plots import build_label_formatter
from vectutor.core.readiness import is_encoder_loaded
from vectutor.core.reply import Block, Button, OptionValue, Reply
from vectutor.core.request import Request
from vectutor.core.word_notices import build_rare_word_notices, build_tokens_buttons
from vectutor.core.word_options import ModelOption, complete_word
from vectutor.core.word_views import compute_angle_degrees, describe_mean_cosine
from vectutor.errors import InvalidOptionError
from vectutor.features.words.comparison_input import find_sentences, normalize_separators
from vectutor.features.words.models import ScoredPair
from vectutor.features.words.views.comparison import (
    build_comparison_chart,
    build_metrics_table,
    describe_cosine_arithmetic,
    render_pair_ranking,
    serialize_pair,
)
from vectutor.search.embeddings import compute_mean_vectors, find_unknown_words
from vectutor.vectors.arrays import Float64Array
from vectutor.vectors.expressions import parse_list
from vectutor.vectors.scoring import MIN_QUERY_NORM, ZeroVectorError
from vectutor.vectors.table import WordVectors
from vectutor.vectors.terms import WordExpression, compute_matrix

MAX_TEXTS = 8
MAX_INPUT_LENGTH = 1500
MAX_LABEL_LENGTH = 12
MAX_ARROW_LABEL_LENGTH = 20
MAP_NEIGHBOUR_COUNT = 4
USAGE_MESSAGE = "Try cat, dog. Put | between sentences: I love it | I hate it."
EQUIVALENT_METRICS_MESSAGE = (
    "At length 1, Euclidean distance² = 2 − 2 cos, so these measures rank pairs alike. "
    "1 − cos is also called cosine distance."
)


@define_command(
    "compare",
    "Measure how alike words or sentences are",
    logged=True,
    allows_subwords=True,
    queue=QueueName.SEARCH,
    is_ready=is_encoder_loaded,
)
def compare_texts(
    request: Request,
    texts: Annotated[
        str,
        Option(
            "Words (cat, dog), sums, vectors such as (3,4), or sentences with | between",
            complete_word,
            max_length=MAX_INPUT_LENGTH,
        ),
    ],
    model: ModelOption = None,
) -> Reply:
    """Rank every pair of `texts` by cosine, using the sentence encoder for sentences."""
    vectors = request.get_vectors(model)
    if sentences := find_sentences(texts, vectors.vocabulary):
        reply = _compare_sentences(request, vectors, sentences)
    else:
        reply = _compare_expressions(request, vectors, texts, model)
    button = Button("Compare others", "compare", {"model": model}, modal_fields=["texts"])
    return replace(reply, buttons=[*reply.buttons, button])


def _compare_expressions(
    request: Request, vectors: WordVectors, text: str, model: str | None
) -> Reply:
    items, notes = parse_list(normalize_separators(text), vectors.vocabulary, MAX_INPUT_LENGTH)
    _validate_text_count(len(items))
    names = list(map(str, items))
    rows = _compute_rows(vectors, items)
    has_long_sum = any(not item.word and len(str(item)) > MAX_LABEL_LENGTH for item in items)
    labels = list(ascii_uppercase[: len(items)]) if has_long_sum and len(items) > 2 else names
    reply = _render_comparison(request, names, labels, rows)
    words = [word for item in items for word in item.words]
    rare = build_rare_word_notices(vectors, words, "compare", {"texts": text, "model": model})
    remarks: list[Block] = []
    data = dict(reply.data)
    if len(items) > 2:
        if all(item.word for item in items):
            remarks.append("Each word was taken alone. To compare sentences, put | between them.")
    elif not all(item.words for item in items):
        remarks += describe_cosine_arithmetic(rows[0], rows[1])
    elif all(item.offset_terms for item in items):
        remarks.append(_describe_offsets(items, data["results"][0]["score"]))
    elif all(item.word for item in items) and names[0] != names[1]:
        if all(name in vectors for name in names):
            first, second = names
            data["ranks"] = {
                first: vectors.rank(first, [second]).place,
                second: vectors.rank(second, [first]).place,
            }
            remarks += [
                f"{second} is number {data['ranks'][second]:,} in {first}'s list.",
                f"{first} is number {data['ranks'][first]:,} in {second}'s list.",
                "The cosine is the same both ways, but the ranks need not be.",
            ]
        remarks.append(describe_mean_cosine(vectors))
    if not words:
        request.model_used = None  # literal vectors involve no model
    return replace(
        reply,
        title=" and ".join(names) if len(items) == 2 else reply.title,
        body=[*notes, *rare.lines, *reply.body, *remarks],
        data=data,
        buttons=rare.buttons + _build_next_step_buttons(items, model),
    )


def _compare_sentences(request: Request, vectors: WordVectors, sentences: list[str]) -> Reply:
    _validate_text_count(len(sentences))
    encoder = request.app.encoders.open_encoder(request.class_settings.encoder, request.progress)
    labels = list(ascii_uppercase[: len(sentences)])
    rows = encoder.encode(sentences).astype(np.float64)
    reply = _render_comparison(request, sentences, labels, rows)
    body = list(reply.body)
    data: dict[str, Any] = dict(reply.data)
    found_tokens = (token for text in sentences for token in encoder.find_unknown_tokens(text))
    if unknown_tokens := list(dict.fromkeys(found_tokens)):
        data["unknown_tokens"] = unknown_tokens
        warning = (
            f"{encoder.name} does not know {', '.join(unknown_tokens)}. It reads every unknown "
            "token as the same placeholder, so these scores ignore what they mean."
        )
        body.insert(len(sentences), warning)
    body.append("A sentence encoder reads each word in its context.")
    cosine = _compute_mean_word_cosine(vectors, sentences)
    if cosine is not None:
        data["mean_word_cosine"] = cosine
        body.append(
            f"The means of their {vectors.name} word vectors, which ignore word order, have a "
            f"cosine of {cosine:.3f}."
        )
        unknown_words = find_unknown_words(vectors, " ".join(sentences))
        unknown_words += [token for token in unknown_tokens if token not in unknown_words]
        if unknown_words:
            body.append(f"Those means leave out unknown words: {', '.join(unknown_words)}.")
    buttons = build_tokens_buttons(request, " ".join(sentences))
    return replace(reply, body=body, data=data, model=encoder.name, buttons=buttons)


def _render_comparison(
    request: Request, names: list[str], labels: list[str], rows: Float64Array
) -> Reply:
    """Compare every pair of the nonzero `rows`, with a legend if `labels` differ from `names`."""
    norms = np.linalg.norm(rows, axis=1)
    cosines = (rows @ rows.T / np.outer(norms, norms)).clip(-1, 1)
    pairs = [ScoredPair(i, j, float(cosines[i, j])) for i, j in combinations(range(len(rows)), 2)]
    pairs.sort(key=lambda pair: -pair.cosine)
    body: list[Block] = []
    if labels != names:
        body += [f"{label}: {name}" for label, name in zip(labels, names, strict=True)]
    data: dict[str, Any] = {"results": [serialize_pair(names, pair) for pair in pairs]}
    if len(rows) == 2:
        if not np.allclose(norms, 1):
            data["unscaled_distance"] = float(np.linalg.norm(rows[0] - rows[1]))
        body.append(build_metrics_table(pairs[0].cosine, data.get("unscaled_distance")))
    else:
        body += render_pair_ranking(labels, pairs)
    max_length = MAX_ARROW_LABEL_LENGTH if len(rows) == 2 else MAX_LABEL_LENGTH
    chart_labels = list(map(build_label_formatter(request, max_length), labels))
    return Reply(
        "How alike are these?",
        body,
        footnotes=[EQUIVALENT_METRICS_MESSAGE],
        data=data,
        chart=build_comparison_chart(chart_labels, cosines, pairs[0]),
    )


def _validate_text_count(count: int) -> None:
    if not 2 <= count <= MAX_TEXTS:
        raise InvalidOptionError(
            f"The option texts needs 2 to {MAX_TEXTS} words or sentences, not {count}. "
            f"{USAGE_MESSAGE}"
        )


def _compute_rows(vectors: WordVectors, items: list[WordExpression]) -> Float64Array:
    """Return the vector of each of `items`, which must be nonzero and of one size."""
    rows = compute_matrix(vectors, items)
    for item, row in zip(items, rows, strict=True):
        if np.linalg.norm(row) < MIN_QUERY_NORM:
            raise ZeroVectorError(f"{item} is the zero vector, which has no direction or cosine.")
    return rows


def _describe_offsets(items: list[WordExpression], cosine: float) -> str:
    steps = [
        f"from {terms[0].label} to {terms[1].label}"
        for item in items
        if (terms := item.offset_terms)
    ]
    return (
        f"The steps {' and '.join(steps)} are {compute_angle_degrees(cosine):.0f}° from parallel. "
        "In a perfect analogy that is 0°."
    )


def _build_next_step_buttons(items: list[WordExpression], model: str | None) -> list[Button]:
    if not all(item.words for item in items):
        return [Button("See a word's numbers", "lab vector", {"words": "dog", "model": model})]
    offsets = [terms for item in items if (terms := item.offset_terms)]
    if len(offsets) == len(items):
        pairs = ", ".join(f"{start.label}:{end.label}" for start, end in offsets)
        return [Button("Draw the arrows", "map", {"words": pairs, "model": model})]
    names = list(dict.fromkeys(map(str, items)))
    options: dict[str, OptionValue] = {
        "words": ", ".join(names),
        "neighbours": MAP_NEIGHBOUR_COUNT,
        "model": model,
    }
    return [
        Button("Map with neighbours", "map", options),
        *(
            Button(f"Nearest to {name}", "similar", {"words": name, "model": model})
            for name in names[:2]
        ),
    ]


def _compute_mean_word_cosine(vectors: WordVectors, sentences: list[str]) -> float | None:
    """Return None unless there are exactly two `sentences`, each with a known word."""
    if len(sentences) != 2:
        return None
    first, second = compute_mean_vectors(vectors, sentences)
    return float(first @ second) if first.any() and second.any() else None
