"""Declares a command once for Discord, the command line and terminal chat.

    @define_command("similar", "Find the nearest words", logged=True, queue=QueueName.WORDS)
    def find_similar_words(
        request: Request,
        words: Annotated[str, Option("A word", complete=complete_word)],
        count: Annotated[int, Option("How many", minimum=1, maximum=25)] = 10,
    ) -> Reply: ...

An option is a str, int, float, bool, Literal, UserId, RoleId, ChannelId, Upload or list[Upload],
or for the operator a Path; `| None` with a default makes it optional. Options that several
commands share can be aliases, or the fields of a TypedDict in `**options: Unpack[...]`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from typing import TYPE_CHECKING, Any

from vectutor.core.options import Parameter, iter_parameters
from vectutor.core.pending_reply import PendingReply
from vectutor.core.readiness import ReadinessCheck, is_model_loaded
from vectutor.core.reply import Reply
from vectutor.errors import InvalidOptionError

if TYPE_CHECKING:
    from vectutor.core.request import Request


class Access(IntEnum):
    """The level required to run a command. Each level includes the lower ones."""

    STUDENT = auto()
    STAFF = auto()
    MANAGER = auto()
    """A member with the Manage Server permission."""
    OPERATOR = auto()
    """A command line user. These commands are not registered in Discord."""


ACCESS_PREFIXES = {Access.STAFF: "Staff: ", Access.MANAGER: "Staff (Manage Server): "}
"""What precedes a command's description in Discord's list."""


class QueueName(Enum):
    """The queue that runs a command. Separate queues keep slow jobs from delaying fast ones."""

    WORDS = auto()
    """About a millisecond of arithmetic, and no writing."""
    SEARCH = auto()
    """A few milliseconds of the sentence encoder."""
    LOADING = auto()
    """Short, but may first load a model, an encoder or an index."""
    RECORDS = auto()
    """Reads or writes the database."""
    ANSWERS = auto()
    """One small write that a whole class makes at once. Pending jobs share a commit."""
    CONTROLS = auto()
    """Controls of a live quiz, in threads that no other work can occupy."""
    LAB = auto()
    """Long experiments, one at a time for each user."""
    FILES = auto()
    """Imports, exports and reports, one at a time for each class."""


@dataclass(frozen=True)
class FollowUp:
    """Logs a command as the press of `button` under the command `parent`."""

    parent: str
    button: str


@dataclass(frozen=True)
class Command:
    """A command's handler, parameters and policies."""

    name: str
    help: str
    function: Callable[..., Reply | PendingReply]
    parameters: Mapping[str, Parameter]
    access: Access
    queue: QueueName
    is_ready: ReadinessCheck
    """In the WORDS and SEARCH queues, a False result moves the call to the LOADING queue."""
    logged: bool
    """Whether it is a query that staff can review and share. Every other reply is private."""
    logs_usage: bool
    """Whether the log records that it ran, but neither its input nor its private reply."""
    hidden: bool
    """Whether only buttons reach it."""
    in_discord_list: bool
    """If False, only buttons reach it in Discord, but the terminal still lists it."""
    skips_if_stale: bool
    """Whether it is dropped when it arrives too late for a reply, so that a retry runs it once."""
    records_caller: bool
    """Whether running it stores the caller's display name."""
    allows_subwords: bool
    """Whether an unknown word gets a vector built from its subwords instead of an error."""
    follow_up: FollowUp | None

    @property
    def is_slash(self) -> bool:
        """Whether it is registered as a Discord slash command."""
        return self.in_discord_list and not self.hidden and self.access < Access.OPERATOR

    def parse_options(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """Convert and validate `options`, omitting those without a value."""
        if unknown_names := options.keys() - self.parameters.keys():
            raise InvalidOptionError(
                f"/{self.name} has no option {min(unknown_names)}. Run the command again."
            )
        values = {
            name: parameter.parse_value(options.get(name))
            for name, parameter in self.parameters.items()
        }
        return {name: value for name, value in values.items() if value is not None}

    def run(self, request: Request, options: Mapping[str, Any]) -> Reply | PendingReply:
        """Check the caller's access, parse `options` and call the handler."""
        request.require_access(self.access)
        return self.function(request, **self.parse_options(options))


def define_command(
    name: str,
    help: str,
    *,
    access: Access = Access.STUDENT,
    queue: QueueName = QueueName.RECORDS,
    is_ready: ReadinessCheck = is_model_loaded,
    logged: bool = False,
    logs_usage: bool = False,
    hidden: bool = False,
    in_discord_list: bool = True,
    skips_if_stale: bool = False,
    records_caller: bool = True,
    allows_subwords: bool = False,
    follow_up: FollowUp | None = None,
) -> Callable[[Callable[..., Reply | PendingReply]], Command]:
    """Return a decorator that turns a function into a `Command`, whose fields these parameters set.

    A `name` of two words, such as `quiz start`, belongs to a group. `skips_if_stale` is always
    true above `Access.STUDENT`.
    """

    def build_command(function: Callable[..., Reply | PendingReply]) -> Command:
        return Command(
            name=name,
            help=help,
            function=function,
            parameters={parameter.name: parameter for parameter in iter_parameters(function)},
            access=access,
            queue=queue,
            is_ready=is_ready,
            logged=logged,
            logs_usage=logs_usage,
            hidden=hidden,
            in_discord_list=in_discord_list,
            skips_if_stale=skips_if_stale or access > Access.STUDENT,
            records_caller=records_caller and access is Access.STUDENT,
            allows_subwords=allows_subwords,
            follow_up=follow_up,
        )

    return build_command
