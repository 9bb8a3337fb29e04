"""The drafts are model-written."""

import random
from itertools import combinations, pairwise

import pytest
from tests.memories import create_example_memory

from matchlight import Advisor, Draft, Match, MatchlightError
from matchlight.api.settings import load_settings
from matchlight.engine.suggest.merge import merging, tuning
from matchlight.engine.suggest.merge.selection import count_defects, select_substitutions
from matchlight.engine.suggest.merge.substitutions import Substitution
from matchlight.engine.suggest.suggester import Suggester
from matchlight.memory.memory import Memory
from matchlight.providers.evidence import Evidence, open_evidence
from matchlight.providers.glossaries import Glossaries
from matchlight.text.languages import LanguagePair
from matchlight.text.tokens import tokenize

LANGUAGES = LanguagePair("es", "en")


def suggest_with_drafts(source, *drafts, memory=None, **options):
    advisor = Advisor(create_example_memory() if memory is None else memory, languages=LANGUAGES, **options)
    return advisor.advise(source, drafts=drafts).suggestion


def list_draft_texts(suggestion):
    return [
        suggestion.text[fragment.start : fragment.end]
        for fragment in suggestion.fragments
        if fragment.origin == "draft"
    ]


def test_a_good_match_takes_only_its_missing_word_from_the_draft():
    suggestion = suggest_with_drafts(
        "Compruebe el chirimbolo antes de cada trayecto.", "Verify the gadget before every journey."
    )
    assert (suggestion.text, list_draft_texts(suggestion)) == ("Check the gadget before each ride.", ["gadget"])
    assert suggestion.match is not None and not suggestion.untranslated


def test_a_draft_is_unchanged_if_the_memory_has_no_evidence():
    draft = "Yesterday it rained heavily on our orchards."
    suggestion = suggest_with_drafts("Ayer llovió muchísimo sobre nuestros huertos.", draft)
    assert suggestion.text == draft and "rained heavily" in " ".join(list_draft_texts(suggestion))


@pytest.mark.parametrize(
    ("source", "draft", "expected"),
    [
        ("Visite <b0>Lima</b0> en 2031.<x1/>", "Visit Lima in 2031.", "Visit <b0>Lima</b0> in 2031.<x1/>"),
        ("Visite <b0>Lima</b0> hoy.", "Visit <b7>Lima</b7> today.", "Visit <b0>Lima</b0> today."),
        ("Visite **Lima** hoy.", "Visit Lima today.", "Visit **Lima** today."),
        ("Visite Lima hoy.", "Visit <b7>Lima</b7> today.", "Visit Lima today."),
        ("Congele a -20 ºC.", "Freeze at 20 ºC.", "Freeze at -20 ºC."),
        ("Tome 1.000 mg diarios.", "Take 1.000 mg daily.", "Take 1,000 mg daily."),
        ("Tome 15 mg diarios.", "Take 50 mg daily.", "Take 15 mg daily."),
        ("Costó 5.000 millones.", "It cost 5 billion.", "It cost 5 billion."),
        ("Costó 5 billones.", "It cost 5 billion.", None),
        ("Deje 30 cm libres.", "Leave 15 inches free.", None),
        ("No riegue los huertos.", "Water the orchards.", None),
    ],
)
def test_a_faulty_draft_is_corrected_or_rejected(source, draft, expected):
    suggestion = suggest_with_drafts(source, draft, memory=Memory())
    assert (suggestion and suggestion.text) == expected


def test_the_glossary_outranks_a_draft(tmp_path):
    (tmp_path / "terms.txt").write_text("hospital\tclinic\n", encoding="utf-8")
    evidence = Evidence([Glossaries([tmp_path / "terms.txt"], LANGUAGES)])
    suggestion = suggest_with_drafts("Visite el hospital central.", "Visit the central hospital.", evidence=evidence)
    assert suggestion.text == "Visit the central clinic."


def test_a_translators_own_translation_needs_no_draft():
    match = Match("Riegue los huertos.", "Water the orchards.")
    advice = Advisor(Memory()).advise(match.source, [match], drafts=["Irrigate the gardens."])
    assert advice.suggestion.text == match.target


