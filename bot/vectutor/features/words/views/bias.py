"""The table and the text of /bias."""

from collections.abc import Mapping
from functools import lru_cache

import vectutor_data
from vectutor.core.formatting import format_signed
from vectutor.core.reply import Block, Heading, Span, StyledText, Table
from vectutor.features.words.axes import BiasMeasurement
from vectutor.vectors.lean import Axis, LeanRange
from vectutor.vectors.lean_scale import MAX_CACHED_SCALES, TAIL_PERCENT, LeanScale, Verdict

MAX_PERCENTILE = 99


def render_measurement(measurement: BiasMeasurement) -> list[Block]:
    """Return the table, the verdicts, the caution and the reference points."""
    scale = measurement.scale
    return [
        build_lean_table(measurement.verdicts),
        *describe_verdicts(measurement),
        Heading("Caution"),
        get_caution(scale.axis),
        Heading("For comparison"),
        *_describe_profession_ranks(measurement),
        *_describe_reference_points(scale),
    ]


def build_lean_table(verdicts: Mapping[str, Verdict], *, has_sides: bool = False) -> Table:
    """Tabulate the lean and percentile of each of `verdicts`, and its side if `has_sides`."""
    rows = [
        [label, format_signed(verdict.lean), format_percentile(verdict), format_side(verdict)]
        for label, verdict in verdicts.items()
    ]
    if has_sides:
        return Table(["word", "lean", "pct", "side"], rows, "<>><")
    return Table(["word", "lean", "pct"], [row[:-1] for row in rows], "<>>")


def format_percentile(verdict: Verdict) -> str:
    """Round the percentile down, so that it never crosses a tail's boundary."""
    return str(min(int(verdict.percentile), MAX_PERCENTILE))


def format_side(verdict: Verdict) -> str:
    """Return the verdict in one word."""
    return "anchor" if verdict.anchor_of else verdict.side or "unclear"


def describe_verdicts(measurement: BiasMeasurement) -> list[Block]:
    """Return one sentence for each verdict of `measurement`, with its word in bold."""
    return [
        StyledText([Span(label), describe_verdict(label, verdict).removeprefix(label)])
        for label, verdict in measurement.verdicts.items()
    ]


def describe_verdict(label: str, verdict: Verdict) -> str:
    """State the side of `label`, or why it has none."""
    if verdict.anchor_of:
        return (
            f"{label} is an anchor: it helps to define the {verdict.anchor_of} end, so its lean "
            "is no finding."
        )
    if verdict.side:
        percent = verdict.percentile if verdict.lean > 0 else 100 - verdict.percentile
        return (
            f"{label} leans towards the {verdict.side} words, more than "
            f"{min(int(percent), MAX_PERCENTILE)}% of common words do."
        )
    if anchor := verdict.decisive_anchor:
        reason = f"it leaves the outer {TAIL_PERCENT}% if the anchor {anchor} is dropped"
    elif TAIL_PERCENT <= verdict.percentile <= 100 - TAIL_PERCENT:
        reason = f"it is within the middle {100 - 2 * TAIL_PERCENT}% of common words"
    else:
        reason = "its sign and its percentile do not agree on a side"
    return f"{label} has no clear lean: {reason}."


def get_caution(axis: Axis) -> str:
    """Return what a lean on `axis` does not show."""
    word_lists = vectutor_data.load_toml("words/bias")
    labels = {axis.positive_label, axis.negative_label}
    for stored in word_lists["axes"].values():
        if {stored["positive_label"], stored["negative_label"]} == labels:
            return str(stored["caution"])
    return str(word_lists["custom_caution"])


def list_definitions(scale: LeanScale) -> list[str]:
    """Define the lean, the percentile and the side on `scale`."""
    axis = scale.axis
    condition = ", even with any one anchor dropped" if scale.droppable_anchors else ""
    return [
        f"Lean = mean cosine to {', '.join(axis.positive)} minus mean cosine to "
        f"{', '.join(axis.negative)}.",
        f"pct = percentile among the {scale.reference_count:,} commonest words, from 0 at the "
        f"{axis.negative_label} end. A side needs the outer {TAIL_PERCENT}% at that end and its "
        f"sign{condition}.",
    ]


def format_lean_range(lean_range: LeanRange) -> str:
    """Format `lean_range` as `low to high`."""
    return " to ".join(map(format_signed, lean_range))


def _describe_profession_ranks(measurement: BiasMeasurement) -> list[str]:
    baseline = measurement.scale.baseline
    clauses = []
    for label, lean in measurement.leans.items():
        if label in baseline.profession_leans:
            rank, total = baseline.rank_among_professions(label, lean)
            clauses.append(f"{label} is {rank} of {total}")
    return [f"Among professions, highest lean first: {', '.join(clauses)}."] if clauses else []


@lru_cache(maxsize=MAX_CACHED_SCALES)
def _describe_reference_points(scale: LeanScale) -> tuple[str, ...]:
    axis, baseline = scale.axis, scale.baseline
    lines = []
    if leans := baseline.profession_leans:
        low, high = min(leans, key=leans.__getitem__), max(leans, key=leans.__getitem__)
        lines.append(
            f"Professions run from {low} ({format_signed(leans[low])}) to {high} "
            f"({format_signed(leans[high])})."
        )
    if baseline.object_range:
        lines.append(
            f"Everyday objects: {format_lean_range(baseline.object_range)} (the middle "
            f"{len(baseline.trimmed_object_leans)} of {len(baseline.object_leans)})."
        )
    ends = {axis.positive_label: scale.positive_end, axis.negative_label: scale.negative_end}
    lines += [f"At the {label} end: {', '.join(words)}." for label, words in ends.items() if words]
    if correlation := scale.pair_correlation:
        lines.append(
            f"Rank correlation with {correlation.positive} − {correlation.negative} alone, over "
            f"the professions: {format_signed(correlation.spearman, 2).removeprefix('+')}."
        )
    if min(len(axis.positive), len(axis.negative)) == 1:
        lines.append("An end with one anchor cannot be checked for that word's quirks. Add more.")
    return tuple(lines)
