import gzip
import json
import zipfile
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.formats.samples import ES_EN, build_tmx, build_tu, write_file

from matchlight import MatchlightError
from matchlight.core import limits
from matchlight.formats.memories import find_memory_files
from matchlight.formats.summary import summarise_file
from matchlight.formats.tmx import TmxReader
from matchlight.text.languages import LanguagePair

pytestmark = pytest.mark.windows

TAGGED = ("el &lt;b0&gt;niño&lt;/b0&gt; &amp;lt;", "R&amp;D &quot;boy&apos;s&quot;")
TAGGED_TEXT = ("el <b0>niño</b0> &lt;", 'R&D "boy\'s"')


@pytest.fixture
def open_reader(tmp_path):
    return lambda content, name="memory.tmx": TmxReader(write_file(tmp_path / name, content), ES_EN)


def test_files_from_other_tools_give_their_counts(shared):
    for name, expected in json.loads((shared / "files" / "expected.json").read_text()).items():
        summary = summarise_file(shared / "files" / name, LanguagePair(expected["source"], expected["target"]))
        assert (name, summary.units, summary.recovered) == (name, expected["units"], [])
        assert bool(summary.problem) == (expected["units"] == 0)


@pytest.mark.parametrize(
    ("codec", "declared"),
    [("utf-8-sig", "utf-8"), ("utf-16", "utf-16"), ("utf-16-le", "utf-16"), ("utf-16-be", "utf-16")]
    + [("cp1252", "windows-1252"), ("utf-16", "utf-8"), ("utf-8", "utf-16")],
)
@pytest.mark.parametrize("control_character", ["", "\x02"])
def test_encodings_and_control_characters_change_no_entry(open_reader, codec, declared, control_character):
    """Uses enough entries for character references to span the chunks in which a file is read."""
    prologue = f'<?xml version="1.0" encoding="{declared}"?>\n'
    units = [build_tu(*TAGGED)] * 500
    reader = open_reader(
        build_tmx(*units, build_tu(f"a{control_character}b", "c"), *units * 4, prologue=prologue).encode(codec)
    )
    assert list(reader) == [TAGGED_TEXT] * 500 + [("ab", "c")] + [TAGGED_TEXT] * 2000
    assert reader.recovery_messages == (["Line 503: A control character."] if control_character else [])
    assert not reader.truncated


def test_compressed_files(open_reader, tmp_path):
    content = build_tmx(build_tu("uno", "one"))
    with zipfile.ZipFile(tmp_path / "a.tmx.zip", "w") as archive:
        archive.writestr("a.tmx", content)
    assert list(TmxReader(tmp_path / "a.tmx.zip", ES_EN)) == [("uno", "one")]
    assert list(open_reader(gzip.compress(content.encode()), "A.TMX.GZ")) == [("uno", "one")]


def test_multilingual_entries_with_notes_and_old_attributes(open_reader):
    reader = open_reader(
        build_tmx(
            '<tu><note xml:lang="en">a note</note><tuv lang="FR"><seg>un</seg></tuv>'
            '<tuv lang="EN-GB"><prop>x</prop><seg>one</seg></tuv><tuv lang="ES-01"><seg>uno</seg></tuv></tu>',
            build_tu("dos", " "),
            build_tu("tres", "drei", ("es", "de")),
        )
    )
    assert list(reader) == [("uno", "one")]
    assert (reader.unit_count, reader.skipped_count, reader.languages) == (
        1,
        2,
        ["de", "en", "en-GB", "es", "es-01", "fr"],
    )


@pytest.mark.parametrize(("tool", "text"), [("OmegaT", "<b0>un</b0> gran día"), ("Trados", "un gran día")])
def test_only_omegats_own_inline_codes_are_kept(open_reader, tool, text):
    source = '<bpt i="0">&lt;b0&gt;</bpt>un<ept i="0">&lt;/b0&gt;</ept> <hi>gran</hi><!-- c --> di\u0301a'
    assert list(open_reader(build_tmx(build_tu(source, "x"), tool=tool))) == [(text, "x")]


