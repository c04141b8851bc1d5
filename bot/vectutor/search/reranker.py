"""The cross-encoder, which reads a question and a text together."""

import re
from functools import lru_cache
from pathlib import Path

from vectutor.search.transformer import Transformer

RERANKER_NAME = "ms-marco-MiniLM-L6-v2"
MAX_QUESTION_TOKENS = 64
MAX_TEXT_TOKENS = 160
MAX_CACHED_LOGITS = 4096

LETTER_RUN_PATTERN = re.compile(r"[^\W\d_]+")
# Only words that are rare in other languages, so not "a", "in", "is", "me", "no" or "was".
ENGLISH_FUNCTION_WORDS = frozenset(
    LETTER_RUN_PATTERN.findall("""
    about and any are be by can could did does from have how if it many much not our should that
    the their there they this what when where which who why with would you your
    """)
)
MIN_FUNCTION_WORD_SHARE = 0.08
MIN_WHOLE_WORD_SHARE = 0.75


class Reranker(Transformer):
    """The English cross-encoder installed in `directory`. Thread-safe."""

    def __init__(self, directory: Path) -> None:
        super().__init__(directory)
        # The buttons under a reply repeat its search.
        self.compute_logit = lru_cache(MAX_CACHED_LOGITS)(self._compute_logit)

    def supports_language(self, text: str) -> bool:
        """Return whether `text` has English function words, or mostly words of the vocabulary."""
        words = LETTER_RUN_PATTERN.findall(text.lower())
        function_word_count = sum(word in ENGLISH_FUNCTION_WORDS for word in words)
        whole_word_count = sum(
            word.isascii() and self._tokenizer.token_to_id(word) is not None for word in words
        )
        return function_word_count >= MIN_FUNCTION_WORD_SHARE * len(
            words
        ) or whole_word_count >= MIN_WHOLE_WORD_SHARE * len(words)

    def _compute_logit(self, question: str, text: str) -> float:
        """Return how well `text` answers `question`, from about -11 to 11."""
        start_id, *question_ids, end_id = self._get_token_ids(question)
        first_segment = [start_id, *question_ids[:MAX_QUESTION_TOKENS], end_id]
        second_segment = [*self._get_token_ids(text)[1:-1][:MAX_TEXT_TOKENS], end_id]
        return float(self._run_model(first_segment + second_segment, len(first_segment)).item())
