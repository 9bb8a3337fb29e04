"""The evaluation's HTML page."""

import numpy as np
import pytest
from lxml import html

from matchlight import Match
from matchlight.text.languages import LanguagePair
from matchlight.text.tokens import tokenize
from matchlight.workflows.evaluate.report import render_report
from matchlight.workflows.evaluate.results import CHANGE, KEEP, NO_HINT, Evaluation, Proportion, Result, Sample
from matchlight.workflows.evaluate.summary import Report
from matchlight.workflows.train.datasets import THRESHOLDS, Example


def parse_report(example, hints, label="label", coverage_count=50):
    """Render an experiment with one sample, in which `label` is every name, language and note."""
    accuracy = dict.fromkeys(THRESHOLDS, Proportion(45, 50))
    coverage = dict.fromkeys(THRESHOLDS, Proportion(coverage_count, 100))
    counts = dict.fromkeys(THRESHOLDS, 1)
    evaluation = Evaluation(
        LanguagePair(label, label),
        dict.fromkeys(["job", "test", "in domain"], 1),
        counts,
        counts,
        [Result(label, "", accuracy, coverage)],
        [Sample(example, {label: np.array(hints)})],
        [label],
    )
    return html.fromstring(render_report(Report(None, evaluation)))


def create_example(source, reference, match):
    return Example(source, reference, match, 0.75, (match,))


@pytest.mark.parametrize(
    "text", ['"><img src=x onerror=f()>&amp;', "</td></svg><script>f()</script>", "{{ 7 * 7 }}  {% raw %} {# a #}"]
)
def test_user_text_is_escaped_and_no_resource_is_loaded(text):
    root = parse_report(create_example(text, text, Match(text, text)), [KEEP] * len(tokenize(text)), label=text)
    assert not root.xpath("//img | //script | //link | //a | //*[@src or @onerror]")
    assert root.xpath("//meta[@http-equiv='Content-Security-Policy']/@content") == [
        "default-src 'none'; style-src 'unsafe-inline'"
    ]
    assert [cell.text_content() for cell in root.xpath("//table[@class='sample']//td")] == [text] * 5
    assert text in [paragraph.text_content() for paragraph in root.iter("p")]
    assert text in [label.text_content() for label in root.xpath("//svg/text")]


def test_a_sample_marks_hints_wrong_hints_and_source_differences():
    example = create_example("el coche azul", "the blue car", Match("el coche rojo", "the red car"))
    rows = parse_report(example, [NO_HINT, CHANGE, CHANGE]).xpath("//table[@class='sample']//tr")
    assert {row[0].text: row.xpath("td/span/@class") for row in rows} == {
        "Segment": ["none", "none", "differs"],
        "Match, 75%": ["none", "none", "differs"],
        "label": ["none", "change", "change wrong"],
        "Right answer": ["keep", "change", "keep"],
        "Translator": [],
    }


@pytest.mark.parametrize(("coverage_count", "plot_count"), [(50, 2), (100, 1)])
def test_coverage_is_plotted_only_if_some_words_get_no_hint(coverage_count, plot_count):
    root = parse_report(create_example("a", "b", Match("a", "b")), [KEEP], coverage_count=coverage_count)
    assert [len(plot.xpath(".//circle")) for plot in root.iter("svg")] == [len(THRESHOLDS)] * plot_count
