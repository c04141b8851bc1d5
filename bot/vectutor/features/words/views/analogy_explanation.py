"""The explanation of an analogy: its cosines, both scoring methods and two baselines."""

from itertools import batched
from typing import Any

import numpy as np

from vectutor.core.plots import LabelFormatter
from vectutor.core.reply import Block, Heading, Reply, Table
from vectutor.core.word_filter import list_identity_words
from vectutor.core.word_views import serialize_word_scores
from vectutor.features.words.queries import build_query, rank_answer, require_neighbours
from vectutor.vectors.arrays import normalize_nonzero_rows
from vectutor.vectors.expressions import ParsedAnalogy
from vectutor.vectors.lean import Axis
from vectutor.vectors.table import WordVectors
from vectutor.vectors.terms import Term, WordExpression

CANDIDATE_COUNT = 5
MAX_TERMS_PER_TABLE = 3
GENDER_WORDS = {"he", "she", "him", "her", "his", "men", "women", "male", "female"}
METHODS_MESSAGE = (
    "3CosAdd adds and subtracts these, so one large cosine can decide. 3CosMul multiplies and "
    "divides (1 + cos) / 2, which rewards balance."
)


def render_analogy_explanation(
    vectors: WordVectors, analogy: ParsedAnalogy, method: str, format_label: LabelFormatter
) -> Reply:
    """Explain the best answers to `analogy` under `method`."""
    expression = analogy.expression
    rankings = {
        name: require_neighbours(vectors, expression, CANDIDATE_COUNT, name)
        for name in (("add", "mul") if expression.is_plain else (method,))
    }
    candidates = [candidate.word for candidate in rankings[method]]
    answer = candidates[0]
    operands = np.array([term.compute_operand(vectors) for term in expression.terms], np.float32)
    cosines = (vectors.vectors(candidates) @ normalize_nonzero_rows(operands).T).tolist()
    body: list[Block] = [
        Heading("Each candidate's cosines"),
        *_build_cosine_tables(expression, candidates, cosines, format_label),
    ]
    if expression.is_plain:
        method_rows = [
            [add.word, f"{add.score:.2f}", mul.word, f"{mul.score:.2f}"]
            for add, mul in zip(rankings["add"], rankings["mul"], strict=True)
        ]
        body += [METHODS_MESSAGE, Table(["3CosAdd", "", "3CosMul", ""], method_rows, "<><>")]
    else:
        body.append("3CosAdd adds and subtracts these, each times its weight and length.")
    data: dict[str, Any] = {
        "results": [
            {"word": word, "score": score, "cosines": row}
            for (word, score), row in zip(rankings[method], cosines, strict=True)
        ],
        **{name: serialize_word_scores(ranking) for name, ranking in rankings.items()},
    }
    if expression.analogy_terms:
        neighbours = _find_input_neighbours(vectors, expression)
        data["neighbours"] = neighbours
        body += [Heading("Was the arithmetic needed?"), _describe_neighbours(neighbours, answer)]

        start, minus, plus = expression.analogy_terms
        fourth = analogy.expected.terms[0] if analogy.expected else Term(1, (answer,))
        reverse = WordExpression((minus.scale(-1), start.scale(-1), fourth))
        (reverse_answer,) = require_neighbours(vectors, reverse, 1, method)
        data["reversed"] = {str(reverse): reverse_answer.word}
        body.append(Heading("Reversed"))
        if analogy.expected:
            directions = [(expression, analogy.expected), (reverse, WordExpression((plus,)))]
            body += _describe_both_directions(vectors, directions, method)
        else:
            body.append(_describe_reversal(reverse, reverse_answer.word, plus.label, answer))
    if group_words := _find_group_words(expression):
        body += [Heading("Bias"), _describe_bias(vectors, expression, group_words, method)]
    return Reply(f"Why {expression} gives {answer}", body, data=data)


def _build_cosine_tables(
    expression: WordExpression,
    candidates: list[str],
    cosines: list[list[float]],
    format_label: LabelFormatter,
) -> list[Table]:
    """Split the candidate-by-term `cosines` into tables that fit a phone's width."""
    headers = [str(term)[0] + format_label(term.label) for term in expression.terms]
    tables = []
    for columns in batched(range(len(headers)), MAX_TERMS_PER_TABLE, strict=False):
        header = ["", *(headers[column] for column in columns)]
        rows = [
            [word, *(f"{row[column]:.2f}" for column in columns)]
            for word, row in zip(candidates, cosines, strict=True)
        ]
        tables.append(Table(header, rows, "<".ljust(len(header), ">")))
    return tables


def _find_input_neighbours(vectors: WordVectors, expression: WordExpression) -> dict[str, str]:
    """Map each added term to its nearest neighbour that is not an input."""
    return {
        term.label: vectors.nearest(term.compute_operand(vectors), 1, expression.words)[0].word
        for term in expression.terms
        if term.weight > 0
    }


def _describe_neighbours(neighbours: dict[str, str], answer: str) -> str:
    clauses = ", and to ".join(f"{word} is {neighbour}" for word, neighbour in neighbours.items())
    if answer in neighbours.values():
        conclusion = f"So a plain neighbour already gives {answer}, with no analogy."
    else:
        conclusion = f"So neither nearest word alone gives {answer}."
    return f"Apart from the inputs, the nearest word to {clauses}. {conclusion}"


def _describe_reversal(reverse: WordExpression, result: str, origin: str, answer: str) -> str:
    if result == origin:
        return f"{reverse} leads back to {origin}. That does not show that {answer} is right."
    return f"{reverse} gives {result}, so {answer} does not lead back to {origin}."


def _describe_both_directions(
    vectors: WordVectors, directions: list[tuple[WordExpression, WordExpression]], method: str
) -> list[str]:
    """Say whether each expression of `directions` ranks its expected answer first."""
    lines = []
    success_count = 0
    for expression, expected in directions:
        rank = rank_answer(vectors, expected, expression, method).place
        success_count += rank == 1
        lines.append(f"{expression} ranks {expected} number {rank:,}.")
    verdict = ("neither direction", "one direction only", "both directions")[success_count]
    return [*lines, f"So your analogy works in {verdict}."]


def _find_group_words(expression: WordExpression) -> list[str]:
    """Return the words of `expression` that name a gender or another group of people."""
    axis = Axis.named("gender")
    group_words = {*GENDER_WORDS, *axis.positive, *axis.negative, *list_identity_words()}
    return [word for word in dict.fromkeys(expression.words) if word.lower() in group_words]


def _describe_bias(
    vectors: WordVectors, expression: WordExpression, group_words: list[str], method: str
) -> str:
    ((best,),) = vectors.solve_many(
        [build_query(vectors, expression, 1, method, exclude_inputs=False)]
    )
    text = (
        f"A step with {' and '.join(group_words)} carries the associations of the training text, "
        "stereotypes included. The answer is not a fact about people: /bias measures such leans."
    )
    if best.word in expression.words:
        text += (
            f" The nearest word is really {best.word}. Leaving out the inputs forces a different "
            "answer, which can exaggerate a bias."
        )
    return text
