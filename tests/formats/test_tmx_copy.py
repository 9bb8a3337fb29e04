import gzip
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.formats.samples import ES_EN, build_tmx, build_tu, write_file
from tests.tmx import write_tmx

from matchlight import MatchlightError
from matchlight.formats import tmx as tmx_copy
from matchlight.formats.tmx import TmxReader, copy_without_units

pytestmark = pytest.mark.windows

EXCLUDED_PAIRS = {("malo", "date")}
EXCLUDED_ENTRY = """  <tu tuid='a>b' >
    <prop type="x">y</prop>
    <tuv xml:lang="es"><seg>malo</seg></tuv>
    <tuv xml:lang="en"><seg><![CDATA[date]]></seg></tuv>
  </tu>
"""
RETAINED_PARTS = [
    "<!-- <tu> is an entry </tu> -->\n",
    "<?note <tu>?>\n",
    "<tu/>\n",
    build_tu("año &#38; d&#237;a", "<![CDATA[</tu><tu>]]>"),
    build_tu("malo", "bad").replace('"', "'"),
    build_tu("malo", "date", ("es", "fr")),
    "\n",
]


def make_copy(directory, content, excluded_pairs=EXCLUDED_PAIRS):
    copy_without_units(write_file(directory / "old.tmx", content), ES_EN, excluded_pairs, directory / "new.tmx")
    return (directory / "new.tmx").read_bytes()


@pytest.mark.slow
@given(
    st.lists(st.sampled_from([EXCLUDED_ENTRY, EXCLUDED_ENTRY, *RETAINED_PARTS]), max_size=8),
    st.sampled_from([("utf-8", ""), ("utf-8", "\ufeff"), ("utf-16-le", "\ufeff"), ("utf-16-be", ""), ("cp1252", "")]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_every_other_byte_is_kept(tmp_path_factory, parts, encoding, newline):
    def serialise(parts):
        codec, byte_order_mark = encoding
        name = "UTF-16" if "16" in codec else codec.replace("cp", "windows-")
        prologue = f'{byte_order_mark}<?xml version="1.0" encoding="{name}"?>\n<!DOCTYPE tmx SYSTEM "tmx14.dtd">\n'
        return build_tmx(*parts, prologue=prologue).replace("\n", newline).encode(codec)

    assert make_copy(tmp_path_factory.mktemp("copy"), serialise(parts)) == serialise(
        part for part in parts if part != EXCLUDED_ENTRY
    )


def test_entries_that_share_a_line_are_removed_from_it(tmp_path):
    excluded, retained = build_tu("malo", "date").strip(), build_tu("bueno", "good").strip()
    assert make_copy(tmp_path, build_tmx(excluded, retained, excluded, "\n")) == build_tmx(retained, "\n").encode()


def test_an_entry_with_further_languages_loses_only_its_translation(tmp_path):
    entry = '<tu><note/><tuv lang="fr"><seg>mal</seg></tuv>{}<tuv lang="es"><seg>malo</seg></tuv></tu>\n'
    assert (
        make_copy(tmp_path, build_tmx(entry.format('<tuv lang="en"><seg>date</seg></tuv>')))
        == build_tmx(entry.format("")).encode()
    )


def test_recoverable_damage_is_preserved(tmp_path):
    damaged = build_tu("uno\x0b", "R&D &nbsp;")
    assert make_copy(tmp_path, build_tmx(damaged, EXCLUDED_ENTRY, damaged)) == build_tmx(damaged, damaged).encode()


def test_a_truncated_file_is_not_copied(tmp_path):
    with pytest.raises(MatchlightError, match="ends early"):
        make_copy(tmp_path, build_tmx(EXCLUDED_ENTRY, EXCLUDED_ENTRY)[:-40])
    assert not (tmp_path / "new.tmx").exists()


def test_an_entry_that_cannot_be_removed_stops_the_copy(tmp_path):
    prologue = f"<!DOCTYPE tmx [<!ENTITY unused '{build_tu('a', 'b')}'>]>"
    with pytest.raises(MatchlightError, match="irregular"):
        make_copy(tmp_path, build_tmx(EXCLUDED_ENTRY, prologue=prologue))
    assert not (tmp_path / "new.tmx").exists()


def test_a_copy_that_would_lose_another_entry_is_not_written(tmp_path, monkeypatch):
    find_entry_spans = tmx_copy._find_entry_spans
    monkeypatch.setattr(tmx_copy, "_find_entry_spans", lambda text: list(find_entry_spans(text))[::-1])
    with pytest.raises(MatchlightError, match="irregular"):
        make_copy(tmp_path, build_tmx(EXCLUDED_ENTRY, build_tu("bueno", "good")))


def test_no_file_is_ever_replaced(tmp_path):
    original = write_file(tmp_path / "old.tmx", build_tmx(EXCLUDED_ENTRY))
    with pytest.raises(MatchlightError, match="exists"):
        copy_without_units(original, ES_EN, EXCLUDED_PAIRS, original)
    assert original.read_text() == build_tmx(EXCLUDED_ENTRY) and list(tmp_path.iterdir()) == [original]


def test_a_copy_is_compressed_according_to_its_suffix(tmp_path):
    original = write_file(tmp_path / "old.tmx.gz", gzip.compress(build_tmx(EXCLUDED_ENTRY, *RETAINED_PARTS).encode()))
    for name in "a.tmx", "a.tmx.gz", "a.tmx.zip":
        assert copy_without_units(original, ES_EN, EXCLUDED_PAIRS, tmp_path / name) == 1
    with zipfile.ZipFile(tmp_path / "a.tmx.zip") as archive:
        unpacked = {archive.read("a.tmx"), gzip.decompress((tmp_path / "a.tmx.gz").read_bytes())}
    assert unpacked == {(tmp_path / "a.tmx").read_bytes()} == {build_tmx(*RETAINED_PARTS).encode()}


def test_a_paragraph_is_removed_if_any_of_its_sentences_is_excluded(tmp_path):
    memory = write_tmx(tmp_path / "m.tmx", [("Pare. Mire.", "Stop. Go."), ("uno", "one")], segtype="paragraph")
    assert copy_without_units(memory, ES_EN, {("Mire.", "Go.")}, tmp_path / "copy.tmx") == 1
    assert list(TmxReader(tmp_path / "copy.tmx", ES_EN)) == [("uno", "one")]
