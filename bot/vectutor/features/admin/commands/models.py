"""The `models` commands. Anyone can list models; only the operator can change them."""

from pathlib import Path
from typing import Annotated, Literal

from vectutor.core.class_settings import PRACTICE_SERVER_ID
from vectutor.core.command import Access, QueueName, define_command
from vectutor.core.formatting import truncate_text
from vectutor.core.options import Option, Upload
from vectutor.core.reply import Reply
from vectutor.core.request import Request
from vectutor.features.admin.corpus import read_corpus_file, select_supported_files
from vectutor.features.admin.model_usage import require_unused_model
from vectutor.features.admin.views.models import (
    CATALOGUE_NAMES,
    render_installed_model,
    render_model_list,
)
from vectutor.vectors.catalogue import install_model
from vectutor.vectors.training import train_model


@define_command("models list", "List the models that this class can use")
def list_models(request: Request) -> Reply:
    """List the public models and those of the caller's class."""
    store = request.app.models
    models = store.list_models(str(request.server_id))
    # Without a public model, resolving the class's default would start a download.
    has_public_model = bool(store.list_models())
    active_name = (
        request.get_class_model_name() if has_public_model else request.class_settings.model
    )
    return render_model_list(models, active_name, is_operator=request.has_access(Access.OPERATOR))


@define_command(
    "models add",
    "Install a model by name, or import a word-vector file",
    access=Access.OPERATOR,
    queue=QueueName.FILES,
)
def add_model(
    request: Request,
    name: Annotated[str, Option(f"{CATALOGUE_NAMES}, or any name for a file")],
    file: Annotated[
        Path | None,
        Option("GloVe, word2vec or fastText .vec; plain, gzipped or zipped", positional=True),
    ] = None,
    limit: Annotated[int | None, Option("Keep only the first so many words", minimum=1)] = None,
) -> Reply:
    """Download the catalogue's model `name`, or import `file` under that name."""
    store = request.app.models
    if file is None:
        report = install_model(store, name, request.progress, limit=limit)
        return render_installed_model(request, report, owner=None)
    owner = None if request.server_id == PRACTICE_SERVER_ID else str(request.server_id)
    report = store.import_file(name, file, limit=limit, owner=owner, progress=request.progress)
    return render_installed_model(request, report, owner)


@define_command(
    "models train",
    "Train vectors on a class's own text, for that class alone",
    access=Access.OPERATOR,
    queue=QueueName.FILES,
)
def train_class_model(
    request: Request,
    name: Annotated[str, Option("A name for the new model")],
    files: Annotated[list[Upload], Option("Text files, course documents, or folders of them")],
    algorithm: Annotated[
        Literal["skipgram", "fasttext"], Option("fastText also learns from parts of words")
    ] = "skipgram",
    dimensions: Annotated[int, Option("Numbers for each word", minimum=2, maximum=1000)] = 100,
) -> Reply:
    """Train a model that is private to the caller's class on the text of `files`."""
    supported_files = select_supported_files(files)
    owner = str(request.server_id)
    report = train_model(
        request.app.models,
        name,
        map(read_corpus_file, supported_files),
        owner=owner,
        algorithm=algorithm,
        dimensions=dimensions,
        progress=request.progress,
    )
    skipped_names = ", ".join(file.name for file in files if file not in supported_files)
    if skipped_names:
        warning = f"Skipped files in unsupported formats: {truncate_text(skipped_names, 300)}"
        report = report.add_warning(warning)
    return render_installed_model(request, report, owner)


@define_command(
    "models remove",
    "Delete a model that no class is using",
    access=Access.OPERATOR,
    queue=QueueName.FILES,
)
def remove_model(
    request: Request, name: Annotated[str, Option("The model, as `models list` names it")]
) -> Reply:
    """Delete the model `name`, unless it is in use."""
    store = request.app.models
    model = store.get_model_info(name, str(request.server_id))
    require_unused_model(request, model)
    store.remove_model(model.name, model.owner)
    return Reply(f"Removed {model.name}", data={"removed": model.name})
