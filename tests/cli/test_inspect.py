import json

import pytest
from click.testing import CliRunner
from tests.formats.samples import (
    build_po,
    build_project_file,
    build_tbx,
    build_tmx,
    build_trans_unit,
    build_tu,
    build_xliff,
    write_file,
)

from matchlight.cli import main

pytestmark = pytest.mark.windows


@pytest.fixture
def inspect(tmp_path):
    def run(name, content, *options):
        path = str(write_file(tmp_path / name, content))
        return CliRunner().invoke(main, ["inspect", path, "--source-lang", "es", "--target-lang", "en", *options])

    return run


def parse_counts(result):
    report = json.loads(result.stdout)
    return result.exit_code, report["units"], report["skipped"], report["languages"]


def test_duplicates_are_counted_and_incomplete_entries_skipped(inspect):
    content = build_tmx(build_tu("uno", "one"), build_tu("uno", "one"), build_tu("dos", ""))
    assert parse_counts(inspect("m.tmx", content, "--json")) == (0, 2, 1, ["en", "es"])


def test_glossary_entries_are_counted(inspect):
    assert parse_counts(inspect("g.csv", "en-GB;es\none;uno\ntwo;", "--json")) == (0, 1, 1, ["en-GB", "es"])


@pytest.mark.parametrize(
    ("name", "content"), [("m.tmx", build_tmx(build_tu("a", "b", ("de", "fr")))), ("g.csv", "de,fr\na,b")]
)
def test_other_languages_fail_and_are_named(inspect, name, content):
    result = inspect(name, content, "--json")
    assert parse_counts(result) == (1, 0, 1, ["de", "fr"])
    assert "It has: de, fr" in result.stderr


def test_an_empty_memory_fails(inspect):
    result = inspect("m.tmx", build_tmx())
    assert (result.exit_code, result.stderr) == (1, "Error: m.tmx has no entries.\n")


def test_damage_is_reported_and_truncated_file_fails(inspect):
    result = inspect("m.tmx", build_tmx(build_tu("u\x01no", "one\x9b2J"), build_tu("dos", "two"))[:-30])
    assert result.exit_code == 1
    assert "Recovered from: Line 2: A control character." in result.stdout
    assert "Sample: uno = one 2J" in result.stdout
    assert "m.tmx ends early" in result.stderr


@pytest.mark.parametrize(
    ("name", "content", "languages"),
    [
        ("m.tmx", build_tmx(build_tu("uno", "one"), build_tu("un", "ein", ("fr", "de"))), ["de", "en", "es", "fr"]),
        ("m.xlf", build_xliff(build_trans_unit("uno", "one")), ["en", "es"]),
        ("m.po", build_po('msgid "uno"\nmsgstr "one"', "en"), ["en"]),
        ("g.tbx", build_tbx("uno", "one"), ["en", "es"]),
        ("g.csv", "Our terms\nNo.,Español,English\n1,uno,one", ["en", "es"]),
        ("g.csv", "uno,one,ES,EN", ["en", "es"]),
        ("g.txt", "uno\tone", []),
    ],
)
def test_languages_are_detected_without_options(tmp_path, name, content, languages):
    result = CliRunner().invoke(main, ["inspect", str(write_file(tmp_path / name, content)), "--json"])
    report = json.loads(result.stdout)
    assert (result.exit_code, report["languages"], report["samples"]) == (0, languages, [["uno", "one"]])


def test_a_project_lists_each_file(tmp_path):
    write_file(tmp_path / "omegat.project", build_project_file())
    write_file(tmp_path / "tm" / "a.xlf", build_xliff(build_trans_unit("uno", "one")))
    write_file(tmp_path / "glossary" / "g.txt", "dos\ttwo")
    result = CliRunner().invoke(main, ["inspect", str(tmp_path), "--json"])
    assert (result.exit_code, [file["units"] for file in json.loads(result.stdout)["files"]]) == (0, [1, 1])
    write_file(tmp_path / "tm" / "b.sdltm", "")
    result = CliRunner().invoke(main, ["inspect", str(tmp_path)])
    assert result.exit_code == 1
    assert "a.xlf: Units: 1." in result.stdout and "b.sdltm is a Trados memory" in result.stdout
