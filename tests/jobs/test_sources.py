import pytest
from tests.daemon.harness import write_project
from tests.formats.samples import build_xliff

from matchlight import MatchlightError
from matchlight.formats.project import read_project
from matchlight.jobs.sources import exclude_translated, untranslated_segments
from matchlight.text.languages import LanguagePair

PO = """msgid ""
msgstr "Language: es\\n"

msgid "Done"
msgstr "Hecho"

#, fuzzy
msgid "Open it. Close it."
msgstr "Abrir"

msgid "One file"
msgid_plural "Many files"
msgstr[0] ""
msgstr[1] ""
"""
XLIFF = """<xliff version="1.2"><file source-language="en" target-language="es"><body>
<trans-unit id="1"><source>Done</source><target>Hecho</target></trans-unit>
<trans-unit id="2"><source>Open it. Close it.</source><target state="needs-translation">Open</target></trans-unit>
<trans-unit id="3" translate="no"><source>Locked</source></trans-unit>
<trans-unit id="4"><source>One file</source></trans-unit><trans-unit id="5"><source>Many files</source></trans-unit>
</body></file></xliff>"""
TEXT = "\ufeffOpen it. Close it.\r\n\r\n  One file\nMany files\n"


def read_segments(tmp_path, name, content, **options):
    (tmp_path / name).write_bytes(content.encode())
    return untranslated_segments([tmp_path / name], LanguagePair("en", "es"), **options)


@pytest.mark.parametrize(("name", "content"), [("a.po", PO), ("a.pot", PO), ("a.xlf", XLIFF), ("a.txt", TEXT)])
def test_only_unfinished_segments_are_read(tmp_path, name, content):
    assert read_segments(tmp_path, name, content) == ["Open it.", "Close it.", "One file", "Many files"]
    assert read_segments(tmp_path, name, content, by_sentences=False) == [
        "Open it. Close it.",
        "One file",
        "Many files",
    ]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.xlf", XLIFF.replace('"es"', '"fr"'), "from en to fr, not from en to es"),
        ("a.xlf", XLIFF.replace('"en" target-language="es"', '"es" target-language="en"'), "from es to en"),
        ("a.xlf", XLIFF[:-40], "damaged"),
        ("a.po", PO + 'msgid "cut', "damaged"),
        ("a.html", "<p>Open it.</p>", "text .* PO or XLIFF"),
        ("a.tmx", "<tmx/>", "text .* PO or XLIFF"),
        ("a.txt", "a\0b", "UTF-8"),
    ],
)
def test_a_file_that_would_give_a_wrong_quote_is_rejected(tmp_path, name, content, reason):
    with pytest.raises(MatchlightError, match=reason):
        read_segments(tmp_path, name, content)


TAGGED = {
    'Open <g id="1">the <g id="2" ctype="bold">new</g> file</g><x id="3"/> <g id="4">now</g>': (
        "Open <g0>the <b0>new</b0> file</g0><x0/> <g1>now</g1>"
    ),
    '<bpt id="1">&lt;b></bpt>A <bx id="2" rid="r"/>b<ept id="1">&lt;/b></ept> c<ex id="3" rid="r"/> d': (
        "<t0>A <e0>b</t0> c</e0> d"
    ),
    'A<ph id="1" ctype="x-Link">url</ph> <it id="2" pos="close">}</it>b <ph id="3">%s</ph>': "A<l0/> </a0>b <p0/>",
    'A <mrk mtype="term">b</mrk> <mrk mtype="protected">c</mrk>': "A <m0>b</m0> <m1/>",
}
TAGGED_2 = {
    '<pc id="1" type="fmt" subType="xlf:b">A</pc> <ph id="2"/><sc id="3"/><mrk id="4">b</mrk><ec startRef="3"/>': (
        "<b0>A</b0> <p0/><t0>b</t0>"
    )
}


def build_tagged_xliff(sources):
    units = (f'<trans-unit id="{index}"><source>{source}</source></trans-unit>' for index, source in enumerate(sources))
    return build_xliff(*units, languages='original="a" source-language="en" target-language="es"')


@pytest.mark.slow
def test_inline_codes_become_the_tags_that_omegat_shows(tmp_path):
    assert read_segments(tmp_path, "a.xlf", build_tagged_xliff(TAGGED)) == list(TAGGED.values())
    [(source, expected)] = TAGGED_2.items()
    version_2 = f"""<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en" trgLang="es">
    <file id="f"><unit id="1"><segment><source>{source}</source></segment></unit></file></xliff>"""
    assert read_segments(tmp_path, "b.xlf", version_2) == [expected]
    unusual_codes = 'A<ept id="9"/> <x id="1" ctype="x-"/><x id="2" ctype="3d"/><mrk mtype="x-sdl-deleted">b</mrk>'
    assert read_segments(tmp_path, "c.xlf", build_tagged_xliff([unusual_codes])) == ["A</t0> <x0/><x1/>"]


def test_a_translated_segment_is_excluded_whatever_its_tag_names(tmp_path):
    project = read_project(write_project(tmp_path, [("Abra <g0>ya</g0><x1/>", "Open <g0>now</g0><x1/>")]))
    assert exclude_translated(["Abra <b0>ya</b0><x0/>", "Abra ya"], project) == ["Abra ya"]
