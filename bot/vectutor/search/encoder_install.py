"""Atomic installation of an encoder or the reranker from the Hugging Face Hub or a directory."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from vectutor.errors import FileFormatError, Mistake, UnavailableError
from vectutor.progress import ProgressCallback
from vectutor.search.encoder_config import ModelSource, read_encoder_metadata
from vectutor.search.encoders import DEFAULT_ENCODER, Encoder, EncoderMetadata
from vectutor.search.reranker import RERANKER_NAME, Reranker
from vectutor.search.transformer import MODEL_FILE, TOKENIZER_FILE

DEFAULT_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
RERANKER_REPOSITORY = f"cross-encoder/{RERANKER_NAME}"
RERANKER_REVISION = "233902d25c440f23af6f7d6e94d2946bac0bee0a"
QUANTIZED_MODEL_FILE = "onnx/model_quantized.onnx"
STAGING_PREFIX = ".new-"

# Some encoders give every pair of texts a high cosine. These sentences measure that baseline.
UNRELATED_SENTENCES = [
    "Simmer the onions in butter until they are soft.",
    "The goalkeeper saved a penalty in the last minute.",
    "How do I renew my passport?",
    "Glaciers carved these valleys during the last ice age.",
    "The compiler reports a missing semicolon.",
    "Who composed this string quartet?",
    "Interest rates rose for the third month running.",
    "Antibiotics do not work against viruses.",
]
MIN_SIGNIFICANT_COSINE = 0.1
"""With so few sentences, a baseline up to this value is indistinguishable from 0."""


def install_encoder(location: str, encoders_directory: Path, progress: ProgressCallback) -> str:
    """Install the encoder at `location`, a directory or Hub repository, and return its name."""
    name = _choose_encoder_name(Path(location).expanduser(), encoders_directory)
    _install_model(location, encoders_directory / name, _build_encoder_directory, progress)
    return name


def install_reranker(location: str, encoders_directory: Path, progress: ProgressCallback) -> None:
    """Install the reranker from `location`, which is its name or a directory of its files."""
    target_directory = encoders_directory / RERANKER_NAME
    _install_model(location, target_directory, _build_reranker_directory, progress)


def _install_model(
    location: str,
    target_directory: Path,
    build_directory: Callable[[ModelSource, Path], None],
    progress: ProgressCallback,
) -> None:
    path = Path(location).expanduser()
    task = f"Installing the search model {target_directory.name}"
    try:
        progress(task, 0, 1)
        source = _open_directory_source(path) if path.is_dir() else _open_hub_source(location)
        target_directory.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target_directory.parent / ".lock"):
            _install_atomically(target_directory, partial(build_directory, source))
        progress(task, 1, 1)
    except Mistake:
        raise
    except Exception as error:  # the Hub, the disk, the tokenizer and the runtime can each fail
        cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        remedy = (
            "Check that its files are complete, and that the disk has room."
            if path.is_dir()
            else f"Check the name and the network, then run `vectutor encoders add {location}`; "
            "or give that command a directory that contains the model's files."
        )
        raise UnavailableError(
            f"The search model {location} could not be installed ({cause}). {remedy}"
        ) from error


def _choose_encoder_name(path: Path, encoders_directory: Path) -> str:
    """Return the last component of `path`, in the case of a known encoder of the same name."""
    name = path.resolve().name.lstrip(".")
    for known_name in [DEFAULT_ENCODER, *(entry.name for entry in encoders_directory.glob("*"))]:
        if known_name.lower() == name.lower():
            return known_name
    return name


def _open_directory_source(directory: Path) -> ModelSource:
    file_names = {path.relative_to(directory).as_posix() for path in directory.rglob("*")}
    return ModelSource(directory.resolve().name, file_names, directory.joinpath)


def _open_hub_source(repository: str) -> ModelSource:
    from huggingface_hub import hf_hub_download, model_info

    revision: str | None
    # The defaults' file names are known, so the Hub's local cache is sufficient.
    if repository.lower() in (DEFAULT_ENCODER.lower(), DEFAULT_REPOSITORY.lower()):
        repository = DEFAULT_REPOSITORY
        revision = DEFAULT_REVISION
        file_names = {QUANTIZED_MODEL_FILE, TOKENIZER_FILE}
    elif repository.lower() in (RERANKER_NAME.lower(), RERANKER_REPOSITORY.lower()):
        repository = RERANKER_REPOSITORY
        revision = RERANKER_REVISION
        file_names = {"config.json", "model.safetensors", TOKENIZER_FILE}
    else:
        repository = repository if "/" in repository else f"sentence-transformers/{repository}"
        info = model_info(repository, timeout=30)
        revision = info.sha
        file_names = {file.rfilename for file in info.siblings or []}

    def download_file(file_name: str) -> Path:
        return Path(hf_hub_download(repository, file_name, revision=revision))

    return ModelSource(repository, file_names, download_file)


def _install_atomically(target_directory: Path, write_files: Callable[[Path], None]) -> None:
    parent_directory = target_directory.parent
    for abandoned_directory in parent_directory.glob(f"{STAGING_PREFIX}*"):
        shutil.rmtree(abandoned_directory)
    with tempfile.TemporaryDirectory(prefix=STAGING_PREFIX, dir=parent_directory) as staging_path:
        build_directory = Path(staging_path, "build")
        build_directory.mkdir()
        write_files(build_directory)
        if target_directory.exists():
            target_directory.rename(Path(staging_path, "previous"))
        build_directory.rename(target_directory)


def _build_reranker_directory(source: ModelSource, directory: Path) -> None:
    from vectutor.search.bert import convert_bert_to_onnx

    shutil.copyfile(source.fetch_file(TOKENIZER_FILE), directory / TOKENIZER_FILE)
    config = source.read_config("config.json", {})
    weights_path = source.fetch_file("model.safetensors")
    convert_bert_to_onnx(config, weights_path, directory / MODEL_FILE, is_classifier=True)
    Reranker(directory).compute_logit(*UNRELATED_SENTENCES[:2])  # raises if the model cannot run


def _build_encoder_directory(source: ModelSource, directory: Path) -> None:
    if TOKENIZER_FILE not in source.file_names:
        raise FileFormatError(
            f"{source.label} has no {TOKENIZER_FILE}. Choose a sentence-transformers model."
        )
    metadata = read_encoder_metadata(source)
    shutil.copyfile(source.fetch_file(TOKENIZER_FILE), directory / TOKENIZER_FILE)
    _write_onnx_model(source, directory / MODEL_FILE)
    fingerprint = _compute_fingerprint(directory / MODEL_FILE, metadata)
    replace(metadata, fingerprint=fingerprint).write_json(directory)
    _measure_encoder(Encoder(directory)).write_json(directory)


def _compute_fingerprint(model_path: Path, metadata: EncoderMetadata) -> str:
    """Hash the model and each setting that changes a passage's vector from the default."""
    with model_path.open("rb") as model_file:
        digest = hashlib.file_digest(model_file, "sha256")
    digest.update(f"{metadata.pooling.replace('mean', '')}{metadata.passage_prefix}".encode())
    digest.update(b"lowercase" if metadata.lowercases_input else b"")
    return digest.hexdigest()[:16]


