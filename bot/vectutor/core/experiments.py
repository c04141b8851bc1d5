"""Runs a long computation on a model in a worker process, which maps the same model file."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from vectutor.core.request import Request
from vectutor.core.workers import EXPERIMENT_LIMITS, run_in_worker
from vectutor.progress import ProgressCallback
from vectutor.vectors.store import get_model_store
from vectutor.vectors.table import WordVectors


def run_experiment[Result](
    request: Request,
    function: Callable[..., Result],
    vectors: WordVectors,
    *arguments: Any,
    progress: ProgressCallback | None = None,
) -> Result:
    """Return `function(vectors, *arguments)`, passing it `progress` as a keyword if given.

    `vectors` must come from `request.get_vectors`, because the worker opens it by name. It has no
    subword vectors there.
    """
    model = (request.app.models.directory, vectors.name, str(request.server_id))
    task = partial(_call_with_model, function, model, *arguments)
    return run_in_worker(task, EXPERIMENT_LIMITS, progress)


def _call_with_model[Result](
    function: Callable[..., Result], model: tuple[Path, str, str], *arguments: Any, **options: Any
) -> Result:
    directory, name, owner = model
    vectors = get_model_store(directory).open_model(name, owner).without_subwords
    return function(vectors, *arguments, **options)
