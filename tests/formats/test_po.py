import pytest
from tests.formats.samples import build_po, write_file

from matchlight import MatchlightError
from matchlight.formats.memories import open_memory
from matchlight.text.languages import LanguagePair

pytestmark = pytest.mark.windows

EN_ES = LanguagePair("en", "es")
ENTRIES = r"""
msgctxt "menu"
msgid ""
"Open the \"big\" "
"folder"
msgstr "Ábrela"

#, c-format, fuzzy
#| msgid "Save"
msgid "Do not save"
msgstr "Guardar"

#A note
msgid "Close"
msgstr ""

msgid "%d file"
msgid_plural "%d files"
msgstr[0] "%d archivo"
msgstr[1] "%d archivos"

#~ msgid "Old"
#~ msgstr "Viejo"
"""
PAIRS = [('Open the "big" folder', "Ábrela"), ("%d file", "%d archivo"), ("%d files", "%d archivos")]


@pytest.fixture
def open_reader(tmp_path):
    return lambda content, languages=EN_ES: open_memory(write_file(tmp_path / "m.po", content), languages)


@pytest.mark.parametrize(
    "content",
    [
        build_po(ENTRIES, "es"),
        build_po(ENTRIES, "es_MX.UTF-8").replace("\n", "\r\n").encode("utf-8-sig"),
        build_po(ENTRIES, "").encode("utf-16"),
        build_po(ENTRIES, "LANGUAGE").replace("UTF-8", "CHARSET"),
        build_po(ENTRIES, "es").replace("UTF-8", "ISO-8859-1").encode("latin-1"),
        build_po(ENTRIES, "es").replace("UTF-8", "ISO-8859-1").encode(),
        ENTRIES,
    ],
)
def test_fuzzy_untranslated_and_obsolete_entries_are_skipped(open_reader, content):
    reader = open_reader(content)
    assert (list(reader), reader.skipped_count, reader.damage_messages) == (PAIRS, 2, [])


def test_a_catalogue_is_reversed_only_into_english(open_reader):
    assert list(open_reader(build_po(ENTRIES, "es"), LanguagePair("es", "en"))) == [pair[::-1] for pair in PAIRS]
    for languages in (LanguagePair("es", "de"), LanguagePair("en", "de")):
        with pytest.raises(MatchlightError, match="It has: es"):
            list(open_reader(build_po(ENTRIES, "es"), languages))


def test_a_truncated_file_gives_only_complete_entries(open_reader):
    content = build_po(ENTRIES, "es")
    for end in range(content.index('msgid "%d file"') + 1, content.index('archivos"') + len("archivos")):
        reader = open_reader(content[:end])
        assert list(reader) in (PAIRS[:1], PAIRS[:2])
        assert reader.truncated or content[:end].rstrip().endswith('"')


def test_an_entry_in_another_encoding_is_skipped_and_reported(open_reader):
    reader = open_reader(build_po(ENTRIES, "es").encode("latin-1"))
    assert list(reader) == PAIRS[1:]
    assert "not in UTF-8" in reader.damage_messages[0]


def test_a_syntax_error_names_its_line(open_reader):
    with pytest.raises(MatchlightError, match="line 3"):
        list(open_reader('msgid "a"\nmsgstr "b"\n<<<<<<< HEAD\n'))
