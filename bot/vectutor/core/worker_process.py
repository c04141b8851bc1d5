"""The main module of a worker process: reads tasks from stdin and writes results to stdout."""

import math
import os
import pickle
import signal
import sys
import threading
import traceback
from queue import SimpleQueue
from typing import IO

from vectutor.core.worker_protocol import MessageKind, WorkerLimits, send_message
from vectutor.errors import Mistake

NICENESS = 5
ALARM_DELAY_SECONDS = 5
XML_NO_MEMORY = 2  # lxml.etree.ErrorTypes.ERR_NO_MEMORY


def serve_tasks() -> None:
    """Run tasks until the parent closes stdin or exits."""
    output = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a library's output is not a message
    # Ctrl+C and systemd signal the whole group, but the parent first drains its requests.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(NICENESS)
    payloads: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_read_payloads, args=[payloads], daemon=True).start()
    while True:
        _run_task(payloads.get(), output)


def _read_payloads(payloads: SimpleQueue[bytes]) -> None:
    """Exit at the end of stdin, even during a task, so that no worker outlives its parent."""
    try:
        with open(sys.stdin.fileno(), "rb", closefd=False) as pipe:
            while True:
                payloads.put(pickle.load(pipe))
    finally:
        os._exit(0)


def _run_task(payload: bytes, output: IO[bytes]) -> None:
    def report_progress(*report: object) -> None:
        send_message(output, (MessageKind.PROGRESS, report))

    try:
        task, limits, reports_progress = pickle.loads(payload)
        _apply_limits(limits)
        result = task(progress=report_progress) if reports_progress else task()
        send_message(output, (MessageKind.RESULT, result))
    except Exception as error:
        if _is_out_of_memory(error):
            traceback.clear_frames(error.__traceback__)
            send_message(output, (MessageKind.OUT_OF_MEMORY, None))
        else:
            if not isinstance(error, Mistake):
                error.add_note(
                    "In the worker:\n" + "".join(traceback.format_tb(error.__traceback__))
                )
            send_message(output, (MessageKind.ERROR, error))
    if sys.platform == "linux":
        signal.alarm(0)


def _apply_limits(limits: WorkerLimits) -> None:
    if sys.platform == "linux":
        import resource

        _, hard_limit = resource.getrlimit(resource.RLIMIT_DATA)
        byte_count = limits.memory_megabytes * 2**20
        if hard_limit == resource.RLIM_INFINITY or byte_count <= hard_limit:
            resource.setrlimit(resource.RLIMIT_DATA, (byte_count, hard_limit))
        # Ends an orphan whose native code holds the GIL, which `_read_payloads` needs.
        signal.alarm(math.ceil(limits.timeout_seconds) + ALARM_DELAY_SECONDS)


def _is_out_of_memory(error: BaseException | None) -> bool:
    """Search the exception chain, because parsers convert every error to their own."""
    if error is None:
        return False
    # lxml reports a failed allocation as a syntax error with this code.
    is_from_lxml = isinstance(error, SyntaxError) and getattr(error, "code", 0) == XML_NO_MEMORY
    return is_from_lxml or isinstance(error, MemoryError) or _is_out_of_memory(error.__context__)


if __name__ == "__main__":
    serve_tasks()
