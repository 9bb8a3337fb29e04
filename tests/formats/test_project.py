import errno
import os
import sys

import pytest
from tests.formats.samples import build_project_file, write_file

from matchlight import MatchlightError
from matchlight.formats.project import read_project

pytestmark = pytest.mark.windows


def test_default_directories(tmp_path):
    write_file(tmp_path / "omegat.project", build_project_file("<tm_dir>__DEFAULT__</tm_dir>"))
    memories = ["omegat/project_save.tmx", "tm/a.tmx.gz", "tm/auto/b.TMX", "tm/client/mt/c.tmx", "tm/mt.tmx"]
    glossaries = ["glossary/a.txt", "glossary/client/b.TBX"]
    ignored = [
        "tm/mt/deep/d.tmx",
        "tm/tmx2source/fr.tmx",
        "omegat/project_save.tmx.bak",
        "level1.tmx",
        "glossary/a.ods",
    ]
    for name in memories + glossaries + ignored:
        write_file(tmp_path / name, "")
    parsed = read_project(tmp_path / "omegat.project")
    assert parsed.languages == ("es-ES", "en-US")
    assert parsed.list_memory_files() == [tmp_path / name for name in memories]
    assert parsed.list_glossary_files() == [tmp_path / name for name in glossaries]


def test_external_directories_and_windows_separators(tmp_path):
    fields = f"<tm_dir>..\\memórias comuns\\</tm_dir><glossary_dir>{tmp_path}/terms/</glossary_dir>"
    write_file(tmp_path / "job" / "omegat.project", build_project_file(fields))
    memory, glossary = (
        write_file(tmp_path / "memórias comuns" / "a.tmx", ""),
        write_file(tmp_path / "terms" / "a.csv", ""),
    )
    parsed = read_project(tmp_path / "job")
    assert (parsed.list_memory_files(), parsed.list_glossary_files()) == ([memory], [glossary])
    assert parsed.is_machine_origin(f"{tmp_path}/job/../memórias comuns/mt/a.tmx")


@pytest.mark.parametrize(
    ("origin", "is_machine"),
    [
        ("{}/job/tm/mt/a.tmx", True),
        ("{}/link/tm/mt/deep/a.tmx", True),
        ("job\\tm\\mt\\a.tmx", True),
        ("mt/a.tmx", True),
        ("{}/job/tm/mt.tmx", False),
        ("{}/job/tm/client/mt/a.tmx", False),
        ("Orphan segments", False),
        ("", False),
    ],
)
def test_machine_output_is_identified_by_its_directory(tmp_path, origin, is_machine):
    write_file(tmp_path / "job" / "omegat.project", build_project_file())
    if "link" in origin:
        if sys.platform == "win32":
            pytest.skip("symbolic links need a privilege there")
        (tmp_path / "link").symlink_to(tmp_path / "job")
    assert read_project(tmp_path / "job").is_machine_origin(origin.format(tmp_path)) is is_machine


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no omegat.project"),
        (build_project_file()[:-12], "damaged"),
        (build_project_file(languages=""), "both languages"),
    ],
)
def test_a_bad_project_names_the_cause(tmp_path, content, cause):
    if content:
        write_file(tmp_path / "omegat.project", content)
    with pytest.raises(MatchlightError, match=cause):
        read_project(tmp_path)


def test_a_directory_that_macos_denies_names_the_setting(tmp_path):
    def deny_access(directory):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    with pytest.raises(MatchlightError, match="Privacy & Security"), pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        patch.setattr(os, "scandir", deny_access)
        read_project(tmp_path)
