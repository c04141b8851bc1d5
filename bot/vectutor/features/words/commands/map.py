"""/map: words as points, by PCA, by t-SNE or on custom axes."""

import re
from dataclasses import replace
from typing import Annotated, Literal

from vectutor.core.command import QueueName, define_command
from vectutor.core.formatting import truncate_text
from vectutor.core.options import Option
from vectutor.core.plots import build_label_formatter
from vectutor.core.reply import Button, OptionValue, Reply
from vectutor.core.request import Request
from vectutor.core.word_notices import build_rare_word_notices
from vectutor.core.word_options import ModelOption, complete_word
from vectutor.errors import InvalidOptionError
from vectutor.features.words.axes import parse_custom_axis
from vectutor.features.words.map_points import MAX_MAP_WORDS, build_map_points
from vectutor.features.words.models import MapPoints
from vectutor.features.words.views.word_map import (
    add_arrow_cosines,
    render_custom_axes_map,
    render_pca_map,
    render_tsne_map,
)
from vectutor.vectors.expressions import parse_list
from vectutor.vectors.lean import Axis
from vectutor.vectors.projection import MIN_TSNE_POINTS, choose_perplexity
from vectutor.vectors.table import WordVectors

MIN_PCA_POINTS = 3
MAX_SEED = 999_999
MAX_BACKGROUND_COUNT = 500
DEFAULT_BACKGROUND_COUNT = 300


@define_command(
    "map",
    "Draw words, or a word's neighbourhood",
    logged=True,
    allows_subwords=True,
    queue=QueueName.SEARCH,
)
def draw_word_map(
    request: Request,
    words: Annotated[
        str,
        Option(
            "Several words, pairs such as man:woman, or one word to see its neighbours",
            complete_word,
            max_length=800,
        ),
    ],
    method: Annotated[
        Literal["pca", "tsne"] | None, Option("PCA (the usual) keeps the big picture; t-SNE groups")
    ] = None,
    x: Annotated[str | None, Option("Your own axis across, such as he..she")] = None,
    y: Annotated[str | None, Option("Your own axis upwards, such as poor..rich")] = None,
    neighbours: Annotated[
        int | None, Option("How many neighbours of each word to add", minimum=0, maximum=39)
    ] = None,
    model: ModelOption = None,
    *,
    seed: Annotated[
        int | None, Option("t-SNE: which starting layout", minimum=0, maximum=MAX_SEED)
    ] = None,
    perplexity: Annotated[
        int | None, Option("t-SNE: about how many neighbours count", minimum=1, maximum=100)
    ] = None,
    background: Annotated[
        int | None,
        Option("t-SNE: how many common words to add", minimum=0, maximum=MAX_BACKGROUND_COUNT),
    ] = None,
) -> Reply:
    """Plot `words` and `neighbours` neighbours of each, by `method` or on the axes `x` and `y`."""
    vectors = request.get_vectors(model)
    custom_axes = {name: _parse_axis(vectors, text) for name, text in (("x", x), ("y", y)) if text}
    if custom_axes and method:
        raise InvalidOptionError("Set either method or the axes x and y, not both.")
    tsne_options = {"seed": seed, "perplexity": perplexity, "background": background}
    if any(value is not None for value in tsne_options.values()):
        if custom_axes or method == "pca":
            raise InvalidOptionError("seed, perplexity and background are only for method:tsne.")
        method = "tsne"
    items, notes = parse_list(words, vectors.vocabulary, MAX_MAP_WORDS)
    points = build_map_points(request, vectors, items, neighbours, background or 0)

    if custom_axes:
        reply = render_custom_axes_map(vectors, points, custom_axes, build_label_formatter(request))
    elif method == "tsne":
        _validate_point_count(points, MIN_TSNE_POINTS)
        reply = render_tsne_map(points, seed or 0, _resolve_perplexity(points, perplexity))
    else:
        _validate_point_count(points, MIN_PCA_POINTS)
        reply = render_pca_map(points)
    reply = add_arrow_cosines(reply, points)

    options: dict[str, OptionValue] = {"words": words, "neighbours": neighbours, "model": model}
    all_options = {**options, "method": method, "x": x, "y": y, **tsne_options}
    input_words = (word for item in items for word in item.words)
    rare = build_rare_word_notices(vectors, input_words, "map", all_options)
    buttons = rare.buttons
    if method == "tsne":
        next_seed = (seed or 0) % MAX_SEED + 1
        buttons.append(Button("Another seed", "map", {**all_options, "seed": next_seed}))
    buttons += _build_next_step_buttons(points, reply.data["method"], options)
    return replace(reply, body=[*notes, *rare.lines, *reply.body], buttons=buttons)


def _validate_point_count(points: MapPoints, min_count: int) -> None:
    if len(points.words) < min_count:
        raise InvalidOptionError(
            f"This map needs at least {min_count} different words, not {len(points.words)} "
            f"({', '.join(points.words)}). Add words, or set neighbours:5."
        )


def _resolve_perplexity(points: MapPoints, perplexity: int | None) -> int:
    if perplexity and perplexity >= len(points.words):
        raise InvalidOptionError(
            f"perplexity must be below the number of words, {len(points.words)}, not {perplexity}. "
            f"Lower it, or set background:{DEFAULT_BACKGROUND_COUNT}."
        )
    return perplexity or choose_perplexity(len(points.words))


def _build_next_step_buttons(
    points: MapPoints, method: str, options: dict[str, OptionValue]
) -> list[Button]:
    """Offer the projections other than `method`, and the neighbours of the first point."""
    buttons = []
    if method != "pca" and points.foreground_count >= MIN_PCA_POINTS:
        buttons.append(Button("By PCA", "map", options))
    if points.foreground_count >= MIN_TSNE_POINTS and method != "tsne":
        buttons.append(Button("By t-SNE", "map", {**options, "method": "tsne"}))
    if not points.background_count:
        background_options = {**options, "background": DEFAULT_BACKGROUND_COUNT}
        buttons.append(Button("Among common words", "map", background_options))
    similar_options = {"words": points.words[0], "model": options["model"]}
    return [*buttons, Button(f"Nearest to {points.labels[0]}", "similar", similar_options)]


def _parse_axis(vectors: WordVectors, text: str) -> Axis:
    ends = [end.strip() for end in re.split(r"\.{2,}|…|:|->|→", text)]
    if len(ends) != 2 or not all(ends):
        raise InvalidOptionError(
            f"“{truncate_text(text, 40)}” is not an axis. Write its two ends with two dots "
            "between them: he..she."
        )
    return parse_custom_axis(vectors, towards=ends[1], against=ends[0])
