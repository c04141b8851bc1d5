"""The operator's settings, read from the environment and `.env`."""

import io
import logging
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from dotenv import dotenv_values
from dotenv.parser import parse_stream
from platformdirs import user_data_path

from vectutor.errors import ConfigurationError
from vectutor.formats.text import decode_text

logger = logging.getLogger(__name__)

CURLY_QUOTES = tuple("\u201c\u201d\u201e\u2018\u2019\u00ab\u00bb")
MISNAMED_DOTENV_FILES = (".env.txt", ".env.rtf", "env.txt")


@dataclass(frozen=True)
class Settings:
    """Process-wide configuration. Fields that may hold secrets are omitted from `repr`."""

    home: Path
    model: str | None = None
    token: str | None = field(default=None, repr=False)
    database_url: str | None = field(default=None, repr=False)
    shard_count: int | None = None
    shard_ids: list[int] | None = None

    @classmethod
    def from_environment(cls) -> Self:
        """Read the environment, and `.env` in the working directory for unset variables."""
        variables = {**_parse_dotenv(), **os.environ}
        values = {name: text.strip() for name, text in variables.items() if text and text.strip()}
        _validate_quoting(values)
        shards = _parse_shards(values.get("VECTUTOR_SHARD_COUNT"), values.get("VECTUTOR_SHARD_IDS"))
        return cls(
            home=Path(values.get("VECTUTOR_HOME") or user_data_path("vectutor")).expanduser(),
            model=values.get("VECTUTOR_MODEL", "").lower() or None,
            token=values.get("DISCORD_TOKEN"),
            database_url=values.get("VECTUTOR_DATABASE_URL"),
            shard_count=shards.shard_count,
            shard_ids=shards.shard_ids,
        )

    @property
    def models_directory(self) -> Path:
        """The directory of installed word vector models."""
        return self.home / "models"

    @property
    def encoders_directory(self) -> Path:
        """The directory of installed sentence encoders."""
        return self.home / "encoders"

    @property
    def backups_directory(self) -> Path:
        """The directory of database backups."""
        return self.home / "backups"


class _ShardSettings(NamedTuple):
    shard_count: int | None
    shard_ids: list[int] | None


def find_dotenv_problems(settings: Settings) -> list[str]:
    """Describe settings that were saved but are not read. No message quotes a value."""
    problems = [
        f"{name} is not read. Save it as plain text named exactly .env, with no extension."
        for name in MISNAMED_DOTENV_FILES
        if Path(name).is_file() and not settings.token
    ]
    for binding in parse_stream(io.StringIO(_read_dotenv())):
        if binding.error or (binding.key and binding.value is None):
            text = binding.original.string  # begins with any preceding blank lines
            line_number = binding.original.line + text.removesuffix(text.lstrip()).count("\n")
            problems.append(
                f"In .env, line {line_number} is ignored because it is not NAME=value. "
                "Write a token as DISCORD_TOKEN=the-token"
            )
    return problems


def _validate_quoting(values: Mapping[str, str]) -> None:
    for name, value in values.items():
        if name != "DISCORD_TOKEN" and not name.startswith("VECTUTOR_"):
            continue
        if value.startswith(CURLY_QUOTES):
            raise ConfigurationError(
                f"{name} is in curly quotes. Remove the quotes around its value."
            )
        if any(character < " " for character in value):
            raise ConfigurationError(
                f"{name} contains a control character: inside double quotes, a backslash starts "
                "an escape sequence. Remove the quotes around its value."
            )


def _parse_dotenv() -> dict[str, str | None]:
    return dotenv_values(stream=io.StringIO(_read_dotenv()))


def _read_dotenv() -> str:
    try:
        content = Path(".env").read_bytes()
    except PermissionError:
        logger.warning("This user may not read .env in this directory, so it is ignored.")
        return ""
    except FileNotFoundError, IsADirectoryError:
        return ""
    return decode_text(content).replace("\r\n", "\n")


def _parse_shards(count_text: str | None, ids_text: str | None) -> _ShardSettings:
    id_texts = (ids_text or "").strip("[]").replace(",", " ").split()
    if count_text is None and not id_texts:
        return _ShardSettings(None, None)
    if count_text and all(text.isdecimal() for text in [count_text, *id_texts]):
        shard_count = int(count_text)
        shard_ids = [int(text) for text in id_texts]
        if max(shard_ids, default=0) < shard_count:
            return _ShardSettings(shard_count, shard_ids or None)
    raise ConfigurationError(
        f"VECTUTOR_SHARD_COUNT={count_text or ''} and VECTUTOR_SHARD_IDS={ids_text or ''} are "
        "invalid. Set the first to the number of shards, such as 4, and the second to the shards "
        "that this process serves, counted from 0, such as 0,1."
    )