def test_namespaces_and_cdata(open_reader):
    content = build_tmx(build_tu("<![CDATA[a &lt; <b>]]>", "b")).replace(
        "<tmx", '<tmx xmlns="http://www.lisa.org/tmx14"'
    )
    assert list(open_reader(content)) == [("a &lt; <b>", "b")]


def test_entries_with_undecodable_characters_are_skipped(open_reader):
    content = build_tmx(
        build_tu("e&#x1E;mail&#xB;ya", "a"), build_tu("&#xD83D;&#xDE00;", "b"), build_tu("cafX", "c"), tool="&#xD800;"
    )
    reader = open_reader(content.encode().replace(b"X", b"\xe9"))
    assert list(reader) == [("e-mail ya", "a")]
    assert reader.skipped_count == 2
    assert "Invalid bytes" in " ".join(reader.recovery_messages)


@pytest.mark.parametrize(("codec", "invalid_bytes"), [("utf-8", b"\xe9"), ("cp1252", b"\x81"), ("shift_jis", b"\x81 ")])
def test_one_invalid_byte_skips_one_entry(open_reader, codec, invalid_bytes):
    prologue = f'<?xml version="1.0" encoding="{codec}"?>\n'
    content = build_tmx(build_tu("aXb", "c"), build_tu("e\x1email\x0b§ &amp; 5°", "d"), prologue=prologue)
    assert list(open_reader(content.encode(codec).replace(b"X", invalid_bytes))) == [("e-mail § & 5°", "d")]


@pytest.mark.slow
def test_any_truncation_is_reported_and_gives_only_complete_entries(open_reader):
    pairs = [("uno dos", "one two"), ("niño", "boy")]
    content = build_tmx(*(build_tu(*pair) for pair in pairs)).strip().encode()
    for length in range(len(content)):
        summary = summarise_file(open_reader(content[:length]).path, ES_EN)
        assert summary.problem
        assert summary.samples == pairs[: content[:length].count(b"</tu>")]


def test_a_truncated_gzip_file_keeps_its_first_entries(open_reader):
    content = gzip.compress(build_tmx(*(build_tu(f"frase {n}", f"phrase {n}") for n in range(5000))).encode())
    reader = open_reader(content[: len(content) // 2], "m.tmx.gz")
    assert next(iter(reader)) == ("frase 0", "phrase 0")
    assert 1000 < len(list(reader)) < 5000
    assert reader.truncated


@pytest.mark.parametrize("damage", ["a < b", "a <b> c", "a & b", "a&nbsp;b", "a</seg>"])
def test_broken_markup_never_loses_entries_silently(open_reader, damage):
    reader = open_reader(build_tmx(build_tu("uno", "one"), build_tu(damage, "x"), build_tu("dos", "two")))
    pairs = list(reader)
    assert pairs[0] == ("uno", "one")
    assert reader.recovery_messages[0].startswith("Line 3: ")
    assert ("dos", "two") in pairs or reader.truncated


def test_two_concatenated_files_are_reported(open_reader):
    reader = open_reader(build_tmx(build_tu("uno", "one")) + build_tmx(build_tu("dos", "two")))
    assert list(reader) == [("uno", "one")]
    assert "Extra content" in reader.recovery_messages[0]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("m.tmx", build_tmx(build_tu("un", "ein", ("FR-fr", "de"))), "both es and en. It has: de, fr-FR"),
        ("m.tmx", "", "empty"),
        ("m.tmx", "uno\tone", "must be XML"),
        ("m.tmx", "<xliff><file/></xliff>", "not a TMX file"),
        ("m.tmx.gz", build_tmx(), "cannot be unpacked"),
        ("m.tmx.zip", build_tmx(), "cannot be unpacked"),
    ],
)
def test_an_unusable_file_names_the_cause(open_reader, name, content, cause):
    with pytest.raises(MatchlightError, match=cause):
        list(open_reader(content, name))


def test_a_new_projects_empty_memory_is_no_error(open_reader):
    assert list(open_reader(build_tmx())) == []


