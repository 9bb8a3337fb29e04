"""Deleting a file removes its text from the cache, and no file of another program is ever deleted."""

import os
import shutil
import subprocess
import sys
import tempfile
import time

import pytest
from click.testing import CliRunner
from tests.formats.samples import build_project_file, write_file
from tests.memories import generate_cipher_units
from tests.tmx import write_tmx

from matchlight import Advisor
from matchlight.cli import main
from matchlight.core import limits
from matchlight.core.home import get_cache_directory
from matchlight.memory import learned_files, storage
from matchlight.memory.cache import MemoryCache
from matchlight.memory.cleanup import TemporaryCache, purge_deleted
from matchlight.text.languages import LanguagePair

pytestmark = pytest.mark.windows

UNITS = generate_cipher_units(60)
SECRET = ("fusión secreta", "secret merger")


@pytest.fixture(autouse=True)
def temporary_directory(tmp_path, monkeypatch):
    directory = tmp_path / "temporary"
    directory.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(directory))
    return directory


@pytest.fixture
def project_directory(tmp_path, monkeypatch):
    """A learned project, with `_MAX_RECENT_UNITS` lowered so that it counts as large."""
    monkeypatch.setattr(learned_files, "_MAX_RECENT_UNITS", 20)
    directory = tmp_path / "drive" / "client" / "job"
    write_file(directory / "omegat.project", build_project_file())
    write_tmx(directory / "omegat" / "project_save.tmx", UNITS[:50])
    write_tmx(directory / "tm" / "client.tmx", [*UNITS[50:], SECRET])
    assert count_units(directory) == 61 and is_stored(SECRET[1])
    return directory


def count_units(directory):
    with Advisor.from_project(directory) as advisor:
        return len(advisor.memory)


def is_stored(text, directory=None):
    # A lock is empty, and on Windows it cannot be read while it is held.
    files = [path for path in (directory or get_cache_directory()).rglob("*") if path.is_file() and path.stat().st_size]
    return any(text.encode() in path.read_bytes() for path in files)


def test_a_removed_memory_leaves_no_text(project_directory):
    (project_directory / "tm" / "client.tmx").unlink()
    assert count_units(project_directory) == 50 and not is_stored(SECRET[1]) and is_stored(UNITS[0][1])


@pytest.mark.parametrize(
    ("replace", "remaining_count"),
    [
        (lambda path: write_tmx(path, UNITS[50:]), 60),
        (lambda path: write_tmx(path, [("eins", "un")], ("de", "fr")), 50),
        (lambda path: path.write_text("not a memory"), 50),
        (lambda path: path.write_bytes(write_tmx(path, [("a", "b"), ("c", "d")]).read_bytes()[:-30]), 51),
    ],
)
def test_a_replaced_memory_leaves_no_text(project_directory, replace, remaining_count):
    replace(project_directory / "tm" / "client.tmx")
    assert count_units(project_directory) == remaining_count and not is_stored(SECRET[1])


@pytest.mark.parametrize(("end_offset", "remaining_count"), [(0, 50), (-60, 60)])
def test_previous_units_are_kept_only_for_the_grace_period(project_directory, monkeypatch, end_offset, remaining_count):
    path = project_directory / "tm" / "client.tmx"
    path.write_bytes(path.read_bytes()[:end_offset])
    assert count_units(project_directory) == 61
    later = time.time() + 31
    monkeypatch.setattr(time, "time", lambda: later)
    assert count_units(project_directory) == remaining_count and not is_stored(SECRET[1])


def test_revising_a_translation_does_not_rebuild_the_main_index(project_directory):
    def get_main_index_file():
        return storage.read_manifest(storage.list_cached_memories()[0].directory)["own"]["indexes"][0]["file"]

    before = get_main_index_file()
    write_tmx(project_directory / "omegat" / "project_save.tmx", [*UNITS[1:50], (UNITS[0][0], "revised")])
    assert count_units(project_directory) == 61 and get_main_index_file() == before