def _measure_encoder(encoder: Encoder) -> EncoderMetadata:
    """Return the metadata of `encoder` with its measured dimensions and baseline cosine."""
    vectors = encoder.encode_passages(UNRELATED_SENTENCES)
    cosines = np.stack([vectors @ encoder.encode_query(text) for text in UNRELATED_SENTENCES])
    mean_cosine = float(cosines[np.triu_indices(len(vectors), 1)].mean())
    unrelated_cosine = round(mean_cosine, 2) if mean_cosine > MIN_SIGNIFICANT_COSINE else 0.0
    return replace(encoder.metadata, dimensions=vectors.shape[1], unrelated_cosine=unrelated_cosine)


def _write_onnx_model(source: ModelSource, output_path: Path) -> None:
    """Write the fastest available form: 8-bit ONNX, a quantized BERT, or full-precision ONNX."""
    if QUANTIZED_MODEL_FILE in source.file_names:
        shutil.copyfile(source.fetch_file(QUANTIZED_MODEL_FILE), output_path)
        return
    config = source.read_config("config.json", {})
    if "model.safetensors" in source.file_names and _is_standard_bert(config):
        from vectutor.search.bert import convert_bert_to_onnx

        convert_bert_to_onnx(config, source.fetch_file("model.safetensors"), output_path)
        return
    for file_name in ("onnx/model.onnx", "model.onnx"):
        if file_name in source.file_names:
            shutil.copyfile(source.fetch_file(file_name), output_path)
            return
    raise FileFormatError(
        f"{source.label} has no ONNX file and is not a BERT in model.safetensors. Export it with "
        "`optimum-cli export onnx`, then add that command's output directory."
    )


def _is_standard_bert(config: dict[str, Any]) -> bool:
    return (
        config.get("model_type") == "bert"
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
    )
