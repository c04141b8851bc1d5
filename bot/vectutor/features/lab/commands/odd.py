"""/lab odd: the word with the lowest mean cosine to the others."""

from typing import Annotated

from vectutor.core.command import QueueName, define_command
from vectutor.core.formatting import format_bar
from vectutor.core.options import Option
from vectutor.core.plots import build_label_formatter
from vectutor.core.reply import Button, Reply, Table
from vectutor.core.request import Request
from vectutor.core.word_options import ModelOption, complete_word
from vectutor.core.word_views import serialize_word_scores
from vectutor.vectors.expressions import parse_list
from vectutor.vectors.odd_one_out import find_odd_vector

MIN_CLEAR_MARGIN = 0.03
ODD_ONE_OUT_MESSAGE = (
    "The odd one has the lowest mean cosine to the others. The model always picks one, and knows "
    "only how words are used, not the rule that you had in mind."
)


@define_command("lab odd", "Find the odd one out", logged=True, queue=QueueName.WORDS)
def find_odd_word(
    request: Request,
    words: Annotated[str, Option("Three or more, such as apple pear plum car", complete_word)],
    model: ModelOption = None,
) -> Reply:
    """Rank `words` by their mean cosine to the others, lowest first."""
    vectors = request.get_vectors(model)
    items, notes = parse_list(words, vectors.vocabulary)
    result = find_odd_vector({str(item): item.compute_unit_vector(vectors) for item in items})
    format_label = build_label_formatter(request)
    word_scores = result.mean_cosines.items()
    rows = [
        [format_label(word), f"{cosine:.3f}", format_bar(cosine)] for word, cosine in word_scores
    ]
    margin_line = f"{result.runner_up} is next, {result.margin:.3f} higher."
    if result.margin < MIN_CLEAR_MARGIN:
        margin_line = f"A close call: {margin_line}"
    return Reply(
        f"The odd one out is {result.word}",
        [*notes, Table(["word", "mean cos", ""], rows, "<>"), margin_line],
        footnotes=[ODD_ONE_OUT_MESSAGE],
        data={"odd": result.word, "results": serialize_word_scores(word_scores)},
        buttons=[
            Button("Map them", "map", {"words": words, "model": model}),
            Button("Other words", "lab odd", {"model": model}, modal_fields=["words"]),
        ],
    )
