"""The content of one step, and the helpers that build it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from vectutor.core.charts import LIGHT_BLUE, LIGHT_GREY, RED, TEXT_COLOUR
from vectutor.core.formatting import truncate_text
from vectutor.core.plots import add_caption, draw_bars
from vectutor.core.reply import Block, Button, Chart
from vectutor.core.request import Request
from vectutor.errors import NotFoundError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_BAR_LABEL_LENGTH = 20


@dataclass(frozen=True)
class StepContent:
    """A prediction to make, and what is revealed after it."""

    introduction: Sequence[Block]
    question: str
    options: Sequence[str]
    answer: str
    """The correct one of `options`."""
    evidence: Sequence[Block]
    reason: str
    """One sentence on why."""
    chart: Chart
    experiment: Button
    """Runs the command that the step introduces."""
    model: str | None = None
    """Defaults to the word model that the step opened."""


def select_example(request: Request, examples: Iterable[str]) -> list[str]:
    """Return the stored words of the first example that the class's model has, none masked."""
    vectors = request.get_vectors()
    for example in examples:
        words = [
            word for input_text in example.split() if (word := vectors.vocabulary.find(input_text))
        ]
        is_masked = request.class_settings.word_filter.has_masked_word(example)
        if len(words) == len(example.split()) and not is_masked:
            return words
    raise NotFoundError(
        f"This step needs English words that {vectors.name} lacks, or that this class hides."
    )


def build_bar_chart(
    request: Request,
    title: str,
    values: Mapping[str, float],
    highlighted_label: str,
    unclear_range: tuple[float, float] | None = None,
) -> Chart:
    """Return a chart with one labelled bar for each of `values`, and `unclear_range` shaded."""
    word_filter = request.class_settings.strict_word_filter
    draw = partial(
        _draw_value_bars,
        title=title,
        labels=[truncate_text(word_filter(label), MAX_BAR_LABEL_LENGTH) for label in values],
        values=list(values.values()),
        colours=[RED if label == highlighted_label else LIGHT_BLUE for label in values],
        unclear_range=unclear_range,
    )
    listed_values = ", ".join(f"{label} {value:.2f}" for label, value in values.items())
    return Chart(f"{title}: {listed_values}.", draw, (5.0, 1.2 + 0.42 * len(values)))


def _draw_value_bars(
    figure: Figure,
    title: str,
    labels: list[str],
    values: list[float],
    colours: list[str],
    unclear_range: tuple[float, float] | None,
) -> None:
    axes = figure.subplots()
    draw_bars(axes, labels, values, color=colours)
    for index, value in enumerate(values):
        axes.text(max(value, 0), index, f" {value:z.2f}".replace("-", "−"), va="center")
    if unclear_range:
        axes.axvspan(*unclear_range, color=LIGHT_GREY, zorder=0)
        add_caption(figure, "A bar that ends in the grey band has no clear lean.")
    axes.axvline(0, color=TEXT_COLOUR, linewidth=0.8)
    axes.margins(x=0.18)
    figure.suptitle(title, fontsize=13, fontweight="bold")
