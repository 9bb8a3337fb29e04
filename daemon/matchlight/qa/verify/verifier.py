"""The verifier, which applies the number, code, negation and glossary rules to a source and its translation."""

from dataclasses import dataclass, field

from matchlight.memory.alignment.lexicon import CombinedLexicon
from matchlight.memory.snapshot import Snapshot
from matchlight.providers.glossaries import Glossaries
from matchlight.qa.verify.codes import find_code_faults
from matchlight.qa.verify.faults import Fault
from matchlight.qa.verify.negation import find_modal_faults, find_negation_faults
from matchlight.qa.verify.numbers import find_number_faults
from matchlight.qa.verify.terms import find_term_faults
from matchlight.text.languages import UNDETERMINED, LanguagePair
from matchlight.text.tokens import Segment


@dataclass(frozen=True)
class Verifier:
    """Applies the rules that need no match. A target derived from a match must also pass that match's `Revision`."""

    languages: LanguagePair = UNDETERMINED
    snapshot: Snapshot = field(default_factory=Snapshot)
    glossaries: Glossaries | None = None

    @property
    def lexicon(self) -> CombinedLexicon:
        return self.snapshot.word_lexicon

    def find_faults(self, source: Segment, target: Segment) -> list[Fault]:
        """Return the number, code, negation and glossary faults of `target`, in that order."""
        return [
            *find_number_faults(source, target, self.languages, self.snapshot.stem_lexicon),
            *find_code_faults(source, target, self.languages.target, self.snapshot),
            *find_negation_faults(source, target, self.languages, self.snapshot),
            *find_modal_faults(source, target, self.languages),
            *(find_term_faults(source, target, self.glossaries) if self.glossaries else []),
        ]
