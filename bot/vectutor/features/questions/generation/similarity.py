"""Generated questions about the cosine similarity of words."""

from itertools import islice, pairwise
from random import Random

import numpy as np

from vectutor.features.questions.generation.choices import (
    MIN_MARGIN,
    NARROW_MARGIN,
    OPTION_COUNT,
    add_distractors,
    build_highest_score_question,
    sort_scores,
)
from vectutor.features.questions.generation.word_pool import WordPool
from vectutor.features.questions.models import Question, QuestionKind
from vectutor.vectors.odd_one_out import find_odd_one_out

OUTLIER_CANDIDATE_COUNT = 20


def generate_neighbour_question(pool: WordPool, random: Random) -> Question | None:
    """Ask for a word's nearest neighbour, ignoring words with the same stem."""
    word = random.choice(pool.category_words)
    neighbours = pool.find_nearest_words([word], [])
    nearest = next((other for other in neighbours if not _has_same_stem(word, other)), "")
    if nearest not in pool.category_words:
        return None
    candidates = {other for other in pool.category_words if not _has_same_stem(word, other)}
    ranking = pool.rank_words([word], [])
    scores = {other: score for other, score in ranking.items() if other in candidates}
    return build_highest_score_question(
        f"Which of these words will the model put nearest to “{word}”?",
        add_distractors(scores, [nearest], random),
        words=(word,),
        explanation=f"Of these, {nearest} is used most like {word} in the model's training text. "
        "Nearness comes from shared contexts, whatever a dictionary says.",
        article="distributional-hypothesis",
        measure=f"Cosine to {word}",
    )


def generate_odd_one_out_question(pool: WordPool, random: Random) -> Question | None:
    """Ask which of four words has the lowest mean cosine to the other three."""
    words = random.sample(random.choice(pool.categories), OPTION_COUNT)
    if random.random() < 0.5:
        # Replace the last word with one from any category, close enough to be plausible.
        ranking = pool.rank_words(words[:-1], [])
        candidates = (word for word in ranking if word in pool.category_words and word not in words)
        words[-1] = random.choice(list(islice(candidates, OUTLIER_CANDIDATE_COUNT)))
    outlier = find_odd_one_out(pool.vectors, words)
    if outlier.margin < MIN_MARGIN:
        return None
    return Question(
        QuestionKind.CHOICE,
        "Which word will the model find the odd one out, the least like the other three?",
        answers=(outlier.word,),
        options=tuple(words),
        explanation=f"On average {outlier.word} is furthest from the rest. The model has no "
        "categories: it knows only which words keep the same company.",
        article="similarity-and-relatedness",
        words=tuple(sorted(words)),
        measure="Mean cosine to the other three",
        evidence=sort_scores(outlier.mean_cosines),
    )


def generate_closer_pair_question(pool: WordPool, random: Random) -> Question | None:
    """Ask which of two word pairs has the higher cosine."""
    if pool.contrasts and random.random() < 0.5:
        word, synonym, antonym = random.choice(pool.contrasts)
        pairs = [[word, synonym], [word, antonym]]
        article = "antonyms"
        if pool.compute_cosine(word, antonym) > pool.compute_cosine(word, synonym):
            explanation = (
                "The opposite wins. Opposites fit the same sentences, and that is all the model "
                "sees."
            )
        else:
            explanation = (
                "The word of like meaning wins here. It often does not, because opposites fit "
                "the same sentences too."
            )
    else:
        categories = random.sample(pool.categories, min(2, len(pool.categories)))
        pairs = [random.sample(category, 2) for category in categories]
        article = "cosine-similarity"
        explanation = (
            "Both pairs belong together for a person. The model ranks them by how alike their "
            "contexts are; a second sense of either word pulls a pair apart."
        )
    return build_highest_score_question(
        "Which pair will the model put closer together?",
        {" and ".join(pair): pool.compute_cosine(*pair) for pair in pairs},
        words=tuple(sorted({word for pair in pairs for word in pair})),
        explanation=explanation,
        article=article,
        measure="Cosine",
    )


def generate_cosine_question(pool: WordPool, random: Random) -> Question | None:
    """Ask which range contains a pair's cosine.

    The correct range is sampled first, so the options can stay sorted without revealing it.
    """
    first_indices, second_indices, cosines = pool.pair_cosines
    median, high_quantile = np.quantile(cosines, [0.5, 0.9995])
    # The bin edges are multiples of 0.05.
    bin_width = max(0.05, round((high_quantile - median) / 3 * 20) / 20)
    edges = [round(median * 20) / 20 + bin_width * index for index in range(OPTION_COUNT - 1)]
    pair_indices_by_bin = [
        np.flatnonzero((cosines > low + NARROW_MARGIN) & (cosines < high - NARROW_MARGIN))
        for low, high in pairwise([-np.inf, *edges, np.inf])
    ]
    if not all(map(len, pair_indices_by_bin)):
        return None
    bin_index = random.randrange(OPTION_COUNT)
    pair_indices = pair_indices_by_bin[bin_index]
    pair_index = pair_indices[random.randrange(len(pair_indices))]
    first = pool.category_words[first_indices[pair_index]]
    second = pool.category_words[second_indices[pair_index]]
    inner_ranges = (f"{low:.2f} to {high:.2f}" for low, high in pairwise(edges))
    options = (f"below {edges[0]:.2f}", *inner_ranges, f"above {edges[-1]:.2f}")
    cosine = pool.compute_cosine(first, second)
    degrees = np.degrees(np.arccos(cosine))
    return Question(
        QuestionKind.CHOICE,
        f"What cosine will the model give “{first}” and “{second}”? Two everyday words picked "
        f"at random score about {median:.2f}.",
        answers=(options[bin_index],),
        options=options,
        explanation=f"A cosine of {cosine:.2f} is an angle of {degrees:.0f}°. "
        "Judge a cosine against others from the same model: each model has its own scale.",
        article="cosine-similarity",
        words=(first, second),
        measure="Cosine",
        evidence=((f"{first} and {second}", cosine),),
    )


def _has_same_stem(word: str, other: str) -> bool:
    """Estimate from a common prefix whether one word is derived from the other."""
    prefix_length = max(3, min(len(word), len(other)) - 2)
    return word[:prefix_length] == other[:prefix_length]
