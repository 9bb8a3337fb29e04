"""A large file that several projects have is learned and stored once, and no other data is shared between them."""

import shutil
import time

import pytest
from tests.formats.samples import build_project_file, write_file
from tests.memories import generate_cipher_units
from tests.memory.test_cleanup import is_stored
from tests.tmx import write_tmx

from matchlight import Advisor
from matchlight.core.home import get_cache_directory
from matchlight.memory import learned_files, storage, units
from matchlight.memory.cleanup import purge_deleted

pytestmark = pytest.mark.windows

UNITS = generate_cipher_units(260)
SHARED_UNITS = [*UNITS[:200], ("gran secreto", "big secret")]
PRIVATE_UNITS = {"a": [*UNITS[200:210], ("fusión de ana", "merger of ana")], "b": UNITS[210:220]}


@pytest.fixture
def aligned_counts(monkeypatch):
    """The number of units in each call of `train_alignment`."""
    sizes, train_alignment = [], units.train_alignment
    monkeypatch.setattr(
        units, "train_alignment", lambda *arguments: sizes.append(len(arguments[0])) or train_alignment(*arguments)
    )
    return sizes


@pytest.fixture
def projects(tmp_path, monkeypatch):
    """Two projects, each with a copy of the same memory. The first has been learned."""
    monkeypatch.setattr(learned_files, "_MIN_SHARED_BYTES", 5000)
    for name, private_units in PRIVATE_UNITS.items():
        write_file(tmp_path / name / "omegat.project", build_project_file())
        write_tmx(tmp_path / name / "omegat" / "project_save.tmx", private_units)
        write_tmx(tmp_path / name / "tm" / f"big-{name}.tmx", SHARED_UNITS)
    assert list_units(tmp_path / "a") == sorted([*SHARED_UNITS, *PRIVATE_UNITS["a"]])
    return tmp_path / "a", tmp_path / "b"


def list_units(directory):
    with Advisor.from_project(directory) as advisor:
        snapshot = advisor.memory.snapshot
        matches = [part.index.units.get_match(row) for part in snapshot.parts for row in part.live_mask.nonzero()[0]]
    return sorted((match.source, match.target) for match in matches)


def count_cached_copies(text):
    return sum(path.read_bytes().count(text.encode()) for path in get_cache_directory().rglob("*") if path.is_file())


def test_the_second_project_learns_and_stores_only_its_private_units(projects, aligned_counts):
    assert list_units(projects[1]) == sorted([*SHARED_UNITS, *PRIVATE_UNITS["b"]])
    assert aligned_counts == [len(PRIVATE_UNITS["b"])]
    assert count_cached_copies("big secret") == 1
    stored = [path for path in get_cache_directory().rglob("*") if path.is_file()]
    assert sum(cached.size for cached in storage.list_cached_memories()) == storage.sum_file_sizes(stored)
    with Advisor.from_project(projects[1]) as advisor:
        assert advisor.terms("gran secreto")[0].examples[0].file == str(projects[1] / "tm" / "big-b.tmx")


def test_the_shared_part_is_independent_of_the_first_project(projects):
    def get_shared_files():
        return storage.get_shared_file_names(storage.read_manifest(storage.list_cached_memories()[0].directory))

    first = get_shared_files()
    storage.clear_cache(translations=False)
    list_units(projects[1])
    assert get_shared_files() == first


@pytest.mark.parametrize("deleted", ["", "tm"])
def test_shared_text_is_purged_with_the_last_project_that_has_it(projects, aligned_counts, deleted):
    list_units(projects[1])
    shutil.rmtree(projects[0] / deleted)
    purge_deleted()
    assert not is_stored("merger of ana") and not is_stored("big-a")
    aligned_counts.clear()
    assert len(list_units(projects[1])) == 211 and not aligned_counts
    shutil.rmtree(projects[1] / deleted)
    purge_deleted()
    assert not is_stored("big secret") and not storage.list_cached_memories()


def test_a_changed_copy_affects_only_its_project(projects, aligned_counts):
    list_units(projects[1])
    aligned_counts.clear()
    write_tmx(projects[0] / "tm" / "big-a.tmx", [*SHARED_UNITS, *UNITS[220:225]])
    assert list_units(projects[0]) == sorted([*SHARED_UNITS, *UNITS[220:225], *PRIVATE_UNITS["a"]])
    assert aligned_counts[0] == 5 and count_cached_copies("big secret") == 1
    assert list_units(projects[1]) == sorted([*SHARED_UNITS, *PRIVATE_UNITS["b"]])
    for directory in projects:
        write_tmx(directory / "tm" / f"big-{directory.name}.tmx", SHARED_UNITS[:-1])
        list_units(directory)
    assert not is_stored("big secret")


def test_a_unit_in_both_parts_is_stored_once_and_outlives_the_shared_file(projects):
    write_tmx(projects[0] / "omegat" / "project_save.tmx", [*PRIVATE_UNITS["a"], *SHARED_UNITS[:3]])
    assert list_units(projects[0]) == sorted([*SHARED_UNITS, *PRIVATE_UNITS["a"]])
    (projects[0] / "tm" / "big-a.tmx").unlink()
    assert list_units(projects[0]) == sorted([*SHARED_UNITS[:3], *PRIVATE_UNITS["a"]])
    assert not is_stored("big secret")


def test_a_larger_file_can_be_added_and_removed(projects):
    larger = write_tmx(projects[0] / "tm" / "larger.tmx", larger_units := generate_cipher_units(300, seed=1))
    assert list_units(projects[0]) == sorted([*SHARED_UNITS, *larger_units, *PRIVATE_UNITS["a"]])
    larger.unlink()
    assert list_units(projects[0]) == sorted([*SHARED_UNITS, *PRIVATE_UNITS["a"]])
    assert not is_stored(larger_units[0][1])


def test_a_partly_written_copy_keeps_its_units_and_shares_none(projects, monkeypatch):
    for directory in projects:
        path = directory / "tm" / f"big-{directory.name}.tmx"
        path.write_bytes(path.read_bytes()[:6000])
    assert list_units(projects[0]) == sorted([*SHARED_UNITS, *PRIVATE_UNITS["a"]])
    assert SHARED_UNITS[-1] not in list_units(projects[1])
    later = time.time() + 31
    monkeypatch.setattr(time, "time", lambda: later)
    assert SHARED_UNITS[-1] not in list_units(projects[0]) and not is_stored("big secret")


def test_another_language_pair_reuses_nothing(projects):
    with Advisor.from_files(projects[1] / "tm", source_lang="en", target_lang="es") as advisor:
        assert advisor.memory.search("big secret")[0].target == "gran secreto"


def test_a_damaged_shared_file_is_learned_again(projects):
    for path in storage.list_stored_files(storage.get_memories_directory() / storage.POOL_NAME):
        content = path.read_bytes()
        path.unlink()
        path.write_bytes(content[:-1] + b"!")
    assert list_units(projects[1]) == sorted([*SHARED_UNITS, *PRIVATE_UNITS["b"]])
    assert list_units(projects[0]) == sorted([*SHARED_UNITS, *PRIVATE_UNITS["a"]])


def test_eviction_keeps_the_shared_part_of_the_retained_memory(projects, aligned_counts):
    list_units(projects[1])
    aligned_counts.clear()
    storage.evict_to_limit(0, keep=storage.list_cached_memories()[0].directory)
    assert len(storage.list_cached_memories()) == 1 and len(list_units(projects[1])) == 211 and not aligned_counts
    storage.evict_to_limit(0, keep=get_cache_directory())
    assert not is_stored("big secret")
