"""Vocabulary queries shared by the word commands and their buttons."""

from collections.abc import Callable, Sequence

import numpy as np

from vectutor.core.pending_reply import PendingReply, Rankings
from vectutor.core.reply import Reply
from vectutor.errors import InvalidOptionError
from vectutor.vectors.scan import Rank, Scanner
from vectutor.vectors.table import Neighbour, NeighbourQuery, WordVectors
from vectutor.vectors.terms import WordExpression
from vectutor.vectors.vocabulary import COMMON_WORD_COUNT

COSMUL_INPUT_MESSAGE = (
    "method:mul takes single words without weights. Use method:add for a phrase, a weight or a "
    "literal vector."
)


def build_query(
    vectors: WordVectors,
    expression: WordExpression,
    count: int,
    method: str = "add",
    *,
    exclude_inputs: bool = True,
) -> NeighbourQuery:
    """Return the query for the `count` words nearest to `expression`."""
    if not expression.is_plain and method != "add":
        raise InvalidOptionError(COSMUL_INPUT_MESSAGE)
    vector = None if expression.is_plain else expression.compute_unit_vector(vectors)
    return NeighbourQuery(expression.plus, expression.minus, count, method, exclude_inputs, vector)


def solve_among_common_words(
    vectors: WordVectors, queries: Sequence[NeighbourQuery]
) -> list[list[Neighbour]]:
    """Like `solve_many`, but rank only the first `COMMON_WORD_COUNT` words."""
    scanner = Scanner(vectors.matrix[:COMMON_WORD_COUNT])
    rankings = []
    for scorer, count, excluded_rows in map(vectors.prepare_query, queries):
        scores = scanner.find_top_rows(scorer, count + len(excluded_rows))
        rows = [row for row in scores if row not in excluded_rows][:count]
        rankings.append([Neighbour(vectors.words[row], scores[row]) for row in rows])
    return rankings


def require_neighbours(
    vectors: WordVectors, expression: WordExpression, count: int, method: str = "add"
) -> list[Neighbour]:
    """Return 1 to `count` neighbours of `expression`, or raise if there is none."""
    (neighbours,) = vectors.solve_many([build_query(vectors, expression, count, method)])
    if not neighbours:
        raise InvalidOptionError(
            f"The model {vectors.name} has no words other than the inputs. Choose another model."
        )
    return neighbours


def rank_answer(
    vectors: WordVectors, answer: WordExpression, expression: WordExpression, method: str = "add"
) -> Rank:
    """Rank the word or phrase `answer` among the words that answer `expression`."""
    if answer.word and expression.is_plain:
        return vectors.rank(answer.word, expression.plus, expression.minus, method)
    if method != "add":
        raise InvalidOptionError(COSMUL_INPUT_MESSAGE)
    target = expression.compute_unit_vector(vectors)
    score = float(answer.compute_unit_vector(vectors) @ target)
    is_higher = vectors.matrix @ target.astype(np.float32) > score
    rows = vectors.vocabulary.find_rows(expression.words + answer.words)
    is_higher[[row for row in rows if row is not None]] = False
    return Rank(int(is_higher.sum()) + 1, score)


def schedule_queries(
    vectors: WordVectors,
    queries: list[NeighbourQuery],
    render: Callable[[Rankings], Reply],
    *,
    is_common_only: bool,
) -> Reply | PendingReply:
    """Leave `queries` for a shared scan, unless they cover only the common words."""
    if is_common_only:
        return render(solve_among_common_words(vectors, queries))
    return PendingReply(vectors, [vectors.prepare_query(query) for query in queries], render)
