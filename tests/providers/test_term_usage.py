"""A glossary's entries are measured against the memory. The sentences are model-written."""

from itertools import product

import pytest

from matchlight import Advisor, Match
from matchlight.memory.memory import Memory
from matchlight.providers import tuning
from matchlight.providers.draft_context import build_draft_context
from matchlight.providers.evidence import Evidence
from matchlight.providers.glossaries import Glossaries
from matchlight.providers.term_usage import UsageMeter
from matchlight.text.languages import LanguagePair

LANGUAGES = LanguagePair("en", "es")
VERBS = {"Clean": "Limpie", "Check": "Revise", "Paint": "Pinte", "Replace": "Cambie", "Remove": "Quite"}
VERBS |= {"Move": "Mueva", "Adjust": "Ajuste", "Dry": "Seque", "Cover": "Cubra", "Lift": "Levante"}
NOUNS = [
    ("valve", "válvula", "llave"),
    ("hose", "manguera", "goma"),
    ("lever", "palanca", "manilla"),
    ("nut", "tuerca", "rosca"),
    ("hinge", "bisagra", "charnela"),
    ("lid", "tapa", "cubierta"),
    ("belt", "correa", "cinta"),
    ("nozzle", "boquilla", "tobera"),
    ("tray", "bandeja", "fuente"),
    ("battery", "batería", "pila"),
]
"""A source term, the glossary's translation, and a synonym."""


def create_advisor(directory, rows, units, languages=LANGUAGES):
    """Return an advisor on `units`, with a glossary of `rows`: a term, its translation and an optional status."""
    path = directory / "terms.txt"
    path.write_text("".join("\t".join(row) + "\n" for row in [("Source", "Target", "Status"), *rows]), encoding="utf-8")
    memory = Memory.learn(units, languages=languages)
    return Advisor(memory, evidence=Evidence([Glossaries([path], languages)]), languages=languages)


def build_units(noun, translations):
    return [
        (f"{verb} the {noun}.", f"{target_verb} la {translation}.")
        for (verb, target_verb), translation in zip(VERBS.items(), translations, strict=False)
    ]


def has_glossary_finding(advisor, source, target):
    return any(finding.kind == "glossary" for finding in advisor.check(source, target))


def has_valve_finding(advisor):
    return has_glossary_finding(advisor, "Open the valve.", "Abra la llave.")


@pytest.mark.parametrize(
    ("followed_count", "breach_count", "expected"),
    [(0, 0, True), (0, 2, True), (0, 3, False), (3, 1, True), (5, 5, False), (9, 1, True), (1, 9, False)],
)
def test_entry_is_enforced_if_followed_or_unmeasured(tmp_path, followed_count, breach_count, expected):
    units = build_units("valve", ["válvula"] * followed_count + ["llave"] * breach_count)
    assert has_valve_finding(create_advisor(tmp_path, [("valve", "válvula")], units)) is expected


def test_planted_breaches_of_followed_terms_are_caught(tmp_path):
    units = [unit for noun, term, synonym in NOUNS for unit in build_units(noun, [synonym] + [term] * 9)]
    advisor = create_advisor(tmp_path, [(noun, term) for noun, term, _ in NOUNS], units)
    frames = [("Do not touch the {}.", "No toque la {}."), ("Buy two {}s.", "Compre dos {}s.")]
    for (noun, term, synonym), (source_frame, target_frame) in product(NOUNS, frames):
        source = source_frame.format(noun).replace("ys.", "ies." if noun == "battery" else "ys.")
        assert has_glossary_finding(advisor, source, target_frame.format(synonym)), source
        assert not has_glossary_finding(advisor, source, target_frame.format(term)), source


def test_unfollowed_entry_changes_no_advice_and_is_not_sent_to_a_model(tmp_path):
    advisor = create_advisor(tmp_path, [("valve", "válvula")], build_units("valve", ["llave"] * 6))
    bare_advisor = Advisor(advisor.memory, languages=LANGUAGES)
    source, matches = "Dry the valve.", [Match("Clean the valve.", "Limpie la válvula.")]
    for options in {}, {"matches": matches}, {"drafts": ["Seque la llave."]}:
        assert advisor.advise(source, **options) == bare_advisor.advise(source, **options)
    glossaries = advisor.evidence.glossaries
    assert build_draft_context(source, [], glossaries).terms
    assert not build_draft_context(source, [], glossaries.bind_memory(advisor.memory.snapshot, source)).terms


