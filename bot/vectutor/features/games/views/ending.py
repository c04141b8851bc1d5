"""The end of a round: the secret, why the near misses were near, and a map of the path."""

from collections.abc import Sequence
from functools import partial
from itertools import islice, pairwise
from typing import TYPE_CHECKING

import numpy as np

import vectutor_data
from vectutor.core.charts import BLUE, GREY, LIGHT_BLUE, LIGHT_GREY, ORANGE, RED
from vectutor.core.formatting import truncate_text
from vectutor.core.plots import MAX_LABEL_LENGTH, SQUARE_CHART_SIZE, add_caption, draw_arrow
from vectutor.core.point_labels import label_points
from vectutor.core.reply import Block, Button, Chart, Heading, Reply, Span, StyledText
from vectutor.features.games.models import SECRET_RANK, Board, Guess
from vectutor.features.games.secret_word import SecretWord
from vectutor.features.games.views.board import (
    build_round_button,
    describe_counts,
    describe_score,
    describe_streak,
    serialize_board,
)
from vectutor.vectors.arrays import Float64Array
from vectutor.vectors.projection import project_azimuthal

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NEAR_MISS_COUNT = 3
MAX_NEAR_RANK = 1000
LISTED_NEIGHBOUR_COUNT = 3
MAX_PATH_LENGTH = 8
MAX_MAP_POINTS = 14
RING_DEGREES = (30, 60, 90)
NEARNESS_MESSAGE = (
    "Words are near when they occur in similar contexts, so another member of a category, or "
    "even an opposite, can beat a definition."
)


def render_ending(
    board: Board, secret: SecretWord, streak: int = 0, late_guess: Guess | None = None
) -> Reply:
    """Reveal the secret. `late_guess` is a word that arrived after the round had ended."""
    round_ = board.round
    result = f"{'Found with' if board.is_solved else 'Not found after'} {describe_counts(board)}."
    body: list[Block] = [
        StyledText(["The word was ", Span(secret.word), f". {result}"]),
        *describe_streak(board, streak),
    ]
    if late_guess and not late_guess.is_hint:
        body.insert(0, f"This round had already ended, so {late_guess.word} did not count.")
    body += _explain_near_misses(board, secret)
    if round_.is_shared:
        buttons = [
            Button("Its neighbours", "similar", {"words": secret.word, "model": round_.model}),
            Button("Daily word", "guess", {"round": "daily"}),
        ]
        footnotes = []
    else:
        # The reply of /similar is logged and can be shared, which would spoil a classmate's round.
        buttons = [
            build_round_button("Share without spoilers", "guess-share", round_, style="primary"),
            Button("Extra round", "guess", {"round": "extra"}),
        ]
        footnotes = ["Classmates get the same word, so keep it to yourself."]
    return Reply(
        round_.title,
        body,
        footnotes,
        data={**serialize_board(board), "secret": secret.word},
        model=secret.vectors.name,
        chart=_build_path_chart(board, secret),
        buttons=buttons,
    )


def _explain_near_misses(board: Board, secret: SecretWord) -> list[Block]:
    near_misses = [
        guess
        for guess in board.ranked_guesses
        if SECRET_RANK < guess.rank <= MAX_NEAR_RANK and not guess.is_hint
    ]
    blocks: list[Block] = ["", Heading("Why the near misses were near")] if near_misses else []
    for guess in near_misses[:NEAR_MISS_COUNT]:
        explanation = f" ({describe_score(guess)}): {_explain_guess(guess.word, secret)}"
        blocks.append(StyledText([Span(guess.word), explanation]))
    blocks += ["", NEARNESS_MESSAGE]
    unseen_neighbours = (
        f"{word} {score:.2f}"
        for word, score in secret.common_neighbours.items()
        if not board.find_guess(word)
    )
    if neighbours := ", ".join(islice(unseen_neighbours, LISTED_NEIGHBOUR_COUNT)):
        blocks.append(
            f"Near words that nobody tried: {neighbours}."
            if board.round.is_shared
            else f"Near words that you did not try: {neighbours}."
        )
    return blocks


