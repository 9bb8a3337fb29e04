import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.formats.samples import ES_EN, build_tbx, write_file

from matchlight import MatchlightError
from matchlight.formats.glossary import read_glossary, read_glossary_content, write_glossary
from matchlight.text.languages import LanguagePair

pytestmark = pytest.mark.windows

PAIRS = [("neumático", "tyre"), ("freno, trasero", "rear brake")]
TABS = "neumático\ttyre\tBritish; not tire\nfreno, trasero\trear brake\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.txt", TABS),
        ("g.utf8", "\ufeff# terms\tof ours\r\n\r\n" + TABS.replace("\n", " \r\n\t\r\n")),
        ("g.tab", TABS.replace("\n", "\r").replace("á", "a\u0301")),
        ("g.txt", TABS.replace("freno, trasero", '"freno, trasero"').encode("utf-16")),
        ("g.tsv", "Source term\tTarget term\n" + TABS + "sin traducir\t\n\x01\tnothing"),
        ("g.csv", TABS),
        ("g.txt", "neumático;tyre\n\nfreno, trasero;rear brake"),
        ("g.CSV", 'neumático,tyre,"two\nlines"\n"freno, trasero", rear brake'),
        ("g.csv", "neumático;tyre;a, b, c\nfreno, trasero;rear brake;\n"),
        ("g.csv", '\ufeffsep=;\n# 26" wheels\nES;EN\nneumático;tyre\n;\nfreno, trasero;rear brake'),
        (
            "g.csv",
            "Our terms;;\nExported;today;\nid;English (UK);Español\n1;tyre;neumático\n2;rear brake;freno, trasero",
        ),
        ("g.csv", "Forbidden;es-ES;en-GB\n;neumático;tyre\nTRUE;neumático;tire\n;freno, trasero;rear brake"),
    ],
)
def test_table_dialects(tmp_path, name, content):
    assert read_glossary(write_file(tmp_path / name, content), ES_EN) == PAIRS


@pytest.mark.parametrize(
    "pair",
    [
        ("no", "no"),
        ("español", "Spanish"),
        ("de", "of"),
        ("banco", "bench"),
        ("fuente", "source"),
        ("origen", "source"),
        ("nota", "note"),
        ("es así", "it is"),
        ("mi nombre", "my name"),
        ("texto en inglés", "English text"),
        ("categoría de término", "term category"),
    ],
)
def test_a_first_entry_is_not_detected_as_a_header(tmp_path, pair):
    assert read_glossary(write_file(tmp_path / "g.txt", "\t".join(pair)), ES_EN) == [pair]


def test_entries_that_name_languages_do_not_hide_those_above(tmp_path):
    pairs = [("casa", "house"), ("es", "is"), ("en", "in"), ("alemán", "German")]
    assert read_glossary(write_file(tmp_path / "g.txt", "\n".join(map("\t".join, pairs))), ES_EN) == pairs


def test_tbx_3_with_synonyms_and_a_deprecated_term(tmp_path):
    content = """<tbx xmlns="urn:iso:std:iso:30042:ed-2"><text><body><conceptEntry>
      <langSec xml:lang="EN-GB"><termSec><term>tyre</term></termSec><termSec><term>tire</term>
        <termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></termSec></langSec>
      <langSec xml:lang="es"><termSec><term>neumático</term></termSec><termSec><term>la
        <hi>cubierta</hi></term></termSec></langSec></conceptEntry></body></text></tbx>"""
    assert read_glossary(write_file(tmp_path / "g.tbx", content), ES_EN) == [
        ("neumático", "tyre"),
        ("la cubierta", "tyre"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("g.csv", "neumático;tyre".encode("cp1252"), "Save it again as UTF-8"),
        ("g.txt", "a\tb".encode("utf-16-le"), "Save it again as UTF-8"),
        ("g.txt", "neumático, tyre", "only one column"),
        ("g.csv", 'a,b\n"c,d\ne,f', "stray quote"),
        ("g.csv", "ES,EN,casa,house\nES,EN,luz,light", "not clear which columns"),
        ("g.csv", "Term_Info,Spanish,English\nNonTerm,casa,home", "not clear which columns"),
        ("g.csv", "de-DE,fr\nReifen,pneu", "It has: de-DE, fr"),
        ("g.tbx", build_tbx("a", "b").replace('"en"', '"it"'), "It has: es, it"),
        ("g.tbx", build_tbx("a", "b")[:-12], "ends early"),
    ],
)
def test_an_unusable_glossary_names_the_cause(tmp_path, name, content, cause):
    with pytest.raises(MatchlightError, match=cause):
        read_glossary(write_file(tmp_path / name, content), ES_EN)


