"""/notes evaluate: the accuracy of each search method on an instructor's questions."""

from typing import Annotated

from vectutor.core.command import Access, QueueName, define_command
from vectutor.core.formatting import format_count, truncate_text
from vectutor.core.options import Option, Upload
from vectutor.core.reply import Block, Heading, Reply
from vectutor.core.request import Request
from vectutor.features.notes.evaluation import (
    EVALUATION_LEGEND_MESSAGE,
    build_evaluation_chart,
    build_evaluation_table,
    run_search_evaluation,
    serialize_evaluation,
)
from vectutor.features.notes.options import AverageModelOption
from vectutor.features.notes.question_file import label_questions, read_question_rows
from vectutor.features.notes.search_query import get_class_index

MAX_LISTED_MISSES = 5


@define_command(
    "notes evaluate",
    "Test the search methods on your own questions",
    access=Access.STAFF,
    queue=QueueName.FILES,
)
def evaluate_notes_search(
    request: Request,
    file: Annotated[
        Upload, Option("CSV or Excel with the columns question, source and maybe page")
    ],
    model: AverageModelOption = None,
) -> Reply:
    """Run the questions in `file` with every method, and report each method's accuracy."""
    rows = read_question_rows(file)
    index, warnings = get_class_index(request)
    questions = label_questions(file.name, rows, index.passages)
    results, model_label = run_search_evaluation(request, index, warnings, questions, model)
    misses = [result.question for result in results if result.ranks["hybrid"] is None]
    no_match_count = sum(not result.is_confident for result in results)
    body: list[Block] = [
        build_evaluation_table(results),
        f"“Nothing fits” was the reply to {no_match_count:,} of them.",
    ]
    if misses:
        body.append(Heading(f"Hybrid, the default, missed {len(misses):,}, such as"))
        body += [truncate_text(question, 150) for question in misses[:MAX_LISTED_MISSES]]
    return Reply(
        f"Search on your {format_count(len(results), 'question')}",
        body,
        footnotes=[
            EVALUATION_LEGEND_MESSAGE,
            "Where two ranges overlap widely, more questions could reverse them.",
        ],
        data={**serialize_evaluation(results), "nothing_fits": no_match_count, "missed": misses},
        model=model_label,
        chart=build_evaluation_chart({"Your questions": results}),
    )
