"""/analogy: the words nearest to a sum and difference of words."""

from dataclasses import replace

from vectutor.core.command import FollowUp, QueueName, define_command
from vectutor.core.outcome import Outcome
from vectutor.core.pending_reply import PendingReply
from vectutor.core.reply import Reply
from vectutor.core.request import Request
from vectutor.core.word_options import ModelOption, WordCountOption
from vectutor.errors import InvalidOptionError
from vectutor.features.words.options import (
    AnalogyMethodOption,
    AnalogyWordsOption,
    CommonOption,
    ExpectedOption,
)
from vectutor.features.words.queries import build_query, schedule_queries
from vectutor.features.words.views.analogy import format_analogy_input, render_analogy
from vectutor.vectors.expressions import parse_analogy, parse_phrase

DEFAULT_COUNT = 5


@define_command(
    "analogy",
    "Add and subtract words: king - man + woman",
    logged=True,
    allows_subwords=True,
    queue=QueueName.WORDS,
)
def solve_analogy(
    request: Request,
    words: AnalogyWordsOption,
    method: AnalogyMethodOption = "add",
    expected: ExpectedOption = None,
    count: WordCountOption = DEFAULT_COUNT,
    model: ModelOption = None,
    *,
    common: CommonOption = False,
) -> Reply | PendingReply:
    """List the `count` best answers to the expression `words`, and the rank of `expected`."""
    vectors = request.get_vectors(model)
    analogy = parse_analogy(words, vectors.vocabulary)
    if expected:
        answer, notes = parse_phrase(expected, vectors.vocabulary)
        if analogy.expected not in (None, answer):
            notes.append(f"Left out: “{analogy.expected}”, because the option expected is set.")
        analogy = analogy._replace(expected=answer, notes=analogy.notes + notes)
    candidate_count = count + len(analogy.expression.words)
    queries = [
        build_query(vectors, analogy.expression, candidate_count, method, exclude_inputs=False)
    ]
    if analogy.other_order:
        queries.append(build_query(vectors, analogy.other_order, 1, method))
    options = {
        "words": words,
        "method": None if method == "add" else method,
        "expected": expected,
        "count": None if count == DEFAULT_COUNT else count,
        "model": model,
        "common": common or None,
    }
    return schedule_queries(
        vectors,
        queries,
        lambda rankings: render_analogy(vectors, analogy, rankings, count, options),
        is_common_only=common,
    )


@define_command(
    "analogy-other-order",
    "Solve an analogy with its first two words exchanged",
    logged=True,
    hidden=True,
    allows_subwords=True,
    queue=QueueName.WORDS,
    follow_up=FollowUp("analogy", "other-order"),
)
def solve_other_order(
    request: Request,
    words: AnalogyWordsOption,
    method: AnalogyMethodOption = "add",
    expected: ExpectedOption = None,
    count: WordCountOption = DEFAULT_COUNT,
    model: ModelOption = None,
    *,
    common: CommonOption = False,
) -> Reply:
    """Answer the other reading of `words`, and log that reading as a correction of the first."""
    analogy = parse_analogy(words, request.get_vectors(model).vocabulary)
    if not analogy.other_order:
        raise InvalidOptionError("Only bare words, such as good better bad, have another order.")
    text = format_analogy_input(analogy.other_order, analogy.expected)
    reply = solve_analogy.function(request, text, method, expected, count, model, common=common)
    if isinstance(reply, PendingReply):
        reply = reply.resolve()
    corrections = {str(analogy.expression): str(analogy.other_order)}
    return replace(reply, outcome=Outcome.ANSWERED, corrections=corrections)
