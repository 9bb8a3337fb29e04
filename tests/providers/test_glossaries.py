import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.providers.helpers import find_related_texts, translate_fragments

from matchlight.api.settings import load_settings
from matchlight.providers.evidence import Evidence, open_evidence
from matchlight.providers.glossaries import Glossaries
from matchlight.text.languages import LanguagePair
from matchlight.text.tokens import tokenize

TERMS = {
    "ciudad": "city",
    "opción": "option",
    "luz": "light",
    "barra de herramientas de dibujo": "drawing toolbar",
    "hoja de cálculo": "spreadsheet",
    "mes": "month",
    "dato": "datum",
    "datos": "data",
    "ventana": "窗口",
    "ISO 9001": "ISO 9001",
}


@pytest.fixture(scope="module")
def glossary(tmp_path_factory):
    path = tmp_path_factory.mktemp("glossary") / "terms.txt"
    path.write_text("".join(f"{source}\t{target}\n" for source, target in TERMS.items()), encoding="utf-8")
    return open_evidence(LanguagePair("es", "en"), load_settings(), mt=[], glossaries=[path])


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("Ciudades", "cities"),
        ("opciones", "options"),
        ("hojas de cálculo", "spreadsheets"),
        ("barra de herramientas de dibujo", "Drawing toolbar"),
        ("ventanas", "窗口"),
    ],
)
def test_terms_are_related_in_inflected_forms_and_at_any_length(glossary, source, target):
    assert find_related_texts(glossary, f"las {source} son", f"the {target} are", 1) == {(source, target)}


@pytest.mark.parametrize(
    ("source", "target"),
    [("ciudadanos", "cities"), ("ciudad", "citizens"), ("hoja de papel", "spreadsheet"), ("ISO 9002", "ISO 9002")],
)
def test_similar_but_different_words_are_not_related(glossary, source, target):
    assert find_related_texts(glossary, source, target) == set()


def test_a_translation_needs_the_term_itself_or_a_short_ending(glossary):
    assert translate_fragments(glossary, "datos, ciudades y una mesa") == {("datos", "data"), ("ciudades", "city")}


@given(st.lists(st.sampled_from(list(TERMS)), max_size=6), st.text())
def test_every_term_that_is_there_is_found(glossary, terms, noise):
    source, target = " , ".join([*terms, noise]), " ; ".join([*(TERMS[term] for term in reversed(terms)), noise])
    assert find_related_texts(glossary, source, target) >= {(term, TERMS[term]) for term in terms}


def test_csv_and_tbx_are_read_despite_missing_file(evidence, tmp_path):
    (tmp_path / "a.csv").write_text("casa,house\nperro,dog\n")
    sides = "".join(
        f'<langSet xml:lang="{a}"><tig><term>{b}</term></tig></langSet>' for a, b in [("es", "gato"), ("en", "cat")]
    )
    (tmp_path / "b.tbx").write_text(f"<martif><text><body><termEntry>{sides}</termEntry></body></text></martif>")
    source = evidence(glossaries=[tmp_path / name for name in ("missing.txt", "a.csv", "b.tbx")])
    assert [translation.text for translation in source.translate_subsegments(tokenize("casa gato"))] == ["house", "cat"]
    assert len(source.problems) == 1 and "missing.txt" in source.problems[0]


def build_glossaries(tmp_path, languages, rows):
    """Return glossaries from `rows`, each a term, its translation and an optional status."""
    path = tmp_path / "terms.txt"
    path.write_text("".join("\t".join(row) + "\n" for row in [("Source", "Target", "Status"), *rows]), encoding="utf-8")
    return Glossaries([path], LanguagePair(*languages.split()))


