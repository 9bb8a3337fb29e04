import pytest
from tests.memories import create_example_memory, get_hinted_words

from matchlight import Advisor, Match
from matchlight.api.settings import load_settings
from matchlight.memory.memory import Memory
from matchlight.models.loading import load_hint_model
from matchlight.providers.evidence import open_evidence
from matchlight.text.languages import LanguagePair

BRAKE = Match("Compruebe el freno delantero antes de cada trayecto.", "Check the front brake before each ride.")
REAR = "Compruebe el freno trasero antes de cada trayecto."


def advise(source, match, memory=None, **options):
    advisor = Advisor(create_example_memory() if memory is None else memory, **options)
    return advisor.advise(source, [match], suggest=False).matches[0]


@pytest.mark.parametrize("method", ["default", "alignment"])
def test_the_changed_word_is_red_and_has_its_source_change(method):
    advice = advise(REAR, BRAKE, model=load_hint_model(method))
    assert get_hinted_words(advice, "change") == ["front"]
    assert {"Check", "brake", "before", "ride"} <= set(get_hinted_words(advice, "keep"))
    assert [(change.was, change.now) for change in advice.changes] == [("delantero", "trasero")]
    assert not advice.unplaced


def test_a_word_added_to_the_source_leaves_a_gap():
    advice = advise(REAR, Match("Compruebe el freno antes de cada trayecto.", "Check the brake before each ride."))
    assert advice.gaps == [len("Check the")] and not get_hinted_words(advice, "change")


@pytest.mark.parametrize("memory", [None, Memory()])
@pytest.mark.parametrize(
    ("source", "old", "target", "stale"),
    [
        ("Apriete a 8 Nm.", "Apriete a 6 Nm.", "Tighten to 6 Nm.", ["6"]),
        ("Pesa 15 kg.", "Pesa 1,5 kg.", "It weighs 1.5 kg.", ["1.5"]),
        ("Pulse <b1>Modo</b1>.", "Pulse <b0>Modo</b0>.", "Press <b0>Mode</b0>.", ["<b0>", "</b0>"]),
        ("Falta %d aquí", "Falta %s aquí", "%s is missing here", ["%s"]),
        ("De 10 a 5 km.", "De 5 a 10 km.", "From 5 to 10 km.", ["5", "10"]),
        ("Use 2 llaves y 3 tuercas.", "Use 2 llaves y 2 tuercas.", "Use 2 keys and 2 nuts.", ["2"]),
        ("Pulse Modo.", "Pulse Modo.", "Press <b0>Mode</b0>.", ["<b0>", "</b0>"]),
    ],
)
def test_a_stale_number_tag_or_placeholder_is_red(memory, source, old, target, stale):
    red = get_hinted_words(advise(source, Match(old, target), memory), "change")
    assert [word for word in red if not word.isalpha() and word != "."] == stale


@pytest.mark.slow
@pytest.mark.parametrize("memory", [None, Memory()])
@pytest.mark.parametrize("colour_all", [False, True])
def test_every_added_or_removed_word_is_marked(memory, colour_all):
    words = BRAKE.source.split()
    changed = [[*words[:index], "no", *words[index:]] for index in range(len(words))]
    changed += [[*words[:index], *words[index + 1 :]] for index in range(len(words)) if words[index] != "de"]
    for source in changed:
        advice = advise(" ".join(source), BRAKE, memory, colour_all=colour_all)
        assert advice.gaps or advice.unplaced or get_hinted_words(advice, "change")


def test_a_negation_is_flagged_even_when_another_word_is_red():
    advice = advise("No compruebe el freno trasero antes de cada trayecto.", BRAKE)
    assert "front" in get_hinted_words(advice, "change")
    assert advice.unplaced or 0 in advice.gaps or "Check" in get_hinted_words(advice, "change")


def test_machine_output_is_never_green():
    advice = advise(REAR, Match(BRAKE.source, BRAKE.target, machine=True), colour_all=True)
    assert (get_hinted_words(advice, "keep"), get_hinted_words(advice, "change")) == ([], ["front"])


def test_uncertain_words_are_coloured_only_with_colour_all():
    case = (
        "Lave la rueda con agua fría.",
        Match("Seque la cadena con un paño.", "Wipe off the chain using a cloth."),
        Memory(),
    )
    assert get_hinted_words(advise(*case), None) and not get_hinted_words(advise(*case, colour_all=True), None)


def test_cognates_give_hints_with_no_memory():
    match = Match("la situación humanitaria parece ser difícil", "the humanitarian situation appears to be difficult")
    advice = advise("la situación política parece ser difícil", match, Memory())
    assert get_hinted_words(advice, "change") == ["humanitarian"]


def test_a_glossary_gives_hints_with_no_memory(tmp_path):
    (tmp_path / "terms.txt").write_text("coche\tcar\nrojo\tred\n")
    evidence = open_evidence(LanguagePair("es", "en"), load_settings(), glossaries=[tmp_path / "terms.txt"])
    advice = advise("el coche azul", Match("el coche rojo", "the red car"), Memory(), evidence=evidence)
    assert get_hinted_words(advice, "change") == ["red"]
