"""Tests of all verifier rules together. The texts are model-written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from matchlight.memory.memory import Memory
from matchlight.providers.glossaries import Glossaries
from matchlight.qa.verify.verifier import Verifier
from matchlight.text.languages import LanguagePair
from matchlight.text.tokens import tokenize

MESSAGE = "{n, plural, one {# day} other {# days}}"


def find_faults(pair, source, target, **options):
    """Return the kind and the text of each fault. `pair` is a language pair such as "en-de"."""
    sides = {"source": tokenize(source), "target": tokenize(target)}
    all_faults = Verifier(LanguagePair(*pair.split("-")), **options).find_faults(*sides.values())
    return [(fault.kind, sides[fault.side].get_text(fault.start, fault.end)) for fault in all_faults]


@pytest.mark.parametrize(
    ("pair", "source", "target"),
    [
        ("en-de", "It costs 1,000.50 euros.", "Es kostet 1.000,50 Euro."),
        ("en-fr", "It holds 12,500 litres.", "Il contient 12 500 litres."),
        ("en-de", "We start at 3 pm.", "Wir beginnen um 15 Uhr."),
        ("en-zh", "We start at 3:30 PM.", "我们下午3:30开始。"),
        ("en-de", "Saved on 11/25/2023.", "Am 25.11.2023 gespeichert."),
        ("en-es", "Saved on 11/25/2023.", "Guardado el 25 de noviembre de 2023."),
        ("en-de", "Use 3 screws.", "Verwenden Sie drei Schrauben."),
        ("en-de", "Enter the 4-digit code.", "Geben Sie den vierstelligen Code ein."),
        ("en-fi", "%PRODUCTNAME data", "%PRODUCTNAMEn tiedot"),
        ("en-zh", "It lent HK$800 million.", "借出8億港元。"),
        ("zh-en", "录得2,188亿港元。", "It recorded HK$218.8 billion."),
        ("en-es", "It cost 5 billion euros.", "Costó 5.000 millones de euros."),
        ("en-es", "It cost 5 billion euros.", "Costó 5 mil millones de euros."),
        ("en-de", "It cost 1.5 million euros.", "Es kostete 1.500.000 Euro."),
        ("en-de", "It cost 5 million euros.", "Es kostete 5 Mio. Euro."),
        ("es-en", "Véase el anexo IV.", "See Annex 4."),
        ("en-ar", "Page 12", "الصفحة ١٢"),
        ("es-en", "En pacientes > 12 años.", "In patients over 12 years."),
        ("en-fr", "From 5% to 10%.", "De 5 à 10 %."),
        ("es-en", "Conservar a -20 ºC.", "Store at minus 20 ºC."),
        ("en-de", "%s has <b0>%d</b0>", "<b0>%2$d</b0> in %1$s"),
        ("en-fi", "Open /usr/share/doc now.", "Avaa /usr/share/doc-kansio nyt."),
        ("en-pl", MESSAGE, "{n, plural, one {# dzień} few {# dni} many {# dni} other {# dnia}}"),
        ("en-fr", "It can't be opened.", "Il ne peut pas être ouvert."),
        ("es-en", "No se encontró ningún archivo.", "No file was found."),
        ("en-es", "The name is invalid.", "El nombre no es válido."),
        ("en-es", "Regulation No 540/2011 applies.", "Se aplica el Reglamento 540/2011."),
        ("en-sw", "Do not open it.", "Usiifungue."),
    ],
)
def test_a_faithful_translation_passes(pair, source, target):
    assert find_faults(pair, source, target) == []


@pytest.mark.parametrize(
    ("pair", "source", "target", "fault"),
    [
        ("es-en", "Conservar a -20 ºC.", "Store at 20 ºC.", ("number", "20")),
        ("es-en", "Tome 1.000 mg.", "Take 1.000 mg.", ("number", "1.000")),
        ("en-de", "Wait .5 seconds.", "Warten Sie 5 Sekunden.", ("number", "5")),
        ("en-de", "It is 1e-3.", "Es ist 1e3.", ("number", "1e3")),
        ("en-de", "We start at 5:30 PM.", "Wir beginnen um 5:30 Uhr.", ("number", "5:30")),
        ("en-zh", "We start at 9:00 AM.", "我们下午9:00开始。", ("number", "9:00")),
        ("en-de", "Saved on 04/07/2024.", "Am 04.07.2024 gespeichert.", ("number", "04.07.2024")),
        ("en-es", "Install version 3.11.", "Instale la versión 3,11.", ("number", "3,11")),
        ("en-de", "It must be 1% now.", "Es muss jetzt 1 sein%.", ("number", "1")),
        ("es-en", "En pacientes < 12 años.", "In patients over 12 years.", ("number", "12")),
        ("en-de", "Pages 5-10.", "Seiten 10-5.", ("number", "5")),
        ("en-de", "Use 3 screws.", "Verwenden Sie Schrauben.", ("number", "3")),
        ("en-de", "%s has %d", "%s hat", ("code", "%d")),
        ("en-de", "Open $Name now", "Öffne $name jetzt", ("code", "$name")),
        ("en-de", "Use -v here.", "Nutze -V hier.", ("literal", "-V")),
        ("en-de", "Write to a@b.org.", "Schreibe an a@b.org.uk.", ("literal", "a@b.org.uk")),
        ("en-de", "<b0>Open</b0> it", "</b0>Öffne<b0> es", ("structure", "</b0>")),
        ("en-de", "<b0>Open</b0> it", "Öffne <b0></b0> es", ("structure", "<b0></b0>")),
        ("en-de", MESSAGE, "{n, plural, one {#} other {# Tage} Tag}", ("structure", "Tag")),
        ("es-en", "Puede repararla.", "You cannot repair it.", ("negation", "cannot")),
        ("en-de", "It can't be opened.", "Es kann geöffnet werden.", ("negation", "can't")),
        ("en-fr", "The pump is active.", "La pompe n'est active.", ("negation", "n")),
        ("en-ja", "Do not open the file.", "ファイルを開きます。", ("negation", "not")),
    ],
)
def test_a_changed_meaning_is_found(pair, source, target, fault):
    assert find_faults(pair, source, target) == [fault]


def test_negation_of_unlisted_language_is_learned_from_memory():
    units = [(f"{word} not", f"{word}a si") for word in ("one", "two", "red", "hot", "big", "old", "new")]
    snapshot = Memory.learn(units + [(source[:-4], target[:-3]) for source, target in units]).snapshot
    assert find_faults("en-sw", "red not", "reda si", snapshot=snapshot) == []
    assert find_faults("en-sw", "red not", "reda", snapshot=snapshot) == [("negation", "not")]


VERBS = {
    "abra": "open",
    "use": "use",
    "toque": "touch",
    "lave": "wash",
    "mueva": "move",
    "corte": "cut",
    "pare": "stop",
}


def learn_imperatives(negation, reverse=False):
    """Return a snapshot in which "no" is always translated as `negation`, as model-written Spanish imperatives."""
    units = [
        (f"{no}{verb} {noun}", f"{translation}{english} {english_noun}")
        for verb, english in VERBS.items()
        for noun, english_noun in (("esto", "this"), ("agua", "water"), ("papel", "paper"))
        for no, translation in (("", ""), ("no ", f"{negation} "))
    ]
    return Memory.learn([unit[::-1] for unit in units] if reverse else units).snapshot


@pytest.mark.parametrize("language", ["en", "sw"], ids=["listed", "unlisted"])
def test_a_word_that_only_accompanies_a_negation_is_not_one(language):
    snapshot = learn_imperatives("do not")
    assert find_faults(f"es-{language}", "no use agua", "do not use water", snapshot=snapshot) == []
    assert find_faults(f"es-{language}", "no use agua", "do use water", snapshot=snapshot) == [("negation", "no")]
    two_negations = find_faults(
        f"es-{language}", "no use agua, no corte", "do not use water, do cut", snapshot=snapshot
    )
    assert two_negations == [("negation", "no")]
    snapshot = learn_imperatives("do not", reverse=True)
    assert find_faults(f"{language}-es", "do not use water", "no use agua", snapshot=snapshot) == []
    assert find_faults(f"{language}-es", "do use water", "no use agua", snapshot=snapshot) == [("negation", "no")]


def test_an_unlisted_word_that_negates_by_itself_is_learned():
    assert find_faults("es-en", "no use agua", "nay use water", snapshot=learn_imperatives("nay")) == []
    assert find_faults("es-en", "no use agua", "nay use water") == [("negation", "no")]


def test_a_negative_word_does_not_get_the_translation_of_its_stem():
    snapshot = Memory.learn([(f"complicated {n}", f"complicada {n}") for n in range(6)]).snapshot
    assert find_faults("en-es", "uncomplicated flu", "gripe complicada", snapshot=snapshot) == [
        ("negation", "uncomplicated")
    ]
    assert find_faults("en-es", "uncomplicated flu", "gripe no complicada", snapshot=snapshot) == []


def test_missing_glossary_term_is_found(tmp_path):
    (tmp_path / "terms.txt").write_text("spare key\tclé de rechange\n", encoding="utf-8")
    glossaries = Glossaries([tmp_path / "terms.txt"], LanguagePair("en", "fr"))
    assert find_faults("en-fr", "Two spare keys", "Deux clés de rechange", glossaries=glossaries) == []
    assert find_faults("en-fr", "A spare key", "Une clé en plus", glossaries=glossaries) == [("term", "spare key")]


FRAGMENTS = [
    *"-+.,:%<>{}/ ",
    "1",
    "20",
    "500",
    "٣",
    " pm",
    "e3",
    "not",
    "n't",
    "%s",
    "<b0>",
    "</b0>",
    "a.txt",
    "漢",
    "x {",
]


@given(
    st.lists(st.sampled_from([*FRAGMENTS, "{n, plural,"]), min_size=1).map("".join),
    st.sampled_from(["en", "de", "und"]),
)
def test_identical_texts_have_no_faults(text, language):
    assert find_faults(f"{language}-{language}", text, text) == []


@pytest.mark.parametrize("word", ["fünfstelligen", "vierzehnstelligen", "vierundzwanzigstelligen"])
def test_a_compound_must_have_the_same_number(word):
    assert find_faults("en-de", "Enter the 4-digit code.", f"Geben Sie den {word} Code ein.") == [("number", "4")]


@pytest.mark.parametrize(
    ("pair", "target", "number"),
    [
        ("en-zh", "借出42億元。", "42億"),
        ("en-zh", "借出4,200億元。", "4,200億"),
        ("en-es", "Prestó 42 billones.", "42 billones"),
    ],
)
def test_a_number_keeps_its_order_of_magnitude(pair, target, number):
    assert find_faults(pair, "It lent 42 billion.", target) == [("number", number)]
