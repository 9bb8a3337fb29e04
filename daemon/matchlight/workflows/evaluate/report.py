"""Renders an evaluation as one HTML page. It lays out the plots in SVG coordinates, and the templates draw them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from matchlight.core.atomic import write_atomically, write_new_file
from matchlight.core.errors import MatchlightError
from matchlight.text.edits import compute_keep_labels
from matchlight.text.tokens import Segment, tokenize
from matchlight.workflows.evaluate.replay import Replay
from matchlight.workflows.evaluate.results import CHANGE, KEEP, NO_HINT, Evaluation, Proportion, Result, Sample, Table
from matchlight.workflows.evaluate.summary import CONDITION_LABELS, Report
from matchlight.workflows.pages import render_page
from matchlight.workflows.train.datasets import THRESHOLDS

_COLOURS = ("#999999", "#cc79a7", "#e69f00", "#56b4e9", "#009e73")  # distinct to colour-blind readers
_DASHES = ("none", "8 4", "2 4", "10 3 2 3")
_HINT_CLASSES = {KEEP: "keep", CHANGE: "change", NO_HINT: "none"}
_CONDITION_COLOURS = "#888888", "#e69f00", "#009e73"
_LABEL_HEIGHT, _LEGEND_ROW_HEIGHT = 17, 21


class _StyledToken(NamedTuple):
    space_before: str
    text: str
    css_class: str


class _Series(NamedTuple):
    """One method's result at each fuzzy-match threshold, with its line style."""

    name: str
    colour: str
    dashes: str
    proportions: Mapping[float, Proportion]


class _Frame(NamedTuple):
    """The size of the image and the edges of the plotting area. Labels go to the right of that area."""

    width: int = 920
    height: int = 340
    left: int = 56
    right: int = 580
    top: int = 14
    bottom: int = 296


class _Point(NamedTuple):
    x: float
    y: float
    tooltip: str = ""


class _ErrorBar(NamedTuple):
    x: float
    low_y: float
    high_y: float


class _Curve(NamedTuple):
    label: str
    label_y: float
    colour: str
    points: list[_Point]
    dashes: str = "none"
    error_bars: Sequence[_ErrorBar] = ()


class _Plot(NamedTuple):
    """Everything that the template draws. A tick is a coordinate and its label."""

    frame: _Frame
    title: str
    x_label: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    curves: list[_Curve]


def write_report(path: Path, report: Report, overwrite: bool) -> None:
    """Write `report` to `path` as HTML. Raise `MatchlightError` on failure, or if it exists without `overwrite`."""
    try:
        (write_atomically if overwrite else write_new_file)(path, render_report(report).encode())
    except OSError as error:
        raise MatchlightError(f"{path} cannot be written: {error.strerror}.") from error


def render_report(report: Report) -> str:
    """Return the HTML page for `report`, without the parts for which the memory was too small."""
    experiment = report.experiment
    samples = experiment.samples if experiment else []
    return render_page(
        "evaluation.html.jinja",
        summary=report.summarize(),
        typing_plot=_plot_typing(report.replay) if report.replay else None,
        experiment=experiment,
        sections=list(_iter_sections(experiment)) if experiment else [],
        samples=[(_build_sample_rows(sample), sample.example.reference) for sample in samples],
    )


def _iter_sections(evaluation: Evaluation) -> Iterator[tuple[Table, _Plot | None]]:
    """Yield each table with its plot. Coverage is shown only for methods that leave some words without a hint."""
    sizes, accuracy, coverage = evaluation.build_tables()
    styles = list(_assign_line_styles(evaluation.results))
    series = [_Series(result.name, *style, result.accuracy) for result, style in styles]
    yield accuracy, _plot_thresholds(accuracy.title, series)
    names = {row[0] for row in coverage.rows}
    if series := [_Series(result.name, *style, result.coverage) for result, style in styles if result.name in names]:
        yield coverage, _plot_thresholds(coverage.title, series)
    yield sizes, None


def _assign_line_styles(results: list[Result]) -> Iterator[tuple[Result, tuple[str, str]]]:
    """Yield each result with its method's colour and its variant's dash pattern."""
    for colour, (_, variants) in zip(_COLOURS, groupby(results, lambda result: result.method), strict=False):
        yield from ((result, (colour, dashes)) for result, dashes in zip(variants, _DASHES, strict=False))


