"""The report of /lab context."""

from collections.abc import Sequence
from statistics import fmean
from typing import TYPE_CHECKING

from vectutor.core.charts import GREY
from vectutor.core.plots import add_caption, apply_map_style, build_label_formatter
from vectutor.core.reply import Block, Chart, Reply, Span, StyledText, Table
from vectutor.core.request import Request
from vectutor.features.lab.views.corpus import WordMap
from vectutor.search.contextual import UNKNOWN_TOKENS, WordOccurrence, compute_pair_cosines
from vectutor.vectors.projection import project_pca
from vectutor.vectors.table import WordVectors

if TYPE_CHECKING:
    from matplotlib.figure import Figure

STATIC_NEIGHBOUR_COUNT = 3
MAX_SENTENCE_LABEL_LENGTH = 18

PairCosines = dict[tuple[int, int], float]


def render_contextual_vectors(
    request: Request,
    word: str,
    occurrences: Sequence[WordOccurrence],
    senses: Sequence[str],
    encoder_name: str,
    vectors: WordVectors,
) -> Reply:
    """Report the cosines between `occurrences`. `senses` has one label for each, or is empty."""
    cosines = compute_pair_cosines(occurrences)
    ranked_pairs = sorted(cosines, key=lambda pair: -cosines[pair])
    static_cell = "1.00" if word in vectors else "–"
    rows = [[_format_pair(pair), f"{cosines[pair]:.2f}", static_cell] for pair in ranked_pairs]
    summary = _compare_senses(cosines, senses) if senses else _describe_range(cosines)
    word_filter = request.class_settings.word_filter
    body: list[Block] = []
    for number, occurrence in enumerate(occurrences, start=1):
        sentence, start, end = occurrence.sentence, occurrence.start, occurrence.end
        if word_filter.has_masked_word(sentence):  # a span could split a masked compound
            body.append(f"{number}: {sentence}")
        else:
            prefix = f"{number}: {sentence[:start]}"
            body.append(StyledText([prefix, Span(sentence[start:end]), sentence[end:]]))
    body += [
        Table(["cosine", "in context", "static"], rows, "<>>"),
        summary,
        _describe_static_vector(word, vectors),
    ]
    format_label = build_label_formatter(request, MAX_SENTENCE_LABEL_LENGTH)
    names = senses or [format_label(occurrence.sentence) for occurrence in occurrences]
    projection = project_pca([occurrence.vector for occurrence in occurrences])
    groups = [
        [index for index, other in enumerate(senses) if other == sense]
        for sense in dict.fromkeys(senses)
    ]
    labels = [f"{number}: {name}" for number, name in enumerate(names, start=1)]
    word_map = WordMap(projection.points.round(6), labels, groups)
    caption = (
        f"PCA keeps {projection.explained_variance_ratio:.0%} of the variance. "
        "Trust the cosines for scale."
    )
    return Reply(
        f"“{word}” in {len(occurrences)} sentences",
        body,
        footnotes=[
            f"In context: the last layer of {encoder_name}, at that word's tokens. The same word "
            "scores high in any sense, so read the differences.",
            *_list_token_notes(occurrences),
        ],
        data={
            "word": word,
            "sentences": [occurrence.sentence for occurrence in occurrences],
            "encoder": encoder_name,
            "results": [{"pair": list(pair), "score": score} for pair, score in cosines.items()],
        },
        chart=_build_chart(format_label(word), word_map, caption, summary),
    )


def _format_pair(pair: tuple[int, int]) -> str:
    return f"{pair[0] + 1} and {pair[1] + 1}"


def _compare_senses(cosines: PairCosines, senses: Sequence[str]) -> str:
    within = [
        score for (first, second), score in cosines.items() if senses[first] == senses[second]
    ]
    across = [
        score for (first, second), score in cosines.items() if senses[first] != senses[second]
    ]
    return (
        f"Mean cosine: {fmean(within):.2f} within a sense ({' or '.join(dict.fromkeys(senses))}), "
        f"and {fmean(across):.2f} across senses."
    )


def _describe_range(cosines: PairCosines) -> str:
    highest = max(cosines, key=cosines.__getitem__)
    if len(cosines) == 1:
        return f"Their cosine is {cosines[highest]:.2f}. Add a third sentence to compare it with."
    lowest = min(cosines, key=cosines.__getitem__)
    return (
        f"Most alike: {_format_pair(highest)}, at {cosines[highest]:.2f}. "
        f"Least alike: {_format_pair(lowest)}, at {cosines[lowest]:.2f}."
    )


def _describe_static_vector(word: str, vectors: WordVectors) -> str:
    if word not in vectors:
        return f"{vectors.name} has no vector for “{word}”. If it had, that could not differ."
    neighbours = vectors.similar(word, count=STATIC_NEIGHBOUR_COUNT)
    return (
        f"{vectors.name} is static: it has one vector for “{word}”, whatever the sentence. "
        f"That one is nearest to {', '.join(neighbour.word for neighbour in neighbours)}."
    )


def _list_token_notes(occurrences: Sequence[WordOccurrence]) -> list[str]:
    notes = [
        f"Sentence {number} repeats the word, and its first occurrence is used."
        for number, occurrence in enumerate(occurrences, start=1)
        if occurrence.is_repeated
    ]
    tokens = occurrences[0].tokens
    if any(token in UNKNOWN_TOKENS for token in tokens):
        notes.append("The encoder has no token for this word, so it saw only the rest of the text.")
    elif len(tokens) > 1:
        notes.append(f"The word is {len(tokens)} tokens, whose vectors are averaged.")
    return notes


def _build_chart(word: str, word_map: WordMap, caption: str, summary: str) -> Chart:
    sentence_count = len(word_map.labels)

    def draw_figure(figure: Figure) -> None:
        context_axes, static_axes = figure.subplots(1, 2, width_ratios=[3, 1])
        word_map.draw_points(context_axes)
        context_axes.set_title(f"“{word}” in context")
        static_axes.scatter(0, 0, 46, GREY)
        static_axes.annotate(
            f"all {sentence_count}", (0, 0), (0, 9), textcoords="offset points", ha="center"
        )
        apply_map_style(static_axes)
        static_axes.set_title("Static")
        add_caption(figure, caption)
        word_map.draw_labels(context_axes)

    alt_text = (
        f"A map with a point for {word} in each of {sentence_count} sentences, beside the single "
        f"point of a static model. {summary}"
    )
    return Chart(alt_text, draw_figure, (5, 4.2))
