"""Replies about a roster import, for staff."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from math import ceil

from vectutor.core.formatting import format_count, format_truncated_list, truncate_text
from vectutor.core.reply import Button, Heading, OptionValue, Reply, build_error_reply
from vectutor.errors import Mistake
from vectutor.features.roster.models import ImportOptions, RosterDiff, RosterEntry
from vectutor.features.roster.reader import RosterFile
from vectutor.formats.sheets import AmbiguousWorksheetError

MAX_LISTED_STUDENTS = 10
MAX_WORKSHEET_BUTTONS = 10
PAGE_SIZE = 20
MAX_LINE_LENGTH = 160
NOTICES_HEADING = Heading("How the file was read")


def render_import(
    file: RosterFile, diff: RosterDiff, enrolled: Sequence[RosterEntry], options: ImportOptions
) -> Reply:
    """Report that importing `file` caused `diff` and left `enrolled` on the roster."""
    changes: dict[str, Sequence[object]] = {
        "Added": diff.added,
        "Dropped": diff.dropped,
        "Changed": [f"{change.old} is now {change.new}" for change in diff.changed],
        "Changed section": [f"{person} is in {person.section}" for person in diff.moved],
    }
    body = [
        f"{kind} {len(students):,}: {format_truncated_list(students, MAX_LISTED_STUDENTS)}."
        for kind, students in changes.items()
        if students
    ]
    if not body:
        body.append("Nobody was added or dropped.")
    if diff.dropped:
        body.append("Their work and links are kept, and return if a later file lists them.")
    if sections := Counter(name for entry in enrolled for name in entry.person.sections):
        labels = [f"{name} ({count:,})" for name, count in sorted(sections.items())]
        body.append(f"Sections: {format_truncated_list(labels, MAX_LISTED_STUDENTS)}.")
    buttons = [Button("See the roster", "class roster-page"), _build_columns_button(options)]
    if unlinked_count := sum(entry.user_id is None for entry in enrolled):
        body.append(f"Yet to link: {unlinked_count:,}. /class codes gives their codes.")
        buttons.insert(0, Button("Get the link codes", "class codes", style="primary"))
    if len(file.worksheets) > 1:
        buttons += _build_worksheet_buttons(file.worksheets, options)
    return Reply(
        f"The roster has {format_count(len(enrolled), 'student')}",
        [*body, NOTICES_HEADING, *file.notices],
        data={
            "students": len(enrolled),
            "added": len(diff.added),
            "dropped": len(diff.dropped),
            "changed": len(diff.changed),
            "results": [entry.person.to_row() for entry in enrolled],
            "notices": file.notices,
        },
        buttons=buttons,
    )


def render_drop_confirmation(
    file: RosterFile, diff: RosterDiff, enrolled_count: int, options: ImportOptions
) -> Reply:
    """Ask whether to apply `diff`, which drops many of the `enrolled_count` students."""
    drop_count = len(diff.dropped)
    reply = build_error_reply(
        f"Nothing has changed yet. This file would drop {drop_count:,} of the {enrolled_count:,} "
        f"students and add {len(diff.added):,}. To go ahead, press Drop or set confirm. "
        "To keep everyone, use add_only."
    )
    dropped_names = format_truncated_list(diff.dropped, MAX_LISTED_STUDENTS)
    drop_button = _build_import_button(f"Drop {drop_count:,}", options, drop_count=drop_count)
    return replace(
        reply,
        body=[*reply.body, f"Not in this file: {dropped_names}.", NOTICES_HEADING, *file.notices],
        buttons=[
            _build_import_button("Add without dropping", options, add_only=True),
            replace(drop_button, style="danger"),
            _build_columns_button(options),
        ],
    )


def render_import_error(error: Mistake, options: ImportOptions) -> Reply:
    """Show `error`, with buttons that choose a worksheet or the columns."""
    if isinstance(error, AmbiguousWorksheetError):
        buttons = _build_worksheet_buttons(error.worksheets, options)
    else:
        buttons = [_build_columns_button(options)]
    return replace(build_error_reply(str(error)), buttons=buttons, error=error)


def render_roster_page(enrolled: Sequence[RosterEntry], page: int) -> Reply:
    """List the students on the 1-based `page`, with every field that was imported."""
    page_count = max(1, ceil(len(enrolled) / PAGE_SIZE))
    page = min(page, page_count)
    lines = []
    for entry in enrolled[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]:
        fields = [*entry.person.to_row().values(), "linked" if entry.user_id else ""]
        lines.append(truncate_text(" · ".join(filter(None, fields)), MAX_LINE_LENGTH))
    buttons = [
        Button(label, "class roster-page", {"page": target_page})
        for label, target_page in (("Previous", page - 1), ("Next", page + 1))
        if 1 <= target_page <= page_count
    ]
    title = f"The roster has {format_count(len(enrolled), 'student')}"
    return Reply(title, lines, [f"Page {page} of {page_count}"], buttons=buttons)


def _build_import_button(label: str, options: ImportOptions, **changes: OptionValue) -> Button:
    values = {name: value for name, value in (asdict(options) | changes).items() if value}
    return Button(label, "class roster-import", values)


def _build_columns_button(options: ImportOptions) -> Button:
    return replace(_build_import_button("Choose columns", options), modal_fields=["columns"])


def _build_worksheet_buttons(titles: Sequence[str], options: ImportOptions) -> list[Button]:
    return [
        _build_import_button(f"Only {title}", options, worksheet=title)
        for title in titles[:MAX_WORKSHEET_BUTTONS]
    ]
