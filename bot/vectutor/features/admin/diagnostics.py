"""The checks of `vectutor doctor`. Each returns a description or raises an error with a remedy."""

import os
import shutil
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from vectutor.core.app import App
from vectutor.db.errors import DATABASE_ERRORS, format_database_error
from vectutor.db.migration import LATEST_REVISION
from vectutor.errors import ConfigurationError, Mistake, UnavailableError
from vectutor.features.admin.repository import find_integrity_error
from vectutor.search.encoders import DEFAULT_ENCODER
from vectutor.settings import find_dotenv_problems

MIN_FREE_MEGABYTES = 500
LOCK_TIMEOUT_SECONDS = 3
DATABASE_REMEDY = "Free the disk, stop whatever holds the database, or restore a backup."


class PublishedCosines(NamedTuple):
    """Reference cosines of a model: dog to cat, and king − man + woman to queen."""

    similarity: float
    analogy: float
    tolerance: float


PUBLISHED_COSINES = {
    "glove-50": PublishedCosines(0.9218, 0.8524, tolerance=0.0001),
    "glove-100": PublishedCosines(0.88, 0.77, tolerance=0.006),  # published to two decimals
}


class CheckResult(NamedTuple):
    """The result of one check. For a failure, `detail` names the cause and the remedy."""

    name: str
    passed: bool
    detail: str


def run_checks(app: App) -> list[CheckResult]:
    """Run every check, continuing after a failure."""
    checks: dict[str, Callable[[App], str]] = {
        "Settings": _check_settings,
        "Disk": _check_disk,
        "Database": _check_database,
        "Classes": _check_classes,
    }
    for model in app.models.list_models():
        checks[f"Model {model.name}"] = partial(_check_model, name=model.name)
    checks["Search"] = _check_encoders
    return [_run_check(app, name, check) for name, check in checks.items()]


def _run_check(app: App, name: str, check: Callable[[App], str]) -> CheckResult:
    try:
        return CheckResult(name, passed=True, detail=check(app))
    except Mistake as error:
        return CheckResult(name, passed=False, detail=str(error))
    except DATABASE_ERRORS as error:
        detail = f"{format_database_error(error)}. {DATABASE_REMEDY}"
        return CheckResult(name, passed=False, detail=detail)


def _check_settings(app: App) -> str:
    settings = app.settings
    if problems := find_dotenv_problems(settings):
        raise ConfigurationError(" ".join(problems))
    token = settings.token
    if token and (token.count(".") != 2 or " " in token):
        raise ConfigurationError(
            "DISCORD_TOKEN is not a bot's token, which has three parts joined by dots."
        )
    if settings.model:
        app.models.open_model(settings.model)
    token_status = "a token is set" if token else "no token, so `vectutor` opens terminal chat"
    return f"the home is {settings.home}; {token_status}"


def _check_disk(app: App) -> str:
    home = app.settings.home
    directory = next(path for path in (home, *home.absolute().parents) if path.exists())
    if not os.access(directory, os.W_OK):
        raise ConfigurationError(
            f"{directory} is not writable. Check its owner, or set VECTUTOR_HOME."
        )
    free_megabytes = shutil.disk_usage(directory).free // 2**20
    if free_megabytes < MIN_FREE_MEGABYTES:
        raise UnavailableError(
            f"Only {free_megabytes} MB is free at {directory}. "
            f"Keep at least {MIN_FREE_MEGABYTES} MB free."
        )
    return f"{free_megabytes:,} MB free"


def _check_database(app: App) -> str:
    app.query_log.flush_spool()
    with app.database.write(timeout_seconds=LOCK_TIMEOUT_SECONDS):
        pass  # acquiring the write lock is the check
    path = app.database.sqlite_path
    if path is None:
        return f"PostgreSQL, format {LATEST_REVISION}"
    with app.database.read() as connection:
        integrity_error = find_integrity_error(connection)
    if integrity_error:
        raise UnavailableError(f"{path} is damaged ({integrity_error}). Restore a backup.")
    file_status = path.stat()
    if os.name == "posix" and file_status.st_mode & 0o077:
        raise ConfigurationError(f"Other users can read {path}. Run: chmod 600 {path}*")
    return f"SQLite, format {LATEST_REVISION}, sound, {file_status.st_size / 2**20:.1f} MB"


def _check_classes(app: App) -> str:
    all_settings = app.class_settings.list_settings()
    for settings in all_settings:
        if not settings.model:
            continue
        try:
            app.models.open_model(settings.model, owner=str(settings.server_id))
        except Mistake as error:
            raise ConfigurationError(
                f"Class {settings.server_id} cannot open its model. {error}"
            ) from error
    return f"{len(all_settings)}, each with its model"


def _check_model(app: App, name: str) -> str:
    vectors = app.models.open_model(name)
    shape = f"{len(vectors):,} words × {vectors.dimensions}"
    published = PUBLISHED_COSINES.get(name)
    if published is None:
        return shape
    similarity = vectors.rank("cat", ["dog"])
    analogy = vectors.rank("queen", ["king", "woman"], ["man"])
    for label, actual, expected in [
        ("dog to cat", similarity, published.similarity),
        ("king − man + woman to queen", analogy, published.analogy),
    ]:
        if actual.place != 1 or abs(actual.score - expected) > published.tolerance:
            raise ConfigurationError(
                f"The cosine of {label} is {actual.score:.4f}, not the published {expected}. This "
                f"is not Stanford's GloVe 6B. Remove it, then run `vectutor models add {name}`."
            )
    return f"{shape}; matches the published values"


def _check_encoders(app: App) -> str:
    names = app.encoders.list_names()
    if DEFAULT_ENCODER not in names:
        return "the sentence encoder will be downloaded at the first search"
    return ", ".join(app.encoders.open_encoder(name).name for name in names)
