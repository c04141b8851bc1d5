"""/lab count: word vectors from co-occurrence counts, in four stages."""

from dataclasses import replace
from typing import Annotated, Literal

from vectutor.core.command import QueueName, define_command
from vectutor.core.options import Option
from vectutor.core.plots import build_label_formatter
from vectutor.core.reply import Button, OptionValue, Reply
from vectutor.core.request import Request
from vectutor.core.word_options import ModelOption
from vectutor.features.lab.corpus_option import CorpusTextOption, load_corpus
from vectutor.features.lab.views.corpus import MAX_WORD_LABEL_LENGTH, describe_corpus
from vectutor.features.lab.views.count_maps import render_model_comparison, render_svd
from vectutor.features.lab.views.count_matrices import render_counts, render_ppmi
from vectutor.vectors.cooccurrence import compute_ppmi, compute_truncated_svd, count_cooccurrences
from vectutor.vectors.toy_corpus import DEFAULT_WINDOW

MAX_WINDOW = 10
STAGE_LABELS = {"counts": "Counts", "ppmi": "PPMI", "svd": "SVD", "model": "Beside the model"}


@define_command(
    "lab count", "Build word vectors by counting neighbours", logged=True, queue=QueueName.SEARCH
)
def build_count_vectors(
    request: Request,
    text: CorpusTextOption = None,
    window: Annotated[
        int, Option("How many words on each side are context", minimum=1, maximum=MAX_WINDOW)
    ] = DEFAULT_WINDOW,
    stage: Annotated[
        Literal["counts", "ppmi", "svd", "model"], Option("Which of the four stages to show")
    ] = "counts",
    model: ModelOption = None,
) -> Reply:
    """Show `stage` of turning `text` into vectors. The last stage compares them with `model`."""
    corpus = load_corpus(text)
    counts = count_cooccurrences(corpus, window)
    ppmi = compute_ppmi(counts)
    svd = compute_truncated_svd(ppmi)
    labels = list(map(build_label_formatter(request, MAX_WORD_LABEL_LENGTH), corpus.words))
    match stage:
        case "counts":
            reply = render_counts(corpus, labels, counts, window)
        case "ppmi":
            reply = render_ppmi(corpus, labels, counts, ppmi)
        case "svd":
            reply = render_svd(corpus, labels, svd)
        case "model":
            reply = render_model_comparison(corpus, labels, ppmi, svd, request.get_vectors(model))
    data = {
        "words": list(corpus.words),
        "window": window,
        "counts": counts.tolist(),
        "ppmi": ppmi.tolist(),
        "svd": svd.points.tolist(),
        "singular_values": svd.singular_values.tolist(),
    }
    options: dict[str, OptionValue] = {"text": text, "window": window, "model": model}
    return replace(
        reply,
        footnotes=[*reply.footnotes, describe_corpus(corpus, window)],
        data={**data, **reply.data},
        buttons=_build_buttons(stage, options),
    )


def _build_buttons(stage: str, options: dict[str, OptionValue]) -> list[Button]:
    """Offer the stage after `stage`, or training after the last, then other inputs."""
    stages = list(STAGE_LABELS)
    if stage == stages[-1]:
        next_button = Button("Next: train instead", "lab train", {"text": options["text"]})
    else:
        next_stage = stages[stages.index(stage) + 1]
        label = f"Next: {STAGE_LABELS[next_stage]}"
        next_button = Button(label, "lab count", {**options, "stage": next_stage})
    return [
        replace(next_button, style="primary"),
        Button(
            "Another window", "lab count", {**options, "stage": stage, "window": None}, ["window"]
        ),
        Button("Your own text", "lab count", {**options, "text": None}, modal_fields=["text"]),
    ]