@pytest.mark.parametrize(
    ("name", "target", "count", "pair"),
    [
        ("heartsome.tbx", "zh-CN", 314, ("8 Earphones", "8 耳机")),
        ("matecat.csv", "it", 8, ("Driver", "Autista partner")),
        ("medtronic.tbx", "es", 9, ("patient identifier", "identificador de paciente")),
        ("omegat-pt.txt", "pt-BR", 528, ("NOT", "NÃO")),
        ("omegat-zh.txt", "zh-CN", 160, ("gadgets", "小工具")),
        ("omegat.csv", "de", 7, ("kde; question", "comma")),
        ("oracle.tbx", "pt", 5, ("Target Value", "Valor a Atingir")),
        ("utf16le.txt", "de", 2, ("UTF", "Unicode Transformation Format")),
    ],
)
def test_glossaries_from_other_tools(shared, name, target, count, pair):
    pairs = read_glossary(shared / "files" / f"glossary-{name}", LanguagePair("en", target))
    assert len(pairs) == count
    assert pair in pairs


@pytest.mark.parametrize(("name", "separator"), [("g.txt", "\t"), ("g.csv", ",")])
def test_an_export_contains_no_formula(tmp_path, name, separator):
    write_glossary(tmp_path / name, [("=1+1", "@SUM(A1)", "-2\t=3\n+4"), ('"=5"', "\t+6", "")], ES_EN)
    with (tmp_path / name).open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=separator) for cell in row]
    assert " =1+1" in cells
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)


TERM = st.text("xé語😀<>&\"'#=,;-\x00\t\n ", min_size=1)


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["txt", "csv", "tbx"])
@given(entries=st.lists(st.tuples(TERM, TERM, TERM)))
def test_an_export_round_trips(tmp_path_factory, suffix, entries):
    path = tmp_path_factory.getbasetemp() / f"round.{suffix}"
    write_glossary(path, entries, ES_EN)
    pairs = [tuple(" ".join(term.replace("\0", " ").split()) for term in entry[:2]) for entry in entries]
    assert read_glossary(path, ES_EN) == [pair for pair in pairs if all(pair)]


@pytest.mark.parametrize(
    "content",
    [
        'tyre,neumático,EN,ES\nrear brake,"freno, trasero",EN,ES',
        "tyre;neumático;en;es\ntyre;Reifen;en;de\nfreno, trasero;rear brake;es;en",
        "Our terms\ntyre;neumático;EN;ES\nrear brake;freno, trasero;EN;ES",
        "No.;English term;Spanish term\n1;tyre;neumático\n2;rear brake;freno, trasero",
        "Entry_ID;Spanish_Spain_Def;Spanish_Spain;English\n0;;neumático;tyre\n1;;freno, trasero;rear brake",
    ],
)
def test_column_layouts_of_other_tools(tmp_path, content):
    assert read_glossary(write_file(tmp_path / "g.csv", content), ES_EN) == PAIRS


def test_header_like_entries_and_multiline_cells(tmp_path):
    path = write_file(tmp_path / "g.txt", 'TI\tIT\n"a\nb"\tc\noriginal\ttranslation')
    assert read_glossary(path, ES_EN) == [("TI", "IT"), ("a b", "c"), ("original", "translation")]


@pytest.mark.parametrize(
    "content",
    [
        "#;English;Spanish\n1;tyre;neumático\n2;rear brake;freno, trasero",
        "ID;ENG;SPA\n1;tyre;neumático\n2;rear brake;freno, trasero",
        "English;Notes;Translation\ntyre;;neumático\nrear brake;;freno, trasero",
        "Client:;Acme\nSource;Target\nneumático;tyre\nfreno, trasero;rear brake",
        "tyre;neumático;English;Spanish\nrear brake;freno, trasero;eng;spa",
        "tyre;neumático;EN;ES\nsaddle;sillín;E?;ES\nrear brake;freno, trasero;EN;ES",
        'neumático;tyre;"see\n# 4"\nfreno, trasero;rear brake',
    ],
)
def test_header_variants(tmp_path, content):
    assert read_glossary(write_file(tmp_path / "g.csv", content), ES_EN) == PAIRS