def _build_sample_rows(sample: Sample) -> dict[str, list[_StyledToken]]:
    """Return the rows of a sample's table by heading: the two sources, then the target with each method's hints."""
    example = sample.example
    new_source, old_source, target = map(tokenize, (example.source, example.match.source, example.match.target))
    expected = np.where(example.kept_mask, KEEP, CHANGE)
    rows = {
        "Segment": _mark_differences(new_source, old_source),
        f"Match, {example.score:.0%}": _mark_differences(old_source, new_source),
    }
    for heading, hints in (sample.hints | {"Right answer": expected}).items():
        css_classes = [
            _HINT_CLASSES[hint] if hint in (expected_hint, NO_HINT) else f"{_HINT_CLASSES[hint]} wrong"
            for hint, expected_hint in zip(hints, expected, strict=True)
        ]
        rows[heading] = _mark_tokens(target, css_classes)
    return rows


def _mark_differences(segment: Segment, other: Segment) -> list[_StyledToken]:
    kept_mask = compute_keep_labels(segment.words, other.words)[0]
    return _mark_tokens(segment, ["none" if is_kept else "differs" for is_kept in kept_mask])


def _mark_tokens(segment: Segment, css_classes: list[str]) -> list[_StyledToken]:
    tokens, previous_end = [], 0
    for (start, end), css_class in zip(segment.spans, css_classes, strict=True):
        tokens.append(_StyledToken(segment.text[previous_end:start], segment.text[start:end], css_class))
        previous_end = end
    return tokens


def _plot_thresholds(title: str, series: Sequence[_Series]) -> _Plot:
    """Plot each of `series` as a percentage against the fuzzy-match threshold, with confidence intervals."""
    frame = _Frame()
    lowest = min((value.percent for row in series for value in row.proportions.values() if value.total), default=0)
    step = 2 if lowest > 88 else 5 if lowest > 60 else 10
    floor = max(step * (math.ceil(lowest / step) - 1), 0)

    def to_x(threshold: float) -> float:
        fraction = (threshold - THRESHOLDS[0]) / (THRESHOLDS[-1] - THRESHOLDS[0])
        return round(frame.left + 20 + fraction * (frame.right - frame.left - 40), 1)

    def to_y(percent: float) -> float:
        clipped = min(max(percent, floor), 100)
        return round(frame.bottom - (frame.bottom - frame.top) * (clipped - floor) / (100 - floor), 1)

    curves = []
    for index, (name, colour, dashes, proportions) in enumerate(series):
        values = {to_x(threshold): value for threshold, value in proportions.items() if value.total}
        points = [_Point(x, to_y(value.percent), f"{name}: {value}") for x, value in values.items()]
        error_bars = [
            _ErrorBar(x, to_y(value.percent - value.margin), to_y(value.percent + value.margin))
            for x, value in values.items()
        ]
        curves.append(_Curve(name, frame.top + 6 + _LEGEND_ROW_HEIGHT * index, colour, points, dashes, error_bars))
    x_ticks = [(to_x(threshold), f"{threshold:.0%}") for threshold in THRESHOLDS]
    y_ticks = [(to_y(percent), f"{percent}%") for percent in range(floor, 101, step)]
    return _Plot(frame, title, "Fuzzy-match threshold", x_ticks, y_ticks, curves)


def _plot_typing(replay: Replay) -> _Plot:
    """Plot the cumulative words typed against the cumulative words translated, for each condition."""
    frame, translated_words = _Frame(), replay.typed_words[:, 0]
    total = translated_words[-1]
    magnitude = 10 ** max(math.floor(math.log10(total / 6)), 0)
    step = next(factor * magnitude for factor in (1, 2, 5, 10) if factor * magnitude >= total / 6)

    def to_x(word_count: float) -> float:
        return round(frame.left + (frame.right - frame.left) * word_count / total, 1)

    def to_y(word_count: float) -> float:
        return round(frame.bottom - (frame.bottom - frame.top) * word_count / total, 1)

    curves, label_y = [], 0.0
    conditions = zip(CONDITION_LABELS, _CONDITION_COLOURS, replay.typed_words.T, strict=True)
    for name, colour, typed_words in sorted(conditions, key=lambda condition: -condition[2][-1]):
        points = [_Point(to_x(x), to_y(y)) for x, y in zip(translated_words, typed_words, strict=True)]
        label_y = max(points[-1].y + 4, label_y + _LABEL_HEIGHT)
        label = f"{name}: {typed_words[-1]:,.0f} words to type"
        curves.append(_Curve(label, label_y, colour, [_Point(frame.left, frame.bottom), *points]))
    ticks = range(0, replay.words + 1, step)
    x_ticks, y_ticks = ([(scale(tick), f"{tick:,}") for tick in ticks] for scale in (to_x, to_y))
    return _Plot(frame, "Words to type as the project goes on", "Words translated so far", x_ticks, y_ticks, curves)
