import pytest

from support.harness import TerminalHarness
from vectutor.errors import InvalidOptionError

pytestmark = pytest.mark.storage


@pytest.mark.parametrize("text", ["new york", "america/new_york"])
def test_timezone_accepts_city_or_full_name(terminal, text):
    assert terminal(f"/class timezone {text}").data["time_zone"] == "America/New_York"


@pytest.mark.parametrize(
    "line", ["/class timezone ../../etc/passwd", "/class mask gay", "/class allow %"]
)
def test_settings_reject_invalid_value(terminal, line):
    assert isinstance(terminal(line).error, InvalidOptionError)


@pytest.mark.parametrize(("name", "key"), [("staff", "staff_roles"), ("public", "public_channels")])
def test_ids_are_added_and_removed(terminal, name, key):
    terminal(f"/class {name} 9")
    assert terminal(f"/class {name} 8").data[key] == (8, 9)
    assert terminal(f"/class {name} 9 remove:yes").data[key] == (8,)


def test_list_counts_queries_of_each_class(app, terminal):
    TerminalHarness(app, 77)("/similar dog")
    assert terminal("/class list").data["results"] == [
        {"server": "77", "kind": "Discord", "model": "glove-50", "queries": 1}
    ]
