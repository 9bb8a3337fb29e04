"""Each example of a look-up names its file, author and date."""

import pytest
from tests.formats.samples import build_po, build_tmx, build_trans_unit, build_tu, build_xliff, write_file
from tests.memories import generate_cipher_units
from tests.memory.test_cleanup import is_stored

from matchlight import Advisor


def build_attributed_unit(source, target, unit_attributes="", target_attributes=""):
    return (
        build_tu(source, target).replace("<tu>", f"<tu {unit_attributes}>").replace('"en"', f'"en" {target_attributes}')
    )


def get_origin(files, phrase="freno"):
    with Advisor.from_files(files, source_lang="es", target_lang="en") as advisor:
        example = advisor.terms(phrase)[0].examples[0]
    return example.file, example.author, example.date


_TRADOS = """<trans-unit><source>freno</source><seg-source><mrk mtype="seg" mid="1">freno</mrk></seg-source>
<target><mrk mtype="seg" mid="1">brake</mrk></target><s:seg-defs xmlns:s="sdl"><s:seg id="1" conf="Translated">
<s:value key="last_modified_by">editor</s:value><s:value key="modified_on">03/04/2021 10:20:30</s:value>
</s:seg></s:seg-defs></trans-unit>"""
_MEMOQ = 'xmlns:mq="MQXliff" mq:lastchanginguser="editor" mq:lastchangedtimestamp="2021-03-04T10:20:30Z"'
_PO_HEADER = '"Last-Translator: editor <editor@example.org>\\n"\n"PO-Revision-Date: 2021-03-04 11:20+0100\\n"\n'
_CREATED, _CHANGED = (
    'creationid="first" creationdate="20200101T000000Z"',
    'changeid="editor" changedate="20210304T102030Z"',
)


@pytest.mark.parametrize(
    ("name", "content", "author", "date"),
    [
        ("a.tmx", build_tmx(build_attributed_unit("freno", "brake")), None, None),
        ("a.tmx", build_tmx(build_attributed_unit("freno", "brake", _CREATED)), "first", "2020-01-01T00:00:00Z"),
        (
            "a.tmx",
            build_tmx(build_attributed_unit("freno", "brake", f"{_CREATED} {_CHANGED}")),
            "editor",
            "2021-03-04T10:20:30Z",
        ),
        (
            "a.tmx",
            build_tmx(build_attributed_unit("freno", "brake", _CHANGED, _CREATED)),
            "first",
            "2020-01-01T00:00:00Z",
        ),
        (
            "a.tmx",
            build_tmx(
                *(build_attributed_unit("freno", "brake", attributes) for attributes in (_CREATED, _CHANGED, ""))
            ),
            "editor",
            "2021-03-04T10:20:30Z",
        ),
        (
            "a.tmx",
            build_tmx(build_attributed_unit("freno", "brake", 'changeid=" 审&#10;校" changedate="soon"')),
            "审 校",
            None,
        ),
        (
            "a.tmx",
            build_tmx(build_attributed_unit("freno", "brake", f'changeid="{"𠮷" * 999}" changedate="00010101"')),
            "𠮷" * 80,
            None,
        ),
        ("a.sdlxliff", build_xliff(_TRADOS), "editor", "2021-03-04T10:20:30Z"),
        ("a.mqxliff", build_xliff(build_trans_unit("freno", "brake", _MEMOQ)), "editor", "2021-03-04T10:20:30Z"),
        (
            "a.po",
            build_po('msgid "freno"\nmsgstr "brake"\n', "en").replace("\n\n", f"\n{_PO_HEADER}\n"),
            "editor",
            "2021-03-04T10:20:00Z",
        ),
    ],
    ids=range(10),
)
def test_a_unit_is_attributed_to_its_last_change(tmp_path, name, content, author, date):
    path = write_file(tmp_path / name, content)
    assert get_origin(path) == get_origin(path) == (str(path), author, date)  # the second is from the cache


def test_a_removed_files_authors_are_purged_even_if_its_units_remain(tmp_path):
    first = write_file(
        tmp_path / "tm" / "a.tmx", build_tmx(build_attributed_unit("freno", "brake", 'changeid="secret-reviser"'))
    )
    second = write_file(
        tmp_path / "tm" / "b.tmx",
        build_tmx(build_attributed_unit("rueda", "wheel"), build_attributed_unit("freno", "brake", _CHANGED)),
    )
    assert get_origin(tmp_path / "tm")[:2] == (str(first), "secret-reviser") and is_stored("secret-reviser")
    first.unlink()
    assert get_origin(tmp_path / "tm")[:2] == (str(second), "editor") and not is_stored("secret-reviser")


def test_a_save_in_progress_keeps_the_attributions(tmp_path):
    content = build_tmx(
        build_attributed_unit("freno", "brake", _CHANGED), build_attributed_unit("rueda", "wheel", _CREATED)
    )
    path = write_file(tmp_path / "a.tmx", content)
    get_origin(path)
    write_file(path, content.replace("editor", "other").replace("2021", "2022")[:-40])
    assert (get_origin(path)[1], get_origin(path, "rueda")[1]) == ("other", "first")


def test_a_commit_is_in_no_file(tmp_path):
    advisor = Advisor.from_files(
        write_file(tmp_path / "a.tmx", build_tmx(build_tu("a", "b"))), source_lang="es", target_lang="en"
    )
    advisor.commit("freno", "brake")
    assert advisor.terms("freno")[0].examples[0].file is None


def test_a_phrase_in_a_long_unit_has_its_origin_too(tmp_path):
    units = generate_cipher_units(200)
    long_pair = [" ".join(f"{pair[side]}." for pair in units[:40]) for side in (0, 1)]
    entries = [
        build_attributed_unit(f"{long_pair[0]} freno", f"{long_pair[1]} brake", _CHANGED),
        *(build_tu(*pair) for pair in units),
    ]
    with Advisor.from_files(
        write_file(tmp_path / "a.tmx", build_tmx(*entries)), source_lang="es", target_lang="en"
    ) as advisor:
        for phrase, side in (("freno", 0), ("brake", 1)):
            entry = advisor.concordance(phrase)
            [example] = entry.terms[0].examples if entry.terms else entry.examples
            assert (example.get_phrases()[side], example.author) == (phrase, "editor")
