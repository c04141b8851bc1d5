"""Worker processes: results, errors, limits and lifetime."""

import os
import subprocess
import sys
import time
from dataclasses import replace
from functools import partial

import pytest
from lxml import etree

from vectutor.core.workers import FILE_LIMITS, run_in_worker
from vectutor.errors import FileFormatError, LimitExceededError

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_DATA")


def test_worker_is_another_process_and_is_reused():
    process_id = run_in_worker(os.getpid)
    assert process_id != os.getpid()
    assert run_in_worker(os.getpid) == process_id


def test_closure_reports_progress_and_may_print():
    reports = []

    def count_steps(progress):
        print("noise", flush=True)
        progress("Counting", 1, 2)
        return "done"

    assert run_in_worker(count_steps, progress=lambda *report: reports.append(report)) == "done"
    assert reports == [("Counting", 1, 2)]


def test_closure_annotation_may_name_an_unimported_type():
    def get_answer() -> Figure:  # noqa: F821
        return 42

    assert run_in_worker(get_answer) == 42


def test_user_error_keeps_its_type_and_message():
    def reject_file():
        raise FileFormatError("Row 3 has no answer.")

    with pytest.raises(FileFormatError, match=r"^Row 3 has no answer\.$"):
        run_in_worker(reject_file)


def test_timeout_names_the_limit():
    with pytest.raises(LimitExceededError, match=r"longer than 0\.2 seconds"):
        run_in_worker(partial(time.sleep, 60), replace(FILE_LIMITS, timeout_seconds=0.2))


@linux_only
def test_memory_limit_is_named_even_if_the_parser_converts_the_error():
    def parse_file():
        try:
            return len(bytearray(2**30))
        except Exception as error:
            raise FileFormatError("The file is damaged.") from error

    with pytest.raises(LimitExceededError, match="more than 512 MB"):
        run_in_worker(parse_file)


@linux_only
def test_memory_limit_is_named_if_lxml_reports_a_syntax_error():
    def parse_file():
        return len(etree.fromstring(b"<a>" + b"<p/>" * 4_000_000 + b"</a>"))

    with pytest.raises(LimitExceededError, match="more than 128 MB"):
        run_in_worker(parse_file, replace(FILE_LIMITS, memory_megabytes=128))


def test_crash_fails_one_task_only():
    with pytest.raises(LimitExceededError, match="stopped unexpectedly"):
        run_in_worker(partial(os._exit, 1))
    assert run_in_worker(partial(sum, [1, 2])) == 3


def test_busy_worker_exits_when_its_parent_is_killed():
    script = """
import time
from vectutor.core.workers import EXPERIMENT_LIMITS, run_in_worker
run_in_worker(lambda: (print("started", flush=True), time.sleep(200)), EXPERIMENT_LIMITS)
"""
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as parent:
        assert parent.stderr.readline().strip() == b"started"
        parent.kill()
        # The worker shares stderr, so the pipe closes only when it has exited too.
        assert parent.communicate(timeout=30)[1] == b""
