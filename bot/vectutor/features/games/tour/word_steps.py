"""Steps on neighbours and analogies in the class's model."""

from vectutor.core.reply import Button
from vectutor.core.request import Request
from vectutor.core.word_views import build_ranking_table, describe_mean_cosine, get_mean_cosine
from vectutor.features.games.tour.step import StepContent, build_bar_chart, select_example

RANKING_LENGTH = 5
OPTION_COUNT = 4
UNRELATED_MARGIN = 0.15
"""How far from the mean cosine a pair still counts as unrelated."""

NEIGHBOUR_EXAMPLES = [
    "coffee cup tea morning bitter",
    "dog bone cat walk loyal",
    "car road truck drive fast",
]
"""A word, then the options."""
OPPOSITE_EXAMPLES = ["hot cold", "good bad", "big small"]
ANALOGY_EXAMPLES = [
    "king man woman queen prince throne girl",
    "paris france italy rome milan london europe",
    "walked walk go went going gone ran",
]
"""Three inputs, the expected answer, then distractors."""


def build_neighbour_step(request: Request) -> StepContent:
    """Ask which of four associated words is nearest to a word."""
    word, *options = select_example(request, NEIGHBOUR_EXAMPLES)
    vectors = request.get_vectors()
    cosines = (vectors.vectors(options) @ vectors.vector(word)).tolist()
    scores = dict(sorted(zip(options, cosines, strict=True), key=lambda item: -item[1]))
    answer = next(iter(scores))
    return StepContent(
        [
            f"This class's model, {vectors.name}, has {len(vectors):,} words with "
            f"{vectors.dimensions} numbers each. The cosine works just as it did with two."
        ],
        f"Which has the highest cosine with {word}: {', '.join(sorted(options))}?",
        sorted(options),
        answer,
        [
            f"The nearest of all the model's words to {word}:",
            build_ranking_table(vectors.similar(word, count=RANKING_LENGTH), show_angles=False),
        ],
        "Words are near when they are used in similar contexts, which is not the same as "
        "appearing side by side.",
        build_bar_chart(request, f"Cosine with {word}", scores, answer),
        Button("Try /similar", "similar", {"words": word}),
    )


def build_opposite_step(request: Request) -> StepContent:
    """Ask how the cosine of two opposites compares with that of random words."""
    first, second = select_example(request, OPPOSITE_EXAMPLES)
    vectors = request.get_vectors()
    rank, cosine = vectors.rank(second, [first])
    mean_cosine = get_mean_cosine(vectors)
    options = ["Much lower", "About the same", "Much higher"]
    excess = cosine - mean_cosine
    answer = options[1 + (excess > UNRELATED_MARGIN) - (excess < -UNRELATED_MARGIN)]
    reason = "Opposites fit the same sentences, so a high cosine means used alike, not agreeing."
    if excess <= UNRELATED_MARGIN:
        reason = (
            "Opposites fit the same sentences, which makes them neighbours in most models, but "
            "this one has not learned that for this pair."
        )
    label = f"{first}, {second}"
    return StepContent(
        [f"{describe_mean_cosine(vectors)} Now take two opposites."],
        f"How does the cosine of {first} and {second} compare with a random pair's?",
        options,
        answer,
        [f"Their cosine is {cosine:.2f}: {second} is neighbour {rank:,} of {first}."],
        reason,
        build_bar_chart(request, "Cosine", {label: cosine, "random pair": mean_cosine}, label),
        Button("Try /compare", "compare", {"texts": label}),
    )


def build_analogy_step(request: Request) -> StepContent:
    """Ask for the top answer to an analogy."""
    start, minus, plus, expected, *distractors = select_example(request, ANALOGY_EXAMPLES)
    neighbours = request.get_vectors().analogy(start, minus, plus, RANKING_LENGTH)
    answer = neighbours[0].word
    reason = (
        f"The offset from {minus} to {plus} is roughly the offset from {start} to {expected}, so "
        "adding it lands nearby."
    )
    if answer.casefold() != expected.casefold():
        reason = (
            f"The offset from {minus} to {plus} should lead to {expected}, but offsets are only "
            "roughly parallel, and in this model another word is nearer."
        )
    expression = f"{start} − {minus} + {plus}"
    return StepContent(
        ["Vectors can be added and subtracted. The result is a point, and some word is nearest."],
        f"Leaving out its three inputs, which word is nearest to {expression}?",
        sorted(list(dict.fromkeys([answer, expected, *distractors]))[:OPTION_COUNT]),
        answer,
        [build_ranking_table(neighbours, show_angles=False)],
        reason,
        build_bar_chart(request, expression, dict(neighbours), answer),
        Button("Try /analogy", "analogy", {"words": f"{start} - {minus} + {plus}"}),
    )


def build_excluded_inputs_step(request: Request) -> StepContent:
    """Ask for the top answer to the same analogy when its inputs may be answers."""
    start, minus, plus, *_ = select_example(request, ANALOGY_EXAMPLES)
    vectors = request.get_vectors()
    neighbours = vectors.solve([start, plus], [minus], RANKING_LENGTH, exclude_inputs=False)
    textbook_answer = next(word for word, _ in neighbours if word not in (start, minus, plus))
    answer = neighbours[0].word
    reason = (
        f"The sum stays nearer to its input {answer} than to any other word, so {textbook_answer} "
        "wins only because the inputs are excluded."
    )
    if answer == textbook_answer:
        reason = (
            f"Here {answer} beats even the inputs, but the sum often stays nearest to one of "
            "them, which is why they are excluded."
        )
    expression = f"{start} − {minus} + {plus}"
    return StepContent(
        ["Analogy tools quietly exclude the three input words. Now let them compete."],
        f"With no word left out, which is nearest to {expression}?",
        sorted([start, minus, plus, textbook_answer]),
        answer,
        [build_ranking_table(neighbours, show_angles=False)],
        reason,
        build_bar_chart(request, f"{expression}, all words", dict(neighbours), answer),
        Button("Read why", "help", {"topic": "excluding inputs"}),
    )
