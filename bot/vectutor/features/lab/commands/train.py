"""/lab train: skip-gram with negative sampling, step by step."""

from dataclasses import replace
from functools import lru_cache
from typing import Annotated, Literal

from vectutor.core.command import QueueName, define_command
from vectutor.core.formatting import format_count
from vectutor.core.options import Option
from vectutor.core.plots import build_label_formatter
from vectutor.core.reply import Button, OptionValue, Reply
from vectutor.core.request import Request
from vectutor.features.lab.corpus_option import CorpusTextOption, load_corpus
from vectutor.features.lab.views.corpus import MAX_WORD_LABEL_LENGTH, describe_corpus
from vectutor.features.lab.views.train_progress import render_training_progress
from vectutor.features.lab.views.train_step import render_training_step
from vectutor.vectors.toy_corpus import DEFAULT_WINDOW
from vectutor.vectors.toy_trainer import DIMENSIONS, train_toy_model

MAX_STEPS = 2000
MAX_SEED = 999_999
STEP_INCREMENTS = (1, 20, 500)

# A class that follows the lab sheet requests the same few runs.
_get_training_run = lru_cache(maxsize=64)(train_toy_model)


@define_command(
    "lab train", "Train word vectors, one step at a time", logged=True, queue=QueueName.SEARCH
)
def train_vectors(
    request: Request,
    text: CorpusTextOption = None,
    steps: Annotated[int, Option("How many steps in all", minimum=1, maximum=MAX_STEPS)] = 1,
    seed: Annotated[int, Option("Which random start", minimum=0, maximum=MAX_SEED)] = 0,
    show: Annotated[
        Literal["step", "progress"] | None, Option("The last step, or (the usual) the whole run")
    ] = None,
) -> Reply:
    """Train on `text` from `seed` for `steps` steps. No state is stored between calls."""
    corpus = load_corpus(text)
    run = _get_training_run(corpus, steps, seed)
    labels = list(map(build_label_formatter(request, MAX_WORD_LABEL_LENGTH), corpus.words))
    render = render_training_step if show == "step" or steps == 1 else render_training_progress
    reply = render(corpus, labels, run)
    step = run.last_step
    settings = f"Dimensions: {DIMENSIONS}. Seed: {seed}. Step limit: {MAX_STEPS:,}."
    return replace(
        reply,
        footnotes=[*reply.footnotes, f"{describe_corpus(corpus, DEFAULT_WINDOW)} {settings}"],
        data={
            "losses": list(run.losses),
            "seed": seed,
            "words": list(corpus.words),
            "vectors": run.vectors.tolist(),
            "last_step": {
                "centre": corpus.words[step.window.centre],
                "context": [corpus.words[index] for index in step.context],
                "negatives": [corpus.words[index] for index in step.negatives],
                "before": list(step.dot_products_before),
                "after": list(step.dot_products_after),
            },
        },
        buttons=_build_buttons(text, steps, seed),
    )


def _build_buttons(text: str | None, steps: int, seed: int) -> list[Button]:
    options: dict[str, OptionValue] = {"text": text, "seed": seed}
    buttons = [
        Button(
            f"+{format_count(increment, 'step')}",
            "lab train",
            {**options, "steps": steps + increment, "show": "step" if increment == 1 else None},
            style="primary",
            disabled=steps + increment > MAX_STEPS,
        )
        for increment in STEP_INCREMENTS
    ]
    next_seed_options = {**options, "steps": steps, "seed": seed % MAX_SEED + 1}
    return [
        *buttons,
        Button("Another seed", "lab train", next_seed_options, new_row=True),
        Button("Your own text", "lab train", modal_fields=["text"]),
        Button("Count instead", "lab count", {"text": text}),
    ]
