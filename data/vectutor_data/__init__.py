"""Bundled data: the handbook, word lists, question packs and benchmark sets."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

DATA_DIRECTORY = Path(__file__).parent


@cache
def load_toml(name: str) -> dict[str, Any]:
    """Parse and cache the bundled TOML file `name`, such as `words/bias`. Do not mutate it."""
    return tomllib.loads((DATA_DIRECTORY / f"{name}.toml").read_text(encoding="utf-8"))
