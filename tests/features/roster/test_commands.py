from support.grading import (
    CANVAS_CSV,
    MOODLE_CSV,
    PLAIN_CSV,
    ROSTER_DIRECTORY,
    STUDENT_IDS,
    import_roster,
)
from support.harness import run_cli
from vectutor.errors import InvalidOptionError, InvalidStateError, LimitExceededError
from vectutor.features.roster.repository import MAX_CODE_ATTEMPTS, list_roster_entries


def get_link_codes(harness):
    """Map each unlinked student's id to their code."""
    return {row[1]: row[-1] for row in harness.export_rows("class codes")[1:]}


def get_linked_names(harness):
    with harness.app.database.read() as connection:
        entries = list_roster_entries(connection, harness.server_id, enrolled=True)
    return {entry.user_id: entry.person.name for entry in entries if entry.user_id}


def get_change_counts(reply):
    return {key: reply.data[key] for key in ("added", "dropped", "changed") if reply.data[key]}


def test_reimport_preserves_links_codes_and_leading_zeros(harness):
    import_roster(harness, CANVAS_CSV)
    codes = get_link_codes(harness)
    harness.run_command(1, "link", code=codes.pop("00123"))
    edited = PLAIN_CSV.replace(",00456", ",456").replace("Ken Ito", "Kenji Ito")
    assert get_change_counts(import_roster(harness, edited)) == {"changed": 4}
    assert get_link_codes(harness) == codes
    assert list(codes) == STUDENT_IDS[1:]
    assert get_linked_names(harness) == {1: "Zoë Müller"}


def test_dropped_student_regains_link_when_listed_again(harness):
    import_roster(harness, PLAIN_CSV)
    harness.run_command(1, "link", code=get_link_codes(harness)["00123"])
    reply = import_roster(harness, PLAIN_CSV.replace("Zoë Müller,00123,zoe", "Li Wei,00999,li"))
    assert get_change_counts(reply) == {"added": 1, "dropped": 1}
    assert "Li Wei (00999)" in reply.body[0]
    assert "Zoë Müller (00123)" in reply.body[1]
    assert get_linked_names(harness) == {}
    assert import_roster(harness, MOODLE_CSV, add_only=True).data["students"] == 5
    assert "Zoë Müller" in harness.run_command(1, "grades").title


def test_reassigned_row_number_does_not_transfer_link(harness):
    import_roster(harness, "ID,Name\n1,Ken Ito\n2,Zoë Müller\n")
    harness.run_command(1, "link", code=get_link_codes(harness)["1"])
    renumbered = "ID,Name\n1,Aiko Ito\n2,Ken Ito\n3,Zoë Müller\n"
    assert get_change_counts(import_roster(harness, renumbered)) == {"added": 3, "dropped": 2}
    assert get_change_counts(import_roster(harness, renumbered)) == {}
    harness.run_command(1, "link", code=get_link_codes(harness)["2"])
    assert get_linked_names(harness) == {1: "Ken Ito"}


def test_student_id_matches_renamed_student_but_row_number_does_not(harness):
    header = "ID,Name,Student ID,Email\n"
    import_roster(harness, f"{header}1,Ana Diaz,70,ad@x.edu\n2,Ken Ito,80,ki@x.edu\n")
    harness.run_staff_command("class link", student="70", account=1)
    harness.run_staff_command("class link", student="80", account=2)
    reply = import_roster(harness, f"{header}2,Li Wei,90,lw@x.edu\n3,Ana Roy,70,ar@x.edu\n")
    assert get_change_counts(reply) == {"added": 1, "dropped": 1, "changed": 1}
    assert "Ana Diaz (70) is now Ana Roy (70)" in str(reply)
    assert get_linked_names(harness) == {1: "Ana Roy"}


def test_entries_with_only_email_or_name_match_full_records(harness):
    import_roster(harness, "Email\nken@example.edu\n")
    import_roster(harness, "Name\nAna Diaz\n", add_only=True)
    assert get_change_counts(import_roster(harness, PLAIN_CSV)) == {"added": 2, "changed": 2}


def test_code_links_once_in_its_own_class_ignoring_case_and_separators(harness, other_harness):
    import_roster(harness, PLAIN_CSV)
    codes = get_link_codes(harness)
    code = codes["00123"]
    assert isinstance(other_harness.run_command(1, "link", code=code).error, InvalidOptionError)
    assert "Zoë Müller" in harness.run_command(1, "link", code=code.lower().replace("-", " ")).title
    assert isinstance(harness.run_command(2, "link", code=code).error, InvalidOptionError)
    assert isinstance(harness.run_command(1, "link", code=codes["00456"]).error, InvalidStateError)
    assert get_linked_names(harness) == {1: "Zoë Müller"}


def test_wrong_codes_are_rate_limited_per_user(harness):
    import_roster(harness, PLAIN_CSV)
    codes = get_link_codes(harness)
    for _ in range(MAX_CODE_ATTEMPTS):
        reply = harness.run_command(1, "link", code="BBBBB-BBBBB")
        assert isinstance(reply.error, InvalidOptionError)
    harness.run_command(1, "privacy-erase")
    assert isinstance(harness.run_command(1, "link", code=codes["00123"]).error, LimitExceededError)
    assert not harness.run_command(2, "link", code=codes["00456"]).failed
    harness.advance_time(minutes=61)
    assert not harness.run_command(1, "link", code=codes["00123"]).failed


def test_relinking_account_issues_new_code_to_previous_entry(harness):
    import_roster(harness, PLAIN_CSV)
    redeemed_code = get_link_codes(harness)["00123"]
    harness.run_command(1, "link", code=redeemed_code)
    reply = harness.run_staff_command("class link", student="ana diaz", account=1)
    assert "Zoë Müller" in str(reply)
    assert get_linked_names(harness) == {1: "Ana Diaz"}
    codes = get_link_codes(harness)
    assert codes["00123"] != redeemed_code
    assert "04000" not in codes


def test_unlinking_shows_new_code(harness):
    import_roster(harness, PLAIN_CSV)
    harness.run_staff_command("class link", student="04000", account=1)
    reply = harness.run_staff_command("class link", student="04000")
    assert get_link_codes(harness)["04000"] in str(reply)
    assert get_linked_names(harness) == {}
    assert "Diaz" not in harness.run_command(1, "grades").title


def test_command_line_imports_roster_and_prints_gradebook(settings):
    assert run_cli("class", "roster", ROSTER_DIRECTORY / "plain.csv").returncode == 0
    process = run_cli("grades", "export")
    assert process.stdout.removeprefix("\ufeff") == PLAIN_CSV
    assert "Not linked to Discord (4)" in process.stderr