@pytest.mark.parametrize(
    "content",
    [
        "tyre,neumático,EN,ES\nbrake,freno,E N,E5\nsaddle,sillín,EM,SP",
        "tyre,neumático,EN,??\nbrake,freno,EN,ES\nsaddle,sillín,,",
        "tyre,neumático,EN,SP\nbrake,freno,EN,SP",
        "tyre,neumático,EN,ES\nbrake,freno,Englsh,Spansh\nsaddle,sillín,Englsh,Spansh",
        "tyre,neumático,EN,ES\nbrake,freno\nsaddle,sillín",
        "tyre,neumático,EN,ES\nbrake,freno,Anglo,ES\nsaddle,sillín,Inglish,ES",
        "1,tyre,neumático\n2,brake,freno",
        "Číslo,Heslo,Překlad\nT-1,tyre,neumático\nT-2,brake,freno",
        "Spanish,Definition\nneumático,una pieza de goma",
        "Domain,Heslo,English\nbikes,neumático,tyre",
    ],
)
def test_damaged_codes_and_numbered_rows_are_rejected(tmp_path, content):
    with pytest.raises(MatchlightError, match="not clear which columns"):
        read_glossary(write_file(tmp_path / "g.csv", content), ES_EN)


@pytest.mark.parametrize(
    ("target", "content", "pairs"),
    [
        ("nb", "No,English,Norwegian\n1,brake,brems", [("brake", "brems")]),
        ("id", "ID,English,Indonesian\n1,brake,rem", [("brake", "rem")]),
        ("it", "IT,TI\nbrake,freno", [("IT", "TI"), ("brake", "freno")]),
        ("es", "brake,freno\noriginal,translation,a note", [("brake", "freno"), ("original", "translation")]),
        ("es", "id,field,en,es\n1,car,brake,freno\n2,car,oil,aceite", [("brake", "freno"), ("oil", "aceite")]),
        ("zh-TW", "en,zh\nopen,打开\nopen,開啟", [("open", "開啟")]),
    ],
)
def test_cells_that_resemble_language_codes(tmp_path, target, content, pairs):
    assert read_glossary(write_file(tmp_path / "g.csv", content), LanguagePair("en", target)) == pairs


def test_a_row_with_a_damaged_code_is_reported(tmp_path):
    glossary = read_glossary_content(
        write_file(tmp_path / "g.csv", "a,b,ES,EN\nc,d,E5,EN\ne,f,ES.,ＥＮ\ng,h,ES,DE"), ES_EN
    )
    assert (glossary.pairs, glossary.skipped_count, len(glossary.recovery_messages)) == ([("a", "b"), ("e", "f")], 2, 1)


@pytest.mark.parametrize(
    ("english", "spanish"),
    [
        ("Término en inglés", "Término en español"),
        ("EN term", "ES term"),
        ("term_en", "term_es"),
        ("en_term", "es_term"),
        ("en Term1", "es Term1"),
        ("Source: English", "Target: Spanish"),
        ("English - US", "Spanish - Spain"),
        ("US English*", "Latin American Spanish*"),
        ("Inglés", "Castellano"),
        ("ENG", "ESP"),
        ('"English\nterm"', '"Spanish\nterm"'),
        ("Approved English wording", "Approved Spanish wording"),
        ("Traducción", "Término"),
    ],
)
def test_heading_variants(tmp_path, english, spanish):
    content = f"Area;{english};Definition (Spanish);{spanish}\nbikes;tyre;goma;neumático"
    assert read_glossary(write_file(tmp_path / "g.csv", content), ES_EN) == PAIRS[:1]


@pytest.mark.parametrize(
    ("target", "other_heading", "expected_heading"),
    [
        ("zh-CN", "Chinese (Traditional)", "Chinese (Simplified)"),
        ("zh-CN", "Chinese_Taiwan", "Chinese_PRC"),
        ("sr-Latn", "Serbian_Cyrillic", "Serbian_Latin"),
        ("pt-BR", "Portuguese (Portugal)", "Brazilian Portuguese"),
        ("es-MX", "ES (Spain)", "ES (MX)"),
        ("nb", "Norwegian_Nynorsk", "Norwegian_Bokmal"),
        ("es", "Target language", "Target term"),
    ],
)
def test_the_nearest_of_two_columns_is_read(tmp_path, target, other_heading, expected_heading):
    content = f"English,{other_heading},{expected_heading}\nbrake,other,own"
    assert read_glossary(write_file(tmp_path / "g.csv", content), LanguagePair("en", target)) == [("brake", "own")]


def test_codes_above_words_of_another_script_are_an_entry(tmp_path):
    assert read_glossary(write_file(tmp_path / "g.txt", "RU\tUK\nfreno\tbrake"), ES_EN) == [
        ("RU", "UK"),
        ("freno", "brake"),
    ]
    with pytest.raises(MatchlightError, match="It has: ru, uk"):
        read_glossary(write_file(tmp_path / "g.txt", "RU\tUK\nтормоз\tгальмо"), ES_EN)


def test_a_quoted_cell_may_contain_a_tab(tmp_path):
    path = write_file(tmp_path / "g.txt", '"freno\ttrasero"\trear brake\n"abre\tcloses"')
    assert read_glossary(path, ES_EN) == [("freno trasero", "rear brake"), ('"abre', 'closes"')]
