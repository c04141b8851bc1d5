"""Draws a 16:9 slide whose text is as large as fits. All lengths are in points."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import batched
from typing import TYPE_CHECKING, Any, NamedTuple

from vectutor.core.charts import BLUE, GREY, LIGHT_GREY

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SLIDE_SIZE_INCHES = (12.0, 6.75)
WIDTH, HEIGHT = (72 * inches for inches in SLIDE_SIZE_INCHES)
MARGIN = 22
CONTENT_TOP = 52
CONTENT_WIDTH = WIDTH - 2 * MARGIN
HEADER_FONT_SIZE = 20
FONT_SIZES = (48, 44, 40, 36, 33, 30, 28, 26, 24, 22, *range(20, 0, -1))
MIN_FONT_SIZE_WITH_NOTES = 24
LINE_SPACING = 1.22
HINTING_ALLOWANCE = 1.03
"""Drawn text can be this much wider than measured, because glyphs snap to pixels."""
# These three are multiples of the font size.
PADDING = 0.2
GAP = 0.25
MARKER_WIDTH = 1.3
PROSE_FONT = "DejaVu Sans"
CODE_FONT = "DejaVu Sans Mono"
CORRECT_COLOUR = "#9AD0F0"
BAR_COLOUR = "#C3CAD2"
ROW_COLOUR = "#F3F5F7"


class Paragraph(NamedTuple):
    """Prose, or code that keeps its indentation."""

    text: str
    font: str = PROSE_FONT


class SlideRow(NamedTuple):
    """An option or a typed answer. After the reveal, it has a bar that fills `fraction` of it."""

    marker: str
    paragraph: Paragraph
    value: str = ""
    fraction: float = 0
    is_correct: bool = False


@dataclass(frozen=True)
class Slide:
    """The content of a slide. `notes` are dropped if they would make the text too small."""

    header: str
    paragraphs: Sequence[Paragraph]
    rows: Sequence[SlideRow]
    notes: Sequence[Paragraph] = ()


class TextBox(NamedTuple):
    """Wrapped lines and their position. `row` is None for a paragraph."""

    left: float
    top: float
    width: float
    height: float
    lines: list[str]
    font: str
    row: SlideRow | None


class Layout(NamedTuple):
    """The boxes of a slide at one font size."""

    font_size: int
    boxes: list[TextBox]


def draw_slide(slide: Slide, figure: Figure) -> None:
    """Draw `slide` on `figure`, whose size is `SLIDE_SIZE_INCHES`."""
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(HEIGHT, 0))
    axes.set_axis_off()
    axes.text(MARGIN, CONTENT_TOP / 2, slide.header, size=HEADER_FONT_SIZE, color=GREY, va="center")
    layout = fit_layout(slide)
    for box in layout.boxes:
        _draw_box(axes, box, layout.font_size)


def fit_layout(slide: Slide) -> Layout:
    """Return the layout with the largest font that fits, in one column of rows or else two."""
    for font_size in FONT_SIZES:
        if slide.notes and font_size < MIN_FONT_SIZE_WITH_NOTES:
            return fit_layout(replace(slide, notes=()))
        for column_count in (1, 2):
            boxes = list(_iter_boxes(slide, font_size, column_count))
            fits_height = max(box.top + box.height for box in boxes) <= HEIGHT - MARGIN / 2
            if fits_height and (font_size < MIN_FONT_SIZE_WITH_NOTES or _is_unbroken(slide, boxes)):
                return Layout(font_size, boxes)
    return Layout(font_size, boxes)


def _is_unbroken(slide: Slide, boxes: Sequence[TextBox]) -> bool:
    """Return whether wrapping has split no word and no line of code."""
    paragraphs = [*slide.paragraphs, *(row.paragraph for row in slide.rows), *slide.notes]
    return all(
        box.lines == paragraph.text.splitlines()
        if paragraph.font == CODE_FONT
        else " ".join(box.lines).split() == paragraph.text.split()
        for paragraph, box in zip(paragraphs, boxes, strict=True)
    )


def _iter_boxes(slide: Slide, font_size: int, column_count: int) -> Iterator[TextBox]:
    gap = GAP * font_size
    padding = PADDING * font_size
    top = float(CONTENT_TOP)

    def build_box(paragraph: Paragraph, width: float, row: SlideRow | None = None) -> TextBox:
        text_width = width - 2 * padding
        if row:
            value_width = max(_measure_text(f" {other.value}", PROSE_FONT) for other in slide.rows)
            text_width -= (MARKER_WIDTH + 1.15 * value_width) * font_size  # The value is bold.
        lines = _wrap_paragraph(paragraph, text_width / font_size / HINTING_ALLOWANCE)
        height = len(lines) * LINE_SPACING * font_size + 2 * padding
        return TextBox(MARGIN, top, width, height, lines, paragraph.font, row)

    for paragraph in slide.paragraphs:
        yield (box := build_box(paragraph, CONTENT_WIDTH))
        top += box.height + gap
    width = (CONTENT_WIDTH + gap) / column_count - gap
    for rows in batched(slide.rows, column_count, strict=False):
        boxes = [build_box(row.paragraph, width, row) for row in rows]
        height = max(box.height for box in boxes)
        for index, box in enumerate(boxes):
            yield box._replace(left=MARGIN + index * (width + gap), height=height)
        top += height + gap
    for paragraph in slide.notes:
        yield (box := build_box(paragraph, CONTENT_WIDTH))
        top += box.height


def _wrap_paragraph(paragraph: Paragraph, max_width: float) -> list[str]:
    """Wrap at the last space that fits `max_width`, a multiple of the font size."""
    lines = []
    for source_line in paragraph.text.splitlines():
        line = ""
        width = 0.0
        for character in source_line:
            line += character
            width += _measure_character(character, paragraph.font)
            if width > max_width and len(line) > 1:
                head, _, tail = line.rpartition(" ")
                lines.append(head if head.strip() else line[:-1])
                line = tail if head.strip() else character
                width = _measure_text(line, paragraph.font)
        lines.append(line)
    return lines


def _measure_text(text: str, font: str) -> float:
    return sum(_measure_character(character, font) for character in text)


@lru_cache(maxsize=4096)
def _measure_character(character: str, font: str) -> float:
    """Return the advance of `character` as a multiple of the font size."""
    from matplotlib.font_manager import findfont, get_font

    face = get_font(findfont(font))
    face.set_size(100, 72)
    return float(face.load_char(ord(character)).linearHoriAdvance / 65536 / 100)


def _draw_box(axes: Axes, box: TextBox, font_size: int) -> None:
    def fill_box(fraction: float, colour: str, edge_colour: str = "none") -> None:
        width = fraction * box.width
        style: dict[str, Any] = {"color": colour, "edgecolor": edge_colour, "linewidth": 3}
        axes.barh(box.top, width, box.height, box.left, align="edge", **style)

    padding = PADDING * font_size
    left = box.left + padding
    middle = box.top + box.height / 2
    style: dict[str, Any] = {"size": font_size, "va": "baseline"}
    baseline = middle + 0.35 * font_size
    if row := box.row:
        fill_box(1, ROW_COLOUR)
        fill_box(row.fraction, CORRECT_COLOUR if row.is_correct else BAR_COLOUR)
        if row.is_correct:
            fill_box(1, "none", BLUE)
        axes.text(left, baseline, row.marker, weight="bold", color=BLUE, **style)
        axes.text(
            box.left + box.width - padding, baseline, row.value, ha="right", weight="bold", **style
        )
        left += MARKER_WIDTH * font_size
    elif box.font == CODE_FONT:
        fill_box(1, LIGHT_GREY)
    for index, line in enumerate(box.lines):
        offset = (index - (len(box.lines) - 1) / 2) * LINE_SPACING * font_size
        axes.text(left, baseline + offset, line, family=box.font, **style)
