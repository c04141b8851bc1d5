"""`vectutor review sample`."""

from vectutor.core.class_settings import SAMPLE_SERVER_ID
from vectutor.core.command import Access, QueueName, define_command
from vectutor.core.erasure import purge_class
from vectutor.core.formatting import format_count
from vectutor.core.query_log import save_entries
from vectutor.core.reply import Code, Reply
from vectutor.core.request import Request
from vectutor.features.review.options import SAMPLE_CLASS_LABEL
from vectutor.features.review.simulation import STUDENT_COUNT, simulate_log_entries

NEXT_COMMANDS_MESSAGE = """\
vectutor review summary --server sample
vectutor review confusions --server sample
vectutor review report --server sample"""


@define_command(
    "review sample",
    "Fill a sample class with simulated students, apart from real data",
    access=Access.OPERATOR,
    queue=QueueName.FILES,
)
def populate_sample_class(request: Request) -> Reply:
    """Replace the sample class's records with simulated queries, to demonstrate every review."""
    request.app.get_default_model(request.progress)
    entries = simulate_log_entries(request)
    with request.database.write() as connection:
        purge_class(connection, SAMPLE_SERVER_ID, include_course_material=True)
        save_entries(connection, entries)
    queries = format_count(len(entries), "query", "queries")
    summary = f"{STUDENT_COUNT} simulated students made {queries}. Try:"
    return Reply(
        SAMPLE_CLASS_LABEL,
        [summary, Code(NEXT_COMMANDS_MESSAGE, "sh")],
        data={"queries": len(entries)},
    )
