"""Rule-based verification that a target preserves the numbers, codes, negations and terms of its source."""