def test_usage_follows_commits_and_withdrawals(tmp_path):
    advisor, units = create_advisor(tmp_path, [("valve", "válvula")], []), build_units("valve", ["llave"] * 3)
    assert has_valve_finding(advisor)
    for unit in units:
        advisor.commit(*unit)
    assert not has_valve_finding(advisor)
    for source, target in units:
        advisor.commit(source, target.replace("llave", "válvula"), replaces=target)
    assert has_valve_finding(advisor)


def test_segments_own_translation_is_no_evidence(tmp_path):
    units = [*build_units("valve", ["llave"] * 2), ("Open the valve.", "Abra la llave.")]
    advisor = create_advisor(tmp_path, [("valve", "válvula")], units)
    assert has_valve_finding(advisor)
    assert not has_glossary_finding(advisor, "Close the valve.", "Cierre la llave.")


def test_forbidden_translation_is_reported_although_the_memory_uses_it(tmp_path):
    rows = [("valve", "válvula"), ("valve", "llave", "forbidden")]
    advisor = create_advisor(tmp_path, rows, build_units("valve", ["llave"] * 8))
    assert has_valve_finding(advisor)
    assert has_glossary_finding(advisor, "Open the valve.", "Abra el grifo.")


def test_term_inside_a_longer_term_is_no_evidence(tmp_path):
    rows = [("valve", "válvula"), ("valve cap", "tapa")]
    assert has_valve_finding(create_advisor(tmp_path, rows, build_units("valve cap", ["tapa"] * 8)))


def test_lowercase_word_is_no_evidence_on_an_acronym(tmp_path):
    advisor = create_advisor(tmp_path, [("IT", "TI")], build_units("lid with it", ["tapa con eso"] * 8))
    assert has_glossary_finding(advisor, "Call IT now.", "Llame a informática ahora.")


@pytest.mark.parametrize(("unit_count", "expected"), [(0, False), (4, True)])
def test_function_word_is_enforced_only_if_always_followed(tmp_path, unit_count, expected):
    advisor = create_advisor(tmp_path, [("with", "con")], build_units("lid with care", ["tapa con mimo"] * unit_count))
    assert has_glossary_finding(advisor, "Pay with a card.", "Pague mediante tarjeta.") is expected


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("The layer is visible.", "Die Ebene ist unsichtbar.", True),
        ("The layer is not visible.", "Die Ebene ist unsichtbar.", False),
        ("Start Acme Media Player", "Acme Media Player starten", False),
        ("Start the player", "Player starten", True),
    ],
)
def test_negated_or_copied_term_needs_a_reason_in_the_source(tmp_path, source, target, expected):
    rows = [("visible", "sichtbar"), ("player", "Abspieler")]
    advisor = create_advisor(tmp_path, rows, [], LanguagePair("en", "de"))
    assert has_glossary_finding(advisor, source, target) is expected


@pytest.mark.parametrize(
    ("target", "expected"),
    [("Use los atajos generales del teclado.", False), ("Use atajos sin usar el teclado.", True)],
)
def test_translation_may_have_one_inserted_word(tmp_path, target, expected):
    advisor = create_advisor(tmp_path, [("shortcut", "atajo de teclado")], [])
    assert has_glossary_finding(advisor, "Use the general shortcuts.", target) is expected


@pytest.mark.parametrize(
    ("term", "translation", "expected"),
    [
        ("Q&A", "P+R", "la P+R."),
        ("treasury", "Agencia Tributaria", "la Agencia Tributaria."),
        ("Nut", "Tuerca", "la tuerca."),
    ],
)
def test_suggestion_keeps_only_a_terms_own_capitals(tmp_path, term, translation, expected):
    advisor = create_advisor(tmp_path, [(term, translation)], build_units("valve", ["válvula"] * 10))
    source_term = term if term.isupper() else term.lower()
    assert advisor.advise(f"Check the {source_term}.").suggestion.text == f"Revise {expected}"


def test_large_index_is_sampled_only_once():
    words = ["".join(letters) for letters in product("bcdfg", "aeiou", "lmnr", "aeo")]
    units = [(f"The valve {word}.", f"La válvula {word}.") for word in words]
    snapshot, judged_units = Memory.learn(units).snapshot, []

    def judge_unit(unit):
        judged_units.append(unit)
        return True

    meter = UsageMeter()
    usages = [meter.bind_memory(snapshot, "").measure_usage(["valve"], "key", judge_unit, 0.8) for _ in range(2)]
    assert 0 < len(judged_units) <= tuning.MAX_USAGE_SAMPLE_SIZE
    assert usages[0] == usages[1] == pytest.approx((len(units), len(units)))
