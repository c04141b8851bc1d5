"""SQL over the query log. Every statement is restricted to the class of its `QueryFilter`."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Select,
    case,
    func,
    select,
    type_coerce,
)

from vectutor.core.outcome import Outcome
from vectutor.core.query_log import normalize_query_words
from vectutor.core.tables import queries
from vectutor.db.schema import EPOCH
from vectutor.features.review.models import (
    BUCKET_SECONDS,
    FAILURE_OUTCOMES,
    UNHELPFUL_COMMAND,
    ActivitySummary,
    FailedQuery,
    LoggedQuery,
    PopularQuery,
    QueryFilter,
    Search,
)

ROW_BATCH_SIZE = 5000
EPOCH_SECONDS_COLUMN = (type_coerce(queries.c.at, BigInteger) // 10**6).label("seconds")
EMPTY_WORDS = normalize_query_words("")
SUCCESS_OUTCOME = Outcome.ANSWERED.value


def count_queries(connection: Connection, query_filter: QueryFilter) -> int:
    """Count the queries that match `query_filter`."""
    return connection.scalar(_build_select(query_filter, func.count())) or 0


def summarize_activity(
    connection: Connection, query_filter: QueryFilter, popular_query_count: int = 5
) -> ActivitySummary:
    """Aggregate the matching queries by student, command and time bucket."""

    def count_groups(*columns: Any) -> Sequence[Any]:
        statement = _build_select(query_filter, *columns, func.count()).group_by(*columns)
        return connection.execute(statement).all()

    by_command: Counter[str] = Counter()
    failures_by_command: Counter[str] = Counter()
    for command, outcome, count in count_groups(queries.c.command, queries.c.outcome):
        by_command[command] += count
        if outcome != SUCCESS_OUTCOME:
            failures_by_command[command] += count
    time_bucket = (EPOCH_SECONDS_COLUMN // BUCKET_SECONDS).label("bucket")
    return ActivitySummary(
        by_student=Counter(dict(count_groups(queries.c.user_id))),
        by_command=by_command,
        failures_by_command=failures_by_command,
        by_time_bucket=dict(count_groups(time_bucket)),
        popular_queries=_list_popular_queries(connection, query_filter, popular_query_count),
    )


def list_recent_queries(
    connection: Connection, query_filter: QueryFilter, limit: int, before_id: int | None = None
) -> list[LoggedQuery]:
    """Return up to `limit` queries older than query `before_id`, newest first.

    Keyset pagination keeps a page stable while new queries are logged.
    """
    statement = _build_select(
        query_filter,
        queries.c.id,
        queries.c.user_id,
        queries.c.at,
        queries.c.command,
        queries.c.text,
        queries.c.options,
        queries.c.model,
        queries.c.outcome,
        queries.c.shown,
    ).order_by(queries.c.at.desc(), queries.c.id.desc())
    if before_id is not None:
        cursor = select(queries.c.at).filter_by(id=before_id, server_id=query_filter.server_id)
        cursor_time = cursor.correlate(None).scalar_subquery()
        statement = statement.where(
            queries.c.at <= cursor_time, (queries.c.at < cursor_time) | (queries.c.id < before_id)
        )
    return [LoggedQuery(*row) for row in connection.execute(statement.limit(limit))]


def list_failed_queries(connection: Connection, query_filter: QueryFilter) -> list[FailedQuery]:
    """Return the queries with text whose outcome is in `FAILURE_OUTCOMES`, oldest first."""
    is_failure = queries.c.outcome.in_(FAILURE_OUTCOMES) & (queries.c.command != UNHELPFUL_COMMAND)
    return _fetch_failed_queries(connection, query_filter, is_failure & (queries.c.text != ""))


def list_other_order_presses(
    connection: Connection, query_filter: QueryFilter
) -> list[FailedQuery]:
    """Return the successful presses of the other-order button of /analogy, oldest first."""
    is_press = queries.c.options.contains("button:other-order")
    is_answered = queries.c.outcome == SUCCESS_OUTCOME
    return _fetch_failed_queries(connection, query_filter, is_press & is_answered)


def list_searches(connection: Connection, query_filter: QueryFilter) -> list[Search]:
    """Return the searches and the reports of unhelpful results, newest first."""
    statement = _build_select(query_filter, *(queries.c[name] for name in Search._fields)).where(
        queries.c.command.in_(["search", UNHELPFUL_COMMAND]), queries.c.words != EMPTY_WORDS
    )
    rows = connection.execute(statement.order_by(queries.c.at.desc())).all()
    return list(map(Search._make, rows))


def find_query_text(connection: Connection, server_id: int, query_id: int) -> str | None:
    """Return the text of a class's query, or None if it has been deleted."""
    statement = select(queries.c.text).filter_by(server_id=server_id, id=query_id)
    text: str | None = connection.scalar(statement)
    return text


