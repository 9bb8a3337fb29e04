from matchlight.advice import MatchAdvice, Word
from matchlight.providers.draft_context import build_draft_context
from matchlight.text.tokens import tokenize

HINTS = {"k": "keep", "c": "change", "-": None}


def build_match_advice(target, hints, score):
    words = [Word(*span, 0.5, HINTS[hint]) for span, hint in zip(tokenize(target).spans, hints, strict=True)]
    return MatchAdvice("el coche", target, score, words)


def test_context_has_best_matches_with_changed_phrases():
    matches = [
        build_match_advice("a car", "ck", 0.6),
        build_match_advice("the old red car stops", "kcckc", 0.9),
        build_match_advice("machine output", "-c", 0.95),
        build_match_advice("far off", "kk", 0.2),
        build_match_advice("a car", "ck", 0.6),
    ]
    assert [
        (match.target, match.changed_phrases) for match in build_draft_context("el coche", matches, None).matches
    ] == [
        ("the old red car stops", ("old red", "stops")),
        ("a car", ("a",)),
    ]
    assert (
        len(
            build_draft_context("el coche", [build_match_advice(f"car {n}", "kc", 0.8) for n in range(9)], None).matches
        )
        == 3
    )


def test_context_has_only_terms_of_segment(evidence, tmp_path):
    (tmp_path / "terms.txt").write_text("coche\tcar\ncoche\tvehicle\ncasa\thouse\n")
    glossaries = evidence(glossaries=[tmp_path / "terms.txt"]).glossaries
    assert build_draft_context("un coche y otro coche", [], glossaries).terms == (("coche", ("car", "vehicle"), ()),)
