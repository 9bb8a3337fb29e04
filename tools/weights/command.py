"""`python -m tools.weights`"""

import fnmatch
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import appdirs
import click
from tools.weights.corpora import list_corpus_names, open_corpora
from tools.weights.inputs import check_installed
from tools.weights.manifest import MANIFEST, Manifest
from tools.weights.neural_mt import fetch_model
from tools.weights.recipes import RECIPES, Build

from matchlight.cli.output import show_progress
from matchlight.core.errors import MatchlightError
from matchlight.models.files import WEIGHTS_DIRECTORY, save_model
from matchlight.workflows.batches import WorkerPool

_DIRECTORY = click.Path(file_okay=False, path_type=Path, resolve_path=True)


@click.command(context_settings={"show_default": True})
@click.option("--memories", type=_DIRECTORY, help="The folder that holds NAME/memory.tmx.gz for each memory.")
@click.option(
    "--cache", type=_DIRECTORY, default=appdirs.user_cache_dir("matchlight-weights"), help="Keeps the downloads."
)
@click.option("--output", type=_DIRECTORY, default=WEIGHTS_DIRECTORY, help="Where the models go.")
@click.option("--only", type=click.Choice(list(RECIPES)), multiple=True, help="Rebuild just this model.")
@click.option("--without", multiple=True, metavar="CORPUS", help="Leave out a corpus, a pattern, or all 'memories'.")
@click.option("--jobs", type=click.IntRange(1), default=1, help="Processes. The models are the same for any number.")
@click.option("--scale", type=click.FloatRange(0, 1, min_open=True), default=1.0, help="The share of the data to use.")
@click.option("--manifest", "manifest_path", type=click.Path(path_type=Path), default=MANIFEST)
def command(
    memories: Path | None,
    cache: Path,
    output: Path,
    only: tuple[str, ...],
    without: tuple[str, ...],
    jobs: int,
    scale: float,
    manifest_path: Path,
) -> None:
    """Rebuild the shipped models from the inputs that the manifest names."""
    if scale < 1 and output == WEIGHTS_DIRECTORY.resolve():
        raise click.UsageError("A scaled-down run would spoil the shipped weights. Give another --output.")
    models = [name for name in RECIPES if name in only or not only]
    try:
        with TemporaryDirectory() as temporary_directory, show_progress() as progress:
            # Apertium must translate afresh, and leave nothing in the user's cache.
            os.environ["MATCHLIGHT_HOME"] = temporary_directory
            manifest, workers = Manifest.read(manifest_path), WorkerPool(jobs, progress)
            names = _select_corpora(manifest, models, without)
            for program in manifest.perceptron_programs if "perceptron" in models else []:
                check_installed(program, cache)
            if manifest.neural_mt and {"merging", "next_word"} & set(models):
                fetch_model(manifest.neural_mt)
            corpora = open_corpora(
                manifest,
                names,
                memories=memories,
                cache=cache,
                unpack_directory=Path(temporary_directory),
                scale=scale,
                workers=workers,
            )
            output.mkdir(parents=True, exist_ok=True)
            build = Build(manifest, corpora, workers, output)
            for name in models:
                start_time, path = time.monotonic(), output / f"{name}.json"
                save_model(path, *RECIPES[name](build))
                click.echo(f"Wrote {path} in {time.monotonic() - start_time:.0f} s.")
    except (MatchlightError, OSError) as error:
        raise click.ClickException(str(error)) from error


def _select_corpora(manifest: Manifest, models: list[str], without: tuple[str, ...]) -> set[str]:
    """Return the names of the corpora that `models` need, except those that match a pattern of `without`."""
    all_names = list_corpus_names(manifest)
    names = set(manifest.perceptron_corpora if models == ["perceptron"] else all_names)
    memories = [memory.name for memory in manifest.memories]
    for pattern in without:
        excluded = memories if pattern == "memories" else fnmatch.filter(all_names, pattern)
        if not excluded:
            raise MatchlightError(f"There is no corpus {pattern}. The corpora are {', '.join(all_names)}.")
        names -= set(excluded)
    if unknown := set(manifest.perceptron_corpora) - set(all_names):
        raise MatchlightError(f"The manifest gives the perceptron corpora that it lacks: {', '.join(sorted(unknown))}.")
    if not names or "perceptron" in models and names.isdisjoint(manifest.perceptron_corpora):
        raise MatchlightError("No corpus is left for one of the models. Choose the others with --only.")
    return names
