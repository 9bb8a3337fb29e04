"""A segment's own translation, untranslated and misaligned units, and mistranslated words are no evidence."""

from dataclasses import replace

import pytest
from tests.memories import create_example_memory, get_hinted_words, load_example_units

from matchlight import Advisor, Match
from matchlight.memory.alignment.aligner import align_pairs
from matchlight.memory.memory import Memory
from matchlight.memory.snapshot import Snapshot
from matchlight.memory.unit_index import LiveIndex, UnitIndex
from matchlight.memory.units import Units
from matchlight.qa.terms.term_base import build_term_base
from matchlight.text.languages import LanguagePair
from matchlight.text.tokens import tokenize

FRENCH = [("Open the file.", "Ouvre le fichier."), ("Close the file.", "Ferme le fichier.")]
REAR = "Compruebe el freno trasero antes de cada trayecto."
FRONT = Match("Compruebe el freno delantero antes de cada trayecto.", "Check the front brake before each ride.")


def create_advisor(units, source, target, **options):
    languages = LanguagePair(source, target)
    return Advisor(Memory.learn(units, languages=languages), languages=languages, **options)


def test_committing_a_match_unedited_changes_nothing_about_it():
    advisor = Advisor(create_example_memory())
    before = advisor.advise(REAR, [FRONT])
    advisor.commit(REAR, FRONT.target)
    assert advisor.advise(REAR, [FRONT]).suggestion.text == before.suggestion.text
    advice = advisor.advise(REAR, [FRONT, Match(REAR, FRONT.target)])
    assert get_hinted_words(advice.matches[0], "change") == ["front"]
    assert "brake" in get_hinted_words(advice.matches[1], "keep")
    assert (advice.suggestion.text, advice.suggestion.match) == (FRONT.target, 1)


@pytest.mark.parametrize("target", ["The date of the new invoice.", "<b0>the</b0>  date of the new invoice."])
def test_an_untranslated_unit_is_never_green_and_is_not_learned(target):
    unit = "The date of the new invoice.", target
    advisor = create_advisor([*FRENCH, unit], "en", "fr")
    assert advisor.terms("new invoice") == []
    advice = advisor.advise("The date of the old invoice.", [Match(*unit)])
    assert get_hinted_words(advice.matches[0], "keep") == []
    assert not any("invoice" in phrase.target for phrase in advice.phrases)


@pytest.mark.parametrize(
    ("text", "target"), [("OK", "fr"), ("LibreOffice Calc", "fr"), ("%s: %s", "fr"), ("Open the new file.", "en-GB")]
)
def test_what_rightly_stays_the_same_still_serves(text, target):
    # With every word coloured, only distrust can keep a likely word from being green.
    advice = create_advisor([*FRENCH, (text, text)], "en-US", target, colour_all=True).advise(text)
    assert advice.suggestion.text == text and get_hinted_words(advice.matches[0], "keep")


def test_a_line_of_program_code_is_not_untranslated():
    code = "".join(f"<f{n}>{word}</f{n}> " for n, word in enumerate(["Open", "handle", "as", "the", "stream"])).strip()
    assert create_advisor([*FRENCH, (code, code)], "en", "fr").advise(code).suggestion.text == code


@pytest.mark.slow
@pytest.mark.parametrize("mistranslation", ["front", "raer", "trasero"])
def test_one_mistranslated_word_does_not_propagate(mistranslation):
    advisor = Advisor(create_example_memory())
    advisor.commit(REAR, f"Check the {mistranslation} brake before each ride.")
    advice = advisor.advise("Limpie el freno trasero antes de cada trayecto.")
    assert advice.matches[0].source == REAR
    assert mistranslation not in get_hinted_words(advice.matches[0], "keep") and "brake" in get_hinted_words(
        advice.matches[0], "keep"
    )
    assert advice.suggestion.text == "Clean the rear brake before each ride."
    assert not any(mistranslation in phrase.target for phrase in advice.phrases)


@pytest.mark.slow
@pytest.mark.parametrize("is_given", [False, True])
@pytest.mark.parametrize(
    ("old", "new", "target", "stale"),
    [
        ("No cubra el cargador", "Cubra el cargador", "Do not cover the charger", "not"),
        ("No puede reparar el motor", "Puede reparar el motor", "You cannot repair the motor", "cannot"),
        ("Apriete el tornillo a 15 Nm", "Apriete el tornillo a 20 Nm", "Tighten the bolt to 15 Nm", "15"),
        ("Limpie la cadena", "No limpie la cadena", "Clean the chain", "Clean"),
    ],
)
def test_a_match_that_was_confirmed_unedited_does_not_pass_its_meaning_on(old, new, target, stale, is_given):
    advisor = create_advisor([*load_example_units(), (f"{old}.", f"{target}.")], "es", "en")
    advisor.commit(f"{new}.", f"{target}.")
    advice = advisor.advise(f"{new} antes de cada trayecto.", [Match(f"{new}.", f"{target}.")] * is_given)
    assert not any(get_hinted_words(match, "keep") for match in advice.matches)
    # Nothing in the memory says "can", so there it is right to decline.
    text = advice.suggestion.text if advice.suggestion else ""
    assert (text.endswith("before each ride.") or stale == "cannot") and stale not in text.split()