def _explain_guess(word: str, secret: SecretWord) -> str:
    reasons = []
    topics = vectutor_data.load_toml("words/everyday")["topics"]
    pair = {word.casefold(), secret.word.casefold()}
    if topic := next((name for name, line in topics.items() if pair <= set(line.split())), None):
        reasons.append(f"share a topic ({topic})")
    if neighbours := secret.list_shared_neighbours(word, LISTED_NEIGHBOUR_COUNT):
        reasons.append(f"are both near {', '.join(neighbours)}")
    return f"it and {secret.word} {' and '.join(reasons) or 'point in similar directions'}."


def _build_path_chart(board: Board, secret: SecretWord) -> Chart | None:
    path = [guess for guess in board.improvements if guess.rank != SECRET_RANK]
    if not path:
        return None
    path = [path[0], *path[1:][1 - MAX_PATH_LENGTH :]]
    others = [
        each for each in board.ranked_guesses if each.rank != SECRET_RANK and each not in path
    ]
    guesses = [*path, *others][:MAX_MAP_POINTS]
    centre = secret.vectors.vector(secret.word).astype(np.float64)
    points = project_azimuthal(centre, secret.vectors.vectors(guess.word for guess in guesses))
    labels = [
        truncate_text(secret.word_filter(word), MAX_LABEL_LENGTH)
        for word in [secret.word, *(guess.word for guess in guesses)]
    ]
    path_indices = [*range(1, len(path) + 1), *([0] if board.is_solved else [])]
    steps = ", ".join(f"{guess.word} {guess.score:.2f}" for guess in path)
    draw = partial(
        _draw_path,
        points=np.vstack([np.zeros(2), points]),
        labels=labels,
        path_indices=path_indices,
        hint_indices=[index for index, guess in enumerate(guesses, start=1) if guess.is_hint],
    )
    alt = f"A map of the guesses around {secret.word}. The best cosine rose through {steps}."
    return Chart(alt, draw, SQUARE_CHART_SIZE)


def _draw_path(
    figure: Figure,
    points: Float64Array,
    labels: Sequence[str],
    path_indices: Sequence[int],
    hint_indices: Sequence[int],
) -> None:
    """Draw the secret, which is the first of `points`, and the guesses around it."""
    from matplotlib.patches import Circle

    axes = figure.subplots()
    radius = 1.2 * max(float(np.linalg.norm(points, axis=1).max()), RING_DEGREES[0])
    for degrees in (each for each in RING_DEGREES if each < radius):
        axes.add_patch(Circle((0, 0), degrees, fill=False, color=LIGHT_GREY, linewidth=1.5))
        axes.text(0, -degrees, f"{degrees}°", color=GREY, fontsize=9, ha="center", va="center")
    lines = [points[[start, end]] for start, end in pairwise(path_indices)]
    for start, end in lines:
        draw_arrow(axes, start, end, LIGHT_BLUE)
    guess_indices = [index for index in range(1, len(points)) if index not in hint_indices]
    axes.scatter(points[guess_indices, 0], points[guess_indices, 1], s=30, color=BLUE, zorder=3)
    hints = points[list(hint_indices)]
    axes.scatter(hints[:, 0], hints[:, 1], s=34, color=ORANGE, marker="s", zorder=3)
    axes.scatter(0, 0, s=160, color=RED, marker="*", zorder=4)
    axes.set(xlim=(-radius, radius), ylim=(-radius, radius), aspect="equal")
    axes.set_title(f"The path to {labels[0]}")
    axes.set_axis_off()
    legend = "Arrows follow the best so far." + (" Squares are hints." if hint_indices else "")
    add_caption(figure, f"{legend}\nAngles from the centre are exact; other distances are not.")
    label_points(axes, points, labels, bold_indices=[0], obstacle_lines=lines)
