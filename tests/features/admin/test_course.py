import json
from copy import deepcopy
from datetime import timedelta
from random import Random

import pytest

from support.command_harness import STAFF_ID, CommandHarness
from support.harness import run_cli
from support.storage import count_class_rows
from vectutor.errors import FileFormatError
from vectutor.features.admin.course_file import parse_course

pytestmark = pytest.mark.storage


@pytest.fixture
def source(app):
    harness = CommandHarness(app)
    harness.run_staff_command("class timezone", zone="Europe/Paris")
    harness.run_staff_command("class mask", words="zebra")
    harness.run_staff_command("class retention", days=30)
    harness.run_staff_command("class staff", role=4242)
    note = harness.build_upload("# Café hours\n\nOffice hours are in the aviary.", "syllabus.md")
    harness.run_staff_command("notes add", file=[note])
    harness.run_staff_command("quiz release", pack="week1")
    harness.run_staff_command("homework set", pack="week1", title="First", due="8 March 17:00")
    harness.submit_answer(987654, 2, "Madagascar")
    return harness


@pytest.fixture
def target(app):
    harness = CommandHarness(app, server_id=78)
    harness.run_staff_command("class purge", everything=True, confirm="DELETE")
    return harness


def export_course(harness):
    return harness.run_staff_command("class export").files[0].content


def import_course(harness, content, **options):
    upload = harness.build_upload(content, "course.json")
    return harness.run_command(STAFF_ID, "class import", file=upload, **options)


def test_course_is_unchanged_by_export_and_repeated_import(source, target):
    content = export_course(source)
    assert not any(text in content for text in (b"987654", b"Madagascar", b"[4242]"))
    for expected in ("1 pack, 1 note, 1 assignment", "skipped: 1 assignment"):
        assert expected in str(import_course(target, content))
        assert export_course(target) == content
    assert "aviary" in str(target.run_command(1, "search", question="office hours"))
    assert not target.submit_answer(1, 2, "Zanzibar").failed


def test_new_start_keeps_local_times_and_closes_packs(source, target):
    content = export_course(source)
    target.advance_time(days=150)
    assert "could read its keys" in str(import_course(target, content))
    assert not import_course(target, content, start="6 Sep").failed
    course = json.loads(export_course(target))
    assert course["assignments"][0]["due_at"] == "2027-09-13T17:00:00"
    assert not course["packs"][0]["released"]


def test_past_dates_are_kept_on_request(source, target):
    content = export_course(source)
    target.advance_time(days=150)
    import_course(target, content, start="unchanged")
    assert export_course(target) == content


@pytest.mark.parametrize(
    ("section", "change"),
    [
        ("assignments", {"model": "missing-model"}),
        ("assignments", {"due_at": "soon"}),
        ("assignments", {"late_penalty": 500}),
        ("packs", {"name": "concepts"}),
        ("notes", {"passages": [[0]]}),
    ],
)
def test_failed_import_changes_nothing(app, source, target, section, change):
    course = json.loads(export_course(source))
    course[section][0] |= change
    row_counts = count_class_rows(app, target.server_id)
    assert import_course(target, json.dumps(course)).failed
    assert count_class_rows(app, target.server_id) == row_counts


def test_import_overwrites_only_with_replace(source):
    content = export_course(source).replace(b"aviary", b"library")
    assert "another version of syllabus.md" in str(import_course(source, content))
    assert b"aviary" in export_course(source)
    import_course(source, content, replace=True)
    assert export_course(source) == content


def test_imported_retention_deletes_no_queries(app, source, target):
    target.now -= timedelta(days=40)
    target.run_command(1, "similar", words="dog")
    target.advance_time(days=40)
    assert "not applied" in str(import_course(target, export_course(source)))
    assert app.class_settings.load_settings(target.server_id).retention_days is None


def test_mutated_file_is_parsed_or_rejected_with_format_error(source):
    original = json.loads(export_course(source))
    rng = Random(0)
    rejected_count = 0
    for _ in range(300):
        course = node = deepcopy(original)
        while True:
            key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
            if not (node[key] and isinstance(node[key], dict | list)) or rng.random() < 0.2:
                break
            node = node[key]
        node[key] = rng.choice([None, -1, 1.5, "", "../x", [], [[]], {}, True])
        try:
            parse_course("course.json", json.dumps(course).encode())
        except FileFormatError:
            rejected_count += 1
    assert rejected_count > 200


def test_command_line_writes_only_the_file_to_stdout():
    assert json.loads(run_cli("class", "export").stdout)["format"] == "vectutor course"
