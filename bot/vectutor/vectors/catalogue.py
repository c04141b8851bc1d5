"""The models that can be installed by name, each pinned to one revision on the hub."""

import json
import logging
import shutil
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vectutor.errors import Mistake, NotFoundError
from vectutor.progress import ProgressCallback, ignore_progress
from vectutor.vectors.arrays import Float32Array
from vectutor.vectors.file_reader import read_zip_member
from vectutor.vectors.huggingface import DownloadError, HubFile
from vectutor.vectors.importing import ImportReport, VectorBatch, VectorFormatError
from vectutor.vectors.store import ModelAlreadyInstalledError, ModelStore

logger = logging.getLogger(__name__)

DEFAULT_MODEL = "glove-100"
FALLBACK_MODEL = "minilm"
IMPORT_FILE_MESSAGE = "add a GloVe, word2vec or fastText file with `vectutor models add NAME FILE`"
UNKNOWN_TOKEN = "<unk>"  # appended to the hub's copy of GloVe; not one of the 400,000 words
PENDING_MARKER = ".default-pending"  # exists from the fallback until DEFAULT_MODEL is installed


class CorruptDownloadError(DownloadError):
    """The downloaded bytes are invalid, so the download must not be resumed."""


@dataclass(frozen=True)
class ZipMemberSource:
    """A vector file inside a zip on the hub."""

    source: str
    archive: HubFile
    member: str

    def iter_batches(
        self, progress: ProgressCallback, cache_directory: Path
    ) -> Generator[VectorBatch]:
        """Download and parse the member, omitting `UNKNOWN_TOKEN`."""
        with self._open_archive(cache_directory) as archive:
            for batch in read_zip_member(archive, self.member, progress):
                if UNKNOWN_TOKEN not in batch.words:
                    yield batch
                    continue
                rows = [row for row, word in enumerate(batch.words) if word != UNKNOWN_TOKEN]
                if rows:
                    yield batch._replace(
                        words=[batch.words[row] for row in rows],
                        vectors=batch.vectors[rows],
                        source_positions=[batch.source_positions[row] for row in rows],
                    )

    def download_blocks(self, cache_directory: Path) -> None:
        """Download the member into `cache_directory` without parsing it."""
        with self._open_archive(cache_directory) as archive, archive.open(self.member) as stream:
            while stream.read(1 << 20):
                pass

    @contextmanager
    def _open_archive(self, cache_directory: Path) -> Iterator[zipfile.ZipFile]:
        try:
            with (
                self.archive.open_stream(cache_directory) as file,
                zipfile.ZipFile(file) as archive,
            ):
                yield archive
        except (EOFError, zlib.error, zipfile.BadZipFile) as error:
            raise CorruptDownloadError(
                f"The download of {self.archive.name} is damaged."
            ) from error


@dataclass(frozen=True)
class InputEmbeddingsSource:
    """The rows of a transformer's input embedding matrix whose tokens are whole words."""

    source: str
    weights: HubFile
    tensor_name: str
    read_word_rows: Callable[[HubFile, Path], dict[str, int]]

    def iter_batches(
        self, progress: ProgressCallback, cache_directory: Path
    ) -> Generator[VectorBatch]:
        """Download the tokenizer's vocabulary and the embedding tensor, and yield one batch."""
        row_by_word = self.read_word_rows(self.weights, cache_directory)
        rows = list(row_by_word.values())
        tensor = self._read_tensor(progress, cache_directory)
        yield VectorBatch(list(row_by_word), tensor[rows], rows)

    def _read_tensor(self, progress: ProgressCallback, cache_directory: Path) -> Float32Array:
        # A safetensors file is a length, a JSON index of that length, and the tensors' bytes.
        with self.weights.open_stream(cache_directory) as file:
            index_size = int.from_bytes(file.read(8), "little")
            entry = json.loads(file.read(index_size))[self.tensor_name]
            file.seek(8 + index_size + entry["data_offsets"][0])
            tensor = np.empty(entry["shape"], np.float32)
            byte_count = 0
            for part in np.array_split(tensor, 50):
                byte_count += file.readinto(part.data)
                progress(f"Downloading {self.weights.repository}", byte_count, tensor.nbytes)
        if byte_count != tensor.nbytes:
            raise VectorFormatError("the download is incomplete. Try again.")
        return tensor


def _read_wordpiece_words(weights: HubFile, cache_directory: Path) -> dict[str, int]:
    with weights._replace(name="vocab.txt").open_stream(cache_directory) as file:
        tokens = file.read().decode().split("\n")
    return {token: row for row, token in enumerate(tokens) if _is_word(token)}


def _read_byte_pair_words(weights: HubFile, cache_directory: Path) -> dict[str, int]:
    """Map each lower-case word to the row of its most frequent casing. Ġ marks a word start."""
    with weights._replace(name="vocab.json").open_stream(cache_directory) as file:
        tokens: dict[str, int] = json.load(file)
    rows: dict[str, int] = {}
    for token in sorted(tokens, key=tokens.__getitem__):
        if token.startswith("Ġ") and _is_word(token[1:]):
            rows.setdefault(token[1:].lower(), tokens[token])
    return rows


