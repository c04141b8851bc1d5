"""Helpers for the tests of the word and lab commands."""

import matplotlib
from matplotlib.figure import Figure

from support.harness import TerminalHarness
from vectutor.core import charts

TINY_MODEL_SERVER_ID = 7


def draw_chart(reply):
    """Return the chart of `reply` as a laid-out figure."""
    with matplotlib.rc_context(charts.STYLE):
        figure = Figure(figsize=reply.chart.size, dpi=160, layout="constrained")
        reply.chart.draw(figure)
        figure.draw_without_rendering()
    return figure


def install_tiny_model(app, directory):
    """Give one class a five-word model named tiny, and return that class's terminal."""
    path = directory / "tiny.txt"
    path.write_text("man 1 0\nwoman 0 1\nking 2 1\nqueen 1 2\nboy 1 -1\n")
    app.models.import_file("tiny", path, owner=str(TINY_MODEL_SERVER_ID))
    return TerminalHarness(app, TINY_MODEL_SERVER_ID)
