"""Option declaration and parsing."""

from typing import Annotated, Literal, TypeAliasType

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vectutor.core.command import define_command
from vectutor.core.options import Option
from vectutor.core.reply import Reply
from vectutor.errors import InvalidOptionError, LimitExceededError

Method = TypeAliasType("Method", Literal["pca", "tsne"])  # noqa: UP040
MethodOption = TypeAliasType("MethodOption", Annotated[Method | None, Option("Method")])  # noqa: UP040
CountOption = TypeAliasType("CountOption", Annotated[int, Option("Count", minimum=1, maximum=25)])  # noqa: UP040


@define_command("example", "Example")
def run_example(
    request,
    word: Annotated[str, Option("Word", max_length=5)],
    count: CountOption = 10,
    method: MethodOption = None,
    weight: Annotated[float, Option("Weight")] = 1.0,
):
    return Reply(word)


def test_type_aliases_are_unwrapped():
    options = run_example.parse_options({"word": " dog ", "count": "3", "method": "PCA"})
    assert options == {"word": "dog", "count": 3, "method": "pca"}


@pytest.mark.parametrize(
    ("options", "expected_error"),
    [
        ({"word": " "}, InvalidOptionError),
        ({"word": "elephant"}, LimitExceededError),
        ({"count": 26}, InvalidOptionError),
        ({"method": "umap"}, InvalidOptionError),
        ({"weight": "nan"}, InvalidOptionError),
        ({"weight": "inf"}, InvalidOptionError),
        ({"colour": "red"}, InvalidOptionError),
    ],
)
def test_invalid_option_is_rejected(options, expected_error):
    with pytest.raises(expected_error):
        run_example.parse_options({"word": "dog", **options})


@settings(max_examples=100, derandomize=True, database=None, deadline=None)
@given(st.text() | st.integers(-5, 30).map(str))
def test_parsed_integer_is_within_bounds(text):
    try:
        count = run_example.parameters["count"].parse_value(text)
    except InvalidOptionError:
        return
    assert count is None or 1 <= count <= 25
