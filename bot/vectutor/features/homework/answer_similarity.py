"""Groups answers by meaning. A marker sees every distinct wording in a group."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from threading import Lock
from typing import TYPE_CHECKING

from cachetools import TTLCache, cached

from vectutor.features.homework.submissions import Submission
from vectutor.vectors.arrays import Float32Array

if TYPE_CHECKING:
    from vectutor.search.encoders import Encoder

MIN_COSINE = 0.7
MAX_WORDINGS = 10
MAX_GROUP_LENGTH = 1500
"""The characters of answers on one screen."""
MAX_CACHED_EMBEDDINGS = 5000
EMBEDDING_TTL_SECONDS = 3600

NEGATION_PATTERN = re.compile(
    r"\b(?:no|not|never|none|nothing|nobody|neither|nor|cannot|without|hardly|rarely|seldom|unlike"
    r"|(?:do|does|did|is|are|was|were|ca|wo|could|would|should|has|have)nt)\b|n['’]t\b|≠|!="
)
NUMBER_PATTERN = re.compile(
    r"[-−]?\d*[.,]?\d+%?|\b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|half|twice"
    r"|hundred|thousand|million|billion)\b"
)

Wording = list[Submission]
"""Submissions whose text differs at most in case and white space."""


def get_wording_key(submission: Submission) -> str:
    """Return a value that is equal for submissions with one wording."""
    return " ".join(f"{submission.response} | {submission.explanation}".casefold().split())


def group_by_wording(submissions: Iterable[Submission]) -> list[Wording]:
    """Group `submissions` by wording, in order of first occurrence."""
    wordings = defaultdict(list)
    for submission in submissions:
        wordings[get_wording_key(submission)].append(submission)
    return list(wordings.values())


def get_free_text(submission: Submission) -> str:
    """Return the student's prose: a challenge's explanation, or the answer to an open question."""
    return submission.explanation if submission.challenge_result else submission.response


def embed_answers(encoder: Encoder, submissions: Iterable[Submission]) -> dict[str, Float32Array]:
    """Map the free text of each of `submissions` that has any to its unit vector."""
    return {text: _embed_text(encoder, text) for text in map(get_free_text, submissions) if text}


def select_similar_wordings(
    wordings: Sequence[Wording], embeddings: Mapping[str, Float32Array]
) -> list[Wording]:
    """Return the first of `wordings` and those nearest in meaning, as many as fit one screen.

    Embeddings barely separate a statement from its negation or from another number, so a wording
    that differs from the first in either is never selected.
    """
    first, *others = wordings
    first_text = get_free_text(first[0])
    if first_text not in embeddings:
        return [first]
    signature = _extract_signature(first_text)
    candidates = []
    for wording in others:
        text = get_free_text(wording[0])
        cosine = float(embeddings[text] @ embeddings[first_text]) if text in embeddings else 0
        if cosine >= MIN_COSINE and _extract_signature(text) == signature:
            candidates.append((cosine, wording))
    selected = [first]
    length = len(get_wording_key(first[0]))
    for _, wording in sorted(candidates, key=lambda candidate: -candidate[0]):
        length += len(get_wording_key(wording[0]))
        if length > MAX_GROUP_LENGTH or len(selected) == MAX_WORDINGS:
            break
        selected.append(wording)
    return selected


@cached(TTLCache(MAX_CACHED_EMBEDDINGS, EMBEDDING_TTL_SECONDS), lock=Lock())
def _embed_text(encoder: Encoder, text: str) -> Float32Array:
    embedding: Float32Array = encoder.encode([text])[0]
    return embedding


def _extract_signature(text: str) -> tuple[int, list[str]]:
    """Return the count of negations in `text`, and its numbers in order."""
    folded_text = text.casefold()
    return len(NEGATION_PATTERN.findall(folded_text)), NUMBER_PATTERN.findall(folded_text)