def test_limits(open_reader, monkeypatch):
    reader = open_reader(
        build_tmx(build_tu("a" * (limits.MAX_SEGMENT_CHARACTERS + 1), "a"), build_tu("b", "b"), build_tu("c", "c"))
    )
    assert list(reader) == [("b", "b"), ("c", "c")]
    monkeypatch.setattr(limits, "MAX_MEMORY_UNITS", 1)
    with pytest.raises(MatchlightError, match="more than 1 entries"):
        list(reader)


def test_directories_are_expanded_once_without_machine_output(tmp_path):
    names = ["a.TMX", "tm/b.tmx.gz", "tm/mt/c.tmx", "._a.tmx", "a.tmx.bak"]
    first, second, machine, *_ = (write_file(tmp_path / name, "") for name in names)
    (tmp_path / "tm" / "loop").symlink_to(tmp_path)
    assert find_memory_files([tmp_path, first]) == [first, second]
    assert find_memory_files([machine.parent]) == [machine]
    with pytest.raises(MatchlightError, match="does not exist"):
        find_memory_files([tmp_path / "gone"])


TEXT = st.text("aé語😀 <>&\"'\n\t]", min_size=1).filter(str.strip)


@pytest.mark.slow
@given(pairs=st.lists(st.tuples(TEXT, TEXT)))
def test_pairs_round_trip(tmp_path_factory, pairs):
    content = build_tmx(*(build_tu(escape(source), escape(target)) for source, target in pairs))
    assert list(TmxReader(write_file(tmp_path_factory.getbasetemp() / "round.tmx", content), ES_EN)) == pairs


@pytest.mark.parametrize(
    ("code", "separator"),
    [
        ('<ph type="lb"/>', " "),
        ("<ph>&lt;BR /&gt;</ph>", " "),
        (r"<ut>\line </ut>", " "),
        (r"<ph>\n</ph>", " "),
        ("<ph>&lt;w:tab/&gt;</ph><ph>&lt;w:br/&gt;</ph>", " "),
        ('<ph>&lt;mq:ch val="\n" /&gt;</ph>', " "),
        ('<hi><ph type="lb"/></hi>', " "),
        (' <ph type="lb"/>', " "),
        ('<bpt i="1">&lt;b&gt;</bpt>', ""),
        ("<ph>&lt;link/&gt;</ph>", ""),
    ],
)
def test_a_dropped_line_break_leaves_one_space(open_reader, code, separator):
    assert list(open_reader(build_tmx(build_tu(f"uno{code}dos", '<ph type="lb"/>one')))) == [
        (f"uno{separator}dos", "one")
    ]


@pytest.mark.parametrize(
    ("code", "requested", "texts", "expected"),
    [
        ("sr", "sr-Latn", ["Otvori", "Отвори Windows", "5 Ω"], ["Otvori", "5 Ω"]),
        ("sr-RS", "sr-Cyrl", ["Otvori", "Отвори Windows", "OK"], ["Отвори Windows", "OK"]),
        ("sr", "sr", ["Otvori", "Отвори"], ["Otvori", "Отвори"]),
        ("zh", "zh-CN", ["打开文件夹", "開啟資料夾", "中文"], ["打开文件夹", "中文"]),
        ("zh", "zh-TW", ["打开文件夹", "開啟資料夾", "中文"], ["開啟資料夾", "中文"]),
    ],
)
def test_the_script_is_checked_where_the_code_does_not_determine_it(tmp_path, code, requested, texts, expected):
    path = write_file(tmp_path / "m.tmx", build_tmx(*(build_tu("a", text, ("en", code)) for text in texts)))
    assert [target for _, target in TmxReader(path, LanguagePair("en", requested))] == expected


@pytest.mark.parametrize(
    ("segtype", "segment_sentences", "count"), [("paragraph", True, 2), ("paragraph", False, 1), ("sentence", True, 1)]
)
def test_only_a_memory_of_paragraphs_is_split(open_reader, segtype, segment_sentences, count):
    reader = open_reader(
        build_tmx(build_tu("Pare. Mire.", "Stop. Look.")).replace("<header", f'<header segtype="{segtype}"')
    )
    assert (len(list(reader.iter_segments(segment_sentences))), reader.unit_count) == (count, 1)
