"""Declares, converts and validates command options for every front end."""

import inspect
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import NoneType
from typing import (
    TYPE_CHECKING,
    Any,
    Literal,
    NewType,
    Self,
    TypeAliasType,
    Union,
    get_args,
    get_origin,
)

from vectutor.core.formatting import truncate_text
from vectutor.errors import InvalidOptionError, LimitExceededError
from vectutor.formats.text import remove_control_characters

if TYPE_CHECKING:
    from vectutor.core.request import Request


UserId = NewType("UserId", int)
RoleId = NewType("RoleId", int)
ChannelId = NewType("ChannelId", int)
ID_TYPES = (UserId, RoleId, ChannelId)

INT64_LIMIT = 2**63
MAX_UPLOAD_BYTES = 100 * 2**20
BOOLEAN_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass(frozen=True)
class Upload:
    """A Discord attachment or a local file. In the terminal, a directory expands to a list."""

    name: str
    size: int
    fetch: Callable[[], bytes]

    def read_bytes(self, max_bytes: int = MAX_UPLOAD_BYTES) -> bytes:
        """Fetch the content, or raise `LimitExceededError` if `size` exceeds `max_bytes`."""
        if self.size > max_bytes:
            raise LimitExceededError(
                f"{self.name} is {self.size / 2**20:.1f} MB, over the limit of "
                f"{max_bytes / 2**20:g} MB. Split it, or save a smaller copy."
            )
        return self.fetch()


@dataclass(frozen=True)
class Option:
    """An option's help text and constraints, declared as `Annotated` metadata."""

    help: str
    complete: Callable[[Request, str], Iterable[str]] | None = None
    """Returns complete values for a partial input. It requires the command's access level."""
    minimum: int | None = None
    maximum: int | None = None
    max_length: int = 500
    positional: bool = False
    """Whether the terminal accepts it by position, as it does every required option."""


@dataclass(frozen=True)
class Parameter:
    """A command's option, with the name, type and default from its handler's signature."""

    name: str
    value_type: Any
    choices: tuple[str, ...]
    default: Any
    option: Option

    @classmethod
    def from_annotation(cls, name: str, annotation: Any, default: Any) -> Self:
        """Build a parameter from an `Annotated[type, Option(...)]` annotation or its alias."""
        value_type, option = get_args(_unwrap_alias(annotation))
        value_type = _unwrap_alias(value_type)
        if get_origin(value_type) is Union:
            (value_type,) = set(get_args(value_type)) - {NoneType}
            value_type = _unwrap_alias(value_type)
        choices = get_args(value_type) if get_origin(value_type) is Literal else ()
        return cls(name, str if choices else value_type, choices, default, option)

    @property
    def required(self) -> bool:
        """Whether the option has no default."""
        return self.default is inspect.Parameter.empty

    @property
    def positional(self) -> bool:
        """Whether the terminal accepts the option without its name."""
        return self.required or self.option.positional

    def parse_value(self, value: Any) -> Any:
        """Convert `value` to `value_type` and validate it. Blank text counts as missing."""
        if isinstance(value, str):
            value = remove_control_characters(value).strip() or None
        if value is None:
            if self.required:
                raise InvalidOptionError(f"The option {self.name} is missing: {self.option.help}")
            return None
        if self.value_type is str:
            return self._parse_text(str(value))
        if self.value_type is bool:
            return self._parse_boolean(str(value))
        if self.value_type in (int, float, *ID_TYPES):
            return self._parse_number(str(value))
        return Path(value).expanduser() if self.value_type is Path else value

    def _parse_text(self, text: str) -> str:
        if self.choices:
            for choice in self.choices:
                if choice.casefold() == text.casefold():
                    return choice
            raise self._build_value_error(f"one of {', '.join(self.choices)}", text)
        if len(text) > self.option.max_length:
            raise LimitExceededError(
                f"That is {len(text):,} characters, and {self.name} takes at most "
                f"{self.option.max_length:,}. Please shorten it."
            )
        return text

    def _parse_boolean(self, text: str) -> bool:
        if text.casefold() not in BOOLEAN_WORDS:
            raise self._build_value_error("yes or no", text)
        return BOOLEAN_WORDS[text.casefold()]

    def _parse_number(self, text: str) -> float:
        try:
            number = float(text.replace(",", ".")) if self.value_type is float else int(text)
        except ValueError:
            raise self._build_value_error(self._describe_number(), text) from None
        minimum = -math.inf if self.option.minimum is None else self.option.minimum
        maximum = math.inf if self.option.maximum is None else self.option.maximum
        if not (minimum <= number <= maximum and abs(number) < INT64_LIMIT):  # NaN fails too
            raise self._build_value_error(self._describe_number(), text)
        return number

    def _describe_number(self) -> str:
        description = {float: "a number", int: "a whole number"}.get(
            self.value_type, "a Discord id"
        )
        if self.option.minimum is not None:
            description += f" from {self.option.minimum:,}"
        if self.option.maximum is not None:
            description += f" up to {self.option.maximum:,}"
        return description

    def _build_value_error(self, expected: str, text: str) -> InvalidOptionError:
        return InvalidOptionError(
            f"The option {self.name} must be {expected}, not “{truncate_text(text, 40)}”."
        )


def iter_parameters(function: Callable[..., Any]) -> Iterator[Parameter]:
    """Yield the options that `function` declares after its `request` parameter."""
    _request, *parameters = inspect.signature(function).parameters.values()
    for parameter in parameters:
        if parameter.kind is parameter.VAR_KEYWORD:
            (options_type,) = get_args(parameter.annotation)
            for name, annotation in options_type.__annotations__.items():
                yield Parameter.from_annotation(name, annotation, None)
        else:
            yield Parameter.from_annotation(parameter.name, parameter.annotation, parameter.default)


def _unwrap_alias(annotation: Any) -> Any:
    """Return the value of a `type X = ...` alias, or any other annotation unchanged."""
    while isinstance(annotation, TypeAliasType):
        annotation = annotation.__value__
    return annotation
