"""Generated questions about analogies of the form a : b :: c : ?."""

from random import Random

from vectutor.features.questions.generation.choices import (
    NARROW_MARGIN,
    add_distractors,
    build_highest_score_question,
)
from vectutor.features.questions.generation.word_pool import WordPool
from vectutor.features.questions.models import Question


def generate_analogy_question(pool: WordPool, random: Random) -> Question | None:
    """Ask for the word nearest to b − a + c, excluding the input words."""
    if not pool.relations:
        return None
    (a, b), (c, expected) = _sample_relation_pairs(pool, random)
    predicted = pool.find_nearest_words([b, c], [a])[0]
    ranking = pool.rank_words([b, c], [a])
    scores = {word: score for word, score in ranking.items() if word not in (a, b, c)}
    if predicted not in scores or expected not in scores:
        return None
    explanation = f"The step from {a} to {b}, taken from {c}, ends nearest to {predicted}"
    if predicted != expected:
        explanation += (
            f", although a person would say {expected}. The step is only roughly the same "
            "for every pair, and a related word can get in the way"
        )
    return build_highest_score_question(
        f"“{a}” is to “{b}” as “{c}” is to what? Predict the model's answer to "
        f"{b} − {a} + {c}, with those three words left out.",
        add_distractors(scores, dict.fromkeys([predicted, expected]), random),
        words=(b, a, c),
        explanation=f"{explanation}.",
        article="analogies" if predicted == expected else "analogy-failures",
        measure=f"Cosine to {b} − {a} + {c}",
    )


def generate_inputs_allowed_question(pool: WordPool, random: Random) -> Question | None:
    """Ask for the word nearest to b − a + c, including the input words."""
    if not pool.relations:
        return None
    (a, b), (c, _) = _sample_relation_pairs(pool, random)
    predicted = pool.find_nearest_words([b, c], [a])[0]
    ranking = pool.rank_words([b, c], [a])
    if predicted not in ranking:
        return None
    scores = {word: ranking[word] for word in (a, b, c, predicted)}
    nearest = max(scores, key=scores.__getitem__)
    if nearest == predicted:
        explanation = (
            f"Here {predicted} wins even against the inputs. Often one of them would come first, "
            "which is why analogy tools leave them out."
        )
    else:
        explanation = (
            f"The sum stays nearest to one of its own inputs, {nearest}. Analogy tools answer "
            f"{predicted} only because they leave the inputs out."
        )
    return build_highest_score_question(
        f"The model works out {b} − {a} + {c}, and this time the three input words may be "
        "answers too. Which word will come first?",
        scores,
        words=(b, a, c),
        explanation=explanation,
        article="excluding-inputs",
        measure=f"Cosine to {b} − {a} + {c}",
        margin=NARROW_MARGIN,
    )


def _sample_relation_pairs(pool: WordPool, random: Random) -> list[list[str]]:
    return random.sample(random.choice(pool.relations), 2)
