"""The reply of the Python button: a script that reproduces a command's numbers."""

from collections.abc import Sequence

from vectutor.core.reply import Code, Reply
from vectutor.core.request import Request
from vectutor.vectors.table import Neighbour, WordVectors
from vectutor.vectors.terms import Term, WordExpression

TARGET_COSINE_EXPRESSION = "v(best) @ target / np.linalg.norm(target)"


def render_python_script(
    request: Request, vectors: WordVectors, title: str, statements: Sequence[str]
) -> Reply:
    """Return a script that loads `vectors` as `model` and then runs `statements`."""
    models = request.app.models.list_models(owner=str(request.server_id))
    if any(model.name == vectors.name and model.owner for model in models):
        load_arguments = f"{vectors.name!r}, server={request.server_id}"
        footnote = "This model is the class's own, so the script runs only on the bot's computer."
    else:
        load_arguments = repr(vectors.name)
        footnote = (
            f"It needs vectutor, with the model installed: vectutor models add {vectors.name}"
        )
    script = "\n".join(
        [
            "import numpy as np",
            "import vectutor",
            "",
            f"model = vectutor.load({load_arguments})",
            "v = model.vector  # of length 1",
            *statements,
        ]
    )
    return Reply(title, [Code(script)], footnotes=[footnote], data={"python": script})


def format_vector_code(expression: WordExpression) -> str:
    """Return code, in terms of `v`, that equals `expression.compute_vector`."""
    return " ".join(map(_format_term_code, expression.terms)).removeprefix("+ ")


def format_nearest_statements(expression: WordExpression, best: Neighbour) -> list[str]:
    """Return statements that print `best`, the nearest word to `expression`, and its cosine."""
    return [
        f"target = {format_vector_code(expression)}",
        f"best = model.nearest(target, exclude={expression.words})[0].word",
        f"print(best)  # {best.word}",
        *format_score_statements(TARGET_COSINE_EXPRESSION, best.score),
    ]


def _format_term_code(term: Term) -> str:
    operand = " + ".join(f"v({word!r})" for word in term.words)
    if term.components:
        operand = f"np.array({list(term.components)})"
    elif len(term.words) > 1:
        operand = f"(phrase := {operand}) / np.linalg.norm(phrase)"
    factor = "" if abs(term.weight) == 1 else f"{abs(term.weight)!r} * "
    return f"{'-' if term.weight < 0 else '+'} {factor}{operand}"


def format_score_statements(expression: str, expected_score: float) -> list[str]:
    """Return statements that print `expression`, with `expected_score` in a comment."""
    return [f"score = {expression}", f"print(f'{{score:.3f}}')  # {expected_score:.3f}"]
