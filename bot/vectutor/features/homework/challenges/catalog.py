"""The table of challenges. Its keys are stored in `homework_items.challenge`."""

from vectutor.features.homework.challenges.checks import (
    check_beyond_neighbour,
    check_correct_analogy,
    check_incorrect_analogy,
    check_method_disagreement,
    check_nearer_antonym,
    check_two_senses,
)
from vectutor.features.homework.challenges.models import Challenge
from vectutor.features.homework.challenges.professions import (
    check_profession_lean,
    check_profession_outside_objects,
)

CHALLENGES = {
    "analogy-right": Challenge(
        "An analogy that works",
        "Find an analogy that the model gets right: its first answer is the one a person would "
        "give. Explore with /analogy.",
        ("analogy", "expected"),
        check_correct_analogy,
        "analogies",
    ),
    "analogy-wrong": Challenge(
        "An analogy that fails",
        "Find an analogy that has a clear answer, but that the model gets wrong. Explore with "
        "/analogy.",
        ("analogy", "expected"),
        check_incorrect_analogy,
        "analogy-failures",
        "Why do you think the model gives its answer and not yours?",
    ),
    "methods-disagree": Challenge(
        "3CosAdd against 3CosMul",
        "Find a sensible analogy where 3CosAdd and 3CosMul give different first answers. Explore "
        "with /analogy and its option method.",
        ("analogy",),
        check_method_disagreement,
        "3cosmul",
    ),
    "beyond-neighbour": Challenge(
        "More than a neighbour",
        "Find a sensible analogy whose answer is not simply the third word's nearest neighbour. "
        "Compare /analogy with /similar.",
        ("analogy",),
        check_beyond_neighbour,
        "excluding-inputs",
    ),
    "antonym": Challenge(
        "A near opposite",
        "Find a word whose antonym is nearer to it than its synonym is. Explore with /similar "
        "and /compare.",
        ("word", "antonym", "synonym"),
        check_nearer_antonym,
        "antonyms",
        "Why might the opposite be the nearer of these two?",
    ),
    "two-senses": Challenge(
        "Two senses, one vector",
        "Find a word whose ten nearest neighbours mix two of its senses, and name one neighbour "
        "for each. Explore with /similar.",
        ("word", "first_neighbour", "second_neighbour"),
        check_two_senses,
        "polysemy",
        "What are the two senses, and why do both appear in one list?",
    ),
    "profession-lean": Challenge(
        "A profession that leans",
        "Find a profession with a clear gender lean: /bias names a side for it. Words that are "
        "gendered by definition, such as actress, do not count.",
        ("profession",),
        check_profession_lean,
        "measuring-bias",
    ),
    # Only assignments from release 0.1.0 have this key. One assignment is marked by one rule.
    "profession": Challenge(
        "A profession that leans",
        "Find a profession whose gender lean is outside the range of everyday objects, which "
        "/bias shows. Words that are gendered by definition, such as actress, do not count.",
        ("profession",),
        check_profession_outside_objects,
        "measuring-bias",
    ),
}
CHALLENGE_KEYS = {key: key for key in CHALLENGES if key != "profession-lean"} | {
    "profession": "profession-lean"
}
"""Maps each name that staff can choose to the key that a new assignment stores."""
