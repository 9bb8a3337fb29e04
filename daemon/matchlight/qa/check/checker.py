"""Checks one translation by combining the verifier's faults with the errors that the network predicts."""

import numpy as np

from matchlight.advice import Finding
from matchlight.memory.snapshot import Snapshot
from matchlight.models.loading import load_check_model
from matchlight.providers.glossaries import Glossaries
from matchlight.qa.check.error_spans import ErrorExplainer, find_error_spans
from matchlight.qa.check.features import compute_token_features
from matchlight.qa.check.pair import AlignedPair, SourceContext
from matchlight.qa.check.rules import convert_fault, find_unquoted_literal, is_certain, is_deliberate
from matchlight.qa.verify.verifier import Verifier
from matchlight.text.languages import LanguagePair
from matchlight.text.shortcuts import is_shortcut
from matchlight.text.tokens import tokenize


def check_translation(
    source: str, target: str, snapshot: Snapshot, languages: LanguagePair, glossaries: Glossaries | None = None
) -> list[Finding]:
    """Return the findings for `target` as a translation of `source`, in descending order of confidence."""
    if not (tokenize(source) and tokenize(target)) or source == target and is_shortcut(tokenize(source)):
        return []
    context = SourceContext(source, snapshot)
    glossaries = glossaries and glossaries.bind_memory(snapshot, source)
    pair = AlignedPair(context, target, Verifier(languages, context.snapshot, glossaries))
    findings, is_handled = [], np.zeros(len(pair.sides), bool)
    for fault in filter(is_certain, pair.faults):
        if copied_span := find_unquoted_literal(fault, pair):
            is_handled[pair.get_token_slice("target", copied_span.start, copied_span.stop)] = True
        elif not is_deliberate(fault, pair):
            findings.append(convert_fault(fault, pair.source, pair.target))
        is_handled[pair.get_token_slice(fault.side, fault.start, fault.end)] = True
    logits = load_check_model()(compute_token_features(pair), np.zeros(len(pair.sides)))
    for error_span in find_error_spans(pair, logits, is_handled):
        if finding := ErrorExplainer(pair, error_span).build_finding():
            findings.append(finding)
    return sorted(findings, key=lambda finding: -finding.confidence)
