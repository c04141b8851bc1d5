"""`vectutor encoders`: the sentence encoders that classes can choose from."""

from pathlib import Path
from typing import Annotated

from vectutor.core.command import Access, QueueName, define_command
from vectutor.core.options import Option
from vectutor.core.reply import Reply
from vectutor.core.request import Request
from vectutor.errors import Mistake
from vectutor.search.encoders import DEFAULT_ENCODER
from vectutor.search.handbook import load_window_vectors
from vectutor.search.reranker import RERANKER_NAME

MULTILINGUAL_ENCODER = "paraphrase-multilingual-MiniLM-L12-v2"


@define_command(
    "encoders add", "Install a sentence encoder", access=Access.OPERATOR, queue=QueueName.FILES
)
def add_encoder(
    request: Request,
    source: Annotated[
        str,
        Option(f"A folder, or a name on the hub such as {MULTILINGUAL_ENCODER}", positional=True),
    ] = DEFAULT_ENCODER,
) -> Reply:
    """Install the encoder at `source`, and encode the handbook with it.

    The reranker is installed by its name, and also with the default encoder if it is missing.
    """
    store = request.app.encoders
    if Path(source).name.casefold() == RERANKER_NAME.casefold():
        store.add_reranker(source, request.progress)
        return Reply(f"Installed the reranker {RERANKER_NAME}", data={"reranker": RERANKER_NAME})
    encoder = store.open_encoder(store.add_encoder(source, request.progress))
    load_window_vectors(encoder, request.progress)
    body = [f"A class's staff choose it with /notes settings encoder:{encoder.name}"]
    if source == DEFAULT_ENCODER and not store.find_reranker():
        try:
            store.add_reranker(RERANKER_NAME, request.progress)
        except Mistake as error:
            body.append(f"Searches will not be reranked. {error}")
    return Reply(
        f"Installed {encoder.name}",
        body,
        data={"encoder": encoder.name, "dimensions": encoder.metadata.dimensions},
    )


@define_command("encoders list", "List the installed sentence encoders", access=Access.OPERATOR)
def list_encoders(request: Request) -> Reply:
    """List the installed encoders with their dimensions and sources."""
    store = request.app.encoders
    metadata_by_name = {name: store.read_metadata(name) for name in store.list_names()}
    lines = [
        f"{name}: {metadata.dimensions} dimensions, from {metadata.source}"
        for name, metadata in metadata_by_name.items()
    ]
    encoders = [{"name": name, **metadata.to_json()} for name, metadata in metadata_by_name.items()]
    reranker_status = (
        "is installed" if store.has_reranker() else "is missing: vectutor encoders add"
    )
    return Reply(
        "Sentence encoders",
        lines or [f"None yet. {DEFAULT_ENCODER} is installed by the first search."],
        footnotes=[
            f"The reranker {RERANKER_NAME} {reranker_status}",
            f"For other languages: vectutor encoders add {MULTILINGUAL_ENCODER}",
        ],
        data={"encoders": encoders, "reranker": RERANKER_NAME if store.has_reranker() else None},
    )
