import pytest

from matchlight.workflows.evaluate.results import Proportion


@pytest.mark.parametrize(
    ("percent", "words", "printed"), [(90.37, 484_523, "90.37 ± 0.11"), (87.77, 42_708, "87.77 ± 0.41")]
)
def test_intervals_are_those_that_the_paper_prints(percent, words, printed):
    assert str(Proportion(round(percent * words / 100), words)) == printed


def test_an_empty_proportion_is_printed_as_a_dash():
    assert str(Proportion(0, 0)) == "-"
