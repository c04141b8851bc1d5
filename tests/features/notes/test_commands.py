import asyncio
import json
import sqlite3
import threading
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import pytest
from sqlalchemy import select

from support.harness import TerminalHarness, get_button_labels, get_message_text, run_cli
from vectutor.core.app import App
from vectutor.core.charts import render_chart
from vectutor.core.class_settings import ClassSettings
from vectutor.core.outcome import Outcome
from vectutor.core.request import Caller, Request
from vectutor.core.runner import Invocation
from vectutor.core.tables import queries
from vectutor.errors import FileFormatError, InvalidStateError, NotFoundError
from vectutor.features.catalog import REGISTRY
from vectutor.features.notes import index_builder, indexer, repository
from vectutor.features.notes.models import Note
from vectutor.features.notes.repository import NoteRepository
from vectutor.search.encoders import Encoder
from vectutor.search.passages import Passage
from vectutor.terminal.arguments import parse_command_line

pytestmark = pytest.mark.storage

FILES_DIRECTORY = Path(__file__).parents[2] / "search" / "files"
SLIDES = ("slides.pptx", (FILES_DIRECTORY / "slides.pptx").read_bytes())
PENGUIN_TEXT = "Penguins huddle together to survive the winter."
WALRUS_TEXT = "Walruses have tusks."
TIMEOUT_SECONDS = 30


def list_sources(reply):
    return [result["source"] for result in reply.data["results"]]


async def run_search(guild, question, **options):
    return await guild.run_command(guild.student, "search", question=question, **options)


async def get_search_text(guild, question):
    return get_message_text(await run_search(guild, question))


async def get_button_reply_text(guild, result, label):
    return get_message_text(await guild.student.click(result.response, label=label))


@pytest.fixture
def add_note(terminal):
    def add_text_file(name, content):
        Path(name).write_text(content, encoding="utf-8")
        return terminal(f"/notes add {name}")

    return add_text_file


@pytest.fixture
def paused_indexing(monkeypatch):
    """Block the indexing of notes: it sets `started`, then waits for `resumed`."""
    events = SimpleNamespace(started=threading.Event(), resumed=threading.Event())
    load_note_vectors = index_builder._load_note_vectors

    def load_after_resume(*arguments):
        events.started.set()
        events.resumed.wait(TIMEOUT_SECONDS)
        load_note_vectors(*arguments)

    monkeypatch.setattr(index_builder, "_load_note_vectors", load_after_resume)
    return events


async def test_search_buttons_explain_result(bot_harness):
    result = await run_search(bot_harness, "what is hubness?")
    assert "1. Handbook, Hubs" in get_message_text(result)
    assert "Try it: /lab hubs" in get_message_text(result)

    comparison = await get_button_reply_text(bot_harness, result, "Compare methods")
    assert "keyword  average  sentence\n1  A " in comparison
    assert "A: Handbook, Hubs" in comparison
    assert "glove-50 does not know them: hubness" in comparison
    assert "CSLS" in await get_button_reply_text(bot_harness, result, "Read the first")
    assert "keyword bonus" in await get_button_reply_text(bot_harness, result, "Why this score?")
    assert "minilm: " in await get_button_reply_text(bot_harness, result, "Other models")
    chart_result = await bot_harness.student.click(result.response, label="Draw it")
    assert chart_result.response.attachments


async def test_no_match_is_logged_and_shows_nearest_only_on_request(bot_harness):
    result = await run_search(bot_harness, "best lasagne recipe " * 9)
    assert "Handbook" not in get_message_text(result)
    assert "Handbook" in await get_button_reply_text(bot_harness, result, "Show the nearest")
    with bot_harness.app.database.read() as connection:
        assert connection.scalars(select(queries.c.outcome)).all() == [Outcome.NOTHING_FOUND]