@pytest.mark.parametrize("deleted", ["job/tm", "job", ""])
def test_a_deleted_projects_cache_is_purged_when_another_memory_is_opened(project_directory, tmp_path, deleted):
    shutil.rmtree(project_directory.parent / deleted)
    Advisor.from_files(write_tmx(tmp_path / "other.tmx", UNITS[:3]), source_lang="es", target_lang="en")
    assert not is_stored(SECRET[1]) and len(storage.list_cached_memories()) == 1


def test_a_project_on_an_unmounted_drive_is_kept(project_directory, tmp_path, monkeypatch):
    drive, is_mount = tmp_path / "drive", os.path.ismount
    monkeypatch.setattr(
        os.path, "ismount", lambda path: is_mount(path) or (path == drive and project_directory.exists())
    )
    write_tmx(project_directory / "tm" / "new.tmx", [("a", "b")])
    count_units(project_directory)
    drive.rename(tmp_path / "away")
    purge_deleted()
    drive.mkdir()  # an empty mount point
    purge_deleted()
    assert is_stored(SECRET[1])


def test_orphaned_cache_files_are_purged(project_directory):
    directory = storage.list_cached_memories()[0].directory
    write_file(directory / f"{'a' * 16}.01234567.partial", "left over")
    write_file(directory.with_name("b" * 16) / ("c" * 16), "left over")
    purge_deleted()
    assert not is_stored("left over") and is_stored(SECRET[1])


def test_a_temporary_cache_is_purged_only_after_a_crash(temporary_directory):
    code = f"""if True:
        import os, tempfile
        tempfile.tempdir = {str(temporary_directory)!r}
        from matchlight.memory.cleanup import TemporaryCache
        cache = TemporaryCache()
        (cache.directory / ("a" * 16)).mkdir()
        (cache.directory / ("a" * 16) / ("b" * 16)).write_text("crashed")
        os._exit(0)"""
    subprocess.run([sys.executable, "-c", code], check=True)
    in_use, foreign = TemporaryCache(), write_file(temporary_directory / "matchlight-notes" / "manifest.json", "mine")
    write_file(in_use.directory / ("a" * 16) / ("b" * 16), "in use")
    assert is_stored("crashed", temporary_directory)
    purge_deleted()
    assert not is_stored("crashed", temporary_directory) and is_stored("in use", temporary_directory)
    in_use.remove()
    assert set(temporary_directory.rglob("*")) == {foreign, foreign.parent}


@pytest.mark.parametrize(
    "remove",
    [
        lambda: CliRunner().invoke(main, ["cache", "clear", "--translations"]),
        lambda: storage.evict_to_limit(0, get_cache_directory()),
    ],
)
def test_foreign_files_are_not_deleted(project_directory, tmp_path, remove):
    memory_directory = storage.list_cached_memories()[0].directory
    names = [
        "log/daemon.log",
        "notes.txt",
        "memories/mine/manifest.json",
        "translations/mine.sqlite",
        memory_directory / "a.txt",
    ]
    foreign = [write_file(get_cache_directory() / name, "mine") for name in [*names, tmp_path / "linked" / ("a" * 16)]]
    if sys.platform != "win32":
        memory_directory.with_name("b" * 16).symlink_to(tmp_path / "linked")
    remove()
    assert not is_stored(SECRET[1]) and all(path.exists() for path in foreign)


def test_cached_translations_are_cleared_only_on_request():
    translations_path = write_file(get_cache_directory() / "translations" / f"deepl-{'a' * 16}.sqlite", "answers")
    CliRunner().invoke(main, ["cache", "clear"])
    assert translations_path.exists()
    CliRunner().invoke(main, ["cache", "clear", "--translations"])
    assert not translations_path.exists()


def test_a_file_over_the_limit_gives_no_units_and_does_not_affect_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_MEMORY_UNITS", 10)
    entries = "".join(f'msgid "{source}"\nmsgstr "{target}"\n' for source, target in UNITS[:11])
    files = [write_file(tmp_path / "a.po", entries), write_tmx(tmp_path / "b.tmx", UNITS[20:31])]
    memory, problems = MemoryCache("job", LanguagePair("es", "en")).open(
        [*files, write_tmx(tmp_path / "c.tmx", UNITS[:2])]
    )
    assert len(memory) == 2
    assert ["more than 10 entries" in problem.message for problem in problems] == [True, True]
