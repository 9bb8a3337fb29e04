"""A small edit to a match's source must change the advice accordingly. The texts are model-written."""

import pytest
from tests.memories import create_example_memory, get_hinted_words, load_example_units

from matchlight import Advisor, Match
from matchlight.memory.memory import Memory
from matchlight.models.loading import load_hint_model
from matchlight.providers.evidence import Evidence
from matchlight.providers.glossaries import Glossaries
from matchlight.text.languages import LanguagePair


def advise(pair, match, edit, units=(), **options):
    """`match` is "source = target", and `edit` is "old > new"."""
    languages, (source, target) = LanguagePair(*pair.split("-")), match.split(" = ")
    memory = Memory.learn([(source, target), *(tuple(unit.split(" = ")) for unit in units)], languages=languages)
    new_source = source.replace(*edit.split(" > "))
    return Advisor(memory, languages=languages, **options).advise(new_source, [Match(source, target)])


def get_suggested_text(advice):
    return advice.suggestion and advice.suggestion.text


@pytest.mark.parametrize(
    ("pair", "match", "edit", "expected"),
    [
        ("es-en", "Guárdelo a 8 ºC. = Keep it at 8 ºC.", "8 > -18", "Keep it at -18 ºC."),
        ("de-en", "Es wiegt 900 kg. = It weighs 900 kg.", "900 > 2.400", "It weighs 2,400 kg."),
        ("en-de", "The rod is 3 m long. = Der Stab ist 3 m lang.", "3 > 2.375", "Der Stab ist 2,375 m lang."),
        ("en-de", "See section 4 now. = Siehe jetzt Abschnitt 4.", "4 > 4.12", "Siehe jetzt Abschnitt 4.12."),
        ("en-de", "It needs Python 3 here. = Es braucht hier Python 3.", "3 > 3.12", "Es braucht hier Python 3.12."),
        ("en-fr", "We open at 2:15 PM. = Nous ouvrons à 14h15.", "2:15 > 6:45", "Nous ouvrons à 18h45."),
        (
            "en-de",
            "We open at 9 AM daily. = Wir öffnen täglich um 9 Uhr.",
            "9 AM > 4:30 PM",
            "Wir öffnen täglich um 16:30 Uhr.",
        ),
        ("en-zh", "It has 4 million users. = 它有400万用户。", "4 > 7.5", "它有750万用户。"),
        ("en-fa", "Line 4 of 20 = خط ۴ از ۲۰", "4 > 17", "خط ۱۷ از ۲۰"),
        ("en-de", "Take 5 tablets a day. = Täglich 5 Tabletten nehmen.", "5 > 5-7", "Täglich 5-7 Tabletten nehmen."),
        ("en-de", "Use 3 nuts in row 1. = Drei Muttern in Reihe 1 nutzen.", "1 > 8", "Drei Muttern in Reihe 8 nutzen."),
        ("en-de", "Leave 12 inches in row 1. = 30 cm in Reihe 1 lassen.", "row 1 > row 8", "30 cm in Reihe 8 lassen."),
        ("en-fr", "The rate is 5 now. = Le taux est de 5 maintenant.", "5 > 5%", "Le taux est de 5\u00a0% maintenant."),
        ("en-tr", "The rate is 5 now. = Oran şimdi 5 oldu.", "5 > 5%", "Oran şimdi %5 oldu."),
        (
            "en-es",
            "Cannot read <name> now = No se puede leer <name> ahora",
            "name > size",
            "No se puede leer <size> ahora",
        ),
        ("en-es", "Set log_level first. = Defina log_level primero.", "log_level > MaxSize", "Defina MaxSize primero."),
        ("en-de", "Run it with -v now. = Jetzt mit -v starten.", "-v > -V", "Jetzt mit -V starten."),
        ("en-de", "It takes 8 Mb a day. = Es braucht 8 Mb am Tag.", "Mb > MB", "Es braucht 8 MB am Tag."),
        (
            "en-de",
            "Send it from Oslo to Lima. = Von Oslo nach Lima senden.",
            "Oslo to Lima > Lima to Oslo",
            "Von Lima nach Oslo senden.",
        ),
        (
            "en-el",
            "Close all open files = Κλείσιμο ανοικτών αρχείων",
            "Close all open files > CLOSE ALL OPEN FILES",
            "ΚΛΕΙΣΙΜΟ ΑΝΟΙΚΤΩΝ ΑΡΧΕΙΩΝ",
        ),
        (
            "en-de",
            "Close The Open Window = Das offene Fenster schließen",
            "The Open Window > the open window",
            "Das offene Fenster schließen",
        ),
        (
            "en-ja",
            "Close _Window 1 = ウィンドウ 1 を閉じる(_W)",
            "Close _Window 1 > _Close Window 2",
            "ウィンドウ 2 を閉じる(_C)",
        ),
    ],
)
def test_a_value_or_a_literal_is_carried_over(pair, match, edit, expected):
    assert get_suggested_text(advise(pair, match, edit)) == expected