async def test_note_is_private_to_class_and_persists_until_removed(bot_harness, monkeypatch):
    question = "Penn Treebank"
    await bot_harness.run_command(bot_harness.student, "notes add", file=SLIDES)
    assert "slides.pptx" not in await get_search_text(bot_harness, question)
    result = await bot_harness.run_command(bot_harness.instructor, "notes add", file=SLIDES)
    assert "Left out hidden slide 2. Speaker notes were left out." in get_message_text(result)
    assert "1. slides.pptx, slide 3" in await get_search_text(bot_harness, question)
    assert "slides.pptx" not in await get_search_text(bot_harness.add_guild(), question)

    await bot_harness.restart_bot()
    encoded_texts = []
    encode = Encoder.encode

    def record_texts(encoder, texts):
        encoded_texts.extend(texts)
        return encode(encoder, texts)

    monkeypatch.setattr(Encoder, "encode", record_texts)
    assert "1. slides.pptx, slide 3" in await get_search_text(bot_harness, question)
    assert encoded_texts == [question]

    choices = await bot_harness.instructor.autocomplete(
        bot_harness.channel, "notes remove", "name", "SL"
    )
    assert [choice["value"] for choice in choices] == ["slides.pptx"]
    result = await bot_harness.run_command(bot_harness.instructor, "notes remove", name="Slides")
    assert "slides.pptx" in await get_search_text(bot_harness, question)
    await bot_harness.instructor.click(result.response, label="Remove it")
    assert "slides.pptx" not in await get_search_text(bot_harness, question)


async def test_markup_in_notes_and_questions_is_escaped(bot_harness):
    text = "Penguins @everyone [click](https://example.com) ``` huddle"
    file = ("a.txt", text.encode())
    await bot_harness.run_command(bot_harness.instructor, "notes add", file=file)
    result = await run_search(bot_harness, text, count=25)
    description = result.response.embeds[0].description
    assert "huddle" in description
    assert not any(markup in description for markup in ("@everyone", "[click](", "```"))
    assert "Read the first" in get_button_labels(result)


def test_search_rejects_question_over_length_limit(terminal):
    assert terminal(f"/search {'a ' * 3000}").outcome is Outcome.MISTAKE


def test_score_snippet_reproduces_cosine(terminal, capsys):
    reply = terminal('/search-score what\'s a "hub"?')
    exec(reply.body[-1].text)
    assert float(capsys.readouterr().out) == pytest.approx(reply.data["cosine"], abs=1e-5)
    *components, score = reply.data.values()
    assert score == pytest.approx(sum(components))


def test_add_replaces_note_of_same_name_unless_rejected(terminal, add_note):
    add_note("a.txt", WALRUS_TEXT)
    assert add_note("a.txt", PENGUIN_TEXT).data["added"] == [
        {"source": "a.txt", "passages": 1, "replaced": True, "remarks": []}
    ]
    assert isinstance(add_note("a.txt", "").error, FileFormatError)
    assert list_sources(terminal("/search walruses method:keyword")) == []
    assert list_sources(terminal("/search penguins method:keyword")) == ["a.txt"]


def test_remove_rejects_unknown_note(terminal):
    assert isinstance(terminal("/notes remove a.txt").error, NotFoundError)


def test_directory_added_by_another_process_is_searchable(terminal):
    assert list_sources(terminal("/search Zipf's law method:keyword")) == []
    process = run_cli("notes", "add", FILES_DIRECTORY)
    assert process.returncode == 1
    assert "locked.pdf: The PDF is encrypted" in process.stderr
    assert set(list_sources(terminal("/search Zipf's law"))[:2]) == {"handout.docx", "handout.pdf"}
    output = json.loads(run_cli("search", "Zipf", "--json", "--count", "1").stdout)
    assert output["confident"] is True
    assert {"source", "text", "score"} <= output["results"][0].keys()


def test_disabled_handbook_is_not_searched(terminal, add_note):
    terminal("/notes settings handbook:no")
    assert isinstance(terminal("/search cosine").error, InvalidStateError)
    add_note("a.txt", PENGUIN_TEXT)
    assert list_sources(terminal("/search cosine")) == ["a.txt"]


def test_class_at_capacity_rejects_new_note_but_accepts_replacement(
    terminal, add_note, monkeypatch
):
    monkeypatch.setattr(repository, "MAX_PASSAGES", 1)
    add_note("a.txt", WALRUS_TEXT)
    assert add_note("b.txt", PENGUIN_TEXT).outcome is Outcome.MISTAKE
    assert not add_note("a.txt", PENGUIN_TEXT).failed
    assert terminal("/notes list").data["notes"] == [{"source": "a.txt", "passages": 1}]