@pytest.mark.slow
def test_commits_determine_which_origin_is_trusted():
    advisor = Advisor(Memory(), languages=LANGUAGES)
    for number in range(30):
        reference = f"Room {number} is on the left side of the corridor."
        drafts = [Draft(f"Chamber {number} lies at left hand off a hallway.", "bad"), Draft(reference, "good")]
        advisor.advise(source := f"La sala {number} queda a la izquierda del pasillo.", drafts=drafts)
        advisor.commit(source, reference)
    assert advisor.trust["good"].edit_rate == 0 and advisor.trust["bad"].edit_rate > 0.5
    texts = "Yesterday it rained.", "Yesterday it poured."
    for origins in (("good", "bad"), ("bad", "good")):
        suggestion = advisor.advise("Ayer llovió.", drafts=list(map(Draft, texts, origins))).suggestion
        assert suggestion.text == texts[origins.index("good")]


def test_apertium_supplies_a_draft_for_an_empty_memory():
    with Advisor(
        Memory(), languages=LANGUAGES, evidence=open_evidence(LANGUAGES, load_settings(), mt=["apertium"])
    ) as advisor:
        suggestion = advisor.advise("El perro come pan.").suggestion
    assert suggestion.text == "The dog eats bread." and "apertium" in {
        fragment.origin for fragment in suggestion.fragments
    }


def test_empty_drafts_are_ignored_and_too_many_refused():
    source = "Compruebe el freno trasero antes de cada trayecto."
    assert suggest_with_drafts(source, "", " ") == suggest_with_drafts(source)
    with pytest.raises(MatchlightError, match="11 drafts"):
        suggest_with_drafts(source, *["Check it."] * 11)


@pytest.mark.parametrize("seed", range(20))
def test_the_selected_substitutions_are_as_good_as_exhaustive_search(seed):
    rng = random.Random(seed)
    spans = {tuple(sorted(rng.choices(range(9), k=2))) for _ in range(8)}
    gains = {Substitution(*span, (), -1, (), (0, 0)): rng.uniform(-1, 3) for span in sorted(spans)}

    def sum_gains(substitutions):
        return sum(gains[substitution] for substitution in substitutions)

    subsets = (subset for size in range(len(gains) + 1) for subset in combinations(gains, size))
    valid_subsets = [
        subset for subset in subsets if all(first.end < second.start for first, second in pairwise(subset))
    ]
    selected = select_substitutions(gains, 8)
    assert tuple(selected) in valid_subsets and sum_gains(selected) == pytest.approx(max(map(sum_gains, valid_subsets)))


def test_a_draft_of_poor_origin_does_not_replace_a_close_match(monkeypatch):
    monkeypatch.setattr(Suggester, "select_suggestion", lambda _: None)
    source = "Ayer llovió muchísimo sobre todos nuestros huertos y sobre los campos del valle vecino al amanecer."
    match = Match(
        source.replace("Ayer", "Anteayer"), "Two days ago dawn brought a downpour to our land and the valley."
    )
    text = "Yesterday it rained a lot on all our orchards and on the fields of the neighbouring valley when dawning."
    advisor = Advisor(Memory(), languages=LANGUAGES)
    offered = [advisor.advise(source, [match], drafts=[Draft(text, origin)]).suggestion for origin in ("apy", "new")]
    assert [bool(suggestion) and "Yesterday" in suggestion.text for suggestion in offered] == [False, True]


def test_mt_phrases_are_used_only_for_words_that_the_memory_lacks():
    evidence = open_evidence(LANGUAGES, load_settings(), mt=["apertium"])
    with Advisor(create_example_memory(), languages=LANGUAGES, evidence=evidence) as advisor:
        phrases = advisor.advise("Compruebe la batería del barco.").phrases
    targets = {phrase.target.lower() for phrase in phrases}
    assert any("ship" in target for target in targets) and not any("it check" in target for target in targets)


@pytest.mark.parametrize("drafts", ["Hello.", Draft("Hello.")])
def test_a_single_draft_must_be_in_a_list(drafts):
    with pytest.raises(MatchlightError, match="`drafts` must be a list"):
        Advisor(Memory()).advise("Hola.", drafts=drafts)