@pytest.mark.parametrize(
    ("match", "edit", "stale"),
    [
        ("Leave a gap of 12 inches. = Lassen Sie 30 cm Abstand.", "12 > 18", "30"),
        ("Heat the oven to 350 °F. = Den Ofen auf 175 °C heizen.", "350 > 400", "175"),
        ("It ends on 11/25/23. = Es endet am 25. November 23.", "11/25 > 12/24", "25"),
    ],
)
def test_a_conversion_that_cannot_be_repeated_is_red_and_not_repaired(match, edit, stale):
    advice = advise("en-de", match, edit)
    assert stale in get_hinted_words(advice.matches[0], "change") and advice.suggestion is None
    assert not any("cm" in phrase.target or "°C" in phrase.target for phrase in advice.phrases)


def test_the_memorys_number_format_overrides_cldr():
    units = [f"Add {n}.5 litres. = Añada {n}.5 litros." for n in range(4)]
    assert get_suggested_text(advise("en-es", "It weighs 3 kg. = Pesa 3 kg.", "3 > 7.25", units)) == "Pesa 7.25 kg."
    assert get_suggested_text(advise("en-es", "It weighs 3 kg. = Pesa 3 kg.", "3 > 7.25")) == "Pesa 7,25 kg."


@pytest.mark.parametrize("method", ["default", "alignment", "perceptron"])
@pytest.mark.parametrize(
    ("match", "edit", "stale"),
    [
        ("Keep it at 8 °C. = Bei 8 °C lagern.", "8 > -8", "8"),
        ("Use 3 screws here. = Hier drei Schrauben nutzen.", "3 > 4", "drei"),
        ("The limit is 5 mW now. = Die Grenze ist jetzt 5 mW.", "mW > MW", "mW"),
        ("You can't open the lid. = Sie können den Deckel nicht öffnen.", "can't > can", "nicht"),
        ("Press red and green. = Rot und Grün drücken.", "and > or", "und"),
        ("For children >12 years. = Für Kinder über 12 Jahre.", ">12 > <12", "über"),
    ],
)
def test_a_stale_word_is_red_with_any_method(method, match, edit, stale):
    advice = advise("en-de", match, edit, model=load_hint_model(method))
    assert stale in get_hinted_words(advice.matches[0], "change")
    assert stale not in (get_suggested_text(advice) or "").split()


def test_only_the_changed_part_of_an_address_is_red():
    match = advise("en-de", "See www.a.org/v1/help now. = Siehe www.a.org/v1/help jetzt.", "v1 > v2").matches[0]
    assert get_hinted_words(match, "change") == ["v1"] and "help" not in get_hinted_words(match, "keep")


def test_both_parts_of_a_removed_french_negation_change():
    match = "Delay in seconds if the valve is not open. = Délai en secondes si la vanne n'est pas ouverte."
    advice = advise("en-fr", match, "not open > open", ["not = pas", "The valve is open. = La vanne est ouverte."])
    assert get_suggested_text(advice) in (None, "Délai en secondes si la vanne est ouverte.")
    assert {"n", "pas"} <= set(get_hinted_words(advice.matches[0], "change"))