def test_previous_index_is_served_during_indexing(app, terminal, add_note, paused_indexing):
    terminal("/search cosine")
    thread = threading.Thread(target=add_note, args=("a.txt", PENGUIN_TEXT))
    thread.start()
    assert paused_indexing.started.wait(TIMEOUT_SECONDS)
    assert "a.txt" not in list_sources(TerminalHarness(app)("/search penguins"))
    paused_indexing.resumed.set()
    thread.join()
    assert list_sources(terminal("/search penguins"))[0] == "a.txt"


def test_command_is_ready_only_after_its_resources_are_loaded(settings, add_note):
    add_note("a.txt", PENGUIN_TEXT)
    terminal = TerminalHarness(App(settings, REGISTRY))
    for line in ("/search penguins", "/similar dog model:minilm", "/search ice method:average"):
        command, options = parse_command_line(line)
        assert not command.is_ready(terminal.session.build_request(), options)
        assert not terminal(line).failed
        assert command.is_ready(terminal.session.build_request(), options)


async def test_indexing_in_one_class_does_not_block_another(bot_harness, paused_indexing):
    def schedule_search(guild):
        request = Request(bot_harness.app, Caller(guild.guild.id, 0, guild.student.id, "student"))
        invocation = Invocation(REGISTRY.commands["search"], request, {"question": "penguins"})
        return bot_harness.handler.scheduler.execute_command(invocation)

    other_guild = bot_harness.add_guild()
    note = Note("a.txt", [Passage("a.txt", 0, "line 1", "", PENGUIN_TEXT)])
    NoteRepository(bot_harness.app.database, bot_harness.guild.id).save_note(
        note, datetime.now(UTC), {}
    )
    await schedule_search(other_guild)
    blocked_tasks = [asyncio.create_task(schedule_search(bot_harness)) for _ in range(9)]
    await asyncio.sleep(0)
    await schedule_search(other_guild)
    assert not any(task.done() for task in blocked_tasks)
    paused_indexing.resumed.set()
    results = await asyncio.gather(*blocked_tasks)
    assert {list_sources(result.reply)[0] for result in results} == {"a.txt"}


def test_database_error_falls_back_to_cached_index_or_handbook(
    settings, terminal, add_note, monkeypatch
):
    def raise_disk_error(_):
        raise sqlite3.OperationalError("disk I/O error")

    add_note("a.txt", PENGUIN_TEXT)
    terminal("/search penguins")
    monkeypatch.setattr(NoteRepository, "get_digests", raise_disk_error)
    assert list_sources(terminal("/search penguins"))[0] == "a.txt"
    reply_after_restart = TerminalHarness(App(settings, REGISTRY))("/search hubness")
    assert list_sources(reply_after_restart)[0] == "handbook/hubs.md"
    assert indexer.NOTES_UNAVAILABLE_MESSAGE in reply_after_restart.body


def test_evaluate_matches_questions_by_source_and_page(terminal):
    terminal(f"/notes add {FILES_DIRECTORY / 'handout.pdf'}")
    rows = [
        "Question;Expected source;Page",
        "late work;Handout;2.0",
        "Zipf;handout.pdf;1",
        "CSLS;hubs;",
    ]
    Path("q.csv").write_text("\n".join(rows))
    results = {row["method"]: row for row in terminal("/notes evaluate q.csv").data["results"]}
    assert results["keyword"]["first"] == 2
    assert results["keyword"]["interval"] == pytest.approx((0.2077, 0.9385), abs=1e-4)

    for invalid_row, invalid_value in [("a;nowhere;", "nowhere"), ("a;handout;9", "“9”")]:
        Path("q.csv").write_text("\n".join([*rows, invalid_row]))
        error = terminal("/notes evaluate q.csv").error
        assert isinstance(error, FileFormatError)
        assert "row 5" in str(error)
        assert invalid_value in str(error)


def test_lab_search_shows_keyword_method_failing_on_paraphrases(terminal):
    terminal("/notes settings handbook:no")
    reply = terminal("/lab search")
    paraphrases = reply.data["groups"]["With no keyword in common"]
    first_counts = {row["method"]: row["first"] for row in paraphrases["results"]}
    assert first_counts["keyword"] <= 1 < 5 <= first_counts["sentence"]
    assert "model-labelled" in str(reply)
    assert render_chart(reply.chart, ClassSettings(0).word_filter).startswith(b"\x89PNG")
