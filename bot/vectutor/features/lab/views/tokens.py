"""The report of /lab tokens."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from vectutor.core.charts import GREY, LIGHT_BLUE, LIGHT_GREY
from vectutor.core.formatting import format_count, truncate_text
from vectutor.core.plots import add_caption
from vectutor.core.reply import Block, Chart, Reply
from vectutor.core.word_filter import MASKED
from vectutor.features.lab.models import TokenizedWord
from vectutor.search.contextual import UNKNOWN_TOKENS
from vectutor.vectors.table import WordVectors

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_LISTED_TOKENS = 120
MAX_DESCRIBED_WORDS = 6
MAX_WORD_LENGTH = 40
MAX_CHART_LINES = 10
LINE_WIDTH_CHARACTERS = 38
MIN_BOX_WIDTH_CHARACTERS = 4  # fits a token id
LINE_HEIGHT_INCHES = 0.62


class _TokenBox(NamedTuple):
    """A token's position in the chart. `left` and `width` are in characters."""

    text: str
    token_id: int | None
    is_subword: bool
    line: int
    left: float
    width: int


def render_tokens(words: Sequence[TokenizedWord], encoder_name: str, vectors: WordVectors) -> Reply:
    """List the tokens of `words`, and look up the split and unknown words in `vectors`."""
    tokens = [token for word in words for token in word.tokens]
    listing = " · ".join(tokens[:MAX_LISTED_TOKENS])
    if len(tokens) > MAX_LISTED_TOKENS:
        listing += f" and {len(tokens) - MAX_LISTED_TOKENS} more"
    notable_words = {
        word.text: word
        for word in words
        if word.text != MASKED and (len(word.tokens) > 1 or word.tokens[0] in UNKNOWN_TOKENS)
    }
    body: list[Block] = [listing, ""]
    body += [
        _describe_word(word, vectors) for word in list(notable_words.values())[:MAX_DESCRIBED_WORDS]
    ]
    if all(len(word.tokens) == 1 for word in words):
        body.append("No word was split. Try a rare, new or misspelled one.")
    else:
        body.append(
            "Each token has a row in the transformer's table, so it can read words that it has no "
            "row for. Pieces are chosen by frequency, and need not mean anything."
        )
    footnotes = [f"The tokenizer of {encoder_name}, without its start and end tokens."]
    if any(token.startswith("##") for token in tokens):
        footnotes.insert(0, "A token that starts with ## continues a word.")
    title = format_count(len(tokens), "token")
    return Reply(
        title,
        body,
        footnotes=footnotes,
        data={
            "tokens": tokens,
            "ids": [token_id for word in words for token_id in word.token_ids],
            "encoder": encoder_name,
        },
        chart=_build_chart(words, f"{title} in boxes: {truncate_text(listing, 300)}"),
    )


def _describe_word(word: TokenizedWord, vectors: WordVectors) -> str:
    if word.tokens[0] in UNKNOWN_TOKENS:
        finding = f"becomes {word.tokens[0]}, because no pieces spell it"
    else:
        finding = f"is {len(word.tokens)} pieces"
    lookup = "has one vector for it" if word.text in vectors else "has no vector for it"
    return f"“{truncate_text(word.text, MAX_WORD_LENGTH)}” {finding}. {vectors.name} {lookup}."


def _lay_out_tokens(words: Sequence[TokenizedWord]) -> list[_TokenBox]:
    """Wrap the tokens of `words` into lines, with a gap after each word."""
    boxes = []
    line = 0
    left = 0.0
    for word in words:
        for text, token_id in zip(word.tokens, word.token_ids, strict=True):
            width = max(len(text) + 1, MIN_BOX_WIDTH_CHARACTERS)
            if left + width > LINE_WIDTH_CHARACTERS:
                line += 1
                left = 0
            boxes.append(_TokenBox(text, token_id, len(word.tokens) > 1, line, left, width))
            left += width
        left += 0.7
    return boxes


def _build_chart(words: Sequence[TokenizedWord], alt_text: str) -> Chart:
    all_boxes = _lay_out_tokens(words)
    boxes = [box for box in all_boxes if box.line < MAX_CHART_LINES]
    line_count = boxes[-1].line + 1
    caption = "Blue: pieces of a split word. Below: each token's id."
    if len(boxes) < len(all_boxes):
        caption += f"\nThe first {len(boxes)} of {len(all_boxes)} tokens."

    def draw_figure(figure: Figure) -> None:
        axes = figure.subplots()
        axes.set(xlim=(0, LINE_WIDTH_CHARACTERS), ylim=(line_count - 0.3, -0.35))
        axes.set_axis_off()
        for box in boxes:
            colour = LIGHT_BLUE if box.is_subword else LIGHT_GREY
            axes.barh(box.line, box.width, 0.55, box.left, color=colour, edgecolor="white", lw=2)
            centre = box.left + box.width / 2
            axes.text(
                centre, box.line, box.text, ha="center", va="center", family="monospace", size=14
            )
            token_id = "" if box.token_id is None else str(box.token_id)
            axes.text(centre, box.line + 0.32, token_id, ha="center", va="top", size=9, color=GREY)
        add_caption(figure, caption)

    return Chart(alt_text, draw_figure, (5, 0.5 + LINE_HEIGHT_INCHES * line_count))
