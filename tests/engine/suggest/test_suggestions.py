import random
import re
from unicodedata import normalize

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from tests.memories import create_example_memory, generate_cipher_units, get_hinted_words, load_example_units

from matchlight import Advisor, Match
from matchlight.api.settings import load_settings
from matchlight.engine.hints.comparison import Comparison
from matchlight.engine.suggest.decode.nbest import NBestList
from matchlight.engine.suggest.render.writer import Writer
from matchlight.engine.suggest.retrieve.example_base import ExampleBase
from matchlight.memory.concordance import MIN_CHUNK_NPMI, compute_boundary_npmi
from matchlight.memory.counts import read_monolingual_models
from matchlight.memory.memory import Memory
from matchlight.memory.snapshot import Snapshot
from matchlight.models.loading import load_suggestion_model
from matchlight.providers.evidence import open_evidence
from matchlight.text.encoding import encode
from matchlight.text.languages import LanguagePair

CODE = re.compile(r"<.*?>|%[sd]|\{0\}")
NEGATION = re.compile(r"\b(no|not|cannot|never)\b", re.IGNORECASE)
REAR = "Compruebe el freno trasero antes de cada trayecto."


@pytest.fixture
def advisor():
    return Advisor(create_example_memory())


def slice_spans(text, spans):
    return [text[start:end] for start, end in spans]


def collect_suggested_texts(advisor, requests):
    """Return the suggested texts for `requests` of source and matches. Some get none, so callers check the count."""
    suggestions = (advisor.advise(source, matches).suggestion for source, matches in requests)
    return [suggestion.text for suggestion in suggestions if suggestion]


def select_units_with_front():
    return [unit for unit in load_example_units() if "delantero" in unit[0] and "trasero" not in unit[0]]


def test_a_repair_reports_its_changes_and_their_examples(advisor):
    advice = advisor.advise(REAR)
    suggestion, match = advice.suggestion, advice.matches[0]
    assert (suggestion.text, suggestion.match) == ("Check the rear brake before each ride.", 0)
    assert (slice_spans(suggestion.text, suggestion.new), slice_spans(match.target, suggestion.removed)) == (
        ["rear"],
        ["front"],
    )
    for fragment in suggestion.fragments:
        assert (
            not fragment.example
            or suggestion.text[fragment.start : fragment.end].lower() in fragment.example.target.lower()
        )
    assert match.changes[0].replacements[0] == "rear"
    assert "rear brake" in [phrase.target for phrase in advice.phrases]


def test_a_translation_is_assembled_without_a_match():
    units = generate_cipher_units(830)
    advisor = Advisor(Memory.learn(units[:800]))
    translations = [advisor.advise(source, []).suggestion.text.split() for source, _ in units[800:]]
    assert [sorted(words) for words in translations] == [sorted(target.split()) for _, target in units[800:]]


def test_an_unknown_word_is_listed_as_untranslated(advisor):
    suggestion = advisor.advise("Compruebe el freno gigantesco antes de cada trayecto.", []).suggestion
    assert slice_spans(suggestion.text, suggestion.untranslated) == ["gigantesco"]


@pytest.mark.slow
def test_a_changed_word_never_keeps_the_old_translation(advisor):
    words = "trasero", "izquierdo", "gigantesco"
    sources = [source.replace("delantero", word) for source, _ in select_units_with_front() for word in words]
    texts = collect_suggested_texts(advisor, [(source, None) for source in sources])
    assert len(texts) >= 6 and [text for text in texts if "front" in text] == []


@pytest.mark.slow
def test_an_added_negation_is_never_lost(advisor):
    sources = [source for source, target in load_example_units() if not NEGATION.search(target)]
    suggestions = [advisor.advise(f"No {source[0].lower()}{source[1:]}").suggestion for source in sources]
    texts = [suggestion.text for suggestion in suggestions if suggestion]
    assert len(texts) > 50 and [text for text in texts if not NEGATION.search(text)] == []


def test_a_unit_attached_to_a_changed_number_is_not_lost():
    match = Match("Tighten the screw to 15 Nm.", "ネジを１５Nmで締めます。")
    advice = Advisor(Memory()).advise("Tighten the screw to 30 Nm.", [match])
    assert "１５" in get_hinted_words(advice.matches[0], "change")
    matches = [Match(match.source, f"ネジを{torque}で締めます。") for torque in ("１５Nm", "15Nm", "15 Nm")]
    texts = collect_suggested_texts(
        Advisor(Memory()), [("Tighten the screw to 30 Nm.", [candidate]) for candidate in matches]
    )
    assert {normalize("NFKC", text).replace(" ", "") for text in texts} == {"ネジを30Nmで締めます。"}


def test_nothing_is_offered_for_a_text_of_unknown_words(advisor):
    assert advisor.advise("Ayer llovió muchísimo sobre nuestros huertos").suggestion is None


@pytest.mark.parametrize(
    ("source", "match", "expected"),
    [
        ("Pesa 17,5 kg.", ("Pesa 21,3 kg.", "It weighs 21.3 kg."), "It weighs 17.5 kg."),
        (
            "Pulse <b3>Modo</b3> ahora.",
            ("Pulse <b0>Modo</b0> ahora.", "Press <b0>Mode</b0> now."),
            "Press <b3>Mode</b3> now.",
        ),
        ("Open {1} now:", ("Open {0} now:", "Ouvrez {0} maintenant\u00a0:"), "Ouvrez {1} maintenant\u00a0:"),
        ("Delete 7 images", ("Delete 3 images", "删除3个图像"), "删除7个图像"),
        (
            "Use two keys for 7 nuts.",
            ("Use two keys for 3 nuts.", "Use 2 llaves para 3 tuercas."),
            "Use 2 llaves para 7 tuercas.",
        ),
    ],
)
def test_atoms_are_carried_over_with_no_memory(source, match, expected):
    assert Advisor(Memory()).advise(source, [Match(*match)]).suggestion.text == expected


