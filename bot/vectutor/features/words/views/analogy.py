"""The reply of /analogy."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from vectutor.core.outcome import Outcome
from vectutor.core.reply import Block, Button, OptionValue, Reply
from vectutor.core.word_notices import build_rare_word_notices
from vectutor.core.word_views import build_ranking_table, serialize_word_scores
from vectutor.features.words.follow_ups import build_ranking_buttons
from vectutor.features.words.queries import rank_answer
from vectutor.features.words.views.similar import COMMON_WORDS_MESSAGE
from vectutor.vectors.analogy_order import suggest_analogy_order
from vectutor.vectors.expressions import ParsedAnalogy
from vectutor.vectors.table import Neighbour, WordVectors
from vectutor.vectors.terms import WordExpression

METHOD_DESCRIPTIONS = {
    "add": "3CosAdd: words are ranked by their cosine to the sum, with the input words left out.",
    "mul": "3CosMul: similarities to the added words are multiplied, and divided by those to the "
    "subtracted ones, with the input words left out. The score is not a cosine.",
}
WORD_ORDER_MESSAGE = (
    "The word to subtract is the one that has something in common with both of the others."
)


def render_analogy(
    vectors: WordVectors,
    analogy: ParsedAnalogy,
    rankings: list[list[Neighbour]],
    count: int,
    options: Mapping[str, OptionValue],
) -> Reply:
    """List `count` answers. `options` are those of the command, for its buttons.

    `rankings` holds the candidates including the inputs, then the other order's best answer.
    """
    expression = analogy.expression
    method = str(options["method"] or "add")
    candidates = rankings[0]
    input_words = set(expression.words)
    answers = [candidate for candidate in candidates if candidate.word not in input_words][:count]
    rare = build_rare_word_notices(vectors, expression.words, "analogy", options)

    body: list[Block] = [expression.proportion_text] if expression.proportion_text else []
    body += [*analogy.notes, *rare.lines, *([COMMON_WORDS_MESSAGE] if options["common"] else [])]
    body.append(build_ranking_table(answers, show_angles=method == "add"))
    body.append(_describe_result_with_inputs(candidates[0], input_words))
    data: dict[str, Any] = {
        "plus": expression.plus,
        "minus": expression.minus,
        "expression": str(expression),
        "method": method,
        "results": serialize_word_scores(answers),
        "with_inputs": candidates[0]._asdict(),
    }
    if analogy.expected:
        rank, score = rank_answer(vectors, analogy.expected, expression, method)
        data["expected"] = {"word": str(analogy.expected), "rank": rank, "score": score}
        scope = " of all words" if options["common"] else ""
        line = f"You expected {analogy.expected}: it ranks {rank:,}{scope}, scoring {score:.3f}."
        if analogy.expected.word in input_words:
            line += " It is an input, so it is left out of the answers."
        body.append(line)

    # The follow-ups have no option `expected`, so they receive the answer as part of `words`.
    follow_up_options = {name: value for name, value in options.items() if name != "expected"}
    if options["expected"]:
        follow_up_options["words"] = format_analogy_input(expression, analogy.expected)
    buttons = rare.buttons + build_ranking_buttons(vectors, answers, "analogy", follow_up_options)

    suggestion = _suggest_reordered_expression(vectors, expression)
    if analogy.other_order and rankings[1]:
        (best,) = rankings[1]
        data["other_order"] = best._asdict()
        question = str(analogy.other_order.proportion_text).removesuffix(" ?")
        body.append(f"In the other order, {question} {best.word} ({best.score:.3f}).")
        button = Button(f"Try {analogy.other_order}", "analogy-other-order", options)
        if suggestion == analogy.other_order:
            buttons.insert(0, replace(button, style="primary"))
        else:
            buttons.append(button)
    if suggestion:
        data["hint"] = str(suggestion)
        body += ["", f"Did you mean {suggestion}? {WORD_ORDER_MESSAGE}"]
        if suggestion != analogy.other_order:
            retry_options = {**options, "words": format_analogy_input(suggestion, analogy.expected)}
            buttons.insert(
                0, Button(f"Try {suggestion}", "analogy", retry_options, style="primary")
            )
    return Reply(
        f"{expression} = ?",
        body,
        footnotes=[METHOD_DESCRIPTIONS[method]],
        data=data,
        buttons=buttons,
        outcome=Outcome.WRONG_ORDER if suggestion else Outcome.ANSWERED,
        corrections={str(expression): str(suggestion)} if suggestion else {},
    )


def format_analogy_input(expression: WordExpression, expected: WordExpression | None) -> str:
    """Return text that `parse_analogy` reads as `expression` with the answer `expected`."""
    return f"{expression} = {expected}" if expected else str(expression)


def _describe_result_with_inputs(best: Neighbour, input_words: set[str]) -> str:
    if best.word in input_words:
        return f"Had the inputs not been left out, {best.word} would win ({best.score:.3f})."
    return f"{best.word} wins even when the inputs are allowed as answers."


def _suggest_reordered_expression(
    vectors: WordVectors, expression: WordExpression
) -> WordExpression | None:
    words = expression.analogy_words
    order = suggest_analogy_order(vectors, *words) if words else None
    return WordExpression.from_analogy(*order) if order else None
