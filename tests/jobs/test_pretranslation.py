import random

import pytest
from tests.memories import create_example_memory, generate_cipher_units, load_example_units

from matchlight import Advisor, MatchlightError
from matchlight.core import limits
from matchlight.formats.tmx import TmxReader
from matchlight.jobs.estimate import Calibration, Estimate, SuggestedSegment, suggest_segment
from matchlight.jobs.output import write_tmx
from matchlight.jobs.pretranslation import pretranslate
from matchlight.memory.memory import Memory
from matchlight.text.languages import LanguagePair
from matchlight.workflows.evaluate.effort import compute_edit_rate

pytestmark = pytest.mark.slow

SIMILAR_SOURCE, UNKNOWN_SOURCE = "Compruebe el freno trasero antes de cada trayecto.", "Zzz qqq xxx."
LANGUAGES = LanguagePair("es", "en")


@pytest.fixture
def advisor():
    return Advisor(create_example_memory(), languages=LANGUAGES)


def test_each_distinct_source_gets_the_suggestion_of_advise(advisor):
    stored_unit = load_example_units()[0]
    job = pretranslate([SIMILAR_SOURCE, UNKNOWN_SOURCE, f" {SIMILAR_SOURCE}", stored_unit[0], " "], advisor)
    assert [(segment.source, segment.target) for segment in job.segments] == [
        (SIMILAR_SOURCE, "Check the rear brake before each ride."),
        (UNKNOWN_SOURCE, None),
        stored_unit,
    ]
    assert job.segments[0].confidence == advisor.advise(SIMILAR_SOURCE).suggestion.confidence
    bands = {band.name: (band.segments, band.words) for band in job.estimate.bands}
    assert (bands["Repetitions"], bands["No suggestion"], bands["Exact matches"][0]) == ((1, 8), (1, 3), 1)
    assert job.estimate.remaining < job.estimate.remaining_with_matches


def test_below_min_confidence_only_the_match_counts(advisor):
    job = pretranslate([SIMILAR_SOURCE], advisor, min_confidence=1)
    assert not job.suggested
    assert 0 < job.estimate.remaining == job.estimate.remaining_with_matches < 0.5


def test_the_estimate_weights_segments_by_word_count_and_excludes_repetitions():
    segments = [
        SuggestedSegment("a", 10, "A", 0.9, remaining_with_match=0.3),
        SuggestedSegment("b", 20, "B", 0.5, remaining_with_match=0.8),
        SuggestedSegment("c", 5, remaining_with_match=0.6),
        SuggestedSegment("d", 5, "D", 0.97, exact=True, remaining_with_match=0),
    ]
    estimate = Estimate.from_segments(segments, {"a": 3, "b": 1, "c": 1, "d": 1}, Calibration())
    words = {band.name: band.words for band in estimate.bands if band.words}
    assert words == {"Repetitions": 20, "Exact matches": 5, "90-100%": 10, "50-59%": 20, "No suggestion": 5}
    assert estimate.words == 60
    assert estimate.remaining == pytest.approx((1 + 10 + 3) / 40)
    assert estimate.remaining_with_matches == pytest.approx((3 + 16 + 3) / 40)


@pytest.mark.parametrize("rewording_rate", [0, 0.25])
def test_calibration_adapts_the_estimate_to_the_rewording_rate(rewording_rate):
    rng = random.Random(0)
    units = [
        (source, " ".join(word[::-1] if rng.random() < rewording_rate else word for word in target.split()))
        for source, target in generate_cipher_units(560)
    ]
    references = dict(units[500:])
    job = pretranslate(list(references), Advisor(Memory.learn(units[:500])), min_confidence=0)
    edited_words = [
        segment.words * compute_edit_rate(segment.target or segment.match_target, references[segment.source])
        for segment in job.segments
    ]
    actual = sum(edited_words) / job.estimate.words
    uncalibrated = Estimate.from_segments(job.segments, dict.fromkeys(references, 1), Calibration()).remaining
    assert abs(job.estimate.remaining - actual) < min(0.06, abs(uncalibrated - actual))


@pytest.mark.parametrize(("text", "words"), [("Don't re-use <b0>3</b0> bolts, ever!", 5), ("打开文件。", 4), ("…", 0)])
def test_words_are_counted_as_for_a_quote(advisor, text, words):
    assert suggest_segment(advisor, text).words == words


def test_a_segment_over_the_limits_is_counted_and_reported_without_stopping_the_job(advisor):
    job = pretranslate(["freno " * 2001, SIMILAR_SOURCE], advisor)
    assert [segment.source for segment in job.suggested] == [SIMILAR_SOURCE]
    assert job.estimate.words == 2009 and "limit" in job.problems[0]


def test_invalid_input_is_rejected(advisor):
    for sources, options in (
        (SIMILAR_SOURCE, {}),
        ([SIMILAR_SOURCE], {"min_confidence": 50}),
        (["a"] * (limits.MAX_JOB_SEGMENTS + 1), {}),
    ):
        with pytest.raises(MatchlightError):
            pretranslate(sources, advisor, **options)


def test_the_progress_function_can_cancel(advisor):
    fractions = []

    def cancel(stage, fraction):
        fractions.append(fraction)
        if fraction:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        pretranslate([f"freno {number}" for number in range(500)], advisor, progress=cancel)
    assert len(fractions) == 2 and fractions[0] == 0 < fractions[1] <= 0.1


def test_any_text_gives_a_valid_tmx_and_no_file_is_replaced_without_overwrite(tmp_path):
    path, segment = tmp_path / "new" / "a.tmx", SuggestedSegment("<b0>a</b0> &\x01b", 2, "x ]]>\ud800y", 0.8)
    write_tmx(path, [segment, SuggestedSegment("none", 1)], LANGUAGES)
    with pytest.raises(MatchlightError, match="exists"):
        write_tmx(path, [], LANGUAGES)
    assert list(TmxReader(path, LANGUAGES)) == [("<b0>a</b0> & b", "x ]]> y")]