def test_a_term_from_one_segment_serves_the_next_until_it_is_corrected(advisor):
    first, second = "Limpie el chirimbolo con un paño seco.", "Compruebe el chirimbolo antes de cada trayecto."
    advisor.commit(first, "Clean the prop with a dry cloth.")
    assert advisor.advise(second).suggestion.text == "Check the prop before each ride."
    advisor.commit(first, "Clean the workstand with a dry cloth.", replaces="Clean the prop with a dry cloth.")
    advice = advisor.advise(second)
    assert advice.suggestion.text == "Check the workstand before each ride."
    assert not any("prop" in phrase.target for phrase in advice.phrases)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [("trasero\tback\t\n", "rear"), ("trasero\tback\t\ntrasero\trear\tforbidden\n", "back")],
)
def test_the_glossary_overrides_the_memorys_usual_translation_only_by_forbidding_it(tmp_path, rows, expected):
    (tmp_path / "terms.txt").write_text(f"Source\tTarget\tStatus\n{rows}")
    evidence = open_evidence(LanguagePair("es", "en"), load_settings(), glossaries=[tmp_path / "terms.txt"])
    suggestion = Advisor(create_example_memory(), evidence=evidence).advise(REAR).suggestion
    assert suggestion.text == f"Check the {expected} brake before each ride."
    assert ("glossary" in [fragment.origin for fragment in suggestion.fragments]) == (expected == "back")


def test_machine_output_is_not_reused(advisor):
    advice = advisor.advise(REAR, [Match(REAR, "Verify the hind stopper before every journey.", machine=True)])
    texts = [phrase.target for phrase in advice.phrases] + [advice.suggestion.text if advice.suggestion else ""]
    assert not any("stopper" in text or "Verify" in text for text in texts)


@pytest.mark.slow
@given(
    st.integers(0, 200),
    st.lists(st.tuples(st.integers(0, 12), st.sampled_from(["<x1/>", "%s", "%d", "{0}", "<b0>", "</b0>"])), max_size=4),
)
def test_a_suggestions_codes_are_the_sources(unit_index, codes):
    words = load_example_units()[unit_index][0].split()
    for index, code in codes:
        words.insert(index, code)
    source = " ".join(words)
    suggestion = Advisor(create_example_memory()).advise(source).suggestion
    assume(suggestion)  # Hypothesis fails a test that discards most of its examples
    text = re.sub(r"\d\$", "", suggestion.text)
    assert sorted(CODE.findall(text)) == sorted(CODE.findall(source))


@pytest.mark.slow
def test_a_web_address_is_never_translated(advisor):
    address = "https://example.org/freno/trasero.html"
    requests = [(f"{source} {address}", None) for source, _ in load_example_units()[:30]]
    for source, target in select_units_with_front():
        for old in address, address.replace("trasero", "delantero"):
            match = Match(f"{source} {old}", f"{target} {old}")
            requests.append((f"{source.replace('delantero', 'trasero')} {address}", [match]))
    texts = collect_suggested_texts(advisor, requests)
    assert len(texts) >= 3 and [text for text in texts if address not in text] == []


def test_monolingual_source_text_determines_chunks(tmp_path):
    lines = [f"el eje pasante {n}" for n in range(5)] + [source for source, _ in load_example_units()]
    (tmp_path / "es.txt").write_text("\n".join(lines), encoding="utf-16")
    snapshot, query = (
        Snapshot(monolingual_models=read_monolingual_models([tmp_path / "es.txt"], [])),
        encode(["eje pasante batería"]),
    )
    npmi = compute_boundary_npmi(query.items, snapshot.sample_occurrences(query, [1, 1, 1]).ngram_counts, snapshot)
    assert (npmi >= MIN_CHUNK_NPMI).tolist() == [False, True, False, False]


@pytest.mark.parametrize("phrase", ["tiny brake", "small brake"])
def test_monolingual_target_text_decides_between_translations(tmp_path, phrase):
    memory = create_example_memory()
    for adjective in "tiny", "small":
        memory.commit("diminuto", adjective)
    (tmp_path / "en.txt").write_text(f"Check the {phrase} before you go.\n" * 30)
    memory.set_monolingual_models(read_monolingual_models([], [tmp_path / "en.txt"]))
    assert phrase in Advisor(memory).advise("Compruebe el freno diminuto antes de cada trayecto.").suggestion.text


@pytest.mark.parametrize("seed", range(10))
def test_no_word_comes_after_the_final_stop(seed):
    sources = [source for source, target in load_example_units() if source.endswith(".") and target.endswith(".")]
    words, other = (source[:-1].split() for source in random.Random(seed).sample(sources, 2))
    comparison = Comparison(" ".join([*words[:2], *other[-3:], *words[2:]]) + ".", [], create_example_memory().snapshot)
    nbest_list = NBestList(ExampleBase(comparison, [], []), load_suggestion_model())
    texts = [
        Writer(nbest_list.base, nbest_list.phrase_table).write_sentence(hypothesis.fragments).text
        for hypothesis in nbest_list.hypotheses
    ]
    assert texts and not [text for text in texts if re.search(r"\.\W*[^\W\d]", text)]
