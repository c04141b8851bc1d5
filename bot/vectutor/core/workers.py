"""Runs file parsing, charts and experiments in worker processes, under time and memory limits.

Workers start on demand, are reused, and exit when idle or when this process ends. The calling
thread blocks, so the work queues bound their number.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

from vectutor.core.worker_protocol import MessageKind, WorkerLimits, send_message
from vectutor.errors import LimitExceededError
from vectutor.progress import ProgressCallback

FILE_LIMITS = WorkerLimits(
    "Reading the file",
    "Save a new copy with only the content that is needed, or split it.",
    timeout_seconds=20,
    memory_megabytes=512,
)
EXPERIMENT_LIMITS = WorkerLimits(
    "The experiment",
    "Try fewer questions, a smaller vocabulary or a smaller model.",
    timeout_seconds=300,
    memory_megabytes=1024,
)
CHART_LIMITS = WorkerLimits(
    "Drawing the chart",
    "Try fewer words.",
    timeout_seconds=60,
    memory_megabytes=768,
    idle_seconds=1800,
)
SECRET_VARIABLES = ("DISCORD_TOKEN", "VECTUTOR_DATABASE_URL")
THREAD_VARIABLES = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


def run_in_worker[Result](
    task: Callable[..., Result],
    limits: WorkerLimits = FILE_LIMITS,
    progress: ProgressCallback | None = None,
) -> Result:
    """Return `task()`, or `task(progress=...)` if `progress` is given, from a worker process.

    `task` and its result are pickled. Its exceptions propagate, and exceeding `limits` raises
    `LimitExceededError`.
    """
    worker = _pool.acquire_worker(limits)
    try:
        kind, value = worker.run_task(task, progress)
    except BaseException:
        worker.close()
        raise
    _pool.release_worker(worker)
    if kind is MessageKind.ERROR:
        raise value
    return cast(Result, value)


def stop_busy_workers() -> None:
    """Kill the workers that have a task, so that shutdown does not wait for their threads."""
    _pool.stop_busy_workers()


class _Worker:
    """One child process, which runs one task at a time."""

    def __init__(self, limits: WorkerLimits) -> None:
        self.limits = limits
        self._has_timed_out = False
        variables = {
            name: value for name, value in os.environ.items() if name not in SECRET_VARIABLES
        }
        # Unlike multiprocessing, this does not run the host program's __main__ again.
        self.process: Any = subprocess.Popen(
            [sys.executable, "-P", "-m", "vectutor.core.worker_process"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**variables, **THREAD_VARIABLES, "PYTHONPATH": os.pathsep.join(sys.path)},
        )

    def run_task(
        self, task: Callable[..., Any], progress: ProgressCallback | None
    ) -> tuple[MessageKind, Any]:
        """Return the worker's final message. After an exception, the worker must be closed."""
        limits = self.limits
        timer = _start_timer(limits.timeout_seconds, self._kill_on_timeout)
        try:
            send_message(self.process.stdin, (task, limits, progress is not None))
            while True:
                kind, value = pickle.loads(pickle.load(self.process.stdout))
                if kind is MessageKind.OUT_OF_MEMORY:
                    raise limits.build_error(f"needs more than {limits.memory_megabytes} MB")
                if kind is not MessageKind.PROGRESS:
                    return kind, value
                if progress:
                    progress(*value)
        except EOFError, BrokenPipeError, pickle.UnpicklingError:
            raise self._build_exit_error() from None
        finally:
            timer.cancel()

    def close(self) -> None:
        """Kill the process and release its pipes."""
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()
        with suppress(OSError):  # flushing fails if the process ended in mid-message
            self.process.stdin.close()

    def _kill_on_timeout(self) -> None:
        self._has_timed_out = True
        self.process.kill()

    def _build_exit_error(self) -> LimitExceededError:
        limits = self.limits
        if self._has_timed_out:
            return limits.build_error(f"took longer than {limits.timeout_seconds:g} seconds")
        return LimitExceededError(
            f"{limits.activity} stopped unexpectedly. It may need more than the limit of "
            f"{limits.memory_megabytes} MB. {limits.remedy}"
        )


class _WorkerPool:
    """Idle workers, grouped by their limits so that each imports only one kind of library."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._workers: list[_Worker] = []
        self._idle_timers: defaultdict[WorkerLimits, dict[_Worker, threading.Timer]]
        self._idle_timers = defaultdict(dict)

    def acquire_worker(self, limits: WorkerLimits) -> _Worker:
        with self._lock:
            while self._idle_timers[limits]:
                worker, timer = self._idle_timers[limits].popitem()
                timer.cancel()
                if worker.process.poll() is None:
                    return worker
                worker.close()
            worker = _Worker(limits)
            running_workers = [other for other in self._workers if other.process.poll() is None]
            self._workers = [*running_workers, worker]
            return worker

    def release_worker(self, worker: _Worker) -> None:
        with self._lock:
            timer = _start_timer(worker.limits.idle_seconds, lambda: self._close_if_idle(worker))
            self._idle_timers[worker.limits][worker] = timer

    def stop_busy_workers(self) -> None:
        with self._lock:
            for worker in self._workers:
                if worker not in self._idle_timers[worker.limits]:
                    worker.process.kill()

    def stop_workers(self) -> None:
        for worker in self._workers:
            worker.process.kill()
            worker.process.wait()
            self._close_if_idle(worker)

    def _close_if_idle(self, worker: _Worker) -> None:
        with self._lock:
            timer = self._idle_timers[worker.limits].pop(worker, None)
        if timer:
            timer.cancel()
            worker.close()


def _start_timer(delay_seconds: float, callback: Callable[[], None]) -> threading.Timer:
    timer = threading.Timer(delay_seconds, callback)
    timer.daemon = True
    timer.start()
    return timer


_pool = _WorkerPool()
atexit.register(_pool.stop_workers)
