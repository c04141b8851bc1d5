"""/search. The commands of its buttons are in `search_buttons`."""

from typing import Annotated

from vectutor.core.command import QueueName, define_command
from vectutor.core.options import Option
from vectutor.core.outcome import Outcome
from vectutor.core.reply import Block, Button, Reply
from vectutor.core.request import Request
from vectutor.features.notes.options import (
    AverageModelOption,
    PassageCountOption,
    QuestionOption,
    SearchMethodOption,
)
from vectutor.features.notes.search_query import SearchQuery, is_search_ready
from vectutor.features.notes.views import format_citation, format_title, render_hits
from vectutor.search.handbook import get_exercise
from vectutor.search.ranking import Ranking, SearchHit

CAVEAT_MESSAGE = "These are the closest passages. They may not answer your question."


@define_command(
    "search",
    "Search the course notes and the handbook",
    logged=True,
    queue=QueueName.SEARCH,
    is_ready=is_search_ready,
)
def search_notes(
    request: Request,
    question: QuestionOption,
    method: SearchMethodOption = "hybrid",
    count: PassageCountOption = 3,
    model: AverageModelOption = None,
) -> Reply:
    """Show the best `count` passages for `question`, or report that none matches."""
    query = SearchQuery(request, question, model)
    ranking = query.rank_passages(method, count)
    body: list[Block]
    footnotes = [] if method == "hybrid" and query.index.encoder else query.describe_method(method)
    if ranking.is_confident:
        footnotes = [CAVEAT_MESSAGE, *footnotes]
        body = render_hits(ranking.hits, query.scores.threshold if method == "hybrid" else None)
        if exercise := get_exercise(ranking.hits[0].passage.source):
            body += ["", f"Try it: {exercise.replace('`', '')}"]
    else:
        body = [_describe_no_match(method, ranking.hits)]
    return Reply(
        format_title("Closest to" if ranking.is_confident else "Search", question),
        [*body, *query.warnings],
        footnotes=footnotes,
        data=query.serialize_ranking(method, ranking),
        model=query.get_model_name(method),
        buttons=_build_buttons(query, ranking, method, count),
        outcome=Outcome.ANSWERED if ranking.is_confident else Outcome.NOTHING_FOUND,
    )


@define_command(
    "search-unhelpful", "Tell the instructor that a search did not help", hidden=True, logged=True
)
def report_unhelpful_search(
    request: Request,
    question: QuestionOption,
    source: Annotated[str | None, Option("The citation of the first result")] = None,
) -> Reply:
    """Acknowledge the report. Its entry in the query log is what the instructor's review reads."""
    return Reply(
        format_title("Marked as unanswered", question),
        [
            "Your instructors will see this question, with your name, when they review the class. "
            "They do not reply through the bot, so ask them directly if it is urgent."
        ],
        data={"question": question, "source": source},
        outcome=Outcome.NOTHING_FOUND,
    )


def _build_buttons(query: SearchQuery, ranking: Ranking, method: str, count: int) -> list[Button]:
    buttons = []
    if ranking.is_confident:
        report = {"question": query.question, "source": format_citation(ranking.hits[0].passage)}
        buttons += [
            query.build_ranking_button("Read the first", "search-read", method=method),
            Button("This didn't answer it", "search-unhelpful", report),
        ]
    elif ranking.hits:
        buttons.append(
            query.build_button("Show the nearest", "search-nearest", method=method, count=count)
        )
    if query.index.encoder:
        buttons.append(query.build_button("Compare methods", "search-compare"))
        if ranking.is_confident and method == "hybrid":
            buttons.append(query.build_ranking_button("Why this score?", "search-score"))
    if ranking.hits:
        buttons.append(query.build_ranking_button("Draw it", "search-draw", method=method))
    buttons.append(Button("Other models", "search-models", {"question": query.question}))
    return buttons


def _describe_no_match(method: str, hits: list[SearchHit]) -> str:
    if method == "keyword" and not hits:
        return "Nothing fits: no passage has any of your keywords. Try method:sentence."
    if method == "average" and not hits:
        return "Nothing fits: none of your words has a vector. Try method:sentence."
    return "Nothing in the course material fits that. Try other words, or ask your instructor."
