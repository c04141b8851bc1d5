"""A reply that still needs a scan of a word table, which queued commands can share."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

from vectutor.core.reply import Reply
from vectutor.vectors.table import Neighbour, PreparedQuery, WordVectors

Rankings = list[list[Neighbour]]


@dataclass(frozen=True)
class PendingReply:
    """Becomes a `Reply` when `render` is given the ranking of each of `queries`."""

    vectors: WordVectors
    queries: Sequence[PreparedQuery]
    render: Callable[[Rankings], Reply]

    def resolve(self) -> Reply:
        """Run the queries by themselves, and render the reply."""
        return self.render(self.vectors.run_prepared_queries(self.queries))


def run_shared_scans(replies: dict[int, PendingReply]) -> dict[int, Rankings]:
    """Return the rankings of each of `replies`, by the same key, with one batch for each table."""
    keys_by_table = defaultdict(list)
    for key, reply in replies.items():
        keys_by_table[id(reply.vectors.matrix)].append(key)  # views of a table share its matrix
    rankings_by_key = {}
    for keys in keys_by_table.values():
        queries = [query for key in keys for query in replies[key].queries]
        rankings = iter(replies[keys[0]].vectors.run_prepared_queries(queries))
        for key in keys:
            rankings_by_key[key] = list(islice(rankings, len(replies[key].queries)))
    return rankings_by_key
