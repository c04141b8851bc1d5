"""Replies about links to Discord accounts, for staff."""

from collections.abc import Sequence
from dataclasses import replace

from vectutor.core.reply import Button, Reply
from vectutor.features.roster.export_table import build_export_file, build_identity_table
from vectutor.features.roster.models import RosterEntry


def render_link_codes(enrolled: Sequence[RosterEntry]) -> Reply:
    """Attach the unredeemed link codes of `enrolled` as a CSV file."""
    unlinked = [entry for entry in enrolled if entry.code]
    if not unlinked:
        return Reply("Link codes", ["Everyone on the roster has linked."])
    identities = build_identity_table([entry.person for entry in unlinked])
    rows = [[*row, str(entry.code)] for row, entry in zip(identities.rows, unlinked, strict=True)]
    table = replace(identities, header=[*identities.header, "Code"], rows=rows)
    instructions = (
        f"{len(unlinked):,} of {len(enrolled):,} have yet to link. Send each their own code, "
        "privately, through your course system. They type /link and the code, which works once."
    )
    return Reply("Link codes", [instructions], files=[build_export_file("link-codes.csv", table)])


def render_link_change(
    previous: RosterEntry, updated: RosterEntry, previous_roster: Sequence[RosterEntry]
) -> Reply:
    """Report that the entry `previous` of `previous_roster` has become `updated`."""
    if updated.user_id is None:
        return Reply(f"{updated.person} is not linked", [f"Their new code is {updated.code}."])
    body = ["That account's quizzes and homework now count for them."]
    body += [
        f"It was linked to {entry.person}, who now has a new code in /class codes."
        for entry in previous_roster
        if entry.user_id == updated.user_id and entry != previous
    ]
    buttons = []
    if previous.user_id not in (None, updated.user_id):
        body.append(
            "The earlier account's work is now unmatched. If it is theirs too, move it over."
        )
        accounts = {"old": previous.user_id, "new": updated.user_id}
        buttons.append(Button("Move their work", "class move", accounts))
    return Reply(f"{updated.person} is linked", body, buttons=buttons)
