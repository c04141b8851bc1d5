"""The settings that sentence-transformers saves beside a model, in its old and current layouts."""

import json
import re
from collections.abc import Callable, Container
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vectutor.errors import FileFormatError
from vectutor.search.encoders import POOLING_FUNCTIONS, EncoderMetadata

DEFAULT_MAX_TOKENS = 256
MAX_TOKENS = 512
SUPPORTED_MODULES = ("Transformer", "Pooling", "Normalize")
POOLING_ALIASES = {
    "cls_token": "cls",
    "max_tokens": "max",
    "mean_tokens": "mean",
    "mean_sqrt_len_tokens": "mean",  # differs only in length, which normalization removes
}
# These families state their prefixes only in their model cards.
PROMPTS_BY_NAME_PATTERN = {
    r"\be5-(small|base|large)": {"query": "query: ", "document": "passage: "},
    r"\bbge-(small|base|large)-en": {
        "query": "Represent this sentence for searching relevant passages: "
    },
}


@dataclass(frozen=True)
class ModelSource:
    """The files of a local or remote model."""

    label: str
    file_names: Container[str]
    fetch_file: Callable[[str], Path]

    def read_config(self, file_name: str, default: Any) -> Any:
        """Parse the JSON file `file_name`, or return `default` if the model has none."""
        if file_name not in self.file_names:
            return default
        return json.loads(self.fetch_file(file_name).read_bytes())


def read_encoder_metadata(source: ModelSource) -> EncoderMetadata:
    """Return the settings of `source`, or raise `FileFormatError` if one is not supported."""
    library_config = source.read_config("config_sentence_transformers.json", {})
    transformer_config = source.read_config("sentence_bert_config.json", {})
    model_config = source.read_config("config.json", {})
    module_paths = {
        module["type"].rpartition(".")[2]: module.get("path")
        for module in source.read_config("modules.json", [])
    }
    pooling_path = module_paths.get("Pooling") or "1_Pooling"
    pooling_config = source.read_config(f"{pooling_path}/config.json", {})
    pooling = _read_pooling_mode(pooling_config)
    query_prefix, passage_prefix = _read_prefixes(source.label, library_config)

    model_type = library_config.get("model_type", "SentenceTransformer")
    unsupported_features = {
        **{f"a {name} layer": name not in SUPPORTED_MODULES for name in module_paths},
        f"the model type {model_type}": model_type != "SentenceTransformer",
        "a classification head": not module_paths
        and "ForSequenceClassification" in str(model_config.get("architectures")),
        f"{pooling} pooling": pooling not in POOLING_FUNCTIONS,
        "include_prompt=false": bool(query_prefix or passage_prefix)
        and not pooling_config.get("include_prompt", True),
        "truncate_dim": bool(library_config.get("truncate_dim")),
    }
    for feature, is_used in unsupported_features.items():
        if is_used:
            raise FileFormatError(
                f"{source.label} uses {feature}, which is not supported. Choose a "
                "sentence-transformers model with mean, cls or max pooling."
            )
    max_tokens = (
        transformer_config.get("max_seq_length")
        or source.read_config("tokenizer_config.json", {}).get("model_max_length")
        or DEFAULT_MAX_TOKENS
    )
    position_count = model_config.get("max_position_embeddings", MAX_TOKENS)
    return EncoderMetadata(
        source=source.label,
        fingerprint="",
        max_tokens=int(min(max_tokens, position_count, MAX_TOKENS)),
        pooling=pooling,
        query_prefix=query_prefix,
        passage_prefix=passage_prefix,
        lowercases_input=bool(transformer_config.get("do_lower_case")),
    )


def _read_pooling_mode(config: dict[str, Any]) -> str:
    """Return the pooling modes of `config`, joined by `+` if their outputs are concatenated."""
    modes = config.get("pooling_mode") or [
        key.removeprefix("pooling_mode_")
        for key, is_enabled in config.items()
        if key.startswith("pooling_mode_") and is_enabled
    ]
    modes = [modes] if isinstance(modes, str) else modes
    return "+".join(POOLING_ALIASES.get(mode, mode) for mode in modes) or "mean"


def _read_prefixes(label: str, config: dict[str, Any]) -> tuple[str, str]:
    """Return the query prefix and the passage prefix."""
    prompts = {name: text for name, text in (config.get("prompts") or {}).items() if text}
    for pattern, known_prompts in PROMPTS_BY_NAME_PATTERN.items():
        if not prompts and re.search(pattern, label, re.IGNORECASE):
            prompts = known_prompts
    default_prompt = prompts.get(config.get("default_prompt_name"), "")
    passage_prompts = (prompts.get(name) for name in ("document", "passage", "corpus"))
    return prompts.get("query", default_prompt), next(filter(None, passage_prompts), default_prompt)
