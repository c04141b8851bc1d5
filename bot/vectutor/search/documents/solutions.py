"""The markers with which Otter and nbgrader delimit solutions and tests."""

import re
from collections.abc import Sequence
from dataclasses import replace

from vectutor.search.documents.contents import DocumentContents, format_numbered_items
from vectutor.search.passages import Passage

_REGION = r"(?:SOLUTION|HIDDEN TESTS?|TESTS?|IGNORE|MARK SCHEME)\b"
_PREFIX = r"(?:^|#|%|//|<!--|===)[ \t]*"
REGION_MARKER_PATTERN = re.compile(
    # A comment may be in any case; a bare line must be in capitals.
    rf"(?:{_PREFIX}(?P<edge>BEGIN|START|END) {_REGION}(?! CONFIG)"
    rf"|(?i:(?:#|<!--)[ \t]*(?P<comment_edge>begin|start|end) (?:solution|hidden tests?)\W*$))",
    re.MULTILINE,
)
LINE_MARKER_PATTERN = re.compile(r"(?<=\S)[ \t]+#+ ?SOLUTION\b|^[ \t]*\*\*SOLUTION\b", re.MULTILINE)
CELL_MARKER_PATTERN = re.compile(
    r"# ?SOLUTION\b|\A\s*(?:#+ ?(?:HIDDEN|IGNORE|TEST$)\b|(?i:## ?(?:hidden test|test|ignore) ?##)"
    r"|(?i:# ?(?:@title|to_remove) +(?:solution|answer|explanation)))"  # Colab
    r"|\A\s*(?i:\*\*solution:?\*\*)",
    re.MULTILINE,
)
SOLUTION_LABEL_PATTERN = re.compile(
    r"^(?:#+ ?)?(?:(?:model|sample) )?(?:solutions?|answers?|answer key)(?: \d+)? ?(?::|$)",
    re.IGNORECASE | re.MULTILINE,
)
UNCLOSED_REGION_WARNING = (
    "A BEGIN SOLUTION or BEGIN TESTS marker has no END, so everything after it was left out."
)


class SolutionFilter:
    """Tracks the marked regions across the consecutive lines or cells of one document."""

    def __init__(self) -> None:
        self._depth = 0

    @property
    def warnings(self) -> list[str]:
        """A warning if the text so far ends inside a region."""
        return [UNCLOSED_REGION_WARNING] if self._depth else []

    def should_hide(self, text: str) -> bool:
        """Consume the next `text`, and return whether it holds a marker or lies in a region."""
        is_hidden = self._depth > 0 or bool(LINE_MARKER_PATTERN.search(text))
        for marker in REGION_MARKER_PATTERN.finditer(text):
            is_start = (marker["edge"] or marker["comment_edge"]).upper() != "END"
            self._depth = self._depth + 1 if is_start else max(0, self._depth - 1)
            is_hidden = True
        return is_hidden


def remove_solution_lines(text: str) -> tuple[str, list[str]]:
    """Return `text` with its marked lines blank, and warnings that name those lines."""
    solution_filter = SolutionFilter()
    lines = text.split("\n")
    line_numbers = []
    for index, line in enumerate(lines):
        if solution_filter.should_hide(line) and line.strip():
            lines[index] = ""
            line_numbers.append(index + 1)
    warning = f"Left out solution or test {format_numbered_items('line', line_numbers)}."
    return "\n".join(lines), [warning, *solution_filter.warnings] if line_numbers else []


def remove_solution_paragraphs(contents: DocumentContents) -> DocumentContents:
    """Return `contents` without marked lines, for a format that has no line numbers to cite."""
    solution_filter = SolutionFilter()
    sections = []
    for section in contents.sections:
        lines = [line for line in section.text.split("\n") if not solution_filter.should_hide(line)]
        if lines:
            sections.append(replace(section, text="\n".join(lines)))
    if sections == contents.sections:
        return contents
    warnings = [*contents.warnings, "Marked solutions were left out.", *solution_filter.warnings]
    return replace(contents, sections=sections, warnings=warnings)


def describe_unmarked_solutions(passages: Sequence[Passage]) -> list[str]:
    """Warn of the first passage that has a label such as `Solution:` but no marker."""
    for passage in passages:
        if label := SOLUTION_LABEL_PATTERN.search(passage.text):
            return [
                f"Students can find the text after “{label[0]}” ({passage.location}). "
                "If it is private, delete it from the file and add the file again."
            ]
    return []
