"""/lab hubs: the words that occur in the most neighbour lists, by cosine and by CSLS."""

from dataclasses import replace
from functools import partial
from typing import Annotated

from vectutor.core.command import QueueName, define_command
from vectutor.core.experiments import run_experiment
from vectutor.core.options import Option
from vectutor.core.reply import Button, Reply
from vectutor.core.request import Request
from vectutor.core.word_options import ModelOption, complete_word
from vectutor.features.lab.result_cache import get_or_compute
from vectutor.features.lab.views.hubs import render_hubness_report
from vectutor.vectors.hubness import HubnessAnalysis
from vectutor.vectors.word_parsing import parse_word


@define_command(
    "lab hubs", "Find the words that crowd neighbour lists", logged=True, queue=QueueName.LAB
)
def show_hubs(
    request: Request,
    word: Annotated[
        str | None, Option("A word whose list to correct", complete_word, positional=True)
    ] = None,
    model: ModelOption = None,
) -> Reply:
    """List the largest hubs, and show how CSLS changes the neighbours of `word`."""
    vectors = request.get_vectors(model)
    example_word = parse_word(word, vectors.vocabulary) if word else None
    compute_analysis = partial(
        run_experiment, request, HubnessAnalysis.from_vectors, vectors, progress=request.progress
    )
    analysis = get_or_compute(request, (vectors, HubnessAnalysis), compute_analysis)
    buttons = [
        Button("Another word's list", "lab hubs", {"model": model}, modal_fields=["word"]),
        Button("Score the model", "lab benchmark", {"dataset": "small", "model": model}),
    ]
    return replace(render_hubness_report(vectors, analysis, example_word), buttons=buttons)
