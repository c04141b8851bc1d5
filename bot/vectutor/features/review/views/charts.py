"""Charts of activity and confusion patterns."""

from collections.abc import Sequence
from datetime import timedelta
from textwrap import fill
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from vectutor.core.charts import BLUE, ORANGE
from vectutor.core.formatting import format_count
from vectutor.core.reply import Chart
from vectutor.features.review.models import ActivitySummary, ConfusionPattern

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CHART_SIZE = (5.5, 3.2)
MAX_CHART_COMMANDS = 8
MAX_LABEL_WIDTH = 22


def build_activity_chart(activity: ActivitySummary, zone: ZoneInfo) -> Chart:
    """Build a histogram of queries over local time. `activity` must have at least one query."""
    unit, counts = activity.count_by_local_time(zone)
    is_hourly = unit == "hour"
    bin_width = timedelta(hours=1 if is_hourly else 24)
    time_format = "%H:%M\n%d %b" if is_hourly else "%d %b"

    def draw_chart(figure: Figure) -> None:
        from matplotlib import dates

        axes = figure.subplots()
        axes.bar(
            list(counts),  # type: ignore[arg-type]
            list(counts.values()),
            bin_width * 0.85,  # type: ignore[arg-type]
            align="edge" if is_hourly else "center",
            color=BLUE,
        )
        axes.set_xlim(dates.date2num([min(counts) - 2 * bin_width, max(counts) + 3 * bin_width]))
        locator = dates.AutoDateLocator(minticks=3, maxticks=6, interval_multiples=is_hourly)
        axes.xaxis.set_major_locator(locator)
        axes.xaxis.set_major_formatter(dates.DateFormatter(time_format))
        axes.locator_params(axis="y", integer=True)
        axes.set(title=f"Queries per {unit}", xlabel=f"Time zone: {zone}")

    peak_time, peak_count = counts.most_common(1)[0]
    peak_label = peak_time.strftime(time_format).replace("\n", " on ")
    alt_text = f"Queries per {unit}. The busiest was {peak_label}, with {peak_count:,}."
    return Chart(alt_text, draw_chart, CHART_SIZE)


def build_commands_chart(activity: ActivitySummary) -> Chart:
    """Build stacked bars of answered and failed queries for the most frequent commands."""
    totals = dict(activity.by_command.most_common(MAX_CHART_COMMANDS))
    commands = list(reversed(totals))  # barh draws from the bottom up
    failure_counts = [activity.failures_by_command[name] for name in commands]
    success_counts = [totals[name] - activity.failures_by_command[name] for name in commands]

    def draw_chart(figure: Figure) -> None:
        axes = figure.subplots()
        labels = [f"/{name}" for name in commands]
        axes.barh(labels, success_counts, color=BLUE, label="answered")
        axes.barh(
            labels, failure_counts, left=success_counts, color=ORANGE, label="ran into trouble"
        )
        axes.locator_params(axis="x", integer=True)
        axes.set_title("Queries by command")
        figure.legend(loc="outside lower center", ncols=2)

    summary = ", ".join(f"{name} {total:,}" for name, total in totals.items())
    return Chart(f"Queries by command: {summary}.", draw_chart, CHART_SIZE)


def build_confusions_chart(patterns: Sequence[ConfusionPattern]) -> Chart:
    """Build bars of the number of students in each of `patterns`."""
    student_counts = {pattern.name: pattern.student_count for pattern in reversed(patterns)}

    def draw_chart(figure: Figure) -> None:
        axes = figure.subplots()
        labels = [fill(name, MAX_LABEL_WIDTH) for name in student_counts]
        bars = axes.barh(labels, list(student_counts.values()), color=ORANGE)
        axes.bar_label(bars, padding=3)
        axes.locator_params(axis="x", integer=True)
        axes.margins(x=0.12)
        axes.set_title("Students affected")

    summary = "; ".join(
        f"{pattern.name}: {format_count(pattern.student_count, 'student')}" for pattern in patterns
    )
    return Chart(f"{summary}.", draw_chart, CHART_SIZE)
