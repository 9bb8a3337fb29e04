"""Tests of the shipped checker on the example project's memory."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.memories import EXAMPLE, create_example_memory, load_example_units

from matchlight import Advisor, MatchlightError
from matchlight.memory.memory import Memory
from matchlight.text.languages import UNDETERMINED, LanguagePair

REAR, STALE = "Compruebe el freno trasero antes de cada trayecto.", "Check the front brake before each ride."
FOLD = "Retire la batería antes de plegar la bicicleta."
SPANISH_ENGLISH = LanguagePair("es", "en")


@pytest.fixture
def advisor():
    return Advisor(create_example_memory(), languages=SPANISH_ENGLISH)


def list_findings(advisor, source, target):
    """Return the kind, the highlighted text and the replacements of each finding."""
    texts = {"source": source, "target": target}
    return [
        (finding.kind, texts[finding.side][finding.start : finding.end], finding.replacements)
        for finding in advisor.check(source, target)
    ]


@pytest.mark.parametrize("confirmed", [False, True])
def test_leftover_from_match_is_found(advisor, confirmed):
    if confirmed:
        advisor.commit(REAR, STALE)
    [finding] = advisor.check(REAR, STALE)
    assert (finding.kind, finding.side, STALE[finding.start : finding.end]) == ("leftover", "target", "front")
    assert finding.message == "“front” translates “delantero”, but the source says “trasero”."
    assert finding.replacements == ["rear"] and 0 < finding.confidence <= 1


def test_committed_translation_is_excluded_from_its_evidence(advisor):
    [before] = advisor.check(REAR, STALE)
    for spelling in (REAR, REAR.upper(), REAR.lower()):
        advisor.commit(spelling, STALE)
    [after] = advisor.check(REAR, STALE)
    assert after.confidence == pytest.approx(before.confidence, abs=1e-3)


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        (
            "Fije el guardabarros trasero al cuadro.",
            "Attach the rear mudguard to the fork.",
            ("leftover", "fork", ["frame"]),
        ),
        (REAR, "Check the rear brake.", ("omitted", "antes de cada trayecto", ["before each ride"])),
        (REAR, "Check the rear brake and the battery before each ride.", ("added", "and the battery", [])),
        (FOLD, "Remove the charger before folding the bicycle.", ("wrong_word", "charger", ["battery"])),
        (FOLD, "Remove the accumulator before folding the bicycle.", ("term", "accumulator", ["battery"])),
        (
            REAR,
            "Check the rear brake antes de cada trayecto.",
            ("untranslated", "antes de cada trayecto", ["before each ride"]),
        ),
        (REAR, "Do not check the rear brake before each ride.", ("negation", "not", [])),
        ("No use el cargador con la lluvia.", "Use the charger in the rain.", ("negation", "No", [])),
        ("Apriete los tornillos del manillar a 8 Nm.", "Tighten the handlebar bolts to 6 Nm.", ("number", "6", ["8"])),
        ("Cuesta 3 billones.", "It costs 3 billion.", ("number", "3 billion", [])),
        ("Cuesta EUR 1.200.", "It costs EUR 1.200.", ("number", "1.200", [])),
        ("Pulse <b0>Luz</b0>.", "Press <b0>Light.", ("literal", "</b0>", [])),
        ("😀 Abra manual.pdf", "😀 Open guide.pdf", ("literal", "guide.pdf", ["manual.pdf"])),
    ],
)
def test_finding_has_expected_kind_span_and_replacements(advisor, source, target, expected):
    assert list_findings(advisor, source, target) == [expected]


def test_misaligned_target_gives_one_finding(advisor):
    assert [kind for kind, *_ in list_findings(advisor, REAR, "Charge the battery in a dry place at home.")] == [
        "misaligned"
    ]


def test_rule_and_network_findings_are_sorted_by_confidence(advisor):
    findings = advisor.check("Compruebe el freno trasero antes de cada trayecto de 20 km.", f"{STALE[:-1]} of 30 km.")
    assert {finding.kind for finding in findings} == {"leftover", "number"}
    assert findings[0].confidence >= findings[1].confidence


def test_a_lost_negation_is_found_without_language_facts():
    advisor = Advisor(create_example_memory(), languages=UNDETERMINED)
    source = "La bicicleta no está diseñada para carreteras."
    assert [words for _, words, _ in list_findings(advisor, source, "The bicycle is designed for roads.")] == ["no"]


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (REAR, "Check the rear brake before each ride."),
        (REAR, "Inspect the back brake every time you set off."),
        ("Un imán mantiene las dos ruedas juntas.", "A magnet holds both wheels together."),
        ("La bicicleta pesa 17,5 kg con la batería.", "The bicycle weighs 17.5 kg with the battery."),
        ("Lea el manual, ed. 1.0.", "Read the manual, ed1.0."),
        ("Lea el manual en https://example.org/es/manual", "Read the manual at https://example.org/en/manual"),
        ("Pulse el botón `modo.eco()`.", "Press the «modo.eco()» button."),
        ("Lea la norma USCG 165.120.", "Read standard USCG 165.120."),
        ("ctrl shift O", "ctrl shift O"),
        ("Pulse el botón «Ruta sin motor».", "Press the “Ruta sin motor” button."),
    ],
)
def test_correct_translation_has_no_findings(advisor, source, target):
    assert advisor.check(source, target) == []


def test_weak_error_span_is_reported_only_if_match_explains_it(advisor, monkeypatch):
    monkeypatch.setattr("matchlight.qa.check.tuning.MIN_ERROR_LOGIT", 1000)
    assert list_findings(advisor, REAR, STALE) == [("leftover", "front", ["rear"])]
    assert list_findings(advisor, FOLD, "Remove the charger before folding the bicycle.") == []


def test_spelling_variant_in_source_is_not_a_leftover():
    units = [(target, source) for source, target in load_example_units()]
    advisor = Advisor(Memory.learn(units), languages=LanguagePair("en", "es"))
    source = "After a fall, take the bicycle to an authorized workshop."
    assert advisor.check(source, "Después de una caída, lleve la bicicleta a un taller autorizado.") == []


@pytest.mark.slow
def test_false_positive_rate_on_memory_units_is_low(advisor):
    assert sum(bool(advisor.check(*unit)) for unit in load_example_units()) <= 0.02 * len(load_example_units())


@pytest.mark.slow
@pytest.mark.parametrize("size", [0, 5, 30])
def test_small_memory_gives_no_false_positives(size):
    advisor = Advisor(Memory.learn(load_example_units()[:size]), languages=SPANISH_ENGLISH)
    assert [unit for unit in load_example_units()[100:200] if advisor.check(*unit)] == []


def test_missing_and_forbidden_glossary_terms_are_found(tmp_path):
    glossary = tmp_path / "terms.csv"
    glossary.write_text("es,en,status\nbisagra,hinge,preferred\nbisagra,joint,forbidden\n", encoding="utf-8")
    with Advisor.from_files(
        EXAMPLE / "tm", source_lang="es", target_lang="en", glossaries=[glossary], mt=[]
    ) as advisor:
        assert list_findings(advisor, "Limpie la bisagra.", "Clean the hinge.") == []
        assert list_findings(advisor, "Limpie la bisagra.", "Clean the pivot.") == [("glossary", "bisagra", ["hinge"])]
        assert list_findings(advisor, "Limpie la bisagra.", "Clean the joint.")[0] == ("glossary", "joint", ["hinge"])


WORDS = [
    *REAR.split(),
    *STALE.split(),
    "no",
    "not",
    "8",
    "1,5",
    "<b0>",
    "</b0>",
    "%s",
    "a.pdf",
    "电",
    "😀",
    "(",
    "\u0301",
]
TEXTS = st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join)


@pytest.mark.slow
@settings(max_examples=150, deadline=None, derandomize=True)
@given(TEXTS, TEXTS)
def test_finding_offsets_are_within_text(source, target):
    for finding in Advisor(create_example_memory(), languages=SPANISH_ENGLISH).check(source, target):
        assert 0 <= finding.start < finding.end <= len(source if finding.side == "source" else target)
        assert 0 < finding.confidence <= 1 and "“”" not in finding.message


@pytest.mark.parametrize(("source", "target"), [("", ""), (REAR, " "), (" ", STALE)])
def test_empty_text_has_no_findings(advisor, source, target):
    assert advisor.check(source, target) == []


def test_text_over_length_limit_is_rejected(advisor):
    with pytest.raises(MatchlightError, match="limit"):
        advisor.check(REAR, "a " * 2001)
