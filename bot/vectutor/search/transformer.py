"""An installed ONNX transformer and its tokenizer, shared by the encoders and the reranker."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from vectutor.formats.text import remove_accents
from vectutor.vectors.arrays import Float32Array

MODEL_FILE = "model.onnx"
TOKENIZER_FILE = "tokenizer.json"
SPACED_WORD_PATTERN = re.compile(r" ?\S+")
SUBWORD_MARKER_PATTERN = re.compile(r"^(?:##(?=.)|▁|Ġ)")


class Token(NamedTuple):
    """A subword token, and the characters of the input that it stands for."""

    id: int
    text: str
    """As the vocabulary spells it, such as `##ness`."""
    start: int
    end: int


class Transformer:
    """The model and tokenizer in `directory`. Thread-safe."""

    def __init__(self, directory: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self.directory = directory
        self.name = directory.name
        tokenizer = Tokenizer.from_file(directory / TOKENIZER_FILE)
        tokenizer.padding = None
        tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # runs on the caller's thread, so no worker busy-waits
        options.enable_cpu_mem_arena = False
        options.enable_mem_pattern = False
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(
            directory / MODEL_FILE, options, providers=["CPUExecutionProvider"]
        )
        self._input_names = [model_input.name for model_input in self._session.get_inputs()]

    def tokenize_text(self, text: str) -> list[Token]:
        """Return the subword tokens of `text`, without the start and end tokens."""
        return [
            token
            for word in SPACED_WORD_PATTERN.finditer(text)
            for token in self._iter_word_tokens(word)
        ]

    def find_unknown_tokens(self, text: str) -> list[str]:
        """Return the distinct parts of `text` that become the tokenizer's unknown token."""
        tokens = (token for token in self.tokenize_text(text) if token.text in ("[UNK]", "<unk>"))
        return list(dict.fromkeys(text[token.start : token.end] for token in tokens))

    def _get_token_ids(self, text: str) -> list[int]:
        """Return the ids of `text`, between those of the start and end tokens."""
        valid_text = text.encode(errors="replace").decode()  # replaces lone surrogates
        return list(self._tokenizer.encode(valid_text, encode_special_tokens=True).ids)

    def _run_model(self, token_ids: Sequence[int], first_segment_length: int) -> Float32Array:
        """Return the model's first output for one sequence."""
        input_ids = np.array([token_ids], np.int64)
        token_type_ids = np.ones_like(input_ids)
        token_type_ids[0, :first_segment_length] = 0
        inputs: dict[str, Any] = {
            "input_ids": input_ids,
            "attention_mask": np.ones_like(input_ids),
            "token_type_ids": token_type_ids,
        }
        outputs = self._session.run(None, {name: inputs[name] for name in self._input_names})
        output: Float32Array = outputs[0][0]
        return output

    def _iter_word_tokens(self, word: re.Match[str]) -> Iterator[Token]:
        """Locate each token in the folded `word`, because the tokenizer reports no offsets.

        A token that is not found, such as the unknown token, spans the gap between its neighbours.
        """
        parts = [_fold_characters(character).strip() for character in word[0]]
        offsets = [index for index, part in enumerate(parts, word.start()) for _ in part]
        offsets.append(word.end())
        folded_word = "".join(parts)
        token_ids = self._get_token_ids(word[0])[1:-1]
        texts = [self._tokenizer.id_to_token(token_id) or "" for token_id in token_ids]
        pieces = [_fold_characters(SUBWORD_MARKER_PATTERN.sub("", text)) for text in texts]
        start = 0
        for index, (token_id, text, piece) in enumerate(zip(token_ids, texts, pieces, strict=True)):
            if (match_start := folded_word.find(piece, start)) >= 0:
                start, end = match_start, match_start + len(piece)
            else:
                later_starts = (folded_word.find(later, start + 1) for later in pieces[index + 1 :])
                end = next((later for later in later_starts if later >= 0), len(folded_word))
            yield Token(token_id, text, offsets[start], offsets[end])
            start = end


def _fold_characters(text: str) -> str:
    return remove_accents(text).casefold()
