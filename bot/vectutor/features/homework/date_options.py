"""Parsing of date options, with buttons that resolve an ambiguous date."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime, time
from functools import wraps

from vectutor.core.formatting import format_local_time
from vectutor.core.reply import Button, OptionValue, Reply, build_error_reply
from vectutor.core.request import Request
from vectutor.errors import InvalidOptionError
from vectutor.formats.dates import END_OF_DAY, AmbiguousDateError, parse_datetime

CommandHandler = Callable[..., Reply]


class AmbiguousDateOptionError(InvalidOptionError):
    """The value of the option `option_name` could be any of `candidates`."""

    def __init__(self, option_name: str, cause: AmbiguousDateError) -> None:
        super().__init__(str(cause))
        self.option_name = option_name
        self.candidates = cause.candidates


def parse_date_option(
    request: Request, option_name: str, text: str, default_time: time = END_OF_DAY
) -> datetime:
    """Parse `text` in the class's time zone. A date without a time gets `default_time`."""
    try:
        return parse_datetime(text, request.now, request.class_settings.zone, default_time)
    except AmbiguousDateError as error:
        raise AmbiguousDateOptionError(option_name, error) from None


def handle_ambiguous_dates(command_name: str) -> Callable[[CommandHandler], CommandHandler]:
    """Return a decorator that replies to an ambiguous date with a button for each candidate.

    Each button runs `command_name` again with that candidate and the other options unchanged.
    """

    def wrap_handler(handler: CommandHandler) -> CommandHandler:
        @wraps(handler)
        def run_handler(request: Request, **options: OptionValue) -> Reply:
            try:
                return handler(request, **options)
            except AmbiguousDateOptionError as error:
                return _render_candidates(request, command_name, options, error)

        return run_handler

    return wrap_handler


def _render_candidates(
    request: Request,
    command_name: str,
    options: Mapping[str, OptionValue],
    error: AmbiguousDateOptionError,
) -> Reply:
    zone = request.class_settings.zone
    iso_dates = {
        format_local_time(request, candidate): candidate.astimezone(zone).isoformat()
        for candidate in error.candidates
    }
    buttons = [
        Button(label, command_name, {**options, error.option_name: iso_date}, new_row=True)
        for label, iso_date in iso_dates.items()
    ]
    message = f"{error} Choose one, or type it as {' or '.join(iso_dates.values())}."
    return replace(build_error_reply(message), buttons=buttons, edits_message=True, error=error)
