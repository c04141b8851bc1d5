"""Benchmark data: the standard sets, the small bundled set, and uploaded analogy files."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

import vectutor_data
from vectutor.errors import FileFormatError, LimitExceededError
from vectutor.formats.sheets import (
    DELIMITERS,
    MAX_HEADER_ROW,
    Sheet,
    clean_cell_text,
    normalize_column_title,
    read_sheets,
)
from vectutor.formats.text import decode_text, list_encoding_notices
from vectutor.vectors.arrays import BoolArray

MAX_FILE_BYTES = 2 * 2**20
MAX_QUESTIONS = 25_000
MAX_DISTINCT_WORDS = 3_000
MAX_CATEGORIES = 40
MAX_LINE_LENGTH = 500
DEFAULT_CATEGORY = "questions"
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf")  # .xlsx and .xls
WORD_COLUMNS = "abcd"
COLUMN_PATTERNS = {
    "a": "a|word ?(1|a)",
    "b": "b|word ?(2|b)",
    "c": "c|word ?(3|c)",
    "d": "d|word ?(4|d)|(expected |correct )?answer|expected|target|gold|solution",
    "category": "category|section|relation|type",
}
FORMAT_HELP_MESSAGE = (
    "Write four words a line, as in “man king woman queen”, or a table with the columns a, b, c "
    "and d. A line that starts with : names a category, and one that starts with # is skipped."
)
STANDARD_FILES = {
    "google": "questions-words.txt",
    "wordsim": "wordsim353.tsv",
    "simlex": "simlex999.txt",
}


class AnalogyQuestion(NamedTuple):
    """A category and the four words of a : b :: c : d."""

    category: str
    words: Sequence[str]


class RatedPair(NamedTuple):
    """Two words and their human similarity rating."""

    first: str
    second: str
    rating: float


class AnalogySet:
    """Questions stored as indices into the distinct `words` and `categories`."""

    def __init__(self, questions: Iterable[AnalogyQuestion], notices: Sequence[str] = ()) -> None:
        self.notices = notices
        """What was read from an uploaded file, and what was left out."""
        index_by_word: dict[str, int] = {}
        index_by_category: dict[str, int] = {}
        word_indices = []
        category_indices = []
        for category, words in questions:
            category_indices.append(index_by_category.setdefault(category, len(index_by_category)))
            word_indices.append(
                [index_by_word.setdefault(word, len(index_by_word)) for word in words]
            )
        self.words = list(index_by_word)
        self.categories = list(index_by_category)
        self.word_indices = np.array(word_indices)
        self.category_indices = np.array(category_indices)

    def __len__(self) -> int:
        return len(self.word_indices)

    def __getitem__(self, question_index: int) -> list[str]:
        return [self.words[index] for index in self.word_indices[question_index]]

    def build_category_masks(self) -> dict[str, BoolArray]:
        """Map each category to a mask of its questions."""
        return {name: self.category_indices == index for index, name in enumerate(self.categories)}

    def build_kind_masks(self) -> dict[str, BoolArray]:
        """Return masks of the semantic and syntactic questions, or {} unless both kinds occur.

        A syntactic category's name starts with "gram", as in the Google set.
        """
        is_syntactic_category = np.array([name.startswith("gram") for name in self.categories])
        is_syntactic = is_syntactic_category[self.category_indices]
        if is_syntactic.all() or not is_syntactic.any():
            return {}
        return {"semantic": ~is_syntactic, "syntactic": is_syntactic}


@cache
def load_small_set() -> AnalogySet:
    """Load the bundled set, which has a question for each two pairs of a category."""
    return AnalogySet(
        AnalogyQuestion(category, f"{first_pair}:{second_pair}".split(":"))
        for category, pairs in vectutor_data.load_toml("words/analogies").items()
        for first_pair, second_pair in permutations(pairs.split(), 2)
    )


@cache
def load_google_set() -> AnalogySet:
    """Load the Google analogy set."""
    return AnalogySet(_parse_lines("The Google set", _read_standard_set_lines("google")))


def load_rated_pairs(name: str) -> list[RatedPair]:
    """Load the similarity set `name`: "wordsim" or "simlex"."""
    rows = (line.split("\t") for line in _read_standard_set_lines(name) if not line.startswith("#"))
    return [RatedPair(first, second, float(rating)) for first, second, rating in rows]


def parse_analogy_file(name: str, content: bytes) -> AnalogySet:
    """Parse `content` in the Google set's format, or as a table with a header row."""
    questions = _parse_questions(name, content)
    if not questions:
        raise FileFormatError(f"{name} has no questions in it. {FORMAT_HELP_MESSAGE}")
    for count, limit, noun in [
        (len(questions), MAX_QUESTIONS, "questions"),
        (len(questions.words), MAX_DISTINCT_WORDS, "different words"),
        (len(questions.categories), MAX_CATEGORIES, "categories"),
    ]:
        if count > limit:
            raise LimitExceededError(
                f"{name} has {count:,} {noun}, over the limit of {limit:,}. Split it."
            )
    return questions