def get_successful_query_ids(
    connection: Connection, query_filter: QueryFilter, user_ids: set[int]
) -> defaultdict[tuple[int, str], list[int]]:
    """Return the ascending ids of answered queries, keyed by user id and command."""
    statement = (
        _build_select(query_filter, queries.c.user_id, queries.c.command, queries.c.id)
        .where(queries.c.outcome == SUCCESS_OUTCOME, queries.c.user_id.in_(user_ids))
        .order_by(queries.c.id)
    )
    query_ids = defaultdict(list)
    for user_id, command, query_id in connection.execute(statement).all():
        query_ids[user_id, command].append(query_id)
    return query_ids


def iter_query_rows(
    connection: Connection, query_filter: QueryFilter, column_names: Sequence[str]
) -> Iterator[Sequence[Any]]:
    """Stream the columns `column_names` of the matching queries, oldest first."""
    statement = (
        _build_select(query_filter, *(queries.c[name] for name in column_names))
        .order_by(queries.c.at, queries.c.id)
        .execution_options(yield_per=ROW_BATCH_SIZE)
    )
    return iter(connection.execute(statement))


def iter_report_batches(
    connection: Connection, query_filter: QueryFilter
) -> Iterator[Sequence[Sequence[Any]]]:
    """Stream batches of rows, newest first.

    A row holds the epoch minute, user id, command, text, outcome, reply summary and model.
    """
    statement = _build_select(
        query_filter,
        EPOCH_SECONDS_COLUMN // 60,
        queries.c.user_id,
        queries.c.command,
        queries.c.text,
        queries.c.outcome,
        queries.c.shown,
        queries.c.model,
    ).order_by(queries.c.at.desc())
    return connection.execute(statement.execution_options(yield_per=ROW_BATCH_SIZE)).partitions()


def _fetch_failed_queries(
    connection: Connection, query_filter: QueryFilter, condition: ColumnElement[bool]
) -> list[FailedQuery]:
    statement = _build_select(
        query_filter,
        queries.c.id,
        queries.c.user_id,
        EPOCH_SECONDS_COLUMN,
        queries.c.command,
        queries.c.text,
        queries.c.outcome,
        queries.c.corrections,
    ).where(condition)
    rows = connection.execute(statement.order_by(queries.c.at)).all()
    return list(map(FailedQuery._make, rows))


def _list_popular_queries(
    connection: Connection, query_filter: QueryFilter, limit: int
) -> list[PopularQuery]:
    # An analogy's signs and colons determine its meaning. Other commands group by words alone.
    is_analogy = queries.c.command == "analogy"
    wording = case((is_analogy, func.lower(queries.c.text)), else_=queries.c.words).label("wording")
    student_count = func.count(queries.c.user_id.distinct())
    statement = (
        _build_select(query_filter, queries.c.command, wording, student_count)
        .where(queries.c.command != UNHELPFUL_COMMAND, queries.c.text != "")
        .group_by(queries.c.command, wording)
        .order_by(student_count.desc(), queries.c.command, wording)
        .limit(limit)
    )
    return [
        PopularQuery(command, words.strip(), count)
        for command, words, count in connection.execute(statement)
    ]


def _build_select(query_filter: QueryFilter, *columns: Any) -> Select[*tuple[Any, ...]]:
    period = query_filter.period
    conditions = [
        queries.c.server_id == query_filter.server_id,
        # An unconditional lower bound makes SQLite use the index that follows storage order.
        queries.c.at >= (period.start or EPOCH),
    ]
    if period.end:
        conditions.append(queries.c.at < period.end)
    if query_filter.command is not None:
        conditions.append(queries.c.command == query_filter.command)
    if query_filter.channel_id is not None:
        conditions.append(queries.c.channel_id == query_filter.channel_id)
    if query_filter.user_ids is not None:
        conditions.append(queries.c.user_id.in_(query_filter.user_ids))
    if query_filter.word:
        words = normalize_query_words(query_filter.word)
        conditions.append(queries.c.words.contains(words, autoescape=True))
    return select(*columns).where(*conditions)
