"""Finds the header row of a table, and the named columns in it."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from vectutor.errors import InvalidOptionError
from vectutor.formats.grids import format_column_letter

NO_COLUMN = "none"

ColumnPatterns = Mapping[str, str]
"""For each column name, a regular expression for its title after `normalize_column_title`."""


def normalize_column_title(title: str) -> str:
    """Reduce `title` to case-folded words: `SIS_User #:` becomes `sis user number`."""
    title = re.sub(r"(?<=\w) ?#[ :.]*$", " number", unicodedata.normalize("NFC", title))
    return " ".join(re.findall(r"[^\W_]+", title.casefold()))


@dataclass(frozen=True)
class HeaderMatcher:
    """Matches titles to `patterns`, except in the columns that staff chose."""

    patterns: ColumnPatterns
    required_columns: Collection[str]
    choices: Mapping[str, str]
    """For each column name, a title, a column letter or `NO_COLUMN`."""

    @classmethod
    def from_choices_text(
        cls, patterns: ColumnPatterns, required_columns: Collection[str], text: str
    ) -> Self:
        """Parse `text` such as `name=B, student id=Matrikel`."""
        choices = {}
        for item in filter(str.strip, re.split(r"[,;\n](?=[^,;\n]*=)", text)):
            key, _, reference = item.partition("=")
            column = _find_column_name(patterns, normalize_column_title(key))
            if not column or not reference.strip():
                raise InvalidOptionError(
                    f"“{item.strip()}” is not a column choice. Write a field, =, and a column's "
                    f"letter or title, such as {next(iter(patterns))}=B. "
                    f"The fields are {', '.join(patterns).replace('_', ' ')}."
                )
            choices[column] = normalize_column_title(reference)
        return cls(patterns, required_columns, choices)

    def match_row(self, cells: Sequence[str]) -> dict[str, list[int]]:
        """Return the candidate indices of each column, or {} if `cells` cannot be the header."""
        titles = [normalize_column_title(cell) for cell in cells]
        matches: dict[str, list[int]] = {}
        for column, reference in self.choices.items():
            if reference == NO_COLUMN:
                continue
            letters = [format_column_letter(index).lower() for index in range(len(titles))]
            labels = titles if reference in titles else letters
            if reference not in labels:
                return {}
            matches[column] = [labels.index(reference)]
        chosen_indices = {indices[0] for indices in matches.values()}
        for index, title in enumerate(titles):
            columns = [
                column
                for column, pattern in self.patterns.items()
                if column not in self.choices and re.fullmatch(pattern, title)
            ]
            if columns and index not in chosen_indices:
                column = next((name for name in columns if name not in matches), columns[0])
                matches.setdefault(column, []).append(index)
        return matches if all(column in matches for column in self.required_columns) else {}


def _find_column_name(patterns: ColumnPatterns, title: str) -> str | None:
    if (name := title.replace(" ", "_")) in patterns:
        return name
    return next((name for name, pattern in patterns.items() if re.fullmatch(pattern, title)), None)
