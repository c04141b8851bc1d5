"""/similar: the nearest neighbours of a word or an expression."""

from vectutor.core.command import QueueName, define_command
from vectutor.core.pending_reply import PendingReply
from vectutor.core.reply import Reply
from vectutor.core.request import Request
from vectutor.core.word_options import ModelOption, WordCountOption
from vectutor.features.words.options import CommonOption, SimilarWordsOption
from vectutor.features.words.queries import build_query, schedule_queries
from vectutor.features.words.views.similar import render_similar_words
from vectutor.vectors.expressions import parse_sum

DEFAULT_COUNT = 10


@define_command(
    "similar",
    "Find the words nearest to a word",
    logged=True,
    allows_subwords=True,
    queue=QueueName.WORDS,
)
def find_similar_words(
    request: Request,
    words: SimilarWordsOption,
    count: WordCountOption = DEFAULT_COUNT,
    model: ModelOption = None,
    *,
    common: CommonOption = False,
) -> Reply | PendingReply:
    """List the `count` words nearest to the expression `words`."""
    vectors = request.get_vectors(model)
    parsed = parse_sum(words, vectors.vocabulary)
    queries = [build_query(vectors, parsed.expression, count)]
    options = {
        "words": words,
        "count": None if count == DEFAULT_COUNT else count,
        "model": model,
        "common": common or None,
    }
    word_filter = request.word_filter
    return schedule_queries(
        vectors,
        queries,
        lambda rankings: render_similar_words(vectors, parsed, rankings[0], options, word_filter),
        is_common_only=common,
    )
