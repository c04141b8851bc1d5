"""The buttons under /search, which explain each method's results."""

from collections.abc import Mapping
from functools import partial
from itertools import zip_longest
from string import ascii_uppercase

from vectutor.core.command import QueueName, define_command
from vectutor.core.follow_ups import WordScores, run_on_each_model
from vectutor.core.formatting import truncate_text
from vectutor.core.reply import Block, Chart, Heading, Reply, Table
from vectutor.core.request import Request
from vectutor.features.notes.options import (
    AverageModelOption,
    PassageCountOption,
    QuestionOption,
    RerankOption,
    SearchMethodOption,
)
from vectutor.features.notes.search_query import SearchQuery, is_search_ready
from vectutor.features.notes.views import (
    draw_score_bars,
    format_citation,
    format_hit,
    format_shared_keywords,
    format_title,
    render_hits,
)
from vectutor.search.chunking import join_passages
from vectutor.search.embeddings import find_unknown_words
from vectutor.search.index import SearchIndex
from vectutor.search.passages import Passage
from vectutor.search.ranking import Ranking, SearchHit
from vectutor.vectors.table import WordVectors

MAX_READ_CHARACTERS = 3200
MAX_READ_PASSAGES = 5
CHART_HIT_COUNT = 8
COMPARED_HIT_COUNT = 3
COMPARED_METHODS = ("keyword", "average", "sentence")

_define_search_button = partial(
    define_command, hidden=True, queue=QueueName.SEARCH, is_ready=is_search_ready
)


@_define_search_button("search-nearest", "Show passages that fit poorly")
def show_nearest_passages(
    request: Request,
    question: QuestionOption,
    method: SearchMethodOption = "hybrid",
    count: PassageCountOption = 3,
    model: AverageModelOption = None,
) -> Reply:
    """Show the best `count` passages, even if they are below the threshold."""
    query = SearchQuery(request, question, model)
    ranking = query.rank_passages(method, count)
    return Reply(
        format_title("Nearest to", question),
        [
            "Something is always nearest, even when nothing answers the question.",
            "",
            *render_hits(ranking.hits),
        ],
        footnotes=query.describe_method(method),
        data=query.serialize_ranking(method, ranking),
        model=query.get_model_name(method),
    )


@define_command(
    "search-compare", "Put one question to every method", hidden=True, queue=QueueName.LOADING
)
def compare_search_methods(
    request: Request, question: QuestionOption, model: AverageModelOption = None
) -> Reply:
    """Show the rankings of `COMPARED_METHODS` side by side, and the hybrid order."""
    query = SearchQuery(request, question, model)
    rankings = {
        method: query.rank_passages(method, COMPARED_HIT_COUNT) for method in COMPARED_METHODS
    }
    hybrid_ranking = query.rank_passages("hybrid", COMPARED_HIT_COUNT)
    blocks = _render_comparison(rankings, hybrid_ranking)
    rankings["hybrid"] = hybrid_ranking
    descriptions = [line for method in rankings for line in query.describe_method(method)]
    serialized_rankings = {
        method: query.serialize_ranking(method, ranking) for method, ranking in rankings.items()
    }
    return Reply(
        format_title("Four methods", question),
        [*blocks, Heading("Why they differ"), *descriptions, *query.warnings],
        footnotes=["Each method has its own scale: compare their orders, not their scores."],
        data={"methods": serialized_rankings},
        model=f"{query.get_model_name('average')} and {query.get_model_name('sentence')}",
    )


@_define_search_button("search-read", "Show the best passage in full")
def read_top_passage(
    request: Request,
    question: QuestionOption,
    method: SearchMethodOption = "hybrid",
    model: AverageModelOption = None,
    *,
    rerank: RerankOption = True,
) -> Reply:
    """Show the best passage and those that follow it in its section."""
    query = SearchQuery(request, question, model, rerank=rerank)
    hit = query.get_top_hit(method)
    text = join_passages(_collect_following_passages(query.index, hit))
    body = text.removeprefix(f"{hit.passage.location}\n").split("\n")
    return Reply(
        format_citation(hit.passage), [*body, *query.warnings], model=query.get_model_name(method)
    )


