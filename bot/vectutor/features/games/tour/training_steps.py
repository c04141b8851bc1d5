"""The step on where vectors come from, which trains skip-gram on the built-in corpus."""

from functools import cache

from vectutor.core.reply import Button, Code, Table
from vectutor.core.request import Request
from vectutor.features.games.tour.step import StepContent, build_bar_chart
from vectutor.vectors.arrays import normalize_rows
from vectutor.vectors.toy_corpus import load_builtin_corpus
from vectutor.vectors.toy_trainer import train_toy_model

TRAINING_STEP_COUNT = 500
TARGET_WORD = "cat"
OPTIONS = ("dog", "king", "tea")
TIE_OPTION = "All about equal"


def build_training_step(request: Request) -> StepContent:
    """Ask which word ends nearest to one with which it never shares a sentence."""
    corpus = load_builtin_corpus()
    initial_cosines, final_cosines = _compute_cosines()
    answer = max(OPTIONS, key=final_cosines.__getitem__)
    samples = [
        " ".join(next(sentence for sentence in corpus.sentences if word in sentence))
        for word in (TARGET_WORD, *OPTIONS)
    ]
    rows = [
        [word, f"{initial_cosines[word]:.2f}", f"{final_cosines[word]:.2f}"] for word in OPTIONS
    ]
    return StepContent(
        [
            "Vectors start as random numbers. Training nudges each word's vector to predict the "
            f"words around it. Take {len(corpus.sentences)} sentences like these:",
            Code("\n".join(samples), language=""),
            f"The trainer knows no English, and {TARGET_WORD} never shares a sentence with "
            f"any of {', '.join(OPTIONS)}.",
        ],
        f"After {TRAINING_STEP_COUNT} nudges, which word that never met {TARGET_WORD} is nearest "
        "to it?",
        [*OPTIONS, TIE_OPTION],
        answer,
        [Table([f"cos with {TARGET_WORD}", "before", "after"], rows, "<>>")],
        "Two words that must predict the same surrounding words are pushed the same way, even "
        "if they never meet.",
        build_bar_chart(
            request, f"Cosine with {TARGET_WORD} after training", final_cosines, answer
        ),
        Button("Watch it train", "lab train", {"steps": TRAINING_STEP_COUNT}),
        model="skip-gram, trained on these sentences",
    )


@cache
def _compute_cosines() -> list[dict[str, float]]:
    """Return the cosines of `OPTIONS` with `TARGET_WORD`, before and after training."""
    corpus = load_builtin_corpus()
    run = train_toy_model(corpus, TRAINING_STEP_COUNT)
    rows = [corpus.words.index(word) for word in (TARGET_WORD, *OPTIONS)]
    matrices = [normalize_rows(matrix[rows]) for matrix in (run.snapshots[0], run.vectors)]
    return [dict(zip(OPTIONS, (each[1:] @ each[0]).tolist(), strict=True)) for each in matrices]
