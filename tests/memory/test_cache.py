import pytest
from click.testing import CliRunner
from tests.memories import generate_cipher_units
from tests.tmx import write_tmx

from matchlight import Advisor
from matchlight.api.settings import update_settings
from matchlight.cli import main
from matchlight.memory import learned_files, units
from matchlight.memory.cache import MemoryCache
from matchlight.memory.memory import Memory
from matchlight.memory.storage import list_cached_memories
from matchlight.text.languages import LanguagePair

pytestmark = pytest.mark.windows

LANGUAGES = LanguagePair("es", "en")
UNITS = generate_cipher_units(260)


@pytest.fixture
def files(tmp_path):
    write_tmx(tmp_path / "save.tmx", UNITS[200:210], LANGUAGES)
    write_tmx(tmp_path / "old.tmx", UNITS[:200], LANGUAGES)
    return [tmp_path / "save.tmx", tmp_path / "old.tmx"]


@pytest.fixture
def cache(files):
    cache = MemoryCache("project", LANGUAGES)
    cache.update(files)
    return cache


@pytest.fixture
def aligned_counts(monkeypatch):
    """The number of units in each call of `train_alignment`."""
    sizes, train_alignment = [], units.train_alignment
    monkeypatch.setattr(
        units, "train_alignment", lambda *arguments: sizes.append(len(arguments[0])) or train_alignment(*arguments)
    )
    return sizes


def find_stored_units(memory):
    return {unit for unit in UNITS if any(match.target == unit[1] for match in memory.search(unit[0], threshold=1))}


def test_unchanged_files_are_not_learned_again(cache, files, aligned_counts):
    memory, problems = cache.open(files)
    assert (find_stored_units(memory), problems, aligned_counts) == (set(UNITS[:210]), [], [])


@pytest.mark.parametrize("max_recent_units", [5000, 5])
def test_a_save_aligns_only_new_units_and_withdraws_removed_ones(
    cache, files, aligned_counts, monkeypatch, max_recent_units
):
    monkeypatch.setattr(learned_files, "_MAX_RECENT_UNITS", max_recent_units)
    write_tmx(files[0], UNITS[205:220], LANGUAGES)
    assert not cache.is_current(files)
    cache.update(files)
    memory, _ = cache.open(files)
    assert (find_stored_units(memory), aligned_counts) == ({*UNITS[:200], *UNITS[205:220]}, [10])


def test_a_removed_files_units_are_withdrawn(cache, files):
    assert find_stored_units(cache.open(files[:1])[0]) == set(UNITS[200:210])
    assert not len(cache.open([])[0])


def test_a_partly_written_file_is_reported_and_keeps_its_previous_units(cache, files):
    files[1].write_bytes(files[1].read_bytes()[:3000])
    memory, problems = cache.open(files)
    assert find_stored_units(memory) == set(UNITS[:210])
    assert {problem.file for problem in problems} == {str(files[1])}


def test_commits_persist_across_a_reload_until_the_files_have_them(cache, files):
    memory = Memory()
    memory.commit(*UNITS[250])
    memory.commit(UNITS[200][0], None, replaces=UNITS[200][1])
    cache.load(memory)
    assert find_stored_units(memory) == {*UNITS[:200], *UNITS[201:210], UNITS[250]}
    write_tmx(files[0], [UNITS[250]], LANGUAGES)
    cache.update(files)
    cache.load(memory)
    assert find_stored_units(memory) == {*UNITS[:200], UNITS[250]} and len(memory) == 201


def test_one_flipped_bit_in_any_file_invalidates_the_cache(cache, files):
    for path in [path for path in cache.directory.iterdir() if path.stat().st_size]:
        content = bytearray(path.read_bytes())
        content[len(content) // 2] ^= 0x80
        path.unlink()
        path.write_bytes(content)
        memory = Memory()
        cache.load(memory)
        assert not len(memory) and not cache.is_current(files)
        assert find_stored_units(cache.open(files)[0]) == set(UNITS[:210])


def test_a_cache_that_cannot_be_written_still_gives_a_memory(files, tmp_path):
    assert len(MemoryCache("project", LANGUAGES, cache_directory=files[0]).open(files)[0]) == 210


def test_the_size_limit_removes_other_memories_and_the_command_clears_the_rest(cache, files):
    update_settings({"cache.limit_mb": "0"})
    Advisor.from_files(files[1], source_lang="es", target_lang="en")
    assert len(list_cached_memories()) == 1
    MemoryCache("second", LANGUAGES, size_limit=0).update(files)
    assert [cached.description for cached in list_cached_memories()] == ["second (es to en, 210 units)"]
    assert "second (es to en" in CliRunner().invoke(main, ["cache"]).output
    CliRunner().invoke(main, ["cache", "clear"])
    assert not list_cached_memories()