def _read_standard_set_lines(name: str) -> list[str]:
    path = vectutor_data.DATA_DIRECTORY / "evaluation" / STANDARD_FILES[name]
    return path.read_text(encoding="utf-8").splitlines()


def _parse_questions(file_name: str, content: bytes) -> AnalogySet:
    if not content.startswith(WORKBOOK_SIGNATURES):
        lines = [clean_cell_text(line) for line in re.split(r"\r\n?|\n", decode_text(content))]
        if not any(map(_is_table_header, lines[:MAX_HEADER_ROW])):
            notices = list_encoding_notices(file_name, content)
            return AnalogySet(_parse_lines(file_name, lines), notices)
    file = read_sheets(file_name, content, COLUMN_PATTERNS, required_columns=WORD_COLUMNS)
    questions = (question for sheet in file.sheets for question in _parse_table(sheet))
    return AnalogySet(questions, file.describe())


def _parse_table(sheet: Sheet) -> Iterator[AnalogyQuestion]:
    for row in sheet.rows:
        for column in WORD_COLUMNS:
            if not row[column]:
                raise FileFormatError(
                    f"{sheet.location}, row {row.number}: column {column} is empty. Fill it in."
                )
        category = row["category"].lower() or DEFAULT_CATEGORY
        yield AnalogyQuestion(category, [row[column] for column in WORD_COLUMNS])


def _parse_lines(file_name: str, lines: Sequence[str]) -> Iterator[AnalogyQuestion]:
    category = DEFAULT_CATEGORY
    has_question = False
    for line_number, line in enumerate(lines, 1):
        text = line.strip(f'{DELIMITERS} "')
        if not text or text.startswith(("#", "sep=")):
            continue
        if text.startswith(":"):
            category = " ".join(text[1:].lower().split()) or DEFAULT_CATEGORY
            continue
        words = _split_four_words(line)
        if words is None:
            raise FileFormatError(
                f"{file_name}, line {line_number}: that is not four words. {FORMAT_HELP_MESSAGE}"
            )
        if has_question or not _has_column_titles(words):
            has_question = True
            yield AnalogyQuestion(category, words)


def _split_four_words(line: str) -> list[str] | None:
    """Split `line` at the first separator that gives four words, or return None."""
    if len(line) > MAX_LINE_LENGTH:
        return None
    for separator in f"{DELIMITERS}:":
        if separator in line:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            words = list(filter(None, map(str.strip, cells)))
            if len(words) == 4:
                return words
    words = line.split()
    return words if len(words) == 4 else None


def _is_table_header(line: str) -> bool:
    return _has_column_titles(re.split(f"[{DELIMITERS}]", line))


def _has_column_titles(cells: list[str]) -> bool:
    titles = [normalize_column_title(cell) for cell in cells]
    match_count = sum(
        any(re.fullmatch(COLUMN_PATTERNS[column], title) for title in titles)
        for column in WORD_COLUMNS
    )
    return match_count >= 3  # a header that lacks one column is still not a question
