"""Every changed source word has an effect or a mark, on every path to the translator. The texts are model-written."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.memories import create_example_memory, load_example_units

from matchlight import Advisor, Match
from matchlight.engine.context import RequestMatch
from matchlight.engine.hints.comparison import Comparison
from matchlight.memory.memory import Memory
from matchlight.qa.verify.negation import find_listed_negations
from matchlight.text.languages import LanguagePair
from matchlight.text.tokens import tokenize

NEGATED_UNITS = [unit for unit in load_example_units() if find_listed_negations(tokenize(unit[0]), "es").certain]
OPENINGS = ["", "Please ", "Please do ", "While you ride, ", "You should ", "Always ", "Do ", "It ", "The "]


def create_advisor(pair, *units):
    languages = LanguagePair(*pair.split("-"))
    return Advisor(Memory.learn(units, languages=languages), languages=languages)


def get_marked_text(suggestion):
    return " ".join(suggestion.text[start:end] for start, end in suggestion.doubtful + suggestion.untranslated)


@pytest.mark.parametrize(
    ("pair", "source", "target", "is_sound"),
    [
        ("en-de", "The lid must not be open.", "Der Deckel muss nicht offen sein.", False),
        ("en-de", "The lid must not be open.", "Der Deckel darf nicht offen sein.", True),
        ("en-de", "Note that it must not get wet.", "Beachten Sie, dass es nicht nass werden muss.", False),
        ("en-de", "You do not have to wait.", "Sie dürfen nicht warten.", False),
        ("en-de", "You do not have to wait.", "Sie müssen nicht warten.", True),
        ("de-en", "Sie müssen keinen Helm tragen.", "You must not wear a helmet.", False),
        ("en-nl", "You must not wait.", "U hoeft niet te wachten.", False),
        ("en-cs", "You must not wait.", "Nemusíte čekat.", False),
        ("en-pl", "You need not wait.", "Nie wolno czekać.", False),
        ("en-de", "You must not ride, but need not walk.", "Sie dürfen nicht fahren, müssen aber nicht gehen.", True),
    ],
)
def test_a_prohibition_is_not_an_exemption(pair, source, target, is_sound):
    advisor = create_advisor(pair)
    assert ("negation" not in [finding.kind for finding in advisor.check(source, target)]) is is_sound
    suggestion = advisor.advise(source, [], drafts=[target]).suggestion
    assert (suggestion is not None and suggestion.text == target) is is_sound


@pytest.mark.parametrize(
    ("old_source", "target", "source", "stale_word"),
    [
        ("You need not lock the door.", "Sie müssen die Tür nicht sperren.", "You must not lock the door.", "müssen"),
        ("The tank must not be full.", "Der Tank darf nicht voll sein.", "The tank must be full.", "darf"),
    ],
)
def test_a_modal_verb_changes_with_its_negation(old_source, target, source, stale_word):
    advice = create_advisor("en-de", (old_source, target)).advise(source, [Match(old_source, target)])
    assert stale_word in [target[word.start : word.end] for word in advice.matches[0].words if word.hint == "change"]
    assert stale_word not in getattr(advice.suggestion, "text", "")


@pytest.mark.parametrize(("old_word", "new_word"), [("to", "from"), ("from", "into"), ("before", "after")])
def test_a_changed_relation_is_not_ignored_by_a_language_with_cases(old_word, new_word):
    units = [(f"Move the {noun} to the folder.", f"Siirrä {noun}i kansioon.") for noun in ("text", "font", "map")] * 8
    match = Match(f"Move the list {old_word} the folder.", "Siirrä lista kansioon.")
    advice = create_advisor("en-fi", *units).advise(match.source.replace(old_word, new_word), [match])
    assert advice.matches[0].changes or advice.matches[0].gaps
    assert getattr(advice.suggestion, "text", None) != match.target


@pytest.mark.parametrize(
    ("old_source", "target", "source"),
    [
        (
            "Turn the knob to lower it slowly.",
            "Gire el mando para bajarlo despacio.",
            "Turn the knob to slowly lower it.",
        ),
        ("Today the shop is closed to all.", "Hoy la tienda está cerrada a todos.", "The shop is closed to all today."),
        (
            "Wear a helmet of a type that the law requires.",
            "Lleve un casco del tipo exigido por la ley.",
            "Wear a helmet of a type required by the law.",
        ),
    ],
)
def test_the_match_is_offered_for_a_reworded_source(old_source, target, source):
    suggestion = create_advisor("en-es", (old_source, target)).advise(source, [Match(old_source, target)]).suggestion
    assert (suggestion.text, suggestion.match, suggestion.untranslated) == (target, 0, [])


@pytest.mark.parametrize(
    ("old_source", "target", "source"),
    [
        (
            "Find the sum of squares of roots now.",
            "Halle ya la suma de cuadrados de raíces.",
            "Find the sum of root of squares now.",
        ),
        (
            "Now copy files to spare disks daily.",
            "Copie archivos a discos libres a diario.",
            "Now copy spare disks to files daily.",
        ),
    ],
)
def test_words_that_exchange_roles_do_not_get_the_match(old_source, target, source):
    advice = create_advisor("en-es", (old_source, target)).advise(source, [Match(old_source, target)])
    assert advice.matches[0].changes and getattr(advice.suggestion, "text", None) != target


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("It is really missing in 6 or more files.", True),
        ("It is not missing in 6 or more files.", False),
        ("It is missing in >6 or more files.", False),
    ],
)
def test_a_match_is_not_reused_for_an_added_negation_or_sign(source, expected):
    match = RequestMatch("It is missing in 6 or more files.", "Falta en 6 archivos o más.")
    [revision] = Comparison(source, [match], Memory().snapshot, languages=LanguagePair("en", "es")).revisions
    assert revision.is_reusable is expected


def test_swapped_words_are_no_rewording():
    match = Match("Then Anna calls Boris at home.", "Luego Anna llama a Boris en casa.")
    suggestion = create_advisor("en-es").advise("Then Boris calls Anna at home.", [match]).suggestion
    assert suggestion.text == "Luego Boris llama a Anna en casa."


@pytest.mark.parametrize(
    ("source", "stale_word"),
    [("Oil the chains before each long ride.", "cadena"), ("Oil the chain before each ride.", "largo")],
    ids=["plural", "dropped"],
)
def test_a_changed_word_has_an_effect_or_a_mark(source, stale_word):
    unit = "Oil the chain before each long ride.", "Engrase la cadena antes de cada trayecto largo."
    advisor = create_advisor(
        "en-es", unit, ("the chain", "la cadena"), ("long", "largo"), ("each ride", "cada trayecto")
    )
    suggestion = advisor.advise(source, [Match(*unit)]).suggestion
    assert stale_word not in suggestion.text.rstrip(".").split() or stale_word in get_marked_text(suggestion)


def test_a_completion_keeps_every_character_of_a_chinese_word():
    unit = "Check the battery.", "请检查电池。"
    advisor = create_advisor(
        "en-zh", unit, ("Check the brake.", "请检查刹车。"), ("Charge the battery.", "请给电池充电。")
    )
    assert {advisor.advise(unit[0], typed=unit[1][:length]).suggestion.text for length in range(1, 6)} == {unit[1]}


@pytest.fixture(scope="module")
def example_advisor():
    return Advisor(create_example_memory(), languages=LanguagePair("es", "en"))


@pytest.mark.slow
@settings(max_examples=300)
@given(st.sampled_from(NEGATED_UNITS), st.booleans(), st.sampled_from(OPENINGS), st.integers(0, 12))
def test_no_completion_loses_the_negation(example_advisor, unit, is_exact, opening, length):
    source, target = unit if is_exact else (unit[0].removesuffix(".") + " hoy.", unit[1])
    typed = opening + (target[:length].lower() if opening else target[: length + 1])
    suggestion = example_advisor.advise(source, typed=typed).suggestion
    # A prefix of the memory's own translation is always completed, so the property is not vacuous.
    assert suggestion or opening or not is_exact
    if suggestion and not find_listed_negations(tokenize(suggestion.text), "en").possible:
        # Then it is only the next word, and the negation is still to come.
        assert len(tokenize(suggestion.text)) <= len(tokenize(typed)) + 1 and not suggestion.text.endswith(".")


@pytest.mark.parametrize("typed", ["Pulse *", "Pulse **Guardar*"])
def test_a_prefix_that_ends_inside_a_delimiter_is_completed(typed):
    unit = "Press **Save** now.", "Pulse **Guardar** ahora."
    assert create_advisor("en-es", unit).advise(unit[0], typed=typed).suggestion.text == unit[1]
