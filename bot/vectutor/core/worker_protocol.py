"""The values and messages that a worker process and its parent exchange."""

import io
import pickle
from dataclasses import dataclass
from enum import Enum, auto
from types import FunctionType
from typing import IO

from vectutor.errors import LimitExceededError


@dataclass(frozen=True)
class WorkerLimits:
    """The resources of one kind of task, and the wording of the error that names them."""

    activity: str
    remedy: str
    timeout_seconds: float
    memory_megabytes: int
    """Enforced on Linux. Memory-mapped models do not count."""
    idle_seconds: float = 30
    """How long a worker waits for another task before it exits."""

    def build_error(self, excess: str) -> LimitExceededError:
        """Return the error for a task that exceeded a limit, as `excess` describes."""
        return LimitExceededError(f"{self.activity} {excess}, which is the limit. {self.remedy}")


class MessageKind(Enum):
    """What a worker's message carries. All but `PROGRESS` end the task."""

    PROGRESS = auto()
    RESULT = auto()
    ERROR = auto()
    OUT_OF_MEMORY = auto()


def send_message(pipe: IO[bytes], message: object) -> None:
    """Write `message` as pickled bytes, so that a deserialization error leaves `pipe` usable."""
    pickle.dump(serialize_message(message), pipe)
    pipe.flush()


def serialize_message(message: object) -> bytes:
    """Pickle `message`, including any closures."""
    import cloudpickle  # imported late, as most commands start no worker

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: object) -> object:
            # cloudpickle evaluates annotations, which may name imports under TYPE_CHECKING.
            if isinstance(value, FunctionType) and "<locals>" in value.__qualname__:
                value.__annotations__ = {}
            return super().reducer_override(value)

    buffer = io.BytesIO()
    Pickler(buffer).dump(message)
    return buffer.getvalue()
