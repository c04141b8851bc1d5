"""Runs gensim, which has no build for Python 3.14, in a Python 3.13 environment of its own."""

import json
import os
import subprocess
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.timing import ProcessTiming, measure_process
from filelock import FileLock
from platformdirs import user_cache_path

REQUIREMENTS = ["gensim>=4.4,<5", "discord.py>=2.7,<3"]
GENSIM_TASKS_PATH = Path(__file__).with_name("gensim_tasks.py")


@cache
def prepare_peer_python() -> Path:
    """Install `REQUIREMENTS` in a cached virtual environment and return its interpreter.

    `VECTUTOR_PEER_PYTHON` names the base interpreter; without it uv finds or downloads 3.13.
    Call this before timing a whole process, so that the installation is not counted.
    """
    directory = user_cache_path("vectutor-benchmarks", ensure_exists=True) / "peer"
    python = directory / "bin" / "python"
    base_python = os.environ.get("VECTUTOR_PEER_PYTHON") or "3.13"
    with FileLock(directory.with_suffix(".lock")):
        if not python.exists():
            _run_uv("venv", "--clear", "--no-project", "--python", base_python, directory)
        _run_uv("pip", "install", "--compile-bytecode", "--python", python, *REQUIREMENTS)
    return python


def build_peer_command(script_path: Path, *arguments: object) -> list[str]:
    """Return the command that runs a standalone script. `-I` keeps vectutor off its path."""
    return [str(prepare_peer_python()), "-I", str(script_path), *map(str, arguments)]


def measure_gensim_task(function_name: str, *arguments: object) -> ProcessTiming:
    """Time a whole process that calls `function_name` of `gensim_tasks.py`."""
    return measure_process(build_peer_command(GENSIM_TASKS_PATH, function_name, *arguments))


def run_gensim_task(function_name: str, *arguments: object) -> Any:
    """Call `function_name` of `gensim_tasks.py` in the peer environment and return its result."""
    return json.loads(measure_gensim_task(function_name, *arguments).output)


def _run_uv(*arguments: str | Path) -> None:
    subprocess.run(["uv", "--quiet", *arguments], check=True)
