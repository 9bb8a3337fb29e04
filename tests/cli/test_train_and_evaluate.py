import json

import pytest
from click.testing import CliRunner
from lxml import html
from tests.providers.helpers import needs_apertium
from tests.providers.mocks import Mock
from tests.tmx import write_tmx
from tests.workflows.train.toy_memory import WORDS, generate_toy_units, write_glossary

from matchlight.api.settings import update_settings
from matchlight.cli import main
from matchlight.models.files import ModelFile

pytestmark = pytest.mark.slow

LANGUAGES = ["--source-lang", "es", "--target-lang", "en"]


def run(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


@pytest.fixture
def project(tmp_path):
    directory = tmp_path / "project"
    write_tmx(directory / "tm" / "toy.tmx", generate_toy_units(200))
    write_glossary(directory / "glossary" / "terms.txt")
    languages = "<source_lang>es</source_lang><target_lang>en</target_lang>"
    (directory / "omegat.project").write_text(f"<omegat><project>{languages}</project></omegat>")
    return directory


@pytest.mark.parametrize("method", ["perceptron", "default"])
def test_a_trained_model_holds_no_text_and_advise_and_evaluate_use_it(project, tmp_path, method):
    model = tmp_path / "model.json"
    assert "200 units" in run("train", "--project", project, "--method", method, "-o", model).stdout
    assert ModelFile.read(model).kind == method and not any(f'"{word}"' in model.read_text() for word in WORDS)

    source, target = generate_toy_units(200)[0]
    request = {"source": "zzz " + source.split(" ", 1)[1], "matches": [{"source": source, "target": target}]}
    options = ["--project", project, "--method", method, "--model", model]
    trained, shipped = (
        run("advise", *arguments, "--jsonl", input=json.dumps(request)) for arguments in (options, options[:4])
    )
    words = json.loads(trained.stdout)["matches"][0]["words"]
    assert words[-1]["keep"] < words[0]["keep"] and trained.stdout != shipped.stdout
    assert "your model" in run("evaluate", *options, "--sample", 10).stdout


@needs_apertium
def test_training_with_apertium_on_memories_in_both_directions(tmp_path):
    colours = {"rojo": "red", "azul": "blue", "verde": "green", "negro": "black"}
    memory = write_tmx(tmp_path / "a.tmx", [(f"el coche es {es}", f"the car is {en}") for es, en in colours.items()])
    corpora = ["--corpus", "es", "en", memory, "--corpus", "en", "es", memory]
    run("train", *corpora, "--method", "perceptron", "--mt", "apertium", "--max-length", 2, "-o", tmp_path / "m.json")
    weights = json.loads((tmp_path / "m.json").read_text())["content"]["weights"]
    assert list(weights) == ["0.5", "0.6", "0.7"] and weights["0.7"]["PS1"] > 0 > weights["0.7"]["NS1"]


def test_all_five_methods_in_and_out_of_domain(project, tmp_path):
    other = write_tmx(tmp_path / "other.tmx", generate_toy_units(100, seed=1))
    report = json.loads(
        run("evaluate", "--project", project, "--out-of-domain", other, "--sample", 40, "--json").stdout
    )
    assert report["units"] == {"job": 40, "test": 80, "in domain": 80, "out of domain": 80}
    results = {(result["method"], result["variant"]): result for result in report["results"]}
    for method in ("FMS only", "Alignment", "Perceptron", "Default model"):
        assert {(method, "in domain"), (method, "out of domain")} <= set(results)
    keep_all = results["Keep all", ""]["accuracy"]
    assert list(keep_all) == ["0.5", "0.6", "0.7", "0.8", "0.9"]
    assert keep_all["0.9"]["percent"] == pytest.approx(90)  # one word in ten differs
    assert results["Perceptron", "out of domain"]["accuracy"]["0.7"]["percent"] > 92 > keep_all["0.7"]["percent"]


def test_html_report_loads_no_resources_and_escapes_text(tmp_path):
    markup = ' <script src="x.js">'
    memory, page = write_tmx(tmp_path / "a.tmx", generate_toy_units(100, ending=markup)), tmp_path / "page.html"
    result = run(
        "evaluate",
        memory,
        *LANGUAGES,
        "--method",
        "perceptron",
        "--method",
        "alignment",
        "--sample",
        20,
        "--html",
        page,
    )
    assert "99% intervals" in result.stdout and "has no evidence" in result.stdout and "Finding" in result.stderr
    tree = html.fromstring(page.read_text(encoding="utf-8"))
    assert not tree.xpath("//script | //link | //*[@src or @href]")
    assert tree.xpath("//svg//circle") and tree.xpath("//table[@class='sample']//span[@class='change']")
    assert all(cell.text_content().endswith(markup) for cell in tree.xpath("//table[@class='sample']//td"))


def test_a_service_switched_on_for_translating_is_not_sent_the_memory(project):
    server = Mock("deepl")
    update_settings(server.get_settings() | {"deepl.enabled": "true"})
    result = run("evaluate", "--project", project, "--method", "perceptron", "--sample", 5)
    server.stop()
    assert result.exit_code == 0 and not server.requests


def test_a_bad_file_is_named_and_the_rest_is_used(project):
    (project / "tm" / "bad.tmx").write_text("not a memory")
    result = run("evaluate", "--project", project, "--method", "fms", "--sample", 5)
    assert result.exit_code == 0 and "bad.tmx" in result.stderr


def test_thresholds_that_no_match_reaches_have_no_figures(tmp_path):
    memory = write_tmx(tmp_path / "a.tmx", [(f"ver {word}", f"see {other}") for word, other in WORDS.items()])
    result = run("evaluate", memory, *LANGUAGES, "--method", "alignment", "--html", tmp_path / "page.html")
    (row,) = (line for line in result.stdout.splitlines() if line.startswith("Keep all"))
    assert row.split()[2:] == ["50.00", "±", "16.10", "-", "-", "-", "-"]
    assert "From 60% up there are too few matches" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "explanation"),
    [
        (["evaluate", "tiny.tmx", *LANGUAGES], "too small"),
        (["evaluate", "tiny.tmx"], "--source-lang"),
        (["evaluate", "tiny.tmx", "--source-lang", "fi", "--target-lang", "de"], "It has: "),
        (["evaluate", "tiny.tmx", *LANGUAGES, "--html", "nowhere/page.html"], "no folder"),
        (["train", "tiny.tmx", *LANGUAGES, "-o", "tiny.tmx"], "not overwritten"),
        (["train", "tiny.tmx", *LANGUAGES, "-o", "m.json"], "nothing to train on"),
        (["train", "tiny.tmx", *LANGUAGES, "-o", "m.json", "--method", "perceptron"], "needs a bilingual source"),
        (["train", "tiny.tmx", *LANGUAGES, "-o", "m.json", "--max-length", 6], "1<=x<=5"),
    ],
)
def test_invalid_arguments_are_explained(tmp_path, monkeypatch, arguments, explanation):
    monkeypatch.chdir(tmp_path)
    write_tmx(tmp_path / "tiny.tmx", [("hola", "hello"), ("adiós", "goodbye")])
    result = run(*arguments)
    assert result.exit_code and explanation in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["tiny.tmx"]
