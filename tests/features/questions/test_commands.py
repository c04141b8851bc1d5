from pathlib import Path

import pytest

from support.harness import get_message_text
from vectutor.errors import InvalidStateError

WEEK_1_PATH = Path(__file__).parent / "files" / "week1.csv"
BANK_GIFT = "Who purrs? {=cat ~dog}\n\nMatch. {=a -> b =c -> d}"


@pytest.fixture
def imported_pack(terminal, tmp_path):
    (tmp_path / "Pets.csv").write_text("question,a,b,answer\nWho purrs?,cat,dog,A")
    assert terminal("/quiz import Pets.csv").data == {"pack": "pets", "questions": 1}


def test_import_is_idempotent(terminal, imported_pack):
    assert terminal("/quiz import Pets.csv").data == {"pack": "pets", "questions": 1}


def test_import_replaces_different_pack_only_with_overwrite(terminal, imported_pack):
    assert isinstance(terminal(f"/quiz import {WEEK_1_PATH} name:pets").error, InvalidStateError)
    assert "A) cat" in str(terminal("/quiz preview pets"))
    assert terminal("/quiz preview pets").data["text"] == "Who purrs?"
    assert terminal(f"/quiz import {WEEK_1_PATH} name:pets overwrite:yes").data["questions"] == 5
    assert "Answer: 0.5 ± 0.05" in str(terminal("/quiz preview pets question:4"))


def test_import_prefixes_reserved_name(terminal, imported_pack):
    assert terminal("/quiz import Pets.csv name:concepts").data["pack"] == "my-concepts"


def test_remove_deletes_only_named_pack(terminal, imported_pack):
    terminal("/quiz import Pets.csv name:copy")
    terminal("/quiz remove pets")
    packs = terminal("/quiz packs").data["results"]
    assert [pack["pack"] for pack in packs] == ["concepts", "copy"]


async def test_uploaded_pack_is_suggested_to_students_only_after_release(bot_harness):
    async def complete_topic():
        student = bot_harness.student
        return str(await student.autocomplete(bot_harness.channel, "practice", "topic", ""))

    upload = ("week1.csv", WEEK_1_PATH.read_bytes())
    result = await bot_harness.run_command(bot_harness.instructor, "quiz import", file=upload)
    assert "5 questions" in get_message_text(result)
    suggestions = await complete_topic()
    assert "analogy" in suggestions
    assert "week1" not in suggestions
    await bot_harness.run_command(bot_harness.instructor, "quiz release", pack="week1")
    assert "week1" in await complete_topic()


def test_unsupported_item_is_named_and_skipped_on_request(terminal, tmp_path):
    (tmp_path / "bank.gift").write_text(BANK_GIFT)
    rejection = terminal("/quiz import bank.gift")
    assert rejection.failed
    assert "line 3: matching" in str(rejection)
    assert terminal("/quiz preview bank").failed
    reply = terminal("/quiz import bank.gift skip:yes")
    assert reply.data["questions"] == 1
    assert [item["location"] for item in reply.data["left_out"]] == ["line 3"]


async def test_discord_offers_to_import_the_rest(bot_harness):
    instructor = bot_harness.instructor
    upload = ("bank.gift", BANK_GIFT.encode())
    rejection = await bot_harness.run_command(instructor, "quiz import", file=upload)
    result = await instructor.click(rejection.response, label="Import the rest")
    assert "Imported 1 question as bank" in get_message_text(result)
    assert "matching" in get_message_text(result)
    preview = await instructor.click(result.response, label="Preview")
    assert "Who purrs?" in get_message_text(preview)


async def test_discord_lets_staff_choose_columns(bot_harness):
    instructor = bot_harness.instructor
    upload = ("de.csv", b"Frage,Eins,Zwei,Richtig,Woche\nWer?,Hund,Katze,B,1")
    rejection = await bot_harness.run_command(instructor, "quiz import", file=upload)
    form = await instructor.click(rejection.response, label="Choose columns")
    result = await instructor.submit_modal(form, {"columns": "question=A, A=B, B=C, answer=D"})
    assert "1 multiple choice" in get_message_text(result)
    assert "Columns left out: Woche (E)" in get_message_text(result)


async def test_discord_removal_requires_confirmation(bot_harness):
    instructor = bot_harness.instructor
    upload = ("week1.csv", WEEK_1_PATH.read_bytes())
    await bot_harness.run_command(instructor, "quiz import", file=upload)
    packs = await bot_harness.run_command(instructor, "quiz packs")
    preview = await instructor.select(packs.response, ["week1"])
    prompt = await instructor.click(preview.response, label="Remove…")
    assert "week1" in get_message_text(await bot_harness.run_command(instructor, "quiz packs"))
    await instructor.click(prompt.response, label="Remove")
    assert "week1" not in get_message_text(await bot_harness.run_command(instructor, "quiz packs"))


def test_downloaded_pack_imports_unchanged(terminal, tmp_path):
    terminal(f"/quiz import {WEEK_1_PATH}")
    (file,) = terminal("/quiz preview week1 download:yes").files
    (tmp_path / file.name).write_bytes(file.content)
    assert terminal(f"/quiz import {file.name}").data == {"pack": "week1", "questions": 5}


@pytest.mark.parametrize("name", ["pets", "copy"])
def test_edited_copy_of_open_homework_stays_locked(terminal, tmp_path, imported_pack, name):
    assert not terminal("/homework set due:tomorrow pack:pets").failed
    (tmp_path / "fixed.csv").write_text("question,a,b,answer\nWho purrrs?,cat,dog,B")
    assert not terminal(f"/quiz import fixed.csv name:{name} overwrite:yes").failed
    terminal(f"/quiz release {name}")
    assert isinstance(terminal(f"/practice {name}").error, InvalidStateError)
    assert terminal(f"/quiz start {name}").failed