@pytest.mark.slow
def test_a_negation_that_the_translator_chose_still_serves():
    unit = "Mantenga la batería lejos del fuego.", "Do not put the battery near fire."
    advice = create_advisor([*load_example_units(), unit], "es", "en").advise("Mantenga el cargador lejos del fuego.")
    assert advice.suggestion.text == "Do not put the charger near fire."


def test_a_new_translation_is_not_an_error():
    advisor = Advisor(create_example_memory())
    advisor.commit(REAR, "Check the aft brake before each ride.")
    assert not len(advisor.memory.snapshot.indexes[-1].word_errors.row)


TIMES = [
    ("La pantalla muestra la hora.", "The display shows the time."),
    ("Ajuste la hora.", "Set the time."),
    ("La hora es correcta.", "The time is correct."),
    ("Guarde la hora y la fecha.", "Save the time and the date."),
    ("La pantalla muestra la fecha.", "The display shows the date."),
    ("Ajuste la fecha.", "Set the date."),
    ("La fecha es correcta.", "The date is correct."),
]
CHECK_TIME = "Compruebe la hora de la pantalla antes de cada trayecto."
MISALIGNED = CHECK_TIME, "Do not clean the date with water when your battery is charging."
MISTRANSLATED = CHECK_TIME, "Check the display date before each ride."


@pytest.mark.slow
@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("matches", [None, []])
@pytest.mark.parametrize("unit", [MISALIGNED, MISTRANSLATED])
def test_one_bad_unit_does_not_put_date_for_time(unit, matches, committed):
    advisor = create_advisor([*load_example_units(), *TIMES, *[unit] * (not committed)], "es", "en")
    if committed:
        advisor.commit(*unit)
    advice = advisor.advise("Compruebe la hora de la pantalla antes de cargar la batería.", matches)
    assert "time" in advice.suggestion.text and "date" not in advice.suggestion.text
    assert not any("date" in get_hinted_words(match, "keep") for match in advice.matches)
    assert not any("date" in phrase.target for phrase in advice.phrases)


@pytest.mark.slow
def test_a_misaligned_unit_is_not_reused_even_as_an_exact_match():
    advisor = create_advisor([*load_example_units(), *TIMES, MISALIGNED], "es", "en")
    advice = advisor.advise(CHECK_TIME)
    assert advice.matches[0].target == MISALIGNED[1] and get_hinted_words(advice.matches[0], "keep") == []
    offered = [phrase.target for phrase in advice.phrases] + [advice.suggestion.text if advice.suggestion else ""]
    assert "the time" in offered and not any("water" in text for text in offered)
    terms = build_term_base(advisor.memory.snapshot, advisor.languages, 1, 0)
    assert terms and MISALIGNED not in [(unit.source, unit.target) for term in terms for unit in term.examples]


@pytest.mark.parametrize(("times", "is_error"), [(1, True), (2, False)])
def test_a_translation_that_two_units_share_is_not_an_error_even_without_links(times, is_error):
    encoded = Units.encode([(REAR, FRONT.target), (f"{REAR} Gracias.", f"{FRONT.target} Thanks.")][:times])
    snapshot = create_example_memory().snapshot
    pairs = [(tokenize(unit.source), tokenize(unit.target)) for unit in map(encoded.get_match, range(times))]
    aligned = align_pairs(pairs, encoded.source, encoded.target, snapshot.stem_lexicon)
    aligned.source.items["confidence"][aligned.source.starts[:-1] + 3] = 0
    aligned.target.items["confidence"][aligned.target.starts[:-1] + 2] = 0
    index = UnitIndex.build(replace(encoded, source=aligned.source, target=aligned.target), snapshot.counts)
    as_matches = Snapshot([*snapshot.parts, LiveIndex.from_index(index)]).find_word_errors(
        aligned.source, aligned.target, encoded.get_target_text
    )
    assert (
        index.word_errors.target_position.tolist() == as_matches.target_position.tolist() == ([2] if is_error else [])
    )
