"""The paragraphs are model-written."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.memories import generate_cipher_units, load_example_units
from tests.tmx import write_tmx

from matchlight import Advisor
from matchlight.daemon.origins import is_excluded_entry
from matchlight.jobs.pretranslation import pretranslate
from matchlight.text.languages import LanguagePair
from matchlight.text.sentence_pairing import pair_by_content
from matchlight.text.sentences import split_sentence_pairs

ES_EN = LanguagePair("es", "en")


def join_paragraph(pairs, order):
    return " ".join(source for source, _ in pairs), " ".join(pairs[index][1] for index in order)


def open_advisor(tmp_path, entries):
    path = write_tmx(tmp_path / "memory.tmx", entries, segtype="paragraph")
    return Advisor.from_files(path, source_lang="es", target_lang="en", mt=[])


def list_units(advisor):
    snapshot = advisor.memory.snapshot
    return {(match.source, match.target) for match in map(snapshot.get_match, snapshot.list_trusted_units())}


@pytest.mark.parametrize(
    ("languages", "pairs"),
    [
        (
            ES_EN,
            [
                ("No abra la tapa.", "Do not open the cover."),
                ("Lave el filtro cada semana.", "Wash the filter every week."),
            ],
        ),
        (
            LanguagePair("de", "fr"),
            [("Ist die Batterie leer?", "La batterie est vide ?"), ("Laden Sie 3 Stunden.", "Chargez 3 heures.")],
        ),
        (
            LanguagePair("en", "zh"),
            [("Wait 15 or 20 minutes.", "等待15或20分钟。"), ("Add 200 ml of water.", "加入200毫升水。")],
        ),
    ],
)
@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_sentences_are_paired_without_a_lexicon(languages, pairs, order):
    assert split_sentence_pairs(*join_paragraph(pairs, order), languages) == pairs


@given(st.permutations(range(5)))
def test_any_order_of_distinct_sentences_is_restored(order):
    pairs = [(f"Mida {index}1 por {index}2.", f"Measure {index}1 by {index}2.") for index in range(5)]
    assert (
        pair_by_content([(pair[0], pairs[index][1]) for pair, index in zip(pairs, order, strict=True)], ES_EN) == pairs
    )


@pytest.mark.parametrize("has_memory", [False, True])
def test_a_reordered_sentence_is_pretranslated_with_its_own_target(tmp_path, has_memory):
    paragraph = "No abra la tapa. Lave el filtro cada semana.", "Wash the filter every week. Do not open the cover."
    with open_advisor(tmp_path, [paragraph, *(load_example_units() if has_memory else [])]) as advisor:
        [segment] = pretranslate(["Lave el filtro cada semana."], advisor).segments
    assert (segment.target, segment.exact) == ("Wash the filter every week.", True)


def test_a_paragraph_stays_whole_if_its_pairing_is_in_doubt(tmp_path):
    paragraph = "No toque eso. Siga usted así.", "Carry on so. Do not touch it."
    with open_advisor(tmp_path, [paragraph]) as advisor:
        assert list_units(advisor) == {paragraph}
        assert is_excluded_entry(("No toque eso.", "Carry on so."), advisor.memory, ES_EN)


def test_a_lexicon_pairs_sentences_that_share_nothing_else(tmp_path):
    units = [(f"{source.capitalize()}.", f"{target.capitalize()}.") for source, target in generate_cipher_units(400)]
    rng = random.Random(0)
    orders = [rng.choice([(0, 1), (0, 1), (0, 1), (1, 0)]) for _ in range(200)]
    entries = [join_paragraph(units[2 * index : 2 * index + 2], order) for index, order in enumerate(orders)]
    for entry_count in 199, 200:  # the second pass updates the cached memory
        with open_advisor(tmp_path, entries[:entry_count]) as advisor:
            learned = list_units(advisor)
        assert learned <= {*units, *entries}
    whole_orders = [order for entry, order in zip(entries, orders, strict=True) if entry in learned]
    assert whole_orders.count((0, 1)) <= 2 and len(whole_orders) < orders.count((1, 0)) / 2
