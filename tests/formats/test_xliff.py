import pytest
from tests.formats.samples import ES_EN, build_trans_unit, build_xliff, write_file

from matchlight import MatchlightError
from matchlight.formats.memories import open_memory
from matchlight.text.languages import LanguagePair

pytestmark = pytest.mark.windows


@pytest.fixture
def open_reader(tmp_path):
    return lambda content, languages=ES_EN: open_memory(write_file(tmp_path / "m.xlf", content), languages)


@pytest.mark.parametrize(
    ("unit_attributes", "target_attributes", "is_finished"),
    [
        ("", "", True),
        ('approved="no"', 'state="translated"', True),
        ("", 'state="final" state-qualifier="fuzzy-match"', True),
        ('approved="yes"', 'state="needs-review-translation"', True),
        ("", 'state="needs-review-translation"', False),
        ("", 'state="needs-translation"', False),
        ("", 'state="new"', False),
        ("", 'state-qualifier="fuzzy-match"', False),
        ("", 'state-qualifier="mt-suggestion"', False),
        ('translate="no"', "", False),
        ('xmlns:mq="MQXliff" mq:status="PreTranslated"', "", False),
        ('xmlns:mq="MQXliff" mq:status="ManuallyConfirmed"', "", True),
    ],
)
def test_only_finished_translations_count(open_reader, unit_attributes, target_attributes, is_finished):
    content = build_xliff(
        build_trans_unit("uno", "one"), build_trans_unit("dos", "two", unit_attributes, target_attributes)
    )
    expected = [("uno", "one"), ("dos", "two")] if is_finished else [("uno", "one")]
    assert list(open_reader(content)) == expected


def test_proposals_and_locked_groups_are_skipped_and_untranslated_sources_are_listed(open_reader):
    proposal = "<trans-unit><source>dos</source><alt-trans><target>too</target></alt-trans></trans-unit>"
    reader = open_reader(
        build_xliff(
            build_trans_unit("uno", "one"), proposal, f'<group translate="no">{build_trans_unit("a", "b")}</group>'
        )
    )
    assert (list(reader), reader.skipped_count) == ([("uno", "one")], 1)
    assert [source for _, source, target in reader.iter_texts() if not target] == ["dos"]


def test_inline_codes_are_stripped_and_their_text_is_kept(open_reader):
    source = '\n  <g id="1">Abra</g> la\n  carpeta<x ctype="lb"/>ya<ph>&lt;img&gt;</ph>.\n'
    assert list(open_reader(build_xliff(build_trans_unit(source, "<bpt>{b}</bpt>Open")))) == [
        ("Abra la carpeta ya.", "Open")
    ]


def test_only_confirmed_trados_segments_are_read(open_reader):
    def mark_segments(*texts):
        return " ".join(f'<mrk mtype="seg" mid="{n}">{text}</mrk>' for n, text in enumerate(texts))

    states = '<s:seg id="0" conf="Translated"/><s:seg id="1" conf="Draft"/><s:seg id="2"/>'
    target = mark_segments('One<mrk mtype="x-sdl-deleted">s</mrk>', "Too", "Tres")
    unit = f"""<trans-unit xmlns:s="urn:s"><source>Uno Dos Tres</source><target>{target}</target>
        <seg-source>{mark_segments("Uno", "Dos", "Tres")}</seg-source><s:seg-defs>{states}</s:seg-defs></trans-unit>"""
    embedded = f"<header><internal-file>{'QUJD' * 2_600_000}</internal-file></header>"
    reader = open_reader(build_xliff(unit).replace("<body>", f"{embedded}<body>"))
    assert (list(reader), reader.skipped_count, reader.damage_messages) == ([("Uno", "One")], 2, [])


def test_version_2(open_reader):
    content = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en-US" trgLang="es">
      <file id="f"><group id="g"><unit id="1">
        <m:matches xmlns:m="urn:m"><m:match><source>a</source><target>b</target></m:match></m:matches>
        <originalData><data id="d">&lt;br/&gt;</data></originalData>
        <segment state="final"><source><pc id="1">One</pc><ph dataRef="d"/>go</source><target>Uno</target></segment>
        <ignorable><source> </source><target> </target></ignorable>
        <segment><source>Two</source><target>D<sm id="m"/>os</target></segment>
        <segment state="initial"><source>Three</source><target>Trece</target></segment>
        <segment><source>Four</source></segment>
      </unit></group></file></xliff>"""
    reader = open_reader(content)
    assert (list(reader), reader.skipped_count) == ([("Uno", "One go"), ("Dos", "Two")], 2)


def test_each_file_element_has_its_own_languages(open_reader):
    german = f'<file source-language="es" target-language="de"><body>{build_trans_unit("dos", "zwei")}</body></file>'
    reader = open_reader(build_xliff(build_trans_unit("uno", "one")).replace("</xliff>", f"{german}</xliff>"))
    assert (list(reader), reader.languages) == ([("uno", "one")], ["de", "en", "es"])


def test_an_undeclared_target_language_defaults_to_the_projects(open_reader):
    content = build_xliff(build_trans_unit("uno", "one"), languages='source-language="es"')
    assert list(open_reader(content)) == [("uno", "one")]
    for other_languages in (LanguagePair("en", "es"), LanguagePair("de", "en")):
        with pytest.raises(MatchlightError, match="It has: es"):
            list(open_reader(content, other_languages))


def test_a_file_without_translations_is_rejected(open_reader):
    with pytest.raises(MatchlightError, match="no finished translation"):
        list(open_reader(build_xliff(build_trans_unit("uno", ""))))