def find_term_texts(glossaries, text):
    source = tokenize(text)
    return [source.get_text(use.start, use.end) for use in glossaries.find_source_terms(source)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "term", "text", "expected"),
    [
        ("en", "user's guide", "Open the user’s guide", "user’s guide"),
        ("fr", "barre d’outils", "Les barres d'outils", "barres d'outils"),
        ("fr", "écran", "Touchez l’écran", "écran"),
        ("en", "drop-down list", "a drop‑down list", "drop‑down list"),
        ("en", "drop-down list", "a drop down list", "drop down list"),
        ("en", "e-mail", "Send an email", "email"),
        ("en", "email", "Send an e-mail", "e-mail"),
        *(("en", "file", f"New {word}...", word) for word in ("&File", "Fi&le", "~File", "F~ile", "_File", "Fi_le")),
        ("en", "save as", "Save &As", "Save &As"),
        ("en", "&Print", "Print it", "Print"),
        ("en", "spare key", "a spare <b0>key</b0>", "spare <b0>key"),
        ("en", "battery", "Two batteries.", "batteries"),
        ("en", "car", "Cars are parked", "Cars"),
        ("en", "output", "input / output", "output"),
        ("en", "input/output", "No input/output", "input/output"),
        ("en", "brake pad", "Replacing the Brake Pads", "Brake Pads"),
        ("en", "car", "PARK THE CAR HERE", "CAR"),
        ("en", "warning", "WARNING: hot", "WARNING"),
        ("en", "IT", "Ask IT about it", "IT"),
        ("en", "PDF", "Two PDFs", "PDFs"),
        ("en", "Driver", "the driver", "driver"),
        ("en", "R&D", "Our R&D budget", "R&D"),
        ("en", "mp3", "Play mp3s", "mp3s"),
        ("en", "folder", "Select the folder(s)", "folder"),
        ("en", "player", "Open the Player window", "Player"),
        ("ru", "окно", "несколько окон", "окон"),
        ("el", "αρχείο", "ΝΕΟ ΑΡΧΕΙΟ", "ΑΡΧΕΙΟ"),
        ("es", "luz", "las luces", "luces"),
        ("es", "opción", "las opciones", "opciones"),
        ("de", "Schlauch", "die Schläuche", "Schläuche"),
        ("ru", "папка", "в папке", "папке"),
        ("ko", "필터", "필터를 확인하십시오.", "필터를"),
        ("ko", "값", "값이 없습니다", "값이"),
        ("ko", "파일", "파일에서는", "파일에서는"),
        ("tr", "ev", "evlerinizden çıkın", "evlerinizden"),
        ("tr", "dosya", "Dosyayı aç", "Dosyayı"),
        ("tr", "ışık", "Işığı aç", "Işığı"),
        ("tr", "izin", "İzin ver", "İzin"),
        ("fi", "työ", "työssä", "työssä"),
        ("fi", "akku", "Vaihda akun kansi", "akun"),
        ("fi", "suodatin", "suodattimen kansi", "suodattimen"),
        *(("ar", "ملف", f"افتح {word}", word) for word in ("الملف", "والملف", "بالملف", "للملف", "الملفات")),
        ("ar", "بطارية", "افحص البطاريات", "البطاريات"),
        *(("he", "קובץ", f"פתח {word}", word) for word in ("הקובץ", "וקובץ", "בקובץ", "ולקובץ")),
        ("zh", "窗口", "关闭窗口。", "窗口"),
        ("ja", "フィルター", "フィルタを確認", "フィルタ"),
        ("eu", "fitxategi", "Ireki fitxategia", "fitxategia"),
    ],
)
def test_a_term_is_found_and_offered(tmp_path, language, term, text, expected):
    glossaries = build_glossaries(tmp_path, f"{language} und", [(term, "x")])
    assert find_term_texts(glossaries, text) == [expected]
    assert translate_fragments(Evidence([glossaries]), text) == {(expected, "x")}


@pytest.mark.parametrize(
    ("language", "term", "text"),
    [
        ("en", "car", "Take care of the card and the carer"),
        ("en", "plan", "a plant, a plane, two planes and a planet"),
        ("und", "plan", "a plant"),
        ("en", "IT", "It is time to save it"),
        ("en", "IT", "DO YOU WANT TO SAVE IT?"),
        ("en", "it", "Ask the IT department"),
        ("en", "mW", "5 MW"),
        ("en", "can", "You can’t"),
        ("en", "mail", "an e-mail"),
        ("en", "file", "Open file.txt, /tmp/file or C:\\file with --file"),
        ("en", "filename", "Set file_name"),
        (
            "en",
            "queue",
            "Use Queue::Simple, Net::Queue, job->queue, queue(), queue=2, @queue, -queue or `run queue now`",
        ),
        ("en", "draft", "Open draft/old/a, scans/draft and <code>new draft</code>"),
        ("en", "player", "Start the Acme Media Player from the menu"),
        ("en", "new", "Read the news"),
        ("en", "R&D", "Ask the RD"),
        ("en", "RD", "Ask R&D"),
        ("de", "koppeln", "Gerät entkoppeln"),
        ("ja", "表示", "非表示にする"),
        ("es", "papa", "mi papá"),
        ("es", "mes", "la mesa"),
        ("de", "Rad", "das Radio"),
        ("ko", "차", "차이"),
        ("tr", "ev", "evet, evrak"),
        ("fi", "työ", "työkalu"),
        ("he", "ית", "בית"),
        ("zh", "表", "这表示错误"),
    ],
)
def test_similar_word_is_not_a_term(tmp_path, language, term, text):
    glossaries = build_glossaries(tmp_path, f"{language} und", [(term, "x")])
    assert find_term_texts(glossaries, text) == []
    assert glossaries.translate_subsegments(tokenize(text), 3) == []


