"""Every command in the student documentation succeeds, and its tables fit a phone's width."""

import re

import pytest

from vectutor.core.charts import render_chart
from vectutor.core.outcome import Outcome
from vectutor.core.reply import Table
from vectutor.features.catalog import REGISTRY
from vectutor_data import DATA_DIRECTORY

MAX_TABLE_WIDTH = 34
EXPECTED_FAILURES = {"/similar tiktok": Outcome.UNKNOWN_WORD}


@pytest.fixture
def docs_directory(pytestconfig):
    return pytestconfig.rootpath / "docs"


def extract_commands(markdown):
    """Return the command lines in `markdown`, except bare names and those with a PLACEHOLDER."""
    lines = re.findall(r"`(/[^`]+)`", markdown.replace("\\|", "|"))
    return [
        line
        for line in lines
        if " " in line and not re.search("[A-Z]{4}", line) and not is_missing_option(line)
    ]


def is_missing_option(line):
    """Return whether `line` is only the name of a command that has a required option."""
    command = REGISTRY.commands.get(line.removeprefix("/"))
    return command and any(parameter.required for parameter in command.parameters.values())


def check_commands(terminal, lines):
    """Run each distinct line, check its outcome and table widths, and return the replies."""
    assert lines
    replies = {line: terminal(line) for line in dict.fromkeys(lines)}
    for line, reply in replies.items():
        assert reply.outcome == EXPECTED_FAILURES.get(line, Outcome.ANSWERED), (line, str(reply))
        for table in (block for block in reply.body if isinstance(block, Table)):
            assert max(map(len, str(table).splitlines())) <= MAX_TABLE_WIDTH, line
    return list(replies.values())


def test_handbook_exercises_succeed(terminal):
    exercises = [
        path.read_text(encoding="utf-8").partition("Try it:")[2]
        for path in (DATA_DIRECTORY / "handbook").glob("*.md")
    ]
    assert all(map(extract_commands, exercises))
    check_commands(terminal, extract_commands(" ".join(exercises)))


@pytest.mark.parametrize("model", ["glove-50", "minilm"])
def test_lab_sheet_commands_succeed(terminal, docs_directory, model):
    lines = extract_commands((docs_directory / "lab-sheet.md").read_text(encoding="utf-8"))
    lines = [line if line.startswith("/lab train") else f"{line} model:{model}" for line in lines]
    assert len(check_commands(terminal, lines)) >= 25


def test_student_guide_images_exist(docs_directory):
    guide = (docs_directory / "students.md").read_text(encoding="utf-8")
    image_paths = re.findall(r"!\[[^\]]+\]\(([^)]+)\)", guide)
    assert len(image_paths) >= 12
    assert all((docs_directory / path).is_file() for path in image_paths)


def test_student_guide_commands_succeed_and_charts_render(terminal, docs_directory):
    guide = (docs_directory / "students.md").read_text(encoding="utf-8")
    replies = check_commands(terminal, extract_commands(guide))
    charts = [reply.chart for reply in replies if reply.chart]
    assert charts
    word_filter = terminal.session.build_request().class_settings.word_filter
    for chart in charts:
        assert chart.alt
        assert render_chart(chart, word_filter).startswith((b"\x89PNG", b"GIF"))
