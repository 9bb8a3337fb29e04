import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein, Postfix
from tests.memories import EXAMPLE, create_example_memory, load_example_units

from matchlight import Advisor, Match
from matchlight.core.arrays import RaggedArray
from matchlight.engine.suggest.follow.prefix import PrefixAligner
from matchlight.engine.suggest.follow.tuning import MAX_CONTEXT_LENGTH
from matchlight.memory.memory import Memory
from matchlight.text.languages import LanguagePair
from matchlight.text.tokens import tokenize

REAR = "Compruebe el freno trasero antes de cada trayecto."


def complete_prefix(typed, source=REAR, **options):
    """Return the text that the suggestion adds to `typed`, or None if there is no suggestion."""
    advisor = Advisor(create_example_memory(), languages=LanguagePair("es", "en"))
    suggestion = advisor.advise(source, typed=typed, **options).suggestion
    assert suggestion is None or suggestion.text.startswith(typed)
    return suggestion and suggestion.text[len(typed) :]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Ch", "eck the rear brake before each ride."),
        ("Check the ", "rear brake before each ride."),
        ("Check the rear", " brake before each ride."),
        ("Inspect the rear b", "rake before each ride."),
        ("Check the aft brake ", "before each ride."),
        ("Check the rear brake before each ride.", None),
    ],
)
def test_the_suggestion_completes_the_prefix(typed, expected):
    assert complete_prefix(typed) == expected


def test_nothing_that_was_typed_is_offered_again():
    words = complete_prefix("Before each ride, check ").rstrip(".").split()
    assert {"rear", "brake"} <= set(words) and not {"ride", "check", "before"} & set(words)


def test_a_partly_typed_number_is_completed_from_the_source():
    assert complete_prefix("Check the rear brake 1", "Compruebe el freno trasero 1.250 veces.").startswith(",250")


def test_a_prefix_is_completed_from_a_draft():
    draft = "Yesterday it rained heavily on our orchards."
    assert complete_prefix("It rained hea", "Ayer llovió muchísimo sobre nuestros huertos.", drafts=[draft]).startswith(
        "vily on our"
    )


def test_a_word_is_completed_from_anywhere_in_the_memory():
    assert complete_prefix("Check the mudg", "Compruebe aquello.").startswith("uard")


def test_a_withdrawn_word_is_not_completed():
    advisor = Advisor(create_example_memory())
    advisor.commit("Una cebra.", "A zebra.")
    assert advisor.advise(REAR, typed="Check the zeb").suggestion.text.startswith("Check the zebra")
    advisor.commit("Una cebra.", None, replaces="A zebra.")
    assert "zebra" not in getattr(advisor.advise(REAR, typed="Check the zeb").suggestion, "text", "")


def test_the_next_word_has_its_origin():
    def get_first_fragment(*request, **options):
        suggestion = Advisor(create_example_memory()).advise(*request, **options).suggestion
        fragment = suggestion.fragments[0]
        return suggestion.text[fragment.start : fragment.end], fragment.origin

    source, draft = "Ayer llovió muchísimo sobre nuestros huertos.", "Yesterday it rained heavily on our orchards."
    assert get_first_fragment(source, drafts=[draft], typed="It rained hea") == ("vily", "draft")
    assert get_first_fragment(REAR, typed="Check the rear b") in [("rake", "match"), ("rake", "memory")]


@pytest.mark.parametrize(
    ("source", "match", "typed", "wrong"),
    [
        (
            "Copie los datos de Alfa a Beta ahora mismo.",
            Match("Copie los datos de Beta a Alfa ahora mismo.", "Copy the data from Beta to Alfa right now."),
            "Copy the ",
            "from Beta to Alfa",
        ),
        (
            "Firme el contrato o el anexo antes del lunes.",
            Match("Firme el contrato y el anexo antes del lunes.", "Sign the contract and the annex before Monday."),
            "Sign the contract ",
            " and ",
        ),
    ],
)
@pytest.mark.parametrize("with_draft", [False, True])
def test_a_completion_does_not_restore_text_that_the_verifier_rejects(source, match, typed, wrong, with_draft):
    advisor, drafts = Advisor(Memory(), languages=LanguagePair("es", "en")), [match.target] if with_draft else []
    for end in range(len(typed) + 1):
        suggestion = advisor.advise(source, [match], drafts=drafts, typed=typed[:end]).suggestion
        # With nothing typed there is no next word to offer, so a rejected repair leaves no suggestion.
        if end or suggestion:
            assert suggestion and len(suggestion.text) > end and wrong not in suggestion.text, typed[:end]


def test_an_earlier_request_does_not_change_the_completion():
    advisor = Advisor(create_example_memory())
    for typed in ("", "Look at", "Check the r"):
        advisor.advise(REAR, typed=typed)
    assert advisor.advise(REAR, typed="Check ") == Advisor(create_example_memory()).advise(REAR, typed="Check ")


@pytest.mark.slow
@given(st.integers(0, 200), st.integers(0, 60), st.text(" aeİß.,1<b0>%s漢\u0301\n", max_size=4))
def test_the_prefix_is_never_rewritten(unit_index, length, extra_text):
    source, target = load_example_units()[unit_index]
    complete_prefix(target[:length] + extra_text, source)


@given(st.lists(st.lists(st.integers(0, 3), min_size=1), min_size=1), st.lists(st.integers(0, 3)))
def test_prefix_costs_are_edit_distances(texts, typed):
    rows = RaggedArray.from_lengths([len(text) for text in texts], np.array([word for text in texts for word in text]))
    expected = [Levenshtein.distance(text[:position], typed) for text in texts for position in range(len(text))]
    assert PrefixAligner(rows).compute_costs(np.array(typed, int)).tolist() == expected


@pytest.mark.slow
@given(st.lists(st.lists(st.integers(0, 2), min_size=1), min_size=1), st.lists(st.integers(0, 2)))
def test_the_context_length_is_that_of_the_common_suffix(texts, typed):
    rows = RaggedArray.from_lengths([len(text) for text in texts], np.array([word for text in texts for word in text]))
    expected = [
        min(Postfix.similarity([-1, *text[:position]], [-1, *typed]), MAX_CONTEXT_LENGTH)
        for text in texts
        for position in range(len(text))
    ]
    assert PrefixAligner(rows).compute_context_lengths(np.array(typed, int)).tolist() == expected


@given(st.text("abcdefghrst", min_size=1, max_size=3) | st.just("troubleshoot"))
def test_the_word_list_has_the_words_that_a_scan_finds(prefix):
    snapshot = create_example_memory().snapshot
    word_list = snapshot.find_words_by_prefix(prefix)
    occurrences = zip(word_list.rows, word_list.positions, strict=True)
    listed = {tokenize(snapshot.get_match(row).target).words[position] for row, position in occurrences}
    words = {word for _, target in load_example_units() for word in tokenize(target).words if word.isalpha()}
    assert set(filter(str.isalpha, listed)) == {word for word in words if word.startswith(prefix)}


@pytest.mark.parametrize("typed", ["Please ", "Please do ", "While you ride, "])
def test_a_continuation_keeps_the_negation(typed):
    source = "No use el teléfono mientras circula."
    with Advisor.from_project(EXAMPLE) as advisor:
        assert "do not use" in advisor.advise(source, typed=typed).suggestion.text
        findings = advisor.check(source, "Please do use your phone while you ride.")
    assert "negation" in [finding.kind for finding in findings]
