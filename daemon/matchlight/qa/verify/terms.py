"""The glossary's rules: the terms that a translation must and must not have."""

from matchlight.providers.glossaries import Glossaries
from matchlight.qa.verify.faults import Fault
from matchlight.text.tokens import Segment


def find_term_faults(source: Segment, target: Segment, glossaries: Glossaries) -> list[Fault]:
    """Return the faults for forbidden translations in `target`, then for enforced terms that it lacks."""
    uses = [use for use in glossaries.find_source_terms(source) if use.allowed]
    translated = [use for use in uses if glossaries.is_translated(use, source, target)]
    # Of two overlapping terms, only one can be translated.
    missing = [
        use
        for use in uses
        if not any(use.start < other.end and other.start < use.end for other in translated)
        and glossaries.is_enforced(use, source)
    ]
    faults = [Fault("term", "source", use.start, use.end, use.allowed[0]) for use in missing]
    return find_forbidden_term_faults(source, target, glossaries) + faults


def find_forbidden_term_faults(source: Segment, target: Segment, glossaries: Glossaries) -> list[Fault]:
    """Return a fault for each forbidden translation in `target`, with the preferred one as `expected`."""
    spans = glossaries.find_forbidden_spans(source, target)
    return [Fault("forbidden", "target", start, end, next(iter(use.allowed), "")) for start, end, use in spans]
