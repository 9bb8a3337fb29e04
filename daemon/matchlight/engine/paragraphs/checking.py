"""Checks a long translation passage by passage."""

from dataclasses import replace

from matchlight.advice import Finding
from matchlight.engine.paragraphs import tuning
from matchlight.engine.paragraphs.segmentation import Bitext, Paragraph, Passage, has_words
from matchlight.memory.snapshot import Snapshot
from matchlight.qa.check.checker import check_translation
from matchlight.qa.check.rules import convert_fault
from matchlight.qa.check.tuning import RULE_CONFIDENCE
from matchlight.qa.verify.verifier import Verifier
from matchlight.text.tokens import tokenize

_FAULT_KINDS_BY_FINDING = {
    "number": ("number",),
    "literal": ("code", "literal", "structure"),
    "glossary": ("term", "forbidden"),
}
"""The kinds of finding that a wrong cut can cause, and the kinds of fault that the whole then lacks."""


def check_paragraph(source: str, target: str, snapshot: Snapshot, verifier: Verifier) -> list[Finding]:
    """Return the findings of all passages, with offsets in `source` and `target`, the most confident first."""
    if not (tokenize(source) and tokenize(target)):
        return []
    languages, snapshot = verifier.languages, snapshot.exclude_source(source)
    bitext = Bitext(Paragraph(source, languages.source), Paragraph(target, languages.target), snapshot.stem_lexicon)
    faults = verifier.find_faults(tokenize(source), tokenize(target))
    findings = [
        finding
        for passage in bitext.split_passages()
        for finding in _check_passage(bitext, passage, snapshot, verifier)
        if finding.kind not in _FAULT_KINDS_BY_FINDING
        or _is_changed_number(finding)
        or any(fault.kind in _FAULT_KINDS_BY_FINDING[finding.kind] for fault in faults)
    ]
    # A pair of tags may open in one sentence and close in another.
    structural = [
        convert_fault(fault, tokenize(source), tokenize(target)) for fault in faults if fault.kind == "structure"
    ]
    findings += [finding for finding in structural if finding not in findings]
    return sorted(findings, key=lambda finding: -finding.confidence)


def _is_changed_number(finding: Finding) -> bool:
    """Return whether a passage has another number in the place of its own. A wrong cut only loses or gains one."""
    return (finding.kind, finding.side) == ("number", "target") and finding.confidence >= RULE_CONFIDENCE["number"]


def _check_passage(bitext: Bitext, passage: Passage, snapshot: Snapshot, verifier: Verifier) -> list[Finding]:
    """Return the findings of one passage, without the network's findings beside a cut inside a clause."""
    source, target = bitext.source[passage.source], bitext.target[passage.target]
    if not (source and target):
        return [_report_unpaired_passage(bitext, passage)] if has_words(source + target) else []
    if not has_words(source + target):
        return []
    is_inside_clause = [
        bitext.is_inside_clause(*ends) for ends in zip(*((side.start, side.stop) for side in passage), strict=True)
    ]
    findings = []
    for finding in check_translation(source, target, snapshot, verifier.languages, verifier.glossaries):
        text, span = (bitext.source, passage.source) if finding.side == "source" else (bitext.target, passage.target)
        offset = text.get_span(span)[0]
        words = text.segment.find_overlapping_tokens(finding.start + offset, finding.end + offset)
        distances = words.stop - span.start, span.stop - words.start
        is_near_cut = any(
            is_inside and distance <= tuning.CUT_MARGIN
            for is_inside, distance in zip(is_inside_clause, distances, strict=True)
        )
        if finding.kind in _FAULT_KINDS_BY_FINDING or not is_near_cut:
            findings.append(replace(finding, start=finding.start + offset, end=finding.end + offset))
    return findings


def _report_unpaired_passage(bitext: Bitext, passage: Passage) -> Finding:
    confidence = tuning.UNPAIRED_PASSAGE_CONFIDENCE
    if passage.source:
        message = "This part of the source seems to be missing from the translation."
        return Finding("omitted", "source", *bitext.source.get_span(passage.source), message, [], confidence)
    message = "This part of the translation seems to have no source."
    return Finding("added", "target", *bitext.target.get_span(passage.target), message, [], confidence)
