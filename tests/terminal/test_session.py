import pytest

from support.harness import TerminalHarness
from vectutor.core.reply import File, Reply
from vectutor.core.servers import record_server
from vectutor.errors import NotFoundError
from vectutor.terminal.session import FIRST_USE_NOTICE, Session


@pytest.mark.parametrize(
    ("output", "first_name"), [("exports", "a.csv"), ("exports/named.csv", "named.csv")]
)
def test_output_keeps_files_in_one_directory(terminal, tmp_path, output, first_name):
    (tmp_path / "exports").mkdir()
    terminal.session.output = tmp_path / output
    terminal.session.print_reply(Reply("Two", files=[File("a.csv", b"a"), File("b.csv", b"b")]))
    contents = {path.name: path.read_bytes() for path in (tmp_path / "exports").iterdir()}
    assert contents == {first_name: b"a", "b.csv": b"b"}


def test_existing_file_is_not_overwritten(terminal, tmp_path):
    for content in (b"1", b"2", b"3"):
        terminal.session.print_reply(Reply("One", files=[File("a.csv", content)]))
    contents = {path.name: path.read_bytes() for path in tmp_path.glob("*.csv")}
    assert contents == {"a.csv": b"1", "a-2.csv": b"2", "a-3.csv": b"3"}


def test_only_first_reply_has_logging_notice(terminal):
    assert FIRST_USE_NOTICE in terminal("/help").footnotes
    assert FIRST_USE_NOTICE not in terminal("/similar dog").footnotes


def test_unknown_server_is_refused_once_any_is_recorded(app):
    session = Session(app, 43)
    app.open_database()
    session.require_known_server()
    with app.database.write() as connection:
        record_server(connection, 42, "NLP 101", approve=True)
    with pytest.raises(NotFoundError, match=r"server 43.*42 \(NLP 101\)"):
        session.require_known_server()


def test_only_a_change_names_the_class(app):
    with app.database.write() as connection:
        record_server(connection, 42, "NLP 101", approve=True)
    terminal = TerminalHarness(app, 42)
    assert "Class: NLP 101 (server 42)" in terminal("/class timezone Asia/Tokyo").footnotes
    assert "Class: NLP 101 (server 42)" not in terminal("/similar dog").footnotes


def test_student_option_takes_roster_names_and_ids(terminal, tmp_path):
    (tmp_path / "class.csv").write_text("Name,Student ID\nAda Lovelace,0000103\nAlan Turing,104\n")
    assert not terminal("/class roster class.csv").failed
    assert not terminal("/class link 0000103 account:200000000000000001").failed
    for student in ("0000103", "Ada Lovelace"):
        preview = terminal(f"/class forget student:{student}")
        assert {"student": 200000000000000001} in [button.options for button in preview.buttons]
    assert "Alan Turing" in str(terminal("/review student 104").error)


def test_export_prints_only_its_data_on_standard_output(terminal, capsys, tmp_path):
    files = [File("a.csv", b"a,b\n", writes_to_stdout=True), File("unlinked.csv", b"c\n")]
    terminal.session.print_data(Reply("Grades", ["One is unlinked"], files=files), files[0])
    output = capsys.readouterr()
    assert output.out == "a,b\n"
    assert "One is unlinked" in output.err
    assert (tmp_path / "unlinked.csv").read_bytes() == b"c\n"