def _is_word(token: str) -> bool:
    return token.isascii() and token.isalpha()


_GLOVE_ARCHIVE = HubFile(
    "stanfordnlp/glove", "1db2080b2d94def6e5b0386a523102f9d8849e9d", "glove.6B.zip"
)
CATALOGUE: dict[str, ZipMemberSource | InputEmbeddingsSource] = {
    **{
        f"glove-{dimensions}": ZipMemberSource(
            "GloVe 6B (Wikipedia and news)", _GLOVE_ARCHIVE, f"glove.6B.{dimensions}d.txt"
        )
        for dimensions in (50, 100, 200, 300)
    },
    "minilm": InputEmbeddingsSource(
        "all-MiniLM-L6-v2's input embeddings",
        HubFile(
            "sentence-transformers/all-MiniLM-L6-v2",
            "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
            "model.safetensors",
        ),
        "embeddings.word_embeddings.weight",
        _read_wordpiece_words,
    ),
    "gpt2": InputEmbeddingsSource(
        "GPT-2's input embeddings",
        HubFile(
            "openai-community/gpt2", "607a30d783dfa663caf39e06633721c8d4cfcd7e", "model.safetensors"
        ),
        "wte.weight",
        _read_byte_pair_words,
    ),
}


def install_model(
    store: ModelStore,
    name: str,
    progress: ProgressCallback = ignore_progress,
    *,
    limit: int | None = None,
) -> ImportReport:
    """Download and install the catalogue model `name`, or its first `limit` words."""
    name = name.strip().lower()
    entry = CATALOGUE.get(name)
    if entry is None:
        raise NotFoundError(
            f'There is no model "{name[:60]}" to download. '
            f"Choose from {', '.join(CATALOGUE)}, or {IMPORT_FILE_MESSAGE}."
        )
    try:
        with _use_download_cache(store, name) as cache_directory:
            batches = entry.iter_batches(progress, cache_directory)
            report = store.save_model(name, batches, entry.source, limit=limit)
    except DownloadError as error:
        raise DownloadError(
            f"{error} Check the network and try again, or {IMPORT_FILE_MESSAGE}."
        ) from error
    if name == DEFAULT_MODEL:
        (store.directory / PENDING_MARKER).unlink(missing_ok=True)
    return report


@contextmanager
def _use_download_cache(store: ModelStore, name: str) -> Iterator[Path]:
    """Yield the block cache of model `name`. It is kept only if the download can be resumed."""
    cache_directory = _get_cache_directory(store, name)
    try:
        yield cache_directory
    except (Mistake, ValueError) as error:
        is_resumable = type(error) is DownloadError  # not its subclass CorruptDownloadError
        if not is_resumable:
            shutil.rmtree(cache_directory, ignore_errors=True)
        raise
    shutil.rmtree(cache_directory, ignore_errors=True)


def ensure_default_model(
    store: ModelStore, notify: Callable[[str], None], progress: ProgressCallback = ignore_progress
) -> str:
    """Return the name of the oldest public model, after installing one if there is none."""
    if not store.list_models():
        with suppress(ModelAlreadyInstalledError):  # a concurrent process installed it first
            notify(
                f"Installing {DEFAULT_MODEL}, a download of about 130 MB that happens only once."
            )
            try:
                install_model(store, DEFAULT_MODEL, progress)
            except DownloadError as error:
                notify(
                    f"{error.__cause__} Trying the smaller {FALLBACK_MODEL} instead. "
                    "The bot retries GloVe in the background at each start; "
                    f"`vectutor models add {DEFAULT_MODEL}` retries it now."
                )
                (store.directory / PENDING_MARKER).touch()
                install_model(store, FALLBACK_MODEL, progress)
    return store.list_models()[0].name


def retry_default_install(store: ModelStore) -> None:
    """Install `DEFAULT_MODEL` if an earlier start fell back. Failures are only logged."""
    from filelock import FileLock, Timeout

    marker = store.directory / PENDING_MARKER
    entry = CATALOGUE[DEFAULT_MODEL]
    if not marker.exists() or not isinstance(entry, ZipMemberSource):
        return
    try:
        with suppress(Timeout), FileLock(store.directory / ".retry.lock", blocking=False):
            if DEFAULT_MODEL in (model.name for model in store.list_models()):
                marker.unlink(missing_ok=True)
                return
            # Download first: `install_model` holds the store's lock, which blocks other imports.
            cache_directory = _get_cache_directory(store, DEFAULT_MODEL)
            try:
                entry.download_blocks(cache_directory)
            except CorruptDownloadError:
                shutil.rmtree(cache_directory, ignore_errors=True)
                raise
            install_model(store, DEFAULT_MODEL)
            logger.warning(
                "Installed %s. Existing classes keep their model until /class model changes it.",
                DEFAULT_MODEL,
            )
    except (Mistake, OSError) as error:
        logger.warning("%s is not installed yet; the next start retries. %s", DEFAULT_MODEL, error)


def _get_cache_directory(store: ModelStore, name: str) -> Path:
    return store.directory / ".downloads" / name
