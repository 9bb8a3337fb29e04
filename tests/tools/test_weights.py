"""The command that rebuilds the shipped weights, on a small manifest.

Its package is made from the installed catalogues, so the tests download nothing and outlive Debian's updates.
"""

import gzip
import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from tests.memories import EXAMPLE, create_example_memory, get_hinted_words
from tools.weights.corpora import list_corpus_names
from tools.weights.manifest import MANIFEST, Manifest
from tools.weights.recipes import RECIPES

from matchlight import Advisor, Match
from matchlight.engine import pipeline
from matchlight.models.files import FEATURE_VERSION, WEIGHTS_DIRECTORY, ModelFile
from matchlight.models.loading import SuggestionModel, load_check_model, load_hint_model
from matchlight.models.network import Network

pytestmark = pytest.mark.slow

LOCALES = Path("/usr/share/locale")
CATALOGUES = [Path(locale, "LC_MESSAGES", name) for locale in ("de", "es") for name in ("gnupg2.mo", "glib20.mo")]
PACKAGE, MEMORY = "cache/messages_1%3a2.0_all.deb", "memories/manual/memory.tmx.gz"
CREDIT = 'origin = "here", makers = "translators", licence = "GPL"'
SMALL_MANIFEST = """
memories = [{{name = "manual", languages = ["es", "en"], version = "1", sha256 = "{memory}", {credit}}}]
[catalogues]
pairs = [["en", "de"], ["es", "en"]]
packages = [{{name = "messages", version = "1:2.0", architecture = "all", sha256 = "{package}", {credit}}}]
[perceptron]
corpora = ["catalogues.es-en"]
"""


def compute_sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    if not (shutil.which("dpkg-deb") and shutil.which("apertium") and all((LOCALES / c).exists() for c in CATALOGUES)):
        pytest.skip("needs Debian's apertium-eng-spa, gnupg-l10n and libglib2.0-data")
    directory, tree = tmp_path_factory.mktemp("inputs"), tmp_path_factory.mktemp("package")
    control = b"Package: messages\nVersion: 1:2.0\nArchitecture: all\nMaintainer: tests\nDescription: catalogues\n"
    files = {tree / "usr/share/locale" / path: (LOCALES / path).read_bytes() for path in CATALOGUES}
    files[tree / "DEBIAN/control"] = control
    files[directory / MEMORY] = gzip.compress((EXAMPLE / "tm/city-bike-manual.tmx").read_bytes())
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    (tree / "DEBIAN").chmod(0o755)
    (directory / "cache").mkdir()
    subprocess.run(["dpkg-deb", "--build", tree, directory / PACKAGE], check=True, capture_output=True)
    text = SMALL_MANIFEST.format(
        memory=compute_sha256(directory / MEMORY), package=compute_sha256(directory / PACKAGE), credit=CREDIT
    )
    (directory / "manifest.toml").write_text(text)
    return directory


def rebuild(inputs, output, *options):
    path_options = [
        "--manifest",
        inputs / "manifest.toml",
        "--cache",
        inputs / "cache",
        "--memories",
        inputs / "memories",
    ]
    command = [sys.executable, "-m", "tools.weights", *path_options, "--output", output, *options]
    return subprocess.run(command, cwd=MANIFEST.parents[2], capture_output=True, text=True)


@pytest.fixture(scope="module")
def models(inputs, tmp_path_factory):
    output = tmp_path_factory.mktemp("models")
    process = rebuild(inputs, output, "--scale", "0.6", "--jobs", "2")
    assert process.returncode == 0, process.stderr
    return output


def read_provenance(path, key):
    return [record[key] for record in json.loads(path.read_text())["provenance"]["data"] if key in record]


def test_every_shipped_model_is_rebuilt_and_records_its_data(inputs, models):
    assert {path.name for path in models.iterdir()} == {path.name for path in WEIGHTS_DIRECTORY.glob("*.json")}
    for path in models.iterdir():
        assert json.loads(path.read_text())["provenance"]["features"] == FEATURE_VERSION
        assert compute_sha256(inputs / PACKAGE) in read_provenance(path, "sha256")
    assert read_provenance(models / "hints.json", "corpus") == ["manual", "catalogues.en-de", "catalogues.es-en"]
    assert read_provenance(models / "perceptron.json", "corpus") == ["catalogues.es-en"]


@pytest.mark.parametrize(("name", "mt"), [("perceptron", ["apertium"]), ("hints", [])])
def test_the_rebuilt_hints_find_a_changed_word(models, name, mt):
    match = Match("La batería nueva está en la casa.", "The new battery is in the house.")
    with Advisor.from_project(EXAMPLE, model=models / f"{name}.json", mt=mt, colour_all=True) as advisor:
        advice = advisor.advise("La rueda nueva está en la casa.", [match], suggest=False).matches[0]
    weakest_word = min(advice.words, key=lambda word: word.keep)
    assert match.target[weakest_word.start : weakest_word.end] == "battery" and "in" in get_hinted_words(advice, "keep")


