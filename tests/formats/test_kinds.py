import io
import zipfile

import pytest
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
from matchlight.formats.project import read_project
from matchlight.formats.summary import describe_unread_files, summarise_file

pytestmark = pytest.mark.windows

WORDFAST = "%20240105~101500\t%User ID,AB\t%TU=1\t%ES\t%Wordfast TM v.5\t%EN\n20240105~101530\tAB\t0\tES\tuno\tEN\tone"


def build_archive(member, content="<a/>"):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as file:
        file.writestr(zipfile.ZipInfo(member), content)
    return buffer.getvalue()


def get_unread_messages(directory, name, content):
    write_file(directory / "omegat.project", build_project_file())
    write_file(directory / name, content)
    return [message for _, message in describe_unread_files(read_project(directory))]


@pytest.mark.parametrize(
    ("name", "content", "expected_phrases"),
    [
        ("glossary/terms.xlsx", build_archive("xl/workbook.xml"), ["Excel", "CSV UTF-8"]),
        ("glossary/terms", build_archive("xl/workbook.xml"), ["Excel"]),
        (
            "glossary/terms",
            build_archive("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
            ["OpenDocument"],
        ),
        ("tm/old/terms.XLS", b"\xd0\xcf\x11\xe0", ["Excel"]),
        ("tm/client.sdltm", b"SQLite format 3\0", ["Trados", "as TMX"]),
        ("tm/export.txt", "<RTF Preamble>\n<TrU>", ["Trados", "as TMX"]),
        ("tm/client.txt", WORDFAST.encode("utf-16"), ["Wordfast", "as TMX"]),
        ("glossary/terms.xml", '<?xml version="1.0"?><mtf></mtf>'.encode("utf-16"), ["MultiTerm", "TBX"]),
        ("tm/memory.xml", build_tmx(prologue='<!-- a --><!DOCTYPE tmx [<!ENTITY a "b">]>'), ["end its name in .tmx."]),
        ("tm/job.mqxliff", build_xliff(), ["end its name in .xlf."]),
        ("tm/terms.tbx", build_tbx("a", "b"), ["move it to the glossary folder."]),
        ("tm/terms.txt", "uno\tone", ["move it to the glossary folder."]),
        ("glossary/memory.tmx", build_tmx(), ["move it to the tm folder."]),
    ],
)
def test_an_unread_memory_or_term_base_is_reported_with_the_remedy(tmp_path, name, content, expected_phrases):
    [message] = get_unread_messages(tmp_path, name, content)
    assert all(phrase in message for phrase in [name.rpartition("/")[2], *expected_phrases])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("tm/README.txt", "Put the client's memories here.\nThank you, Ana."),
        ("tm/a.tmx.bak", build_tmx()),
        ("tm/a.tmx", build_tmx()),
        ("tm/mt/a.sdltm", ""),
        ("tm/.git/objects/ab", build_tmx()),
        ("glossary/~$terms.xlsx", ""),
        ("glossary/style.docx", build_archive("word/document.xml")),
        ("glossary/logo.png", b"\x89PNG\t\0"),
    ],
)
def test_other_files_are_not_reported(tmp_path, name, content):
    assert get_unread_messages(tmp_path, name, content) == []


@pytest.mark.parametrize(
    "content",
    [
        build_tmx(build_tu("uno", "one")),
        build_xliff(build_trans_unit("uno", "one")),
        build_po('msgid "uno"\nmsgstr "one"', "en"),
        build_tbx("uno", "one"),
    ],
)
@pytest.mark.parametrize("name", ["a.txt", "a.tmx", "a"])
def test_content_takes_precedence_over_the_name(tmp_path, name, content):
    assert summarise_file(write_file(tmp_path / name, content), ES_EN).samples == [("uno", "one")]


@pytest.mark.parametrize(("content", "cause"), [(WORDFAST, "Wordfast"), (build_archive("xl/workbook.xml"), "Excel")])
def test_another_tools_file_is_not_read_as_a_table(tmp_path, content, cause):
    with pytest.raises(MatchlightError, match=cause):
        read_glossary(write_file(tmp_path / "g.txt", content), ES_EN)
