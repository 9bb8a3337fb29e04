"""The replay uses only the units that precede each segment, and its counts match values computed by formula."""

import pytest
from lxml import html
from tests.formats.samples import ES_EN, build_tmx, build_tu, write_file
from tests.memories import generate_cipher_units

from matchlight.providers.evidence import Evidence
from matchlight.workflows.evaluate import tuning
from matchlight.workflows.evaluate.replay import History, read_history, replay_history
from matchlight.workflows.evaluate.report import render_report
from matchlight.workflows.evaluate.summary import Report, summarize_replay
from matchlight.workflows.train.datasets import Corpus

pytestmark = pytest.mark.slow

UNITS = generate_cipher_units(150)


def write_dated_tmx(path, units, years):
    start_tags = (f'<tu changedate="{year}0101T000000Z">' if year else "<tu>" for year in years)
    return write_file(
        path,
        build_tmx(
            *sorted(
                build_tu(*texts).replace("<tu>", start_tag) for texts, start_tag in zip(units, start_tags, strict=True)
            )
        ),
    )


def test_a_project_is_replayed_by_date_on_the_earlier_units(tmp_path, monkeypatch):
    monkeypatch.setattr(tuning, "MIN_PROJECT_UNITS", 20)
    project_memory = write_dated_tmx(tmp_path / "project_save.tmx", UNITS[:31], [None, *range(2000, 2030)])
    other = write_dated_tmx(tmp_path / "a.tmx", [*UNITS[31:34], UNITS[5]], [None, 1999, 2010, None])
    history = read_history(Corpus([project_memory, other, write_file(tmp_path / "bad.tmx", "no")], ES_EN))
    assert history.units == UNITS[1:31] and set(history.initial_units) == {UNITS[0], *UNITS[31:33]}
    assert (
        "in the order of their dates (2000-01-01 to 2029-01-01)"
        in summarize_replay(replay_history(history, ES_EN, Evidence()))[2]
    )

    monkeypatch.setattr(tuning, "MAX_REPLAYED_UNITS", 10)
    history = read_history(Corpus([project_memory, other], ES_EN))
    assert history.units == UNITS[21:31] and set(history.initial_units) == {*UNITS[:21], *UNITS[31:34]}


@pytest.mark.parametrize("year", [None, 2020])
def test_without_distinct_dates_the_order_is_shuffled(tmp_path, year):
    history = read_history(Corpus([write_dated_tmx(tmp_path / "a.tmx", UNITS, [year] * len(UNITS))], ES_EN))
    assert (
        history.times is None and not history.initial_units and sorted(history.units) == sorted(UNITS) != history.units
    )


def test_no_typing_is_saved_if_no_word_recurs():
    words = [(f"fuente{one}{two}", f"target{two}{one}") for one in "abcde" for two in "abcdef"]
    replay = replay_history(History([], words, None), ES_EN, Evidence())
    assert (replay.words, replay.remaining, replay.remaining_with_matches) == (30, 1, 1)
    assert "no less" in summarize_replay(replay)[0] and "too few close matches" in summarize_replay(replay)[1]


def test_recent_units_are_used_and_a_changed_green_word_counts_as_wrong():
    units = [unit for unit in generate_cipher_units(700) if len(unit[0].split()) == 8]
    before, fresh = units[:150], units[150:180]
    # Each source recurs with a number, and its translation then changes the first of its eight words.
    repeated = [(f"{source} 7", f"other {target.partition(' ')[2]} 7") for source, target in fresh]
    replay = replay_history(History([*before, *fresh], repeated, None), ES_EN, Evidence(), sample=15)
    assert (replay.segments, replay.scored, replay.words) == (30, 15, 270)
    assert replay.remaining_with_matches == pytest.approx(2 / 9) and replay.remaining == pytest.approx(1 / 9, abs=0.02)
    assert replay.wrong_green.percent == pytest.approx(12.5, abs=2)

    interleaved = [unit for pair in zip(fresh, repeated, strict=True) for unit in pair]
    typed = replay_history(History(before, interleaved, None), ES_EN, Evidence()).typed_words
    assert typed[1::2, 1] - typed[::2, 1] == pytest.approx([2] * 30)

    page = html.fromstring(render_report(Report(replay, None)))
    assert "saved you about 89%" in page.xpath("//p")[0].text and len(page.xpath("//svg/path[@class='line']")) == 3
