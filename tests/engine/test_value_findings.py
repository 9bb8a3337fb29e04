"""Tests that drafts and checks go through the rule for values. The cases are model-written."""

import pytest

from matchlight import Advisor, Draft
from matchlight.memory.memory import Memory
from matchlight.text.languages import LanguagePair


@pytest.fixture
def advisor():
    return Advisor(Memory(), languages=LanguagePair("es", "en"))


def list_number_findings(advisor, source, target):
    findings = advisor.check(source, target)
    return [
        (target[finding.start : finding.end], finding.replacements) for finding in findings if finding.kind == "number"
    ]


def test_a_draft_with_swapped_numbers_is_corrected_or_rejected(advisor):
    source, correct = "Tome 2 comprimidos cada 8 horas.", "Take 2 tablets every 8 hours."
    assert advisor.advise(source, [], drafts=[Draft(correct)]).suggestion.text == correct
    suggestion = advisor.advise(source, [], drafts=[Draft("Take 8 tablets every 2 hours.")]).suggestion
    assert suggestion is None or suggestion.text == correct


def test_swapped_numbers_are_two_findings(advisor):
    findings = list_number_findings(advisor, "Tome 2 comprimidos cada 8 horas.", "Take 8 tablets every 2 hours.")
    assert sorted(findings) == [("2", ["8"]), ("8", ["2"])]


def test_numbers_that_are_swapped_between_the_sentences_of_a_paragraph_are_two_findings(advisor):
    source = (
        "Quite los 5 tornillos. "
        + "Limpie la cadena con un paño seco y revise los frenos. " * 11
        + "Ponga las 8 tuercas."
    )
    target = (
        "Remove the {} screws. " + "Clean the chain with a dry cloth and check the brakes. " * 11 + "Fit the {} nuts."
    )
    assert list_number_findings(advisor, source, target.format(5, 8)) == []
    assert sorted(list_number_findings(advisor, source, target.format(8, 5))) == [("5", ["8"]), ("8", ["5"])]


@pytest.mark.parametrize(
    ("comparison", "quoted", "replacements"), [("< 5", "< 5", ["> 5"]), ("≥ 5", "≥ 5", ["> 5"]), ("below 5", "5", [])]
)
def test_a_changed_comparison_has_a_message_about_the_comparison(advisor, comparison, quoted, replacements):
    findings = advisor.check("La presión debe ser > 5 bar.", f"The pressure must be {comparison} bar.")
    [finding] = [finding for finding in findings if finding.kind == "number"]
    assert finding.message == f"The comparison differs. The translation has “{quoted}”, but the source has “> 5”."
    assert finding.replacements == replacements
