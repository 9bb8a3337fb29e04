"""Table tests of base forms and of word similarity. The cases are model-written."""

import pytest

from matchlight.providers.inflection import (
    Similarity,
    get_affixes,
    get_inflection,
    has_closed_compounds,
    is_case_compatible,
    strip_accents,
)
from matchlight.providers.term_words import TermWord


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "word", "base"),
    [
        ("en", "boxes", "box"),
        ("en", "batteries", "battery"),
        ("en", "knives", "knife"),
        ("en", "indices", "index"),
        ("es", "lápices", "lápiz"),
        ("es", "paredes", "pared"),
        ("gl", "casas", "casa"),
        ("pt", "botões", "botão"),
        ("pt", "imagens", "imagem"),
        ("pt", "animais", "animal"),
        ("ca", "marques", "marca"),
        ("fr", "travaux", "travail"),
        ("fr", "réseaux", "réseau"),
        ("it", "dischi", "disco"),
        ("it", "chiavi", "chiave"),
        ("de", "kindern", "kind"),
        ("de", "lehrerinnen", "lehrerin"),
        ("de", "ergebnisse", "ergebnis"),
        ("nl", "knoppen", "knop"),
        ("sv", "flickorna", "flicka"),
        ("da", "filen", "fil"),
        ("pl", "plików", "plik"),
        ("cs", "souborech", "soubor"),
        ("ru", "файлами", "файл"),
        ("ru", "нового", "новый"),
        ("uk", "файлів", "файл"),
        ("tr", "kitabı", "kitap"),
        ("tr", "evlerde", "ev"),
        ("fi", "talossa", "talo"),
        ("fi", "asetuksen", "asetus"),
        ("fi", "ihmisen", "ihminen"),
        ("hu", "fájlokban", "fájl"),
        ("ko", "파일을", "파일"),
        ("ko", "폴더가", "폴더"),
        ("ar", "بالكتاب", "كتاب"),
        ("ar", "سيارات", "سيارة"),
        ("he", "והספר", "ספר"),
        ("eu", "leihoak", "leiho"),
        ("en", "mp3s", "mp3"),
        ("en", "typemaps", "typemap"),
        ("es", "devuelve", "devolver"),
        ("es", "búferes", "búfer"),
        ("ru", "ошибок", "ошибка"),
        ("pl", "błędów", "błąd"),
        ("hr", "datotekama", "datoteka"),
        ("el", "φακέλουσ", "φάκελοσ"),
        ("he", "ספרימ", "ספר"),
        ("hi", "लड़कों", "लड़का"),
        ("id", "menulis", "tulis"),
    ],
)
def test_word_is_reduced_to_base_form(language, word, base):
    inflection = get_inflection(language)
    assert {word, base} <= inflection.get_base_forms(word)
    assert inflection.get_similarity(word, base) is Similarity.INFLECTED


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "word", "expected"),
    [
        ("en", "cars", {"cars", "car"}),
        ("en", "glass", {"glass"}),
        ("en", "news", {"news"}),
        ("en", "booked", {"booked"}),
        ("cs", "neplatný", {"neplatný"}),
        ("en", "gas", {"gas"}),
        ("en", "%ss", {"%ss"}),
        ("es", "mes", {"mes"}),
        ("fr", "prix", {"prix"}),
        ("ko", "차이", {"차이"}),
        ("und", "etxea", {"etxea"}),
        ("und", "model3", {"model3"}),
    ],
)
def test_base_forms_respect_stem_length_and_context(language, word, expected):
    assert get_inflection(language).get_base_forms(word) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "word", "term", "expected"),
    [
        ("en", "file", "file", Similarity.SAME),
        ("es", "opciones", "opción", Similarity.INFLECTED),
        ("de", "hände", "hand", Similarity.INFLECTED),
        ("de", "luftfiltern", "filter", Similarity.INFLECTED),
        ("de", "filterdeckel", "filter", Similarity.SIMILAR),
        ("en", "stopped", "stop", Similarity.SIMILAR),
        ("en", "file", "files", Similarity.SIMILAR),
        ("es", "guarde", "guardar", Similarity.INFLECTED),
        ("es", "papá", "papa", Similarity.SIMILAR),
        ("en", "airfilter", "filter", Similarity.NONE),
        ("en", "plant", "plan", Similarity.NONE),
        ("es", "ciudadanos", "ciudad", Similarity.NONE),
        ("de", "grad", "rad", Similarity.NONE),
        ("en", "news", "new", Similarity.NONE),
        ("en", "wrote", "write", Similarity.SIMILAR),
    ],
)
def test_get_similarity(language, word, term, expected):
    assert get_inflection(language).get_similarity(word, term) is expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "word", "term"),
    [
        ("de", "deaktiviert", "aktivieren"),
        ("de", "entkoppeln", "koppeln"),
        ("de", "ungültige", "gültig"),
        ("nl", "ontgrendelen", "grendelen"),
        ("sv", "avinstallera", "installera"),
        ("fi", "epävakaa", "vakaa"),
        ("cs", "nepovoleno", "povolit"),
        ("ru", "недоступен", "доступный"),
        ("ko", "비공개로", "공개"),
    ],
)
def test_opposite_is_no_form_of_the_term(language, word, term):
    inflection = get_inflection(language)
    assert inflection.is_opposite(word, term)
    assert inflection.get_similarity(word, term) is Similarity.NONE


@pytest.mark.parametrize(("locale", "language"), [("pt-BR", "pt"), ("de-CH", "de"), ("nl-BE", "de"), ("eu", "und")])
def test_locale_uses_affixes_of_its_language_group(locale, language):
    assert get_affixes(locale) is get_affixes(language)


@pytest.mark.parametrize(("language", "expected"), [("de-AT", True), ("fi", True), ("en", False), ("und", False)])
def test_has_closed_compounds(language, expected):
    assert has_closed_compounds(language) is expected


@pytest.mark.parametrize(
    ("word", "expected"), [("opción", "opcion"), ("αρχείο", "αρχειο"), ("ёлка", "елка"), ("파일", "파일"), ("ß", "ß")]
)
def test_strip_accents(word, expected):
    assert strip_accents(word) == expected


@pytest.mark.parametrize(
    ("word", "term", "expected"),
    [("FILE", "file", True), ("file", "File", True), ("PDFs", "PDF", True), ("it", "IT", False), ("MW", "mW", False)],
)
def test_is_case_compatible(word, term, expected):
    assert is_case_compatible(TermWord(word.lower(), word, 0, 1), TermWord(term.lower(), term, 0, 1)) is expected
