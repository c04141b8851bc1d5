"""Execution of commands as the operator, with output as text or JSON."""

import json
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click

from vectutor.core.app import App
from vectutor.core.charts import render_chart
from vectutor.core.class_settings import PRACTICE_SERVER_ID, SAMPLE_SERVER_ID
from vectutor.core.command import Access, Command
from vectutor.core.formatting import format_truncated_list
from vectutor.core.masking import mask_reply
from vectutor.core.options import UserId
from vectutor.core.pending_reply import PendingReply
from vectutor.core.reply import File, Heading, Reply
from vectutor.core.request import Caller, Request
from vectutor.core.runner import Invocation, get_tour_hint, run_command
from vectutor.core.servers import find_server, list_servers
from vectutor.core.word_filter import WordFilter
from vectutor.db.errors import DATABASE_ERRORS
from vectutor.errors import NotFoundError, UnavailableError
from vectutor.formats.text import remove_control_characters
from vectutor.terminal.progress import ProgressBar
from vectutor.terminal.rendering import render_reply

TERMINAL_USER_ID = 0
TERMINAL_CHANNEL_ID = 0
FIRST_USE_NOTICE = "Queries are logged, and instructors can see them. /privacy says more."
BUILT_IN_CLASS_NAMES = {
    PRACTICE_SERVER_ID: "the terminal's practice class (--server selects a Discord class)",
    SAMPLE_SERVER_ID: "the sample class",
}


@dataclass
class Session:
    """The terminal user in the class `server_id`."""

    app: App
    server_id: int
    as_json: bool = False
    output: Path | None = None
    """A directory for a reply's files, or the path of the first, with the others beside it."""

    @property
    def word_filter(self) -> WordFilter:
        """The class's word filter."""
        return self.build_request().class_settings.word_filter

    def build_request(self) -> Request:
        """Return a request with operator access."""
        caller = Caller(
            self.server_id, TERMINAL_CHANNEL_ID, TERMINAL_USER_ID, "terminal", Access.OPERATOR
        )
        return Request(self.app, caller)

    def require_known_server(self) -> None:
        """Raise `NotFoundError` if the bot has recorded servers, and `server_id` is not one."""
        if self.server_id in BUILT_IN_CLASS_NAMES or self.app.database.is_missing:
            return
        with suppress(*DATABASE_ERRORS), self.app.database.read() as connection:
            servers = list_servers(connection)
            if servers and all(server.server_id != self.server_id for server in servers):
                known = [f"{server.server_id} ({server.name or 'unnamed'})" for server in servers]
                raise NotFoundError(
                    remove_control_characters(
                        f"The bot has not joined server {self.server_id}. "
                        f"Set --server to one of: {format_truncated_list(known)}. "
                        "`vectutor servers --approve ID` records another."
                    )
                )

    def run_command(self, command: Command, options: Mapping[str, Any]) -> Reply:
        """Run and log `command`. The user's first reply gets `FIRST_USE_NOTICE`."""
        initial_commit_count = self.app.database.commit_count
        with ProgressBar() as progress:
            request = replace(self.build_request(), progress=progress)
            invocation = Invocation(_add_student_lookup(command), request, options)
            result = run_command(invocation)
        reply = result.reply
        footnotes = list(reply.footnotes)
        has_committed = self.app.database.commit_count > initial_commit_count
        if has_committed and not reply.failed and self._is_class_change(command):
            footnotes.append(f"Class: {self._describe_class()}")
        if result.log_entry:
            (is_first_use,) = self.app.query_log.record_entries([result.log_entry])
            if is_first_use:
                footnotes += filter(None, [FIRST_USE_NOTICE, get_tour_hint(invocation)])
        body = reply.body
        if reply.shared_message:
            shared_reply = reply.shared_message.load_state(request).reply
            shared_reply = mask_reply(shared_reply, self.word_filter)
            body = [*body, "", Heading(shared_reply.title), *shared_reply.body]
        return replace(reply, body=body, footnotes=footnotes)

    def print_data(self, reply: Reply, data_file: File | None) -> None:
        """Print only `data_file` on standard output, and the rest of `reply` on standard error."""
        if data_file:
            click.echo(data_file.content, nl=False)
        other_files = [file for file in reply.files if file is not data_file]
        with redirect_stdout(sys.stderr):
            self.print_reply(replace(reply, files=other_files))

    def print_reply(self, reply: Reply) -> None:
        """Print `reply`, and save its files and chart."""
        if self.as_json:
            self._print_json(reply)
            return
        for text in render_reply(reply):
            click.echo(text)
        for path in self._save_files(reply):
            click.secho(f"Saved {path}", dim=True)

    def _is_class_change(self, command: Command) -> bool:
        """Return whether a commit by `command` is a change to the class, not private practice."""
        if self.server_id == PRACTICE_SERVER_ID:
            return command.access in (Access.STAFF, Access.MANAGER)
        return True

    def _describe_class(self) -> str:
        if self.server_id in BUILT_IN_CLASS_NAMES:
            return BUILT_IN_CLASS_NAMES[self.server_id]
        with suppress(*DATABASE_ERRORS), self.app.database.read() as connection:
            server = find_server(connection, self.server_id)
            if server and server.name:
                return f"{server.name} (server {self.server_id})"
        return f"server {self.server_id}, which the bot has not seen yet"

    def _print_json(self, reply: Reply) -> None:
        document = dict(reply.data)
        if "error" not in document:
            document = {"model": reply.model, "results": [], **document}
            if paths := self._save_files(reply):
                document["files"] = [str(path) for path in paths]
            document["text"] = str(reply)
        click.echo(json.dumps(document))

    def _save_files(self, reply: Reply) -> list[Path]:
        """Without `output`, save files in the working directory and a chart under the home."""
        contents = [(Path(file.name), file.content) for file in reply.files]
        if reply.chart and (self.output or not self.as_json):
            chart_path = self.app.get_picture_directory(self.server_id) / reply.chart.filename
            contents.append((chart_path, render_chart(reply.chart, self.word_filter)))
        saved_paths: list[Path] = []
        for default_path, content in contents:
            path = self._choose_path(default_path, is_first=not saved_paths)
            _write_private_file(path, content)
            saved_paths.append(path)
        return saved_paths

    def _choose_path(self, default_path: Path, *, is_first: bool) -> Path:
        if not self.output:
            return _find_unused_path(default_path)
        if self.output.is_dir():
            return _find_unused_path(self.output / default_path.name)
        if is_first:
            return self.output
        return _find_unused_path(self.output.with_name(default_path.name))


