"""The "Other models" button, which repeats one query on every installed model."""

from collections.abc import Callable, Sequence

from vectutor.core.reply import Block, Heading, Reply
from vectutor.core.request import Request
from vectutor.errors import Mistake
from vectutor.vectors.table import WordVectors

MAX_COMPARED_MODELS = 10

WordScores = Sequence[tuple[str, float]]


def run_on_each_model(
    request: Request, title: str, run_query: Callable[[WordVectors], tuple[Block, WordScores]]
) -> Reply:
    """Call `run_query` on each model, and show its block or the message of its `Mistake`."""
    model_names = request.list_model_names()
    body: list[Block] = []
    results = []
    for name in model_names[:MAX_COMPARED_MODELS]:
        try:
            vectors = request.get_vectors(name)
            block, word_scores = run_query(vectors)
        except Mistake as error:
            body += [Heading(name), str(error)]
            continue
        body += [Heading(f"{name}: {len(vectors):,} × {vectors.dimensions}"), block]
        results += [{"model": name, "word": word, "score": score} for word, score in word_scores]
    if skipped_names := model_names[MAX_COMPARED_MODELS:]:
        body.append(f"Ask the others with the model option: {', '.join(skipped_names)}.")
    if len(model_names) == 1:
        body.append(
            "Only this model is installed. The operator can add more: `vectutor models add`."
        )
    return Reply(
        title,
        body,
        footnotes=["Each model has its own scale: compare their orders, not their scores."],
        data={"results": results},
        model=model_names[0] if len(model_names) == 1 else "all",
    )
