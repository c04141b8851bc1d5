import pytest
from prompt_toolkit.document import Document

from vectutor.terminal.prompt import SlashCompleter, load_history


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("/simi", "/similar"),
        ("/SIMI", "/similar"),
        ("Review Rec", "/review recent"),
        ("/analogy king man wom", "king man women"),
        ("/analogy a method:m", "mul"),
        ("/Analogy a Method:M", "mul"),
        ("/similar dog cou", "count:"),
        ("/similar dog COU", "count:"),
    ],
)
def test_completion_ignores_case(terminal, line, expected):
    completions = SlashCompleter(terminal.session).get_completions(Document(line), None)
    assert expected in [completion.text for completion in completions]


def test_history_comes_from_query_log_and_is_erased_with_it(terminal):
    terminal("/similar dog count:3")
    terminal("/similar cat")
    assert load_history(terminal.session) == ["/similar dog count:3", "/similar cat"]
    terminal("/privacy-erase")
    assert load_history(terminal.session) == []
