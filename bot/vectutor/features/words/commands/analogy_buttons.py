"""The buttons under /analogy."""

from vectutor.core.command import QueueName
from vectutor.core.follow_ups import WordScores, run_on_each_model
from vectutor.core.plots import build_label_formatter
from vectutor.core.reply import Block, Reply
from vectutor.core.request import Request
from vectutor.core.word_options import ModelOption
from vectutor.core.word_views import build_ranking_table
from vectutor.features.words.follow_ups import define_follow_up
from vectutor.features.words.options import AnalogyMethodOption, AnalogyWordsOption
from vectutor.features.words.queries import require_neighbours
from vectutor.features.words.views.analogy_chart import render_analogy_chart
from vectutor.features.words.views.analogy_explanation import render_analogy_explanation
from vectutor.features.words.views.python_script import (
    format_nearest_statements,
    format_score_statements,
    render_python_script,
)
from vectutor.vectors.expressions import parse_analogy
from vectutor.vectors.table import WordVectors

ANSWER_COUNT = 3
MAX_COLUMN_LABEL_LENGTH = 6


@define_follow_up("analogy", "draw", "Draw an analogy's parallelogram")
def draw_analogy(
    request: Request,
    words: AnalogyWordsOption,
    method: AnalogyMethodOption = "add",
    model: ModelOption = None,
) -> Reply:
    """Plot the expression `words` and its best answers."""
    vectors = request.get_vectors(model)
    expression = parse_analogy(words, vectors.vocabulary).expression
    answers = require_neighbours(vectors, expression, ANSWER_COUNT, method)
    return render_analogy_chart(vectors, expression, answers, build_label_formatter(request))


@define_follow_up("analogy", "explain", "Explain an analogy's answer")
def explain_analogy(
    request: Request,
    words: AnalogyWordsOption,
    method: AnalogyMethodOption = "add",
    model: ModelOption = None,
) -> Reply:
    """Show the cosines behind the best answers to the expression `words`."""
    vectors = request.get_vectors(model)
    analogy = parse_analogy(words, vectors.vocabulary)
    format_label = build_label_formatter(request, MAX_COLUMN_LABEL_LENGTH)
    return render_analogy_explanation(vectors, analogy, method, format_label)


@define_follow_up("analogy", "models", "Put an analogy to every model", queue=QueueName.LOADING)
def compare_analogy_models(
    request: Request, words: AnalogyWordsOption, method: AnalogyMethodOption = "add"
) -> Reply:
    """List the best answers to the expression `words` in every model."""

    def run_query(vectors: WordVectors) -> tuple[Block, WordScores]:
        expression = parse_analogy(words, vectors.vocabulary).expression
        answers = require_neighbours(vectors, expression, ANSWER_COUNT, method)
        return build_ranking_table(answers, show_angles=method == "add"), answers

    return run_on_each_model(request, "The same analogy, model by model", run_query)


@define_follow_up("analogy", "python", "Solve an analogy in Python")
def show_analogy_script(
    request: Request,
    words: AnalogyWordsOption,
    method: AnalogyMethodOption = "add",
    model: ModelOption = None,
) -> Reply:
    """Show a script that reproduces the best answer to `words` and its score."""
    vectors = request.get_vectors(model)
    expression = parse_analogy(words, vectors.vocabulary).expression
    (best,) = require_neighbours(vectors, expression, 1, method)
    statements = format_nearest_statements(expression, best)
    if method == "mul":
        statements = [
            f"plus, minus = {expression.plus}, {expression.minus}",
            "best = model.solve(plus, minus, method='mul')[0].word",
            f"print(best)  # {best.word}",
            "above = np.prod([(1 + v(best) @ v(w)) / 2 for w in plus])",
            "below = np.prod([(1 + v(best) @ v(w)) / 2 for w in minus])",
            *format_score_statements("above / (below + 1e-6)", best.score),
        ]
    return render_python_script(request, vectors, f"{expression}, in Python", statements)