@pytest.mark.slow
def test_a_removed_negation_never_stays():
    advisor, texts = Advisor(create_example_memory(), languages=LanguagePair("es", "en")), []
    for source, target in load_example_units():
        if source.startswith("No ") and " ni " not in source and source.lower().split().count("no") == 1:
            texts.append(get_suggested_text(advisor.advise(source[3:].capitalize(), [Match(source, target)])))
    assert sum(map(bool, texts)) >= 3
    assert [text for text in texts if text and "not" in text.lower()] == []


@pytest.mark.parametrize(
    ("old", "new", "translation"),
    [("hypertension", "hypotension", "Bluthochdruck"), ("activity", "inactivity", "Aktivität")],
)
def test_a_similarly_spelled_word_does_not_keep_the_translation(old, new, translation):
    advice = advise(
        "en-de",
        f"It may cause {old} in adults. = Es kann bei Erwachsenen {translation} auslösen.",
        f"{old} > {new}",
        [f"{old} = {translation}"],
    )
    assert translation not in (get_suggested_text(advice) or "") and translation not in get_hinted_words(
        advice.matches[0], "keep"
    )


def test_a_repair_marks_its_unknown_word_as_untranslated():
    source = "Compruebe el chirimbolo delantero antes de cada trayecto."
    suggestion = Advisor(create_example_memory(), languages=LanguagePair("es", "en")).advise(source).suggestion
    assert [suggestion.text[start:end] for start, end in suggestion.untranslated] == ["chirimbolo"]


def test_a_spelling_variant_needs_no_warning():
    match = advise(
        "en-de", "Choose the colour here. = Hier die Farbe wählen.", "colour > color", ["colour = Farbe"]
    ).matches[0]
    assert not match.unplaced and not match.gaps


@pytest.mark.parametrize(
    ("match", "edit", "units", "expected"),
    [
        (
            "Try to open the lid = Essayez d'ouvrir le capot",
            "open > close",
            ["close = fermer", "open = ouvrir"],
            "Essayez de fermer le capot",
        ),
        (
            "Try to close the lid = Essayez de fermer le capot",
            "close > open",
            ["close = fermer", "open = ouvrir"],
            "Essayez d'ouvrir le capot",
        ),
        (
            "Is it the file? = Est-ce le fichier\u00a0?",
            "file > project",
            ["file = fichier", "project = projet"],
            "Est-ce le projet\u00a0?",
        ),
        (
            "Open the &file = Ouvrir le &fichier",
            "file > project",
            ["file = fichier", "project = projet"],
            "Ouvrir le &projet",
        ),
        (
            "Put the <b0>file</b0> in the project. = Mettez le <b0>fichier</b0> dans le projet.",
            "<b0>file</b0> in the project > file in the <b0>project</b0>",
            ["file = fichier", "project = projet"],
            "Mettez le fichier dans le <b0>projet</b0>.",
        ),
        (
            "{n, plural, one {# file} other {# files}} = {n, plural, one {# fichier} other {# fichiers}}",
            "file > project",
            ["file = fichier", "files = fichiers", "project = projet", "projects = projets"],
            "{n, plural, one {# projet} other {# projets}}",
        ),
    ],
)
def test_a_repair_has_correct_elision_spacing_and_markup(match, edit, units, expected):
    assert get_suggested_text(advise("en-fr", match, edit, units)) == expected


def test_reordered_arguments_are_numbered():
    advice = advise("en-de", "%s has 3 of %d parts = Von %2$d Teilen hat %1$s 3", "3 > 4")
    assert get_suggested_text(advice) == "Von %2$d Teilen hat %1$s 4"


def test_the_glossary_outranks_the_match(tmp_path):
    (tmp_path / "terms.txt").write_text("lid\tcouvercle\n", encoding="utf-8")
    evidence = Evidence([Glossaries([tmp_path / "terms.txt"], LanguagePair("en", "fr"))])
    advice = advise(
        "en-fr", "Open the lid 2 times. = Ouvrez le capot 2 fois.", "2 > 3", ["lid = capot"], evidence=evidence
    )
    assert (
        "capot" in get_hinted_words(advice.matches[0], "change")
        and get_suggested_text(advice) == "Ouvrez le couvercle 3 fois."
    )
    assert not any("capot" in phrase.target for phrase in advice.phrases)
