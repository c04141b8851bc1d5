import json

from support.harness import run_cli
from vectutor.core.reply import Choice, Form, FormField, Menu, Reply
from vectutor.terminal.chat import _parse_button_press, list_buttons


def test_commands_are_read_from_pipe_without_token(settings):
    result = run_cli(stdin="\ufeff/analogy man king woman\r\n\n1\n/exit\n/similar dog\n")
    assert "[1] Try king − man + woman" in result.stdout
    assert "queen" in result.stdout
    assert "Nearest to dog" not in result.stdout


def test_json_chat_prints_one_object_per_line(settings):
    lines = ["/similar dog count:2", "/simlar dog", "/bias", "/search why exclude the inputs", "9"]
    output_lines = run_cli("chat", "--json", stdin="\n".join(lines)).stdout.splitlines()
    similar, misspelt, incomplete, search, button = map(json.loads, output_lines)
    assert len(similar["results"]) == 2
    assert "/similar" in misspelt["error"]
    assert incomplete.keys() == {"error"}
    assert search["confident"]
    assert "button 9" in button["error"]


def test_form_and_menu_are_numbered_buttons():
    form = Form("similar", [FormField("words"), FormField("count", value="3")])
    menu = Menu("Hop", "similar", "words", [Choice("A cat", "cat")])
    buttons = list_buttons(Reply("Ask", form=form, menus=[menu]))
    assert _parse_button_press("1 dog", buttons).options == {"words": "dog", "count": "3"}
    assert _parse_button_press("1 dog count:5", buttons).options["count"] == "5"
    assert _parse_button_press("2", buttons).options == {"words": "cat"}
