import pytest

from matchlight import Finding
from matchlight.workflows.review.reviewing import apply_defect, decide_verdict

TARGET = "Abra la palanca"


@pytest.mark.parametrize(
    ("kind", "end", "confidence", "verdict"),
    [
        ("leftover", 4, 1, "wrong"),
        ("leftover", 4, 0.5, "doubtful"),
        ("glossary", 4, 1, "doubtful"),
        ("untranslated", 4, 1, "wrong"),
        ("untranslated", 15, 1, "untranslated"),
        ("misaligned", 15, 1, "misaligned"),
        ("misaligned", 15, 0.5, "doubtful"),
    ],
)
def test_only_a_confident_finding_about_meaning_rejects_a_unit(kind, end, confidence, verdict):
    assert decide_verdict([Finding(kind, "target", 0, end, "", [], confidence)], TARGET) == verdict


def test_a_single_untranslated_word_does_not_reject_its_unit():
    assert apply_defect([], "untranslated", "Navigation:") == []
    assert decide_verdict([Finding("untranslated", "target", 0, 10, "")], "Navigation") == "doubtful"


def test_a_unit_defect_replaces_the_word_level_findings():
    [finding] = apply_defect([Finding("added", "target", 0, 4, "")], "misaligned", TARGET)
    assert (finding.kind, finding.start, finding.end) == ("misaligned", 0, len(TARGET))
