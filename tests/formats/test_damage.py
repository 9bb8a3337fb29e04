"""Every reader must handle a damaged file, and a file that references other files."""

import contextlib
import gzip
import io
import socket
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.formats.samples import (
    ES_EN,
    build_po,
    build_project_file,
    build_tbx,
    build_tmx,
    build_trans_unit,
    build_tu,
    build_xliff,
    write_file,
)

from matchlight import MatchlightError
from matchlight.formats.glossary import read_glossary
from matchlight.formats.memories import open_memory
from matchlight.formats.project import read_project

pytestmark = pytest.mark.windows


def read_texts(path):
    """Return the texts in a file of any kind, or [] if it is rejected."""
    with contextlib.suppress(MatchlightError):
        if path.name == "omegat.project":
            return list(read_project(path).languages)
        pairs = (read_glossary if path.name.startswith("g.") else open_memory)(path, ES_EN)
        return [text for pair in pairs for text in pair]
    return []


XML_FILES = {
    "m.tmx": lambda text, prologue: build_tmx(build_tu(text, "b"), prologue=prologue),
    "m.xlf": lambda text, prologue: build_xliff(build_trans_unit(text, "b"), prologue=prologue),
    "g.tbx": lambda text, prologue: build_tbx(text, "b", prologue),
    "omegat.project": lambda text, prologue: build_project_file(
        languages=f"<source_lang>{text}</source_lang><target_lang>b</target_lang>", prologue=prologue
    ),
}


@pytest.mark.parametrize("name", XML_FILES)
@pytest.mark.parametrize(
    "doctype",
    [
        '<!DOCTYPE x [<!ENTITY e SYSTEM "{text}">]>',
        '<!DOCTYPE x SYSTEM "{dtd}">',
        '<!DOCTYPE x [<!ENTITY % p SYSTEM "{dtd}"> %p;]>',
    ],
)
def test_entities_read_neither_a_file_nor_the_network(tmp_path, name, doctype):
    text, dtd = write_file(tmp_path / "private.txt", "private"), write_file(tmp_path / "x.dtd", '<!ENTITY e "private">')
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/x"
        for locations in ({"text": text.as_uri(), "dtd": dtd.as_uri()}, {"text": address, "dtd": address}):
            content = XML_FILES[name]("a&e;", doctype.format(**locations))
            assert "private" not in "".join(read_texts(write_file(tmp_path / name, content)))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_xliff_expands_no_entity(tmp_path):
    content = XML_FILES["m.xlf"]("a&e;", '<!DOCTYPE x [<!ENTITY e "bike">]>')
    assert read_texts(write_file(tmp_path / "m.xlf", content)) == ["a", "b"]


@pytest.mark.parametrize("name", ["m.tmx", "g.tbx", "omegat.project"])
def test_a_files_own_entities_are_expanded_within_bounds(tmp_path, name):
    entities = '<!ENTITY e0 "bike">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    prologue = f"<!DOCTYPE x [{entities}]>"
    assert read_texts(write_file(tmp_path / name, XML_FILES[name]("&e0;", prologue))) == ["bike", "b"]
    assert len("".join(read_texts(write_file(tmp_path / name, XML_FILES[name]("&e9;", prologue))))) < 1_000_000


def build_zip(content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo("m.tmx"), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


MEMORY = build_tmx(build_tu('el <bpt i="1">&lt;b&gt;</bpt>niño', "the <hi>boy</hi>"), build_tu("sí", "yes"))
SEEDS = {
    "m.tmx": MEMORY.encode(),
    "wide.tmx": MEMORY.encode("utf-16"),
    "m.tmx.gz": gzip.compress(MEMORY.encode(), mtime=0),
    "m.tmx.zip": build_zip(MEMORY),
    "m.xlf": build_xliff(build_trans_unit('el <g id="1">niño</g>', "the boy"), build_trans_unit("sí", "yes")).encode(),
    "m.po": build_po('#, fuzzy\nmsgid "a"\nmsgstr "b"\nmsgid "sí"\nmsgid_plural "c"\nmsgstr[0] "yes"', "en").encode(),
    "g.tbx": build_tbx("niño", "boy").encode(),
    "g.txt": "# terms\nniño\tboy\tnote\nsí\tyes\n".encode(),
    "g.csv": 'es;English (UK)\n"niño";boy\nsí;yes\n'.encode(),
    "omegat.project": build_project_file("<tm_dir>../tm</tm_dir>").encode(),
}
MARKUP = [b"<", b"&", b"&e;", b"&#0;", b"&#xD800;", b'"', b"<tu>", b"</tu>", b"<tmx>", b"<![CDATA[", b"<a:b>", b"\r"]
EDITS = st.tuples(st.floats(0, 1), st.integers(0, 8), st.binary(max_size=4) | st.sampled_from(MARKUP))


@pytest.mark.slow
@pytest.mark.parametrize("name", SEEDS)
@settings(max_examples=250)
@given(edits=st.lists(EDITS, min_size=1, max_size=4))
def test_any_damage_gives_text_or_a_matchlight_error(tmp_path_factory, name, edits):
    content = bytearray(SEEDS[name])
    for fraction, length, replacement in edits:
        start = int(fraction * len(content))
        content[start : start + length] = replacement
    texts = read_texts(write_file(tmp_path_factory.getbasetemp() / "fuzz" / name, bytes(content)))
    assert all(text.strip() and text.encode() for text in texts)