def test_the_rebuilt_suggestion_model_repairs_matches(models, monkeypatch):
    suggestion = ModelFile.read(models / "suggestion.json").parse_weights(SuggestionModel.from_json)
    monkeypatch.setattr(pipeline, "load_suggestion_model", lambda: suggestion)
    # A model from so little data is too unsure to offer its best text at the shipped odds.
    monkeypatch.setattr("matchlight.engine.suggest.decode.tuning.MIN_WIN_ODDS", 0)
    advisor = Advisor(create_example_memory(), model=load_hint_model(path=models / "hints.json"))
    repairs = {
        "Compruebe el freno trasero antes de cada trayecto.": "Check the rear brake before each ride.",
        "Apriete los tornillos del manillar a 9 Nm.": "Tighten the handlebar bolts to 9 Nm.",
        "Coloque la rueda trasera en la horquilla.": "Place the rear wheel in the fork.",
        "No use la batería si el cuadro está dañado.": "Do not use the battery if the frame is damaged.",
        "Saque la batería de la caja con cuidado.": "Take the battery out of the box carefully.",
        "El número de serie está debajo del sillín.": "The serial number is under the saddle.",
    }
    offered = {getattr(advisor.advise(source).suggestion, "text", None) for source in repairs}
    assert len(offered & set(repairs.values())) >= 3, offered


def test_the_rebuilt_checker_fits_the_code(models):
    network = ModelFile.read(models / "check.json").parse_weights(lambda content: Network.from_json(content["check"]))
    assert (network.feature_names, network.output_count) == (
        load_check_model().feature_names,
        load_check_model().output_count,
    )


def test_neither_processes_nor_separate_runs_change_a_model(inputs, tmp_path):
    options = "--scale", "0.02", "--without", "*.en-de"
    rebuild(inputs, tmp_path / "together", *options, "--jobs", "2", "--only", "hints", "--only", "suggestion")
    for name in "hints", "suggestion":
        rebuild(inputs, tmp_path / "apart", *options, "--only", name)
        assert compute_sha256(tmp_path / "apart" / f"{name}.json") == compute_sha256(
            tmp_path / "together" / f"{name}.json"
        )
    assert sorted(path.stem for path in (tmp_path / "apart").iterdir()) == ["hints", "suggestion"]
    assert read_provenance(tmp_path / "apart/hints.json", "corpus") == ["manual", "catalogues.es-en"]


def add_program(directory):
    program = f'programs = [{{name = "apertium", version = "0.1", architecture = "all", sha256 = "0", {CREDIT}}}]'
    (directory / "manifest.toml").write_text((directory / "manifest.toml").read_text() + program)


@pytest.mark.parametrize(
    ("corrupt_inputs", "options", "message"),
    [
        (lambda directory: (directory / MEMORY).write_bytes(b"other"), [], "is not the manifest's manual: its SHA-256"),
        (
            lambda directory: (directory / PACKAGE).write_bytes(b"other"),
            [],
            "is not the manifest's messages: its SHA-256",
        ),
        (lambda directory: (directory / MEMORY).unlink(), [], "is missing. To train without it, add --without manual"),
        (lambda directory: (directory / PACKAGE).unlink(), [], "Cannot download messages 1:2.0"),
        (lambda directory: (directory / "manifest.toml").write_text("[[memories]]"), [], "Cannot use the manifest"),
        (add_program, [], "The perceptron needs apertium 0.1"),
        (None, ["--without", "novel"], "There is no corpus novel"),
        (None, ["--without", "*.es-en"], "No corpus is left"),
        (None, ["--without", "memories", "--without", "catalogues.*", "--only", "hints"], "No corpus is left"),
    ],
)
def test_a_bad_input_stops_the_run_before_any_training(inputs, tmp_path, corrupt_inputs, options, message):
    directory = shutil.copytree(inputs, tmp_path / "inputs")
    if corrupt_inputs:
        corrupt_inputs(directory)
    process = rebuild(directory, tmp_path / "models", *options)
    assert process.returncode == 1 and message in process.stderr and "Traceback" not in process.stderr
    assert not (tmp_path / "models").exists()


def test_the_real_manifest_is_complete():
    manifest = Manifest.read(MANIFEST)
    for record in [*manifest.memories, *manifest.packages, *manifest.perceptron_programs]:
        assert (
            record.origin
            and record.version
            and record.makers
            and record.licence
            and len(bytes.fromhex(record.sha256)) == 32
        )
    assert set() < set(manifest.perceptron_corpora) <= set(list_corpus_names(manifest))
    assert set(RECIPES) == {path.stem for path in WEIGHTS_DIRECTORY.glob("*.json")}
