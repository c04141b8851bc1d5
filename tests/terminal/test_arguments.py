import pytest

from vectutor.errors import InvalidOptionError, NotFoundError
from vectutor.terminal.arguments import parse_command_line


@pytest.mark.parametrize(
    ("line", "expected_name", "expected_options"),
    [
        (
            "/search what's a model? method:keyword count: 3",
            "search",
            {"question": "what's a model?", "method": "keyword", "count": " 3"},
        ),
        ("/similar dog Count:3", "similar", {"words": "dog", "count": "3"}),
        ("Analogy words:a b c", "analogy", {"words": "a b c"}),
        ("/analogy model:car::doll", "analogy", {"words": "model:car::doll"}),
        ("/review  Recent student:7", "review recent", {"student": "7"}),
    ],
)
def test_discord_syntax_is_parsed(line, expected_name, expected_options):
    command, options = parse_command_line(line)
    assert command.name == expected_name
    assert options == expected_options


@pytest.mark.parametrize(
    ("line", "error_type", "detail"),
    [
        ("/simlar dog", NotFoundError, "/similar"),
        ("/quiz", NotFoundError, "/quiz start"),
        ("/privacy extra", InvalidOptionError, "extra"),
        ("/notes add absent.md", NotFoundError, "absent.md"),
    ],
)
def test_invalid_line_is_rejected(line, error_type, detail):
    with pytest.raises(error_type, match=detail):
        parse_command_line(line)
