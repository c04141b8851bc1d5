"""The buttons under /similar."""

from vectutor.core.command import QueueName
from vectutor.core.follow_ups import WordScores, run_on_each_model
from vectutor.core.plots import build_label_formatter
from vectutor.core.reply import Block, Reply
from vectutor.core.request import Request
from vectutor.core.word_options import ModelOption
from vectutor.core.word_views import build_ranking_table
from vectutor.features.words.follow_ups import define_follow_up
from vectutor.features.words.options import SimilarWordsOption
from vectutor.features.words.queries import require_neighbours
from vectutor.features.words.views.neighbourhood import (
    render_neighbour_explanation,
    render_neighbourhood,
)
from vectutor.features.words.views.python_script import (
    format_nearest_statements,
    render_python_script,
)
from vectutor.features.words.views.similar import format_query
from vectutor.vectors.expressions import parse_sum
from vectutor.vectors.table import WordVectors

PLOTTED_NEIGHBOUR_COUNT = 12
LISTED_NEIGHBOUR_COUNT = 5


@define_follow_up("similar", "draw", "Draw a word's neighbourhood")
def draw_similar_words(
    request: Request, words: SimilarWordsOption, model: ModelOption = None
) -> Reply:
    """Plot the neighbours of `words` around its vector."""
    vectors = request.get_vectors(model)
    expression = parse_sum(words, vectors.vocabulary).expression
    neighbours = require_neighbours(vectors, expression, PLOTTED_NEIGHBOUR_COUNT)
    return render_neighbourhood(vectors, expression, neighbours, build_label_formatter(request))


@define_follow_up("similar", "explain", "Explain a word's neighbours")
def explain_similar_words(
    request: Request, words: SimilarWordsOption, model: ModelOption = None
) -> Reply:
    """Show the arithmetic behind the neighbours of `words`."""
    vectors = request.get_vectors(model)
    expression = parse_sum(words, vectors.vocabulary).expression
    neighbours = require_neighbours(vectors, expression, LISTED_NEIGHBOUR_COUNT)
    return render_neighbour_explanation(vectors, expression, neighbours)


@define_follow_up(
    "similar", "models", "Ask every model for a word's neighbours", queue=QueueName.LOADING
)
def compare_similar_models(request: Request, words: SimilarWordsOption) -> Reply:
    """List the neighbours of `words` in every model."""

    def run_query(vectors: WordVectors) -> tuple[Block, WordScores]:
        expression = parse_sum(words, vectors.vocabulary).expression
        neighbours = require_neighbours(vectors, expression, LISTED_NEIGHBOUR_COUNT)
        return build_ranking_table(neighbours), neighbours

    return run_on_each_model(request, "Nearest words, model by model", run_query)


@define_follow_up("similar", "python", "Find a word's neighbours in Python")
def show_similar_script(
    request: Request, words: SimilarWordsOption, model: ModelOption = None
) -> Reply:
    """Show a script that reproduces the nearest neighbour of `words` and its cosine."""
    vectors = request.get_vectors(model)
    expression = parse_sum(words, vectors.vocabulary).expression
    (best,) = require_neighbours(vectors, expression, 1)
    statements = format_nearest_statements(expression, best)
    title = f"Nearest to {format_query(expression)}, in Python"
    return render_python_script(request, vectors, title, statements)
