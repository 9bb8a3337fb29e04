import pytest
from tests.memories import create_example_memory, generate_cipher_units, load_example_units

from matchlight.memory.memory import Memory
from matchlight.memory.units import compute_digest


def find_misaligned_units(memory, units):
    defects = memory.snapshot.get_defects([compute_digest(unit) for unit in units])
    return [unit for unit, defect in zip(units, defects, strict=True) if defect == "misaligned"]


def test_targets_shifted_by_one_are_flagged_and_no_correct_unit_is():
    units = generate_cipher_units(1500)
    shifted = [(source, target) for (source, _), (_, target) in zip(units[:20], units[1:21], strict=True)]
    memory = Memory.learn([*shifted, *units[21:]])
    assert len(find_misaligned_units(memory, shifted)) >= 14 and find_misaligned_units(memory, units[21:]) == []


@pytest.mark.parametrize("size", [1, 2, 10, 50, None])
def test_no_unit_is_flagged_in_a_correct_memory_of_any_size(size):
    units = load_example_units()[:size]
    assert find_misaligned_units(Memory.learn(units), units) == []


@pytest.mark.parametrize(
    "unit",
    [
        ("Ayer llovió muchísimo sobre nuestros huertos.", "Yesterday our orchards got soaked."),
        ("Tallas: 26, 27, 28, 29, 30, 31, 32, 33", "Sizes: 66, 69, 71, 74, 76, 79, 81, 84"),
        ("IVA", "Value added tax, levied upon goods sold, collected, declared, audited, refunded quarterly"),
    ],
)
def test_new_words_converted_numbers_or_length_alone_are_no_misalignment(unit):
    memory = create_example_memory()
    memory.commit(*unit)
    assert find_misaligned_units(memory, [unit]) == []


def test_withdrawing_a_misaligned_unit_subtracts_no_counts():
    unit = "Limpie la cadena y la rueda trasera con un paño seco.", "Do not charge your battery when it is damaged."
    memory = Memory.learn([*load_example_units(), unit])
    assert find_misaligned_units(memory, [unit]) == [unit]
    assert (
        memory.snapshot.exclude_units([compute_digest(unit)]).word_lexicon.token_counts
        == memory.snapshot.word_lexicon.token_counts
    )