def _add_student_lookup(command: Command) -> Command:
    """Return `command` with its `UserId` options changed to accept roster names and ids."""
    names = [name for name, item in command.parameters.items() if item.value_type is UserId]
    if not names:
        return command
    # Imported late, so that a command without a student does not load the roster feature.
    from vectutor.features.roster.options import resolve_user_id

    def run_with_user_ids(request: Request, **values: Any) -> Reply | PendingReply:
        with request.database.read() as connection:
            for name in values.keys() & names:
                # Typed values are text. An integer comes from a button, and is a Discord id.
                if isinstance(values[name], str):
                    values[name] = resolve_user_id(connection, request.server_id, values[name])
        return command.function(request, **values)

    parameters = {name: replace(command.parameters[name], value_type=object) for name in names}
    return replace(
        command, function=run_with_user_ids, parameters={**command.parameters, **parameters}
    )


def _write_private_file(path: Path, content: bytes) -> None:
    # Written in place, not atomically, because `--output` may name a pipe or a device.
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        path.write_bytes(content)
    except OSError as error:
        raise UnavailableError(f"Cannot write {path}: {error.strerror}.") from error


def _find_unused_path(path: Path) -> Path:
    """Return `path`, with `-2`, `-3` and so on added to its stem if it exists."""
    candidate = path
    number = 1
    while candidate.exists():
        number += 1
        candidate = path.with_stem(f"{path.stem}-{number}")
    return candidate
