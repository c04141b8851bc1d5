"""One search in the caller's class, shared by /search and its buttons."""

from collections.abc import Mapping
from typing import Any

from vectutor.core.formatting import truncate_text
from vectutor.core.readiness import is_model_loaded
from vectutor.core.reply import Button, OptionValue
from vectutor.core.request import Request
from vectutor.errors import InvalidStateError, UnavailableError
from vectutor.features.notes.indexer import IndexResult, NoteIndexer
from vectutor.search.embeddings import find_unknown_words
from vectutor.search.ranking import Ranking, SearchHit, SearchScores

MAX_RERANK_QUEUE_SECONDS = 0.5
"""A search that has waited longer is not reranked, which takes most of a search's time."""
RERANK_SKIPPED_MESSAGE = (
    "The bot is busy, so it skipped its closer second reading. Asking again later may give a "
    "better order."
)
METHOD_DESCRIPTIONS = {
    "hybrid": "Hybrid: the cosine of sentence vectors, plus a bonus for rare words in common. "
    "In English, a reranker then decides close calls by reading question and passage together.",
    "keyword": "Keyword (BM25) counts shared words, rare ones most. It cannot see synonyms.",
    "average": "Average takes the cosine of mean word vectors. It ignores word order, and common "
    "words make all texts look alike.",
    "sentence": "Sentence takes the cosine of vectors from an encoder that reads words in context. "
    "It finds paraphrases, but can miss rare names.",
}


def get_class_index(request: Request) -> IndexResult:
    """Return the index of the caller's class. Raises `InvalidStateError` if it is empty."""
    indexer = NoteIndexer(request.app)
    result = indexer.get_index(request.class_settings, request.progress)
    if request.queued_at is None:  # the bot installs it at start-up, so that no student waits
        indexer.install_reranker(request.progress)
    if not result.search_index.passages:
        raise InvalidStateError(
            "This class has nothing to search yet. Its staff can add files with /notes add, "
            "or turn the handbook on with /notes settings."
        )
    return result


class SearchQuery:
    """The scores for `question`. `model_name` selects the word vectors of the `average` method."""

    def __init__(
        self, request: Request, question: str, model_name: str | None, *, rerank: bool = True
    ) -> None:
        is_overloaded = request.queue_seconds > MAX_RERANK_QUEUE_SECONDS
        self.question = question
        self._request = request
        self._model_name = model_name
        self.index, self.warnings = get_class_index(request)
        reranker = request.app.encoders.find_reranker() if rerank else None
        self.scores = SearchScores(self.index, question, None if is_overloaded else reranker)
        self._is_rerank_skipped = bool(
            is_overloaded
            and reranker
            and len(self.scores.close_calls) > 1
            and self.scores.can_rerank(reranker)
        )
        if model_name:
            request.get_vectors(model_name)  # rejects an unknown name for every method

    def rank_passages(self, method: str, count: int) -> Ranking:
        """Return the best `count` passages by `method`."""
        if method == "sentence" and not self.index.encoder:
            raise UnavailableError(" ".join(self.warnings))
        if method == "hybrid" and self._is_rerank_skipped:
            self.warnings = [*self.warnings, RERANK_SKIPPED_MESSAGE]
        model = self._request.get_vectors(self._model_name) if method == "average" else None
        return self.scores.rank_passages(method, count, model)

    def get_top_hit(self, method: str) -> SearchHit:
        """Return the best passage, for a button under a reply that listed one."""
        hits = self.rank_passages(method, 1).hits
        if not hits:
            raise InvalidStateError("The notes have changed since you asked. Please search again.")
        return hits[0]

    def get_model_name(self, method: str) -> str:
        """Return the name of the word model, encoder or algorithm that `method` uses."""
        if method == "average":
            return self._request.get_vectors(self._model_name).name
        return self.index.encoder.name if self.index.encoder and method != "keyword" else "BM25"

    def list_unknown_words(self, method: str) -> list[str]:
        """Return the words of the question that `method` skips because they have no vector."""
        if method != "average":
            return []
        return find_unknown_words(self._request.get_vectors(self._model_name), self.question)

    def describe_method(self, method: str) -> list[str]:
        """Return footnotes that explain `method` and list any skipped words."""
        effective_method = "keyword" if method == "hybrid" and not self.index.encoder else method
        lines = [METHOD_DESCRIPTIONS[effective_method]]
        if unknown_words := self.list_unknown_words(method):
            word_list = truncate_text(", ".join(unknown_words), 200)
            model_name = self.get_model_name(method)
            lines.append(f"Left out, because {model_name} does not know them: {word_list}.")
        return lines

    def build_button(self, label: str, command: str, **options: OptionValue) -> Button:
        """Return a button that runs `command` with this question and model, and `options`."""
        model_option = {"model": self._model_name} if self._model_name else {}
        return Button(label, command, {"question": self.question, **model_option, **options})

    def build_ranking_button(self, label: str, command: str, **options: OptionValue) -> Button:
        """Return a button whose `command` must repeat this ranking, reranked or not."""
        rerank_option = {"rerank": False} if self._is_rerank_skipped else {}
        return self.build_button(label, command, **options, **rerank_option)

    def serialize_ranking(self, method: str, ranking: Ranking) -> dict[str, Any]:
        """Serialize `ranking` for `--json`."""
        results = [
            {
                "source": hit.passage.source,
                "place": hit.passage.location,
                "text": hit.passage.text,
                "excerpt": str(hit.excerpt),
                "score": hit.score,
            }
            for hit in ranking.hits
        ]
        data = {"method": method, "confident": ranking.is_confident, "results": results}
        if method == "hybrid":
            data["reranked"] = bool(self.scores.logits)
        if method == "average":
            data["unknown_words"] = self.list_unknown_words(method)
        return data


def is_search_ready(request: Request, options: Mapping[str, Any]) -> bool:
    """Return whether the class's index, and any word model that `options` needs, is in memory."""
    index = NoteIndexer(request.app).find_ready_index(request.class_settings)
    if index is None:
        return False
    if str(options.get("method")).casefold() != "average":
        return not options.get("model") or is_model_loaded(request, options)
    if not is_model_loaded(request, options):
        return False
    return index.has_mean_vectors(request.get_vectors(options.get("model")))
