"""The roster's part of the privacy download and of the review summary."""

from vectutor.core.hooks import Hooks
from vectutor.core.reply import File
from vectutor.core.request import Request
from vectutor.features.roster.export_table import build_export_file, build_identity_table
from vectutor.features.roster.options import list_enrolled_entries
from vectutor.features.roster.repository import list_roster_entries


def export_student_entry(request: Request) -> list[File]:
    """Export the roster entry that is linked to the caller, if there is one."""
    with request.database.read() as connection:
        entries = list_roster_entries(connection, request.server_id, user_id=request.user_id)
    return [
        build_export_file("roster.csv", build_identity_table([entry.person])) for entry in entries
    ]


def summarize_links(request: Request) -> list[str]:
    """Count the enrolled students who have linked an account."""
    enrolled = list_enrolled_entries(request)
    if not enrolled:
        return []
    linked_count = sum(entry.user_id is not None for entry in enrolled)
    return [f"Roster: {linked_count:,} of {len(enrolled):,} have linked."]


HOOKS = Hooks(export_student_data=export_student_entry, summarize_activity=summarize_links)