@_define_search_button("search-draw", "Chart the best passages' scores")
def draw_search_scores(
    request: Request,
    question: QuestionOption,
    method: SearchMethodOption = "hybrid",
    model: AverageModelOption = None,
    *,
    rerank: RerankOption = True,
) -> Reply:
    """Chart the scores of the best `CHART_HIT_COUNT` passages."""
    query = SearchQuery(request, question, model, rerank=rerank)
    hits = query.rank_passages(method, CHART_HIT_COUNT).hits
    threshold = query.scores.threshold if method == "hybrid" else None
    alt_text = f"The {method} scores of the best passages, as bars."
    return Reply(
        format_title("Scores for", question),
        [
            *(f"{rank}. {format_citation(hit.passage)}" for rank, hit in enumerate(hits, 1)),
            *query.warnings,
        ],
        footnotes=["A first bar that stands out is a better sign than a high score on its own."],
        model=query.get_model_name(method),
        chart=Chart(alt_text, partial(draw_score_bars, hits, method, threshold), size=(5.0, 3.6)),
    )


@define_command(
    "search-models", "Search by averages on each model", hidden=True, queue=QueueName.LOADING
)
def compare_search_models(request: Request, question: QuestionOption) -> Reply:
    """Rank by the `average` method with each installed word model."""
    scores = SearchQuery(request, question, None).scores

    def search_with_model(model: WordVectors) -> tuple[Block, WordScores]:
        hits = scores.rank_passages("average", COMPARED_HIT_COUNT, model).hits
        lines = [format_hit(rank, hit) for rank, hit in enumerate(hits, 1)]
        if unknown_words := find_unknown_words(model, question):
            lines.append(f"Unknown, so left out: {truncate_text(', '.join(unknown_words), 100)}.")
        citation_scores = [(format_citation(hit.passage), hit.score) for hit in hits]
        return "\n".join(lines) or "Nothing matched.", citation_scores

    title = format_title("Mean word vectors", question)
    return run_on_each_model(request, title, search_with_model)


def _render_comparison(rankings: Mapping[str, Ranking], hybrid_ranking: Ranking) -> list[Block]:
    """Return a table with one column per method and a letter per passage, then its legend."""
    letters: dict[int, str] = {}
    rows = []
    legend = []
    for rank, hits in enumerate(zip_longest(*(ranking.hits for ranking in rankings.values())), 1):
        for hit in hits:
            if hit is None or hit.passage_index in letters:
                continue
            letters[hit.passage_index] = ascii_uppercase[len(letters)]
            legend.append(f"{letters[hit.passage_index]}: {format_citation(hit.passage)}")
            if rank == 1:
                legend.append(
                    f"“{truncate_text(hit.excerpt.emphasis, 160)}” {format_shared_keywords(hit)}"
                )
        cells = (f"{letters[hit.passage_index]} {hit.score:.2f}" if hit else "–" for hit in hits)
        rows.append((str(rank), *cells))
    for hit in hybrid_ranking.hits:
        if hit.passage_index not in letters:
            letters[hit.passage_index] = ascii_uppercase[len(letters)]
            legend.append(f"{letters[hit.passage_index]}: {format_citation(hit.passage)}")
    hybrid_order = ", ".join(letters[hit.passage_index] for hit in hybrid_ranking.hits)
    return [Table(("", *rankings), rows), f"Hybrid, the default: {hybrid_order}", *legend]


def _collect_following_passages(index: SearchIndex, hit: SearchHit) -> list[Passage]:
    """Return the passage of `hit`, and its successors in the section up to a length limit."""
    passages = [hit.passage]
    character_count = len(hit.passage.text)
    end = hit.passage_index + MAX_READ_PASSAGES
    for passage in index.passages[hit.passage_index + 1 : end]:
        character_count += len(passage.text)
        if character_count > MAX_READ_CHARACTERS or not passage.is_in_same_section(hit.passage):
            break
        passages.append(passage)
    return passages
