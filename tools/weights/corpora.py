"""The corpora that a manifest describes, each of which reads its own units."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tools.weights import tuning
from tools.weights.catalogues import read_catalogue_units
from tools.weights.inputs import fetch_package, locate_memory, unpack
from tools.weights.manifest import Input, Manifest

from matchlight.core.errors import MatchlightError
from matchlight.formats.tmx import TmxReader
from matchlight.memory.units import Unit
from matchlight.models.files import DataRecord
from matchlight.text.languages import LanguagePair, normalise_code
from matchlight.workflows.batches import WorkerPool


@dataclass(frozen=True)
class Corpus:
    name: str
    languages: LanguagePair
    inputs: Sequence[Input]
    read: Callable[[], Iterable[Unit]]
    tasks: int
    """The number of held-out tasks at full scale."""
    scale: float
    read_sibling: Callable[[], Iterable[Unit]] | None = None
    """Reads a sibling locale's translations of the same sources."""

    def read_units(self) -> list[Unit]:
        units = list(dict.fromkeys(self.read()))
        if not units:
            raise MatchlightError(f"The corpus {self.name} has no units.")
        return units[: max(self.scale_count(len(units)), tuning.MIN_UNITS)]

    def scale_count(self, count: int) -> int:
        return max(round(count * self.scale), 1)


def list_corpus_names(manifest: Manifest) -> list[str]:
    return [memory.name for memory in manifest.memories] + [
        _format_corpus_name(pair) for pair in manifest.catalogue_pairs
    ]


def open_corpora(
    manifest: Manifest,
    names: Collection[str],
    *,
    memories: Path | None,
    cache: Path,
    unpack_directory: Path,
    scale: float,
    workers: WorkerPool,
) -> list[Corpus]:
    """Return the corpora in `names`, after verifying their inputs. Packages are unpacked into `unpack_directory`."""
    corpora = []
    for memory in manifest.memories:
        if memory.name in names:
            languages = LanguagePair(*map(normalise_code, memory.languages))
            read = partial(TmxReader, locate_memory(memory, memories), languages)
            corpora.append(Corpus(memory.name, languages, [memory], read, tuning.MEMORY_TASKS, scale))
    if pairs := [pair for pair in manifest.catalogue_pairs if _format_corpus_name(pair) in names]:
        archives = [fetch_package(package, cache) for package in manifest.packages]
        workers.map("Unpacking the catalogues", partial(unpack, directory=unpack_directory), archives)
        for pair in pairs:
            languages = LanguagePair(*map(normalise_code, pair))
            read_messages = partial(read_catalogue_units, unpack_directory, *pair)
            locale = manifest.sibling_locales.get(pair[1])
            read_sibling = partial(read_catalogue_units, unpack_directory, pair[0], locale) if locale else None
            corpora.append(
                Corpus(
                    _format_corpus_name(pair),
                    languages,
                    manifest.packages,
                    read_messages,
                    tuning.CATALOGUE_TASKS,
                    scale,
                    read_sibling,
                )
            )
    return corpora


def build_data_records(corpora: Sequence[Corpus], programs: Sequence[Input] = ()) -> list[DataRecord]:
    """Return the provenance for a model file: a record for each corpus, then one for each distinct input."""
    inputs = {record.name: record for corpus in corpora for record in corpus.inputs} | {
        record.name: record for record in programs
    }
    return [
        *({"corpus": corpus.name, "languages": corpus.languages, "scale": corpus.scale} for corpus in corpora),
        *({"input": record.name, "version": record.version, "sha256": record.sha256} for record in inputs.values()),
    ]


def _format_corpus_name(pair: Sequence[str]) -> str:
    return f"catalogues.{'-'.join(pair)}"
