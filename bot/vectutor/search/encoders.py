"""ONNX sentence encoders and their stored metadata."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from vectutor.search.transformer import Transformer
from vectutor.vectors.arrays import Float32Array, normalize_nonzero_rows

DEFAULT_ENCODER = "all-MiniLM-L6-v2"
METADATA_FILE = "encoder.json"
METADATA_FORMAT_VERSION = 1
POOLING_FUNCTIONS: dict[str, Callable[[Float32Array], Float32Array]] = {
    "mean": lambda token_vectors: token_vectors.mean(axis=0),
    "cls": lambda token_vectors: token_vectors[0],
    "max": lambda token_vectors: token_vectors.max(axis=0),
}


@dataclass(frozen=True)
class EncoderMetadata:
    """The properties of an encoder that are recorded at installation."""

    source: str
    fingerprint: str
    max_tokens: int
    pooling: str
    """A key of `POOLING_FUNCTIONS`."""
    query_prefix: str = ""
    passage_prefix: str = ""
    lowercases_input: bool = False
    dimensions: int = 0
    unrelated_cosine: float = 0.0
    """The mean cosine between unrelated texts."""
    format: int = METADATA_FORMAT_VERSION

    def to_json(self) -> dict[str, Any]:
        """Serialize for `encoder.json`. Released keys must not change."""
        return {
            "source": self.source,
            "fingerprint": self.fingerprint,
            "max_tokens": self.max_tokens,
            "first_token_pooling": self.pooling == "cls",
            "pooling": self.pooling,
            "query_prefix": self.query_prefix,
            "passage_prefix": self.passage_prefix,
            "lowercases_input": self.lowercases_input,
            "dimensions": self.dimensions,
            "unrelated_cosine": self.unrelated_cosine,
            "format": self.format,
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """Deserialize the output of `to_json`."""
        return cls(
            source=stored["source"],
            fingerprint=stored["fingerprint"],
            max_tokens=stored["max_tokens"],
            pooling=stored.get("pooling", "cls" if stored["first_token_pooling"] else "mean"),
            query_prefix=stored.get("query_prefix", ""),
            passage_prefix=stored.get("passage_prefix", ""),
            lowercases_input=stored.get("lowercases_input", False),
            dimensions=stored["dimensions"],
            unrelated_cosine=stored["unrelated_cosine"],
            format=stored["format"],
        )

    @classmethod
    def from_directory(cls, directory: Path) -> Self:
        """Read the metadata file in `directory`. Raises `ValueError` for another format version."""
        metadata = cls.from_json(json.loads((directory / METADATA_FILE).read_bytes()))
        if metadata.format != METADATA_FORMAT_VERSION:
            raise ValueError(f"format is {metadata.format}, expected {METADATA_FORMAT_VERSION}")
        return metadata

    def write_json(self, directory: Path) -> None:
        """Write the metadata file in `directory`."""
        content = json.dumps(self.to_json(), indent=2)
        (directory / METADATA_FILE).write_text(content, encoding="utf-8")


class Encoder(Transformer):
    """The encoder installed in `directory`, which maps texts to unit vectors. Thread-safe."""

    def __init__(self, directory: Path) -> None:
        self.metadata = EncoderMetadata.from_directory(directory)
        super().__init__(directory)

    def encode(self, texts: Sequence[str]) -> Float32Array:
        """Return one unit vector for each text.

        Texts are not batched, because dynamic quantization would make a result depend on its batch.
        """
        if not texts:
            return np.empty((0, self.metadata.dimensions), np.float32)
        return normalize_nonzero_rows(np.stack([self._encode_text(text) for text in texts]))

    def encode_query(self, question: str) -> Float32Array:
        """Return the unit vector of `question`, with the model's query prefix."""
        vector: Float32Array = self.encode([self.metadata.query_prefix + question])[0]
        return vector

    def encode_passages(self, texts: Sequence[str]) -> Float32Array:
        """Return one unit vector for each text, with the model's passage prefix."""
        return self.encode([self.metadata.passage_prefix + text for text in texts])

    def encode_tokens(self, text: str) -> Float32Array:
        """Return the contextual vector, not normalized, of each token of `tokenize_text(text)`."""
        token_ids = [token.id for token in self.tokenize_text(text)]
        return np.concatenate([vectors[1:-1] for vectors in self._encode_chunks(token_ids)])

    def _encode_text(self, text: str) -> Float32Array:
        """Return the mean of the pooled chunks of `text`."""
        token_ids = self._get_token_ids(text.lower() if self.metadata.lowercases_input else text)
        pool_vectors = POOLING_FUNCTIONS[self.metadata.pooling]
        chunk_vectors = [pool_vectors(vectors) for vectors in self._encode_chunks(token_ids[1:-1])]
        mean_vector: Float32Array = np.mean(chunk_vectors, axis=0)
        return mean_vector

    def _encode_chunks(self, token_ids: list[int]) -> list[Float32Array]:
        """Return the token vectors of each chunk of `max_tokens`, with its start and end tokens."""
        start_id, end_id = self._get_token_ids("")
        chunk_count = max(1, math.ceil(len(token_ids) / (self.metadata.max_tokens - 2)))
        return [
            self._run_model([start_id, *chunk, end_id], len(chunk) + 2)
            for chunk in np.array_split(token_ids, chunk_count)
        ]