@pytest.mark.parametrize(
    ("source", "draft"),
    [
        (
            "Si la cadena hace ruido, limpie la cadena y compruebe el freno.",
            "If the chain is making a noise, clean the chain and then check the brake.",
        ),
        ("Guarde la batería en un lugar seco (no en el coche).", "Store the battery in a dry place (not in the car)."),
        ("¿tiene otra batería para la bicicleta?", "Do you have another battery for the bike?"),
    ],
)
def test_a_good_draft_is_unchanged(source, draft):
    assert suggest_with_drafts(source, draft).text == draft


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Press (Stop) and “Go”.", 0),
        ("Press Stop) now.", 1),
        ('Press "Stop.', 1),
        ("Press the the key.", 1),
        ("Stop., then go.", 1),
        ("谢谢。", 0),
    ],
)
def test_defects_of_a_junction_are_counted(text, expected):
    assert count_defects(tokenize(text)) == expected


def test_no_substitution_breaks_a_bracket(monkeypatch):
    """The requirement is lowered so far that every substitution is worth making."""
    monkeypatch.setattr(merging, "compute_min_gains", lambda features, _: [-9.0] * len(features["size"]))
    source, draft = "Compruebe el freno (trasero) antes de cada trayecto.", "Verify the (back) brake before every trip."
    suggestion = suggest_with_drafts(source, draft)
    assert suggestion.text != draft and count_defects(tokenize(suggestion.text)) == 0


@pytest.mark.parametrize(
    ("source", "complete", "truncated"),
    [
        (
            "Compruebe el chirimbolo antes de cada trayecto y cargue la batería cada semana.",
            "Check the gadget before each ride and charge the battery every week.",
            "Check the gadget before each ride.",
        ),
        (
            "Ayer llovió muchísimo, pero nuestros huertos siguen resecos desde agosto.",
            "Yesterday it rained heavily, but our orchards remain parched since August.",
            "Yesterday it rained heavily.",
        ),
    ],
)
@pytest.mark.parametrize("keep_drafts", [False, True])
def test_a_draft_that_loses_a_clause_is_refused(source, complete, truncated, keep_drafts):
    assert suggest_with_drafts(source, complete, keep_drafts=keep_drafts).text == complete
    suggestion = suggest_with_drafts(source, truncated, keep_drafts=keep_drafts)
    assert suggestion is None or "battery" in suggestion.text


def list_doubtful_texts(suggestion):
    return [suggestion.text[start:end] for start, end in suggestion.doubtful]


def test_a_kept_draft_has_the_memorys_terms_marked():
    source, draft = "Compruebe el freno trasero antes de cada trayecto.", "Check the rear stopper before each ride."
    assert suggest_with_drafts(source, draft).text == "Check the rear brake before each ride."
    suggestion = suggest_with_drafts(source, draft, keep_drafts=True)
    assert (suggestion.text, list_doubtful_texts(suggestion)) == (draft, ["stopper"])


def test_a_kept_draft_has_glossary_terms_marked_and_its_numbers_corrected(tmp_path):
    (tmp_path / "terms.txt").write_text("hospital\tclinic\n", encoding="utf-8")
    evidence = Evidence([Glossaries([tmp_path / "terms.txt"], LANGUAGES)])
    suggestion = suggest_with_drafts(
        "Visite el hospital en 2031.", "Visit the hospital in 2013.", evidence=evidence, keep_drafts=True
    )
    assert (suggestion.text, list_doubtful_texts(suggestion)) == ("Visit the hospital in 2031.", ["hospital"])


def test_a_kept_draft_may_not_lose_a_negation():
    assert (
        suggest_with_drafts("No riegue los huertos.", "Water the orchards.", memory=Memory(), keep_drafts=True) is None
    )


def test_a_term_that_cannot_be_substituted_is_marked(tmp_path, monkeypatch):
    monkeypatch.setattr(tuning, "MAX_FORCED_ATTEMPTS", 0)
    monkeypatch.setattr(merging, "compute_min_gains", lambda features, _: [9.0] * len(features["size"]))
    (tmp_path / "terms.txt").write_text("hospital\tclinic\n", encoding="utf-8")
    evidence = Evidence([Glossaries([tmp_path / "terms.txt"], LANGUAGES)])
    suggestion = suggest_with_drafts("Visite el hospital central.", "Visit the central hospital.", evidence=evidence)
    assert (suggestion.text, list_doubtful_texts(suggestion)) == ("Visit the central hospital.", ["hospital"])
