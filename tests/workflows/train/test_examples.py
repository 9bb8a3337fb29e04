from tests.workflows.train.toy_memory import generate_toy_units

from matchlight.memory.memory import Memory
from matchlight.text.edits import compute_fuzzy_score
from matchlight.workflows.train.datasets import THRESHOLDS, find_examples


def test_a_unit_is_left_out_of_its_own_matches_and_labelled_by_the_edit_path():
    units = [("el coche rojo", "the red car"), ("el coche azul", "the blue car"), ("El coche azul", "a blue auto")]
    examples = find_examples(units, Memory.learn(units), leave_out=True)
    assert {
        (example.reference, example.match.target, *example.kept_mask) for example in examples.by_threshold[0.6]
    } == {
        ("the red car", "the blue car", True, False, True),
        ("the red car", "a blue auto", False, False, False),
        ("the blue car", "the red car", True, False, True),
        ("a blue auto", "the red car", False, False, False),
    }
    assert examples.match_counts == {0.5: 4, 0.6: 4, 0.7: 0, 0.8: 0, 0.9: 0}


def test_every_match_that_reaches_a_threshold_counts_and_a_sample_is_drawn_from_them():
    units = generate_toy_units(120)
    job, memory = units[:40], Memory.learn(units[40:])
    scores = [compute_fuzzy_score(new.split(), old.split()) for new, _ in job for old, _ in units[40:]]
    unsampled, sampled = (find_examples(job, memory, leave_out=False, sample=sample) for sample in (None, 30))
    for threshold in THRESHOLDS:
        count = sum(round(score, 6) >= threshold for score in scores)
        assert len(unsampled.by_threshold[threshold]) == sampled.match_counts[threshold] == count
        assert len(sampled.by_threshold[threshold]) == min(count, 30)
        assert set(sampled.by_threshold[threshold]) <= set(unsampled.by_threshold[threshold])
    assert len({example.source for example in sampled.by_threshold[0.5]}) > 15
