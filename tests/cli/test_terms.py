import json

import pytest
from click.testing import CliRunner
from tests.memories import EXAMPLE, load_example_units

from matchlight.cli import main
from matchlight.formats.glossary import read_glossary
from matchlight.text.languages import LanguagePair


def run_terms(*arguments):
    return CliRunner().invoke(main, ["terms", "--project", str(EXAMPLE), *map(str, arguments)])


def test_a_phrase_is_looked_up_with_its_frequency_and_examples():
    first = json.loads(run_terms("freno delantero", "--json").stdout)[0]
    assert first["target"] == "front brake"
    assert first["frequency"] == sum("freno delantero" in source for source, _ in load_example_units())
    assert all("front brake" in example["target"] for example in first["examples"])
    assert "no translation" in run_terms("delantero freno").stdout


def test_a_phrase_of_the_target_is_looked_up_with_side():
    assert "--side target" in run_terms("front brake").stdout
    assert run_terms("front brake", "--side", "target").stdout.startswith("freno delantero  (")
    example = json.loads(run_terms("front brake", "--side", "target", "--json").stdout)[0]["examples"][0]
    assert example["source"][slice(*example["source_span"])] == "freno delantero"
    assert example["target"][slice(*example["target_span"])] == "front brake"


@pytest.mark.parametrize("name", ["terms.txt", "terms.tbx"])
def test_the_term_base_is_exported_with_the_papers_cut_offs(tmp_path, name):
    assert run_terms("--export", tmp_path / name).exit_code == 0
    entries = read_glossary(tmp_path / name, LanguagePair("es", "en"))
    assert ("batería", "battery") in entries and ("freno delantero", "front brake") not in entries
    assert "exists" in run_terms("--export", tmp_path / name).stderr
    run_terms("--export", tmp_path / name, "--overwrite", "--min-frequency", 2)
    assert len(read_glossary(tmp_path / name, LanguagePair("es", "en"))) > 2 * len(entries)
