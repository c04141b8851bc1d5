"""A home written by release 0.1.0 opens whole, and its stored names are still written.

`home_0_1_0/` is the output of commit bd73309 for simulated users, with a synthetic model and
encoder. Never regenerate it. Each line of `expected_*.jsonl` is a command and the result that the
release gave at `NOW`. Mappings are compared as subsets, `"*"` matches any value (English text),
and a list that ends in `"..."` allows further items in any order. The one exception is the Moodle
export, which has the released marks in the current format: out of 100, and without blanks.
"""

import csv
import doctest
import hashlib
import io
import json
import math
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
from alembic import command as alembic_command
from alembic.config import Config
from sqlalchemy import MetaData, Table, create_engine, func, make_url, select

import vectutor_data
import vectutor_migrations
from vectutor.core.app import App
from vectutor.core.command import Access
from vectutor.core.options import Upload
from vectutor.core.outcome import Outcome
from vectutor.core.request import Caller, Request
from vectutor.core.runner import Invocation, run_command
from vectutor.core.saved_buttons import load_payload
from vectutor.discord_ui.components import SHARE_BUTTON, deserialize_button, get_payload
from vectutor.features.catalog import REGISTRY
from vectutor.settings import Settings

RELEASED_HOME = Path(__file__).parent / "home_0_1_0"
NOW = datetime(2027, 3, 15, 12, tzinfo=UTC)
SERVER_ID = 1100000000000000001
OTHER_SERVER_ID = 1100000000000000002
PRACTICE_SERVER_ID = 0
STAFF_ID = 2200000000000000100
NEW_STUDENT_ID = 2200000000000000009
ANY_VALUE = "*"
FURTHER_ITEMS = "..."


def load_json(name):
    return json.loads((RELEASED_HOME / name).read_bytes())


def load_upload(name):
    path = RELEASED_HOME / "inputs" / name
    return Upload(name, path.stat().st_size, path.read_bytes)


def open_released_database(path=":memory:"):
    connection = sqlite3.connect(path)
    connection.executescript((RELEASED_HOME / "vectutor.sql").read_text(encoding="utf-8"))
    return connection


def query_released_database(sql):
    with closing(open_released_database()) as connection:
        return [value for (value,) in connection.execute(sql)]


def copy_to_postgres(url):
    """Create revision 0004 in the database at `url`, and insert the released rows."""
    engine = create_engine(make_url(url).set(drivername="postgresql+psycopg"))
    with engine.begin() as connection, closing(open_released_database()) as source:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", "vectutor_migrations:.")
        alembic_command.upgrade(config, "0004")
        metadata = MetaData()
        metadata.reflect(connection, only=lambda name, _: name != "alembic_version")
        for table in metadata.sorted_tables:
            columns = ", ".join(f'"{column.name}"' for column in table.columns)
            cursor = connection.connection.cursor()
            with cursor.copy(f"COPY {table.name} ({columns}) FROM STDIN") as copy:
                for row in source.execute(f"SELECT {columns} FROM {table.name}"):
                    copy.write_row(row)
            if "id" in table.columns:
                sequence = func.pg_get_serial_sequence(table.name, "id")
                connection.execute(select(func.setval(sequence, func.max(table.c.id))))
    engine.dispose()


def find_differences(actual, expected, path=""):
    """List the paths at which `actual` does not contain `expected`."""
    if expected == ANY_VALUE:
        return []
    if isinstance(expected, dict) and isinstance(actual, dict):
        return [
            difference
            for key, value in expected.items()
            for difference in find_differences(actual.get(key, "<missing>"), value, f"{path}/{key}")
        ]
    if isinstance(expected, list) and isinstance(actual, list):
        return find_list_differences(actual, expected, path)
    if isinstance(expected, float) and isinstance(actual, int | float):
        is_equal = math.isclose(actual, expected, abs_tol=1e-5)
    else:
        is_equal = actual == expected
    return [] if is_equal else [f"{path}: {actual!r}, expected {expected!r}"]


def find_list_differences(actual, expected, path):
    if expected[-1:] == [FURTHER_ITEMS]:
        return [
            f"{path}: no item matches {item!r}"
            for item in expected[:-1]
            if all(find_differences(candidate, item) for candidate in actual)
        ]
    if len(actual) != len(expected):
        return [f"{path}: {len(actual)} items, expected {len(expected)}"]
    return [
        difference
        for index, pair in enumerate(zip(actual, expected, strict=True))
        for difference in find_differences(*pair, f"{path}/{index}")
    ]


def parse_file(file):
    if not file.name.endswith(".csv"):
        return file.content
    return list(csv.DictReader(io.StringIO(file.content.decode("utf-8-sig"), newline="")))


