"""/lab benchmark: a model's score on analogy questions or on rated word pairs."""

from dataclasses import replace
from functools import lru_cache, partial
from typing import Annotated, Literal

from vectutor.core.command import Access, QueueName, define_command
from vectutor.core.options import Option, Upload
from vectutor.core.reply import Button, OptionValue, Reply
from vectutor.core.request import Request
from vectutor.core.word_options import ModelOption
from vectutor.core.workers import run_in_worker
from vectutor.errors import InvalidOptionError, LimitExceededError
from vectutor.features.lab.benchmark_run import BenchmarkRun
from vectutor.features.lab.views.benchmark import render_benchmark_report
from vectutor.features.lab.views.ratings import DATASET_TITLES, render_rated_pairs_report
from vectutor.features.words.options import AnalogyMethodOption
from vectutor.vectors.benchmark import BenchmarkConfig
from vectutor.vectors.question_sets import (
    MAX_FILE_BYTES,
    AnalogySet,
    load_google_set,
    load_small_set,
    parse_analogy_file,
)

MAX_STUDENT_QUESTIONS = 1000  # in the worst case, about as much computation as the Google set


@define_command(
    "lab benchmark", "Score a model on a standard test set", logged=True, queue=QueueName.LAB
)
def score_model(
    request: Request,
    *,
    dataset: Annotated[
        Literal["google", "small", "wordsim", "simlex"] | None,
        Option(
            "Analogies (google, the usual, or small), or pairs rated by people", positional=True
        ),
    ] = None,
    method: AnalogyMethodOption = "add",
    baselines: Annotated[bool, Option("Also try Linzen's baselines")] = False,
    vocabulary: Annotated[
        int | None, Option("Use only this many of the most frequent words", minimum=1)
    ] = None,
    questions: Annotated[
        Upload | None, Option("Your own analogies, four words a line: man king woman queen")
    ] = None,
    model: ModelOption = None,
) -> Reply:
    """Score `model` on the bundled `dataset` or on the uploaded `questions`."""
    vectors = request.get_vectors(model)
    vocabulary_limit = vocabulary if vocabulary and vocabulary < len(vectors) else None
    options: dict[str, OptionValue] = {"vocabulary": vocabulary, "model": model}
    if dataset and questions:
        raise InvalidOptionError("Set either dataset or questions, not both.")
    if dataset in ("wordsim", "simlex"):
        if baselines or method != "add":
            raise InvalidOptionError(
                f"The dataset {dataset} has no analogies, so omit method and baselines."
            )
        reply = render_rated_pairs_report(vectors, dataset, vocabulary_limit)
        return replace(reply, buttons=_build_dataset_buttons(dataset, options))

    if questions:
        name = questions.name
        analogies = _read_uploaded_questions(request, questions)
    elif dataset == "small":
        name = "The small set"
        analogies = load_small_set()
    else:
        name = "The Google set"
        analogies = load_google_set()
    run = BenchmarkRun(request, vectors, analogies)
    config = BenchmarkConfig(method, vocabulary_limit)
    reply = render_benchmark_report(run, name, config, include_baselines=baselines)
    buttons = _build_dataset_buttons(None if questions else dataset or "google", options)
    if not questions and not baselines:  # a button cannot carry an upload
        baseline_options = {**options, "dataset": dataset, "method": method, "baselines": True}
        buttons.insert(0, Button("Try the baselines", "lab benchmark", baseline_options))
    return replace(reply, body=[*analogies.notices, *reply.body], buttons=buttons)


def _build_dataset_buttons(current: str | None, options: dict[str, OptionValue]) -> list[Button]:
    """Offer each of the quick datasets other than `current`."""
    return [
        Button(label, "lab benchmark", {**options, "dataset": dataset})
        for dataset, label in {"small": "The small set", **DATASET_TITLES}.items()
        if dataset != current
    ]


@lru_cache(maxsize=8)
def _parse_cached_analogy_file(name: str, content: bytes) -> AnalogySet:
    """Return one object for identical uploads, so that they share a key in the result cache."""
    return run_in_worker(partial(parse_analogy_file, name, content))


def _read_uploaded_questions(request: Request, upload: Upload) -> AnalogySet:
    analogies = _parse_cached_analogy_file(upload.name, upload.read_bytes(MAX_FILE_BYTES))
    if len(analogies) > MAX_STUDENT_QUESTIONS and not request.has_access(Access.STAFF):
        raise LimitExceededError(
            f"{upload.name} has {len(analogies):,} questions. Classes share the lab, so a "
            f"student's file may have up to {MAX_STUDENT_QUESTIONS:,}. Shorten it, or ask your "
            "instructor to run it."
        )
    return analogies
