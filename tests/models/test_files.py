"""Model files.

`format_1/` has the output of `matchlight train` on the example project when format 1 was released. The default model
started from a network of width 8, to keep it small, and lists all the features of that release. Never regenerate these
files.
"""

import json
from pathlib import Path

import pytest
from tests.memories import EXAMPLE, get_hinted_words

from matchlight import Advisor, Match, MatchlightError
from matchlight.models.files import FEATURE_VERSION, save_model
from matchlight.models.loading import load_hint_model

FORMAT_1 = Path(__file__).with_name("format_1")
KINDS = ["default", "perceptron"]


def read_fixture(kind):
    return json.loads((FORMAT_1 / f"{kind}.json").read_text())


@pytest.mark.parametrize("kind", KINDS)
def test_a_model_of_format_1_loads_all_its_weights(kind):
    model, content = load_hint_model(path=FORMAT_1 / f"{kind}.json"), read_fixture(kind)["content"]
    assert model.method == kind
    assert model.weights.to_json() == (content["hints"] if kind == "default" else content)


@pytest.mark.parametrize("kind", KINDS)
def test_a_model_of_format_1_gives_its_own_advice(kind):
    match = Match("Limpie la pantalla y el manillar.", "Clean the display and the handlebar.")

    def get_match_advice(**options):
        with Advisor.from_project(EXAMPLE, colour_all=True, **options) as advisor:
            return advisor.advise("Limpie la pantalla y el caballete.", [match]).matches[0]

    advice = get_match_advice(model=FORMAT_1 / f"{kind}.json")
    assert "handlebar" in get_hinted_words(advice, "change") and "display" in get_hinted_words(advice, "keep")
    assert [word.keep for word in advice.words] != [word.keep for word in get_match_advice(method=kind).words]


def test_a_saved_model_records_its_provenance_and_round_trips(tmp_path):
    path, content, data = tmp_path / "model.json", read_fixture("perceptron")["content"], [{"units": 3}]
    save_model(path, "perceptron", content, data)
    provenance = json.loads(path.read_text())["provenance"]
    assert (provenance["data"], provenance["features"]) == (data, FEATURE_VERSION)
    assert load_hint_model(path=path).weights.to_json() == content


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a Matchlight model"),
        ("[1]", "not a Matchlight model"),
        ('{"matchlight_model": 1}', "not a Matchlight model"),
        ('{"matchlight_model": 99}', "newer Matchlight"),
        (None, "Cannot read the model"),
    ],
)
def test_a_file_that_is_not_a_model_is_rejected(tmp_path, text, message):
    if text is not None:
        (tmp_path / "model.json").write_text(text)
    with pytest.raises(MatchlightError, match=message):
        load_hint_model(path=tmp_path / "model.json")


@pytest.mark.parametrize(
    ("kind", "damage"),
    [
        ("default", lambda content: content.clear()),
        ("default", lambda content: content["hints"]["layers"].pop(1)),
        ("default", lambda content: content["hints"]["layers"][0].update(float16="AAAA")),
        ("default", lambda content: content["hints"].update(reaches=[1, 2, -4, 1])),
        ("default", lambda content: content["hints"].update(inputs="unknown_" + content["hints"]["inputs"])),
        ("perceptron", lambda content: content.update(max_length=9)),
        ("perceptron", lambda content: content.update(weights={})),
        ("perceptron", lambda content: content["weights"]["0.5"].pop("bias")),
        ("perceptron", lambda content: content["weights"]["0.5"].update(bias=float("nan"))),
    ],
)
def test_a_damaged_model_is_rejected(tmp_path, kind, damage):
    document = read_fixture(kind)
    damage(document["content"])
    (tmp_path / "model.json").write_text(json.dumps(document))
    with pytest.raises(MatchlightError, match="is damaged"):
        load_hint_model(path=tmp_path / "model.json")


def test_a_model_of_another_kind_is_rejected():
    with pytest.raises(MatchlightError, match="is a perceptron model"):
        load_hint_model("default", FORMAT_1 / "perceptron.json")
