import json
from dataclasses import replace

import pytest

from support.harness import TerminalHarness, get_message_text, run_cli
from vectutor.core.class_settings import PRACTICE_SERVER_ID
from vectutor.core.request import Caller, Request
from vectutor.core.runner import Invocation, run_command
from vectutor.errors import FileFormatError, InvalidStateError
from vectutor.features.catalog import REGISTRY
from vectutor.vectors.store import ModelAlreadyInstalledError, ModelNotInstalledError
from vectutor.vectors.vocabulary import UnknownWordsError

CORPUS = " ".join(f"The word{index} follows word{index + 1}." for index in range(30))


@pytest.fixture
def vector_file(tmp_path):
    path = tmp_path / "pets.txt"
    path.write_text("dog 1 0\ncat 4 3\ncat 1 1\nfish 0 2\nant 1 9\n")
    return path


@pytest.fixture
def fasttext_terminal(terminal, tmp_path):
    corpus_path = tmp_path / "story.txt"
    corpus_path.write_text(CORPUS + " The man, the woman." * 2)
    terminal(f"/models train Story {corpus_path} algorithm:fasttext dimensions:8")
    return terminal


def set_class_model(app, server_id, model):
    app.class_settings.update_settings(server_id, lambda settings: replace(settings, model=model))


def test_cli_imports_file_once_and_uses_it(vector_file):
    first_import = run_cli("models", "add", "pets", vector_file, "--limit", "3")
    assert "3 words × 2 dimensions" in first_import.stdout
    assert "'cat' on line 3" in first_import.stdout
    output = json.loads(run_cli("similar", "dog", "--json").stdout)
    assert output["model"] == "pets"
    assert output["results"][0]["word"] == "cat"
    second_import = run_cli("models", "add", "pets", vector_file)
    assert second_import.returncode != 0
    assert "already installed" in second_import.stderr
    assert "Traceback" not in second_import.stderr


def test_list_downloads_nothing_in_empty_home():
    output = json.loads(run_cli("models", "list", "--json").stdout)
    assert output["model"] is None
    assert output["models"] == []


def test_remove_rejects_model_in_use(app, terminal, vector_file):
    terminal(f"/models add pets {vector_file}")
    set_class_model(app, 77, "pets")
    for name, dependent in [("PETS", "class 77"), ("glove-50", "VECTUTOR_MODEL")]:
        error = terminal(f"/models remove {name}").error
        assert isinstance(error, InvalidStateError)
        assert dependent in str(error)
    set_class_model(app, 77, "minilm")
    assert terminal("/models remove pets").data == {"removed": "pets"}
    assert isinstance(terminal("/similar dog model:pets").error, ModelNotInstalledError)


def test_remove_ignores_same_name_in_other_class(app, vector_file):
    for server_id in (77, 88):
        TerminalHarness(app, server_id)(f"/models add pets {vector_file}")
    set_class_model(app, 77, "pets")
    assert not TerminalHarness(app, 88)("/models remove pets").failed
    assert TerminalHarness(app, 77)("/similar dog").model == "pets"


def test_trained_model_is_private_to_its_class(app, terminal, tmp_path):
    directory = tmp_path / "notes"
    directory.mkdir()
    (directory / "one.txt").write_text(CORPUS, encoding="utf-16")
    (directory / "two.html").write_text("<p>A caf&eacute; is a caf&eacute; in Paris.</p>")
    (directory / "photo.png").write_bytes(b"\x89PNG")
    owner_terminal = TerminalHarness(app, 77)
    reply = owner_terminal(f"/models train story {directory} dimensions:8")
    assert "photo.png" in reply.data["warnings"][-1]
    assert owner_terminal("/similar café model:story").data["results"]
    assert "story (this class only)" in str(owner_terminal("/models list"))
    assert "story" not in str(terminal("/models list"))
    assert isinstance(terminal("/similar café model:story").error, ModelNotInstalledError)


@pytest.mark.parametrize(
    "line",
    [
        "/similar Folows",
        "/analogy folows word1 word2",
        "/analogy word3 word1 word2 expected:folows",
        "/bias folows",
        "/compare folows, word1",
        "/map folows",
        "/lab vector folows word1",
    ],
)
def test_word_commands_and_buttons_report_subword_vectors(app, fasttext_terminal, line):
    reply = fasttext_terminal(f"{line} model:STORY")
    assert reply.data["built_from_subwords"] == {"story": ["folows"]}
    assert "built from subwords: folows." in str(reply)
    for button in reply.buttons:
        if "folows" in button.options.get("words", ""):
            request = Request(app, Caller(PRACTICE_SERVER_ID, 1, 1, "student"))
            invocation = Invocation(REGISTRY.commands[button.command], request, button.options)
            follow_up = run_command(invocation).reply
            assert not follow_up.failed, button.command
            if "expected:" not in line:  # most buttons do not use the expected answer's vector
                assert follow_up.data["built_from_subwords"] == {"story": ["folows"]}


def test_subwords_are_not_used_for_known_words_or_other_commands(fasttext_terminal):
    assert "built_from_subwords" not in fasttext_terminal("/similar follows model:story").data
    assert isinstance(fasttext_terminal("/lab hubs folows model:story").error, UnknownWordsError)


def test_model_names_ignore_case(app, terminal, vector_file):
    reply = terminal(f"/models add Pets {vector_file} limit:2")
    assert reply.data == {"name": "pets", "size": 2, "dimensions": 2, "warnings": ()}
    assert isinstance(terminal(f"/models add PETS {vector_file}").error, ModelAlreadyInstalledError)
    set_class_model(app, 77, "PETS")
    listing = TerminalHarness(app, 77)("/models list")
    assert "pets (in use)" in str(listing)
    expected_keys = ["name", "size", "dimensions", "source", "owner", "problem"]
    assert list(listing.data["models"][0]) == expected_keys
    assert isinstance(terminal("/models remove pets").error, InvalidStateError)


def test_train_names_unreadable_file(terminal, tmp_path):
    (tmp_path / "slides.pptx").write_text("not slides")
    error = terminal("/models train story slides.pptx").error
    assert isinstance(error, FileFormatError)
    assert str(error).startswith("slides.pptx: ")


async def test_discord_lists_new_models_without_paths(bot_harness, vector_file):
    student = bot_harness.student
    store = bot_harness.app.models
    store.import_file("pets", vector_file)
    store.import_file("elsewhere", vector_file, owner="77")
    (store.directory / "broken.vectors").write_text("oops")
    listing = get_message_text(await bot_harness.run_command(student, "models list"))
    assert "glove-50 (in use)" in listing
    assert "pets: 4 words" in listing
    assert "broken: out of order" in listing
    assert "elsewhere" not in listing
    assert str(store.directory) not in listing
    result = await bot_harness.run_command(student, "similar", words="dog", model="pets")
    assert "cat" in get_message_text(result)


def test_only_list_is_a_slash_command():
    commands = REGISTRY.get_group_commands("models")
    assert [name for name, command in commands.items() if command.is_slash] == ["models list"]