class ReleasedHome:
    """A copy of the released home, opened by the current code."""

    def __init__(self, directory, database_url):
        self.directory = directory
        self.app = App(Settings(directory, "tiny", database_url=database_url), REGISTRY)

    def run_command(self, name, options, user_id=STAFF_ID, server_id=SERVER_ID, channel_id=10):
        access = Access.OPERATOR if user_id == STAFF_ID else Access.STUDENT
        caller = Caller(server_id, channel_id, user_id, f"user{user_id % 1000}", access)
        result = run_command(
            Invocation(REGISTRY.commands[name], Request(self.app, caller, NOW), options)
        )
        if result.log_entry:
            self.app.query_log.record_entries([result.log_entry])
        assert result.reply.outcome != "error", f"{name} {options} raised an internal error"
        return result.reply

    def replay_commands(self, file_name):
        """Run each command recorded in `file_name`, and list the differences in the results."""
        lines = (RELEASED_HOME / file_name).read_text(encoding="utf-8").splitlines()
        assert lines
        differences = []
        for line_number, recorded in enumerate(map(json.loads, lines), 1):
            options = {
                name: load_upload(value) if name in ("file", "canvas") else value
                for name, value in recorded["options"].items()
            }
            ids = recorded["user_id"], recorded["server_id"], recorded["channel_id"]
            reply = self.run_command(recorded["command"], options, *ids)
            actual = {
                "outcome": reply.outcome,
                "data": json.loads(json.dumps(reply.data)),
                "files": {file.name: parse_file(file) for file in reply.files},
            }
            expected = {key: recorded[key] for key in actual}
            label = f"line {line_number}, {recorded['command']}: "
            differences += find_differences(actual, expected, label)
        return differences

    def select_column(self, table_name, column_name, **filters):
        with self.app.database.read() as connection:
            table = Table(table_name, MetaData(), autoload_with=connection)
            return connection.scalars(select(table.c[column_name]).filter_by(**filters)).all()

    def resolve_custom_id(self, custom_id, server_id):
        payload = get_payload(custom_id)
        if payload.startswith("#"):
            payload = load_payload(self.app.database, server_id, payload[1:])
        return deserialize_button(payload)


@pytest.fixture
def home(tmp_path, request):
    directory = tmp_path / "released"
    for name in ("models", "encoders", "unsaved-queries"):
        shutil.copytree(RELEASED_HOME / name, directory / name)
    database_url = None
    if request.config.getoption("postgres") and not request.node.get_closest_marker("sqlite"):
        database_url = request.getfixturevalue("postgres")
        copy_to_postgres(database_url)
    else:
        open_released_database(directory / "vectutor.db").close()
    released_home = ReleasedHome(directory, database_url)
    released_home.app.database.open()
    yield released_home
    released_home.app.close()


def test_released_database_has_rows_in_all_tables():
    names = query_released_database("SELECT name FROM sqlite_master WHERE type = 'table'")
    names.remove("alembic_version")
    assert len(names) == 20
    with closing(open_released_database()) as connection:
        assert all(connection.execute(f"SELECT 1 FROM {name}").fetchone() for name in names)


@pytest.mark.storage
def test_reading_commands_return_released_results(home):
    assert home.replay_commands("expected_reads.jsonl") == []
    assert not list((home.directory / "unsaved-queries").iterdir())


@pytest.mark.storage
def test_writing_commands_return_released_results(home):
    assert home.replay_commands("expected_writes.jsonl") == []


@pytest.mark.storage
def test_search_reuses_stored_note_vectors(home):
    reply = home.run_command("search", {"question": "late homework"})
    assert reply.data["results"][0]["place"] == "Deadlines"
    expected_recipes = query_released_database("SELECT recipe FROM note_vectors")
    assert home.select_column("note_vectors", "recipe") == expected_recipes


@pytest.mark.storage
def test_custom_ids_resolve_to_commands_that_accept_their_options(home):
    command_names, moves = set(), set()
    for button in load_json("custom_ids.json"):
        action = home.resolve_custom_id(button["custom_id"], button["server_id"])
        command_names.add(action.command)
        moves.add(action.options.get("move"))
        if action.command == SHARE_BUTTON.command:
            continue
        parameters = REGISTRY.commands[action.command].parameters
        required = {name for name, parameter in parameters.items() if parameter.required}
        assert required <= action.options.keys() <= parameters.keys(), button
        for name, value in action.options.items():
            if value is not None:
                assert parameters[name].parse_value(value) is not None, button
    hidden_names = set(load_json("hidden_commands.json"))
    assert len(hidden_names) == 29
    assert command_names >= hidden_names | {"share"}
    assert len(moves - {None}) == 10


def test_commands_keep_released_option_names():
    commands = REGISTRY.commands
    actual = {name: list(command.parameters) for name, command in commands.items()}
    released = load_json("expected_options.json")
    expected = {name: [*options, FURTHER_ITEMS] for name, options in released.items()}
    assert find_differences(actual, expected) == []


def test_outcomes_keep_released_values():
    released_outcomes = set(query_released_database("SELECT outcome FROM queries"))
    assert len(released_outcomes) == 7
    assert released_outcomes <= set(Outcome)


def test_handbook_keeps_articles_named_by_stored_questions():
    questions = query_released_database("SELECT question FROM practice")
    articles = {json.loads(question)["article"] for question in questions} - {""}
    paths = Path(vectutor_data.__file__).parent.glob("handbook/*.md")
    assert articles
    assert articles <= {path.stem for path in paths}


