"""The inputs and the temporary home of a benchmark run."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from vectutor.search.encoder_store import EncoderStore
from vectutor.search.encoders import Encoder
from vectutor.settings import Settings
from vectutor.vectors.store import ModelStore, get_model_store
from vectutor.vectors.table import WordVectors

MODEL_NAME = "glove-50"


@dataclass(frozen=True)
class Context:
    """`home` is a temporary VECTUTOR_HOME. A smoke run skips peers and applies no target."""

    home: Path
    is_smoke: bool
    retrieval_directory: Path | None
    queries_file_name: str
    encoder_source: str | None
    mixed_load_seconds: float

    @property
    def settings(self) -> Settings:
        return Settings(self.home, model=MODEL_NAME)

    @property
    def model_store(self) -> ModelStore:
        return get_model_store(self.settings.models_directory)

    @property
    def gensim_model_path(self) -> Path:
        return self.home / "gensim"

    @cached_property
    def encoder(self) -> Encoder:
        """The encoder of the search benchmarks, installed in `home` on first access."""
        store = EncoderStore(self.settings.encoders_directory)
        name = store.add_encoder(self.encoder_source) if self.encoder_source else None
        return store.open_encoder(name)

    def select_size[Size](self, full: Size, *, smoke: Size) -> Size:
        return smoke if self.is_smoke else full

    def open_model(self) -> WordVectors:
        return self.model_store.open_model(MODEL_NAME)

    def build_environment(self, model: str = MODEL_NAME) -> dict[str, str]:
        """Return the variables that override the developer's own settings in a subprocess."""
        return {
            "VECTUTOR_HOME": str(self.home),
            "VECTUTOR_MODEL": model,
            "VECTUTOR_DATABASE_URL": "",
        }
