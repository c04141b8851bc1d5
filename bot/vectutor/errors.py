"""Errors that a user can correct."""


class Mistake(Exception):  # noqa: N818 (a documented name)
    """Base class of user errors. The message names the cause and the remedy."""


class InvalidOptionError(Mistake):
    """An option or argument has a value that cannot be used."""


class NotFoundError(Mistake):
    """A named model, quiz, assignment, student, file or command does not exist."""


class PermissionDeniedError(Mistake):
    """The caller lacks the required access level."""


class InvalidStateError(Mistake):
    """The request is valid, but not in the current state, such as answering a closed question."""


class FileFormatError(Mistake):
    """A user's file is malformed, ambiguous or in an unsupported format."""


class LimitExceededError(Mistake):
    """An input or a request rate exceeds a stated limit."""


class ConfigurationError(Mistake):
    """A setting or the installation is invalid, which only the operator can correct."""


class UnavailableError(Mistake):
    """A network service, the disk or the database failed; a later attempt may succeed."""