@pytest.mark.storage
def test_question_is_written_with_released_keys(home):
    home.run_command("quiz import", {"file": load_upload("week1.csv"), "name": "copy"})
    (written,) = home.select_column("packs", "questions", name="copy")
    (released,) = query_released_database("SELECT questions FROM packs WHERE name = 'week1'")
    expected = [json.loads(question) for question in json.loads(released)]
    assert find_differences([json.loads(question) for question in written], expected) == []


@pytest.mark.storage
def test_generated_questions_keep_released_topics(home):
    released = query_released_database("SELECT question FROM practice")
    topics = {json.loads(question)["topic"] for question in released} - {""}
    assert len(topics) == 7
    for topic in topics:
        options = {"pack": topic, "count": 1, "seed": 1}
        assert not home.run_command("quiz start", options, server_id=PRACTICE_SERVER_ID).failed
        home.run_command("quiz stop", {}, server_id=PRACTICE_SERVER_ID)
    written = home.select_column("quiz_questions", "question", server_id=PRACTICE_SERVER_ID)
    assert {json.loads(question)["topic"] for question in written} == topics


@pytest.mark.storage
def test_practice_is_written_with_released_subject(home):
    home.run_command("practice", {"topic": "single"}, NEW_STUDENT_ID)
    expected = query_released_database("SELECT subject FROM practice WHERE question LIKE '%barks%'")
    assert home.select_column("practice", "subject", user_id=NEW_STUDENT_ID) == expected[:1]


@pytest.mark.storage
def test_challenge_result_is_written_with_released_keys(home):
    options = {"assignment": 3, "question": 14, "profession": "dancer"}
    home.run_command("homework find", options, NEW_STUDENT_ID)
    (written,) = home.select_column("homework_submissions", "find", user_id=NEW_STUDENT_ID)
    (released,) = query_released_database("SELECT find FROM homework_submissions WHERE number = 14")
    expected = json.loads(released) | {"verdict": ANY_VALUE, "evidence": ANY_VALUE}
    assert find_differences(written, expected) == []


@pytest.mark.storage
def test_note_is_written_with_released_passages_and_digest(home):
    home.run_command("notes add", {"file": [load_upload("lecture.md")]}, server_id=OTHER_SERVER_ID)
    for column in ("passages", "digest"):
        expected = query_released_database(f"SELECT {column} FROM notes")
        assert home.select_column("notes", column, server_id=OTHER_SERVER_ID) == expected


@pytest.mark.storage
def test_follow_up_is_logged_with_released_command_and_options(home):
    home.run_command("similar-draw", {"words": "dog"}, NEW_STUDENT_ID)
    assert home.select_column("queries", "command", user_id=NEW_STUDENT_ID) == ["similar"]
    assert home.select_column("queries", "options", user_id=NEW_STUDENT_ID) == ["button:draw"]


@pytest.mark.sqlite
def test_spool_file_is_written_with_released_keys(home):
    spool_directory = home.directory / "unsaved-queries"
    (released_path,) = spool_directory.iterdir()
    expected = json.loads(released_path.read_bytes())[0]
    released_path.unlink()
    with closing(sqlite3.connect(home.directory / "vectutor.db")) as connection:
        connection.execute("BEGIN IMMEDIATE")
        home.run_command("similar", {"words": "kign", "count": 3}, expected["user_id"])
    expected["at"] = NOW.isoformat()
    expected["query"]["shown"] = ANY_VALUE
    (written_path,) = spool_directory.glob("*.json")
    assert find_differences(json.loads(written_path.read_bytes()), [expected]) == []


def test_encoder_metadata_is_written_with_released_keys(home, tmp_path):
    released_directory = RELEASED_HOME / "encoders" / "tiny-encoder"
    source_directory = tmp_path / "copy"
    (source_directory / "onnx").mkdir(parents=True)
    shutil.copy(released_directory / "tokenizer.json", source_directory)
    shutil.copy(released_directory / "model.onnx", source_directory / "onnx/model_quantized.onnx")
    home.run_command("encoders add", {"source": str(source_directory)})
    written = json.loads((home.directory / "encoders/copy/encoder.json").read_bytes())
    expected = load_json("encoders/tiny-encoder/encoder.json")
    expected |= {"source": ANY_VALUE, "unrelated_cosine": ANY_VALUE}
    assert find_differences(written, expected) == []


def test_released_migrations_are_unchanged():
    versions_directory = Path(vectutor_migrations.__file__).parent / "versions"
    expected = load_json("migration_digests.json")
    assert len(expected) == 4
    for name, digest in expected.items():
        source = (versions_directory / name).read_text(encoding="utf-8")
        assert hashlib.sha256(source.encode()).hexdigest() == digest, name


def test_released_python_page_passes_as_doctest(installed_settings, monkeypatch):
    monkeypatch.setenv("VECTUTOR_HOME", str(installed_settings.home))
    path = RELEASED_HOME / "python.md"
    results = doctest.testfile(str(path), module_relative=False, encoding="utf-8")
    assert results.attempted
    assert not results.failed
