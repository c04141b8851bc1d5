"""Conversion of a question's HTML to plain text, with code and tables in ``` fences."""

import re
from typing import TYPE_CHECKING

from vectutor.core.reply import Table
from vectutor.features.questions.readers.parsing import UnsupportedQuestionError
from vectutor.formats.sheets import clean_cell_text

if TYPE_CHECKING:
    from bs4 import Tag

BLOCK_TAGS = ["p", "div", "ul", "ol", "blockquote", "hr", "dt", "dd", *(f"h{n}" for n in "123456")]
MEDIA_TAGS = ["img", "audio", "video", "iframe", "object", "embed", "svg"]
INVISIBLE_TAGS = ["script", "style", "link", "meta"]
HIDDEN_SELECTOR = ", ".join([*INVISIBLE_TAGS, "del", "[hidden]", ".hidden-readable"])
OTHER_TAGS = (
    "a|abbr|b|big|br|caption|center|cite|code|col|colgroup|del|dl|em|figcaption|figure|font|i|ins|"
    "kbd|label|li|mark|math|o:p|pre|samp|section|small|source|span|strike|strong|sub|sup|table|"
    "tbody|td|tfoot|th|thead|tr|tt|u|var"
)
_TAG_NAMES = "|".join([*BLOCK_TAGS, *MEDIA_TAGS, *INVISIBLE_TAGS, OTHER_TAGS])
# Any other "<" is text, such as the tokens <UNK> and <s> or the inequality a<b.
LITERAL_BRACKET_PATTERN = re.compile(
    rf"<(?!!--|/?(?:{_TAG_NAMES})(?:\s*/?>|\s+[\w:-]+\s*=|\s+(?:controls|hidden)))", re.IGNORECASE
)
MARKUP_PATTERN = re.compile(
    rf"</(?:{_TAG_NAMES})>|<(?:br|hr)\s*/?>|<img\s|&(?:[a-z]{{2,6}}|#\d+);", re.IGNORECASE
)
LINE_BREAK = "\ue100"
"""A placeholder that survives the collapsing of whitespace."""
PRESERVED_SPACE = "\ue101"


def convert_html_to_text(html: str) -> str:
    """Return the text that a browser shows. Media and MathML are rejected, not dropped."""
    from bs4 import BeautifulSoup

    if not re.search("[<&]", html):
        return clean_cell_text(" ".join(html.split()))
    source = LITERAL_BRACKET_PATTERN.sub("&lt;", html)
    document = BeautifulSoup(f"<div>{source}</div>", "html.parser")
    hidden_tags = document.find_all(style=re.compile(r"(?i)display\s*:\s*none"))
    for tag in [*hidden_tags, *document.select(HIDDEN_SELECTOR)]:
        tag.extract()
    for equation in document.select("img[data-equation-content]"):  # Canvas's equation editor
        equation.replace_with(f"${equation['data-equation-content']}$")
    if document.find(MEDIA_TAGS):
        raise UnsupportedQuestionError("picture, sound or video")
    if document.find("math"):
        raise UnsupportedQuestionError("MathML")
    for tag in reversed(document.find_all(name=True)):  # Children precede their parents.
        if (text := _convert_tag(tag)) is not None:
            tag.replace_with(text)
    lines = " ".join(document.get_text().split()).split(LINE_BREAK)
    text = "\n".join(filter(None, map(str.strip, lines)))
    return clean_cell_text(re.sub(f"{PRESERVED_SPACE}$", "", text, flags=re.MULTILINE)).replace(
        PRESERVED_SPACE, " "
    )


def _convert_tag(tag: Tag) -> str | None:
    """Return the text that replaces `tag`, or None if its content needs no conversion."""
    match tag.name:
        case "pre":
            return _format_fenced_block(tag.get_text().replace(LINE_BREAK, "\n"))
        case "table":
            return _format_table(tag)
        case "code" | "tt" if not tag.find_parent("pre"):
            return f"`{tag.get_text()}`"
        case "sup" | "sub" if text := tag.get_text().strip():
            operand = text if re.fullmatch(r"[-−]?\w+", text) else f"({text})"
            return ("^" if tag.name == "sup" else "_") + operand
        case "li":
            is_ordered = tag.parent is not None and tag.parent.name == "ol"
            marker = f"{len(tag.find_previous_siblings('li')) + 1}." if is_ordered else "•"
            return f"{LINE_BREAK}{marker} {tag.get_text().strip().strip(LINE_BREAK)}{LINE_BREAK}"
    if tag.name == "br" or tag.name in BLOCK_TAGS:
        return f"{LINE_BREAK}{tag.get_text()}{LINE_BREAK}" if tag.contents else LINE_BREAK
    return None


def _format_table(table: Tag) -> str:
    rows = [
        [" ".join(cell.get_text().replace(LINE_BREAK, " ").split()) for cell in cells]
        for row in table.find_all("tr")
        if (cells := row.find_all(["td", "th"]))
    ]
    column_count = max(map(len, rows), default=0)
    if column_count < 2:  # A layout table
        return LINE_BREAK.join(cell for row in rows for cell in row)
    padded_rows = [row + [""] * (column_count - len(row)) for row in rows]
    caption = table.caption.get_text() if table.caption else ""
    return LINE_BREAK + caption + _format_fenced_block(str(Table((), padded_rows)))


def _format_fenced_block(text: str) -> str:
    lines = text.strip("\n").expandtabs(4).replace("\xa0", " ").splitlines()
    preserved_lines = [(line.rstrip() or " ").replace(" ", PRESERVED_SPACE) for line in lines]
    return LINE_BREAK.join(["", "```", *preserved_lines, "```", ""])
