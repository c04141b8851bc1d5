"""Steps on context and search, which use the class's sentence encoder."""

from functools import lru_cache
from string import ascii_uppercase

from vectutor.core.reply import Button, Table
from vectutor.core.request import Request
from vectutor.features.games.tour.step import StepContent, build_bar_chart
from vectutor.search.contextual import encode_occurrences, load_context_examples
from vectutor.search.encoders import Encoder
from vectutor.search.keywords import find_shared_words

AMBIGUOUS_WORD = "bank"
SEARCH_QUESTION = "How do I fix a flat tyre?"
SEARCH_PASSAGES = {
    "A": "We will fix the rent on the flat next week.",
    "B": "Patch the puncture, then pump up the wheel.",
    "C": "Bake the bread for forty minutes.",
}
TIE_OPTION = "Both equally"
MAX_CACHED_ENCODERS = 2


def build_context_step(request: Request) -> StepContent:
    """Ask in which sentence a word's contextual vector is nearest to that in a reference."""
    encoder = _open_encoder(request)
    (reference, same_sense), other_sense = load_context_examples()[AMBIGUOUS_WORD].values()
    sentences = dict(zip(ascii_uppercase, [other_sense[0], same_sense], strict=False))
    cosines = dict(
        zip(
            sentences,
            _compute_context_cosines(encoder, reference, *sentences.values()),
            strict=True,
        )
    )
    answer = max(cosines, key=cosines.__getitem__)
    reason = "An encoder mixes the surrounding words into each word's vector, "
    if sentences[answer] == same_sense:
        reason += "so uses with the same sense end up closer."
    else:
        reason += "so the vectors differ, although this one does not separate these senses."
    values = {f"in {letter}": cosine for letter, cosine in cosines.items()}
    return StepContent(
        [
            f"A table of words has one vector for {AMBIGUOUS_WORD}, whatever it means. A "
            "contextual encoder reads the whole sentence first.",
            *(f"{letter}: {sentence}" for letter, sentence in sentences.items()),
        ],
        f"To the encoder, which {AMBIGUOUS_WORD} is nearest to the one in “{reference}”?",
        [*sentences, TIE_OPTION],
        answer,
        [
            *(f"{letter}: {sentences[letter]}, {cosine:.2f}" for letter, cosine in cosines.items()),
            "A static vector gives 1.00 for both.",
        ],
        reason,
        build_bar_chart(
            request,
            f"Cosine of {AMBIGUOUS_WORD} across sentences",
            {**values, "static vector": 1.0},
            f"in {answer}",
        ),
        Button("Try /lab context", "lab context", {"word": AMBIGUOUS_WORD}),
        model=encoder.name,
    )


def build_search_step(request: Request) -> StepContent:
    """Ask which passage a search by meaning ranks first."""
    encoder = _open_encoder(request)
    cosines = dict(zip(SEARCH_PASSAGES, _compute_search_cosines(encoder), strict=True))
    answer = max(cosines, key=cosines.__getitem__)
    shared_words = {
        letter: find_shared_words(SEARCH_QUESTION, passage)
        for letter, passage in SEARCH_PASSAGES.items()
    }
    reason = (
        "Texts about the same thing get similar vectors, so a passage can win without sharing "
        "any keyword with the question."
    )
    if shared_words[answer]:
        reason = (
            "Vectors can match a passage that shares no keyword, but shared words still pull "
            "texts together, and with this encoder they won."
        )
    rows = [
        [letter, f"{cosine:.2f}", ", ".join(shared_words[letter]) or "none"]
        for letter, cosine in cosines.items()
    ]
    passages = [f"{letter}: {passage}" for letter, passage in SEARCH_PASSAGES.items()]
    return StepContent(
        [
            "An encoder can also give a whole text one vector. Search then ranks passages by "
            "their cosine with the question.",
            *passages,
        ],
        f"Which passage comes first for “{SEARCH_QUESTION}”",
        list(SEARCH_PASSAGES),
        answer,
        [*passages, Table(["", "cos", "shared keywords"], rows, "<><")],
        reason,
        build_bar_chart(request, "Cosine with the question", cosines, answer),
        Button("Try /search", "search", {"question": "how does semantic search work"}),
        model=encoder.name,
    )


@lru_cache(MAX_CACHED_ENCODERS)
def _compute_context_cosines(encoder: Encoder, reference: str, *sentences: str) -> list[float]:
    first, *others = encode_occurrences(encoder, AMBIGUOUS_WORD, [reference, *sentences])
    return [float(first.vector @ other.vector) for other in others]


@lru_cache(MAX_CACHED_ENCODERS)
def _compute_search_cosines(encoder: Encoder) -> list[float]:
    query_vector = encoder.encode_query(SEARCH_QUESTION)
    return [
        float(row @ query_vector) for row in encoder.encode_passages(list(SEARCH_PASSAGES.values()))
    ]


def _open_encoder(request: Request) -> Encoder:
    return request.app.encoders.open_encoder(request.class_settings.encoder, request.progress)
