"""The value that a command returns. Strings are plain text, which each front end escapes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from vectutor.core.outcome import Outcome
from vectutor.errors import Mistake

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from vectutor.core.request import Request

PHONE_WIDTH = 32
VALUE_SEPARATOR = "|"
"""Joins the values of a menu or form field that allows several."""

OptionValue = str | int | float | bool | None


@dataclass(frozen=True)
class Heading:
    """A section heading."""

    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Table:
    """Aligned columns. A phone shows about 34 characters a row, so prose belongs in lines."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str = ""
    """`<` or `>` for each column; the default is `<`."""

    def __str__(self) -> str:
        rows = [self.header, *self.rows] if self.header else self.rows
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        alignments = self.align.ljust(len(widths), "<")
        separator = "  " if sum(widths) + 2 * len(widths) <= PHONE_WIDTH else " "
        row_format = separator.join(
            f"{{:{alignment}{width}}}" for alignment, width in zip(alignments, widths, strict=True)
        )
        return "\n".join(row_format.format(*row).rstrip() for row in rows)


@dataclass(frozen=True)
class Code:
    """A code block."""

    text: str
    language: str = "python"

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Countdown:
    """A label and a time, which Discord renders as a live countdown."""

    text: str
    at: datetime

    def __str__(self) -> str:
        return f"{self.text} at {self.at.astimezone():%H:%M:%S %Z}"


@dataclass(frozen=True)
class Mentions:
    """A label with roles and channels, which Discord renders without notifying anyone."""

    text: str
    roles: Sequence[int] = ()
    channels: Sequence[int] = ()

    def __str__(self) -> str:
        mentions = [
            *(f"role {role_id}" for role_id in self.roles),
            *(f"channel {channel_id}" for channel_id in self.channels),
        ]
        return " · ".join([self.text, *mentions])


@dataclass(frozen=True)
class Span:
    """A part of a `StyledText`."""

    text: str
    style: Literal["bold", "code"] = "bold"

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class StyledText:
    """A line whose `parts` are joined without a separator. Split it only between words."""

    parts: Sequence[str | Span]

    def __str__(self) -> str:
        return "".join(map(str, self.parts))


Block = str | Heading | Table | Code | Countdown | Mentions | StyledText


@dataclass(frozen=True)
class Chart:
    """An image that `charts.render_chart` draws after the text has been sent."""

    alt: str
    draw: Callable[[Figure], None]
    size: tuple[float, float] = (5.0, 4.5)
    frames: Sequence[Callable[[Figure], None]] = ()
    """The frames of an animation that precede its final frame, `draw`."""
    is_sent_with_text: bool = False
    """Whether the message waits for the image, instead of gaining it in an edit."""

    @property
    def filename(self) -> str:
        """The name of the rendered image."""
        return "chart.gif" if self.frames else "chart.png"


@dataclass(frozen=True)
class File:
    """An attachment, or an output file in the terminal."""

    name: str
    content: bytes
    writes_to_stdout: bool = False
    """Whether the command line prints it instead of the reply, for piping."""


@dataclass(frozen=True)
class Button:
    """A button that runs `command` with the identity and access of the user who presses it."""

    label: str
    command: str
    options: Mapping[str, OptionValue] = field(default_factory=dict)
    modal_fields: Sequence[str] = ()
    """The options that a modal collects before the command runs."""
    style: Literal["secondary", "primary", "success", "danger"] = "secondary"
    new_row: bool = False
    disabled: bool = False


@dataclass(frozen=True)
class Choice:
    """An item of a menu or of a form field."""

    label: str
    value: str
    """At most 100 characters, and unique in its menu. It is sent to the client unmasked."""
    description: str = ""
    is_selected: bool = False


@dataclass(frozen=True)
class Menu:
    """A select menu that runs `command` with `options`, and the selection as `option`."""

    placeholder: str
    command: str
    option: str
    choices: Sequence[Choice]
    """At most 25."""
    options: Mapping[str, OptionValue] = field(default_factory=dict)
    max_values: int = 1


@dataclass(frozen=True)
class FormField:
    """A text input for the command's `option` or, with `choices`, a select menu."""

    option: str
    label: str = ""
    """Defaults to the option's name."""
    value: str = ""
    """The prefilled text. It is submitted back, so it is never masked."""
    choices: Sequence[Choice] = ()
    max_values: int = 1
    required: bool = False
    """Whether the form requires a value although the option is optional."""


@dataclass(frozen=True)
class Form:
    """Collects `fields`, then runs `command` with them and `options`.

    The reply's title and body appear above the fields. A command that returns a form must change
    nothing: if Discord can no longer open the form, a button runs that command again.
    """

    command: str
    fields: Sequence[FormField]
    """At most five, or four if the reply has a body."""
    options: Mapping[str, OptionValue] = field(default_factory=dict)


class SharedMessageState(NamedTuple):
    """The current content and location of a `SharedMessage`."""

    reply: Reply
    channel_id: int
    message_id: int | None
    """None until the message has been posted."""


@dataclass(frozen=True)
class SharedMessage:
    """A public message that many users' commands update. Updates with one `key` are merged."""

    key: str
    """Unique within the class, such as `guess 3`."""
    load_state: Callable[[Request], SharedMessageState]
    """Reads the latest state. Everyone sees its reply, so it must not depend on the caller."""
    save_message_id: Callable[[Request, int], None]


@dataclass(frozen=True)
class Reply:
    """A command's output, independent of the front end."""

    title: str
    body: Sequence[Block] = ()
    """One block per line. An empty string is a blank line."""
    footnotes: Sequence[str] = ()
    data: Mapping[str, Any] = field(default_factory=dict)
    """The `--json` output. The query log stores the first items of `results`."""
    model: str | None = None
    """Defaults to the model that `request.get_vectors()` last returned."""
    chart: Chart | None = None
    files: Sequence[File] = ()
    buttons: Sequence[Button] = ()
    menus: Sequence[Menu] = ()
    """Each takes one of a message's five rows of components."""
    form: Form | None = None
    shared_message: SharedMessage | None = None
    """A public message that this command has outdated."""
    edits_message: bool = False
    """Whether it replaces the private message whose button was pressed."""
    outcome: Outcome = Outcome.ANSWERED
    corrections: Mapping[str, str] = field(default_factory=dict)
    """Maps user input to its likely correction, for the instructor's review."""
    error: Mistake | None = field(default=None, compare=False, repr=False)
    """The user error that caused a failed reply. It is never rendered or serialized."""

    @property
    def failed(self) -> bool:
        """Whether the command ended in an error."""
        return self.outcome not in (Outcome.ANSWERED, Outcome.WRONG_ORDER, Outcome.NOTHING_FOUND)

    @property
    def footer_lines(self) -> list[str]:
        """The footnotes, followed by the model's name."""
        lines = list(self.footnotes)
        if self.model:
            lines.append(f"Model: {self.model}")
        return lines

    def __str__(self) -> str:
        return "\n".join([self.title, *map(str, self.body), *self.footer_lines])


def build_error_reply(message: str, outcome: Outcome = Outcome.MISTAKE) -> Reply:
    """Return a failed reply that shows `message`."""
    return Reply("", [message], data={"error": message}, outcome=outcome)
