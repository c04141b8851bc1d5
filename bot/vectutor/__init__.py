"""Word embeddings for teaching."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vectutor.vectors.table import WordVectors


def load(name: str, *, server: int | str | None = None) -> WordVectors:
    """Open the installed model `name`. A class's private model needs that class's `server` id."""
    # Imported here so that importing the package does not import numpy.
    from vectutor.errors import InvalidOptionError
    from vectutor.settings import Settings
    from vectutor.vectors.store import get_model_store

    if not isinstance(name, str):
        raise InvalidOptionError(f'name must be a string such as "glove-100", not {name!r:.60}.')
    store = get_model_store(Settings.from_environment().models_directory.absolute())
    return store.open_model(name, None if server is None else str(server))