def test_the_longest_and_closest_term_wins(tmp_path):
    rows = [("key", "clé"), ("spare key", "double"), ("Word", "Word"), ("word", "mot"), ("Windows", "Windows")]
    uses = build_glossaries(tmp_path, "en fr", rows).find_source_terms(
        tokenize("A spare key, a key, a word in Word and windows")
    )
    assert [use.allowed for use in uses] == [("double",), ("clé",), ("mot",), ("Word",)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "term", "text", "expected"),
    [
        ("fr", "clé de rechange", "Les Clés de rechange", ["Clés de rechange"]),
        ("fr", "pomme de terre cuite", "des pommes de terre cuites", ["pommes de terre cuites"]),
        ("fr", "écran", "l'écran ou l’Écran", ["écran", "Écran"]),
        ("fr", "nom de utilisateur", "le nom d’utilisateur", ["nom d’utilisateur"]),
        ("fr", "journal", "les journaux", ["journaux"]),
        ("es", "guardar", "Guarde lo guardado", ["Guarde", "guardado"]),
        ("es", "abrir", "Abra el archivo", ["Abra"]),
        ("es", "archivo", "&Archivo", ["&Archivo"]),
        ("es", "TI", "para ti", []),
        ("en", "save", "saved while saving", ["saved", "saving"]),
        ("en", "tool bar", "the toolbars", ["toolbars"]),
        ("en", "car", "care for the card", []),
        ("en", "plan", "plant a planet", []),
        ("de", "Filter", "des Luftfilters im Filtergehäuse", ["Luftfilters", "Filtergehäuse"]),
        ("de", "Rad", "Fahrrad, Räder, Radio, Grad", ["Fahrrad", "Räder"]),
        ("de", "speichern", "wurde gespeichert", ["gespeichert"]),
        ("de", "anmelden", "Melden Sie sich neu an", ["Melden"]),
        ("de", "anmelden", "Melden Sie sich jetzt ab", []),
        ("es", "configuración", "debe ser configurado", ["configurado"]),
        ("de", "Benutzername", "das Benutzerkonto", []),
        ("en", "volatile", "non-volatile", []),
        ("zh", "活动", "非活动窗口", []),
        ("fi", "suodatin", "ilmansuodattimen kansi", ["ilmansuodattimen"]),
        ("ru", "жёсткий диск", "на жестком диске", ["жестком диске"]),
        ("ko", "필터", "에어필터를 확인", ["에어필터를"]),
        ("tr", "dosya", "dosyalarınızı açın", ["dosyalarınızı"]),
        ("ar", "الملف", "في ملف وللملف", ["ملف", "وللملف"]),
        ("he", "קובץ", "פתח את הקבצים או הקובץ", ["הקבצים", "הקובץ"]),
        ("zh", "USB 接口", "插入USB接口。", ["USB接口"]),
        ("ja", "フィルター", "エアフィルターを確認", ["エアフィルター"]),
    ],
)
def test_a_translation_is_found_in_any_inflection(language, term, text, expected):
    target = tokenize(text)
    assert [
        target.get_text(*span)
        for span in Glossaries([], LanguagePair("und", language)).find_translation_spans(term, target)
    ] == expected


@given(st.sampled_from(["en", "tr", "ko", "ar", "de", "zh", "und"]), st.text(), st.text())
def test_any_text_can_be_searched_without_a_glossary(language, term, text):
    empty, segment = Glossaries([], LanguagePair(language, language)), tokenize(text)
    assert empty.find_source_terms(segment) == empty.find_forbidden_spans(segment, segment) == []
    assert all(
        0 <= start < end <= len(segment)
        for start, end in empty.find_translation_spans(term, segment) + empty.find_translation_spans(text, segment)
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.csv", "en,es,Status\ncell,celda,\ncell,pila,Not recommended\ncell,pila seca,preferred"),
        ("g.csv", "English,Term_Info" + ",Spanish,Term_Info" * 3 + "\ncell,,pila,NonTerm,pila seca,,celda,"),
        (
            "g.tbx",
            '<tbx xmlns:m="urn:m"><conceptEntry><langSec xml:lang="en"><termSec><term>cell</term></termSec></langSec>'
            '<langSec xml:lang="es"><termSec><term>celda</term></termSec><termSec><term>pila</term>'
            "<m:administrativeStatus>supersededTerm-admn-sts</m:administrativeStatus></termSec><termSec>"
            '<term>pila seca</term><termNote type="usageStatus">preferred</termNote></termSec></langSec>'
            "</conceptEntry></tbx>",
        ),
    ],
)
def test_a_forbidden_translation_is_reported_and_never_offered(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    glossaries, source = Glossaries([tmp_path / name], LanguagePair("en", "es")), tokenize("cells")
    assert [translation.text for translation in glossaries.translate_subsegments(source, 3)] == ["pila seca", "celda"]
    assert glossaries.find_related_spans([(source, tokenize("pila"))], 3) == [[]]
    assert [span[:2] for span in glossaries.find_forbidden_spans(source, tokenize("pilas, pila seca, pilar"))] == [
        (0, 1)
    ]
