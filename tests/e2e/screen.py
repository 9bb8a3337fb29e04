"""What OmegaT shows at one moment, as the probe reports it."""

from dataclasses import dataclass
from typing import NamedTuple


class Mark(NamedTuple):
    style: str
    text: str
    before: str


@dataclass
class Area:
    """A text pane and Matchlight's marks in it."""

    text: str
    marks: list[Mark]

    def get_words(self, style: str) -> list[str]:
        """Return the words marked with `style`. Punctuation is omitted, because its hint is often borderline."""
        return [mark.text for mark in self.marks if mark.style == style and any(map(str.isalnum, mark.text))]

    @property
    def green(self) -> list[str]:
        return self.get_words("KEEP")

    @property
    def red(self) -> list[str]:
        return self.get_words("CHANGE")

    @property
    def gaps(self) -> list[str]:
        """The word before each gap."""
        gaps = [mark for mark in self.marks if mark.style.startswith("GAP")]
        return [(gap.before + (gap.text if gap.style == "GAP_AFTER" else "")).split()[-1] for gap in gaps]

    def select_sentence(self, sentence: str) -> "Area":
        """Return the area of the first occurrence of `sentence`, or an empty area."""
        start = self.text.find(sentence)
        marks = [mark for mark in self.marks if 0 <= start <= len(mark.before) < start + len(sentence)]
        return Area(sentence if start >= 0 else "", marks)

    @property
    def first_line(self) -> str:
        return self.text.partition("\n")[0]

    def __repr__(self) -> str:
        return f"Area({self.text!r}, {[mark[:2] for mark in self.marks]})"


@dataclass
class Screen:
    source: str
    matches: Area
    editor: Area
    suggestion: Area
    rest: Area
    concordance: Area
    findings: str
    question: str
    selected: str
    typing: bool
    status: str
    tooltip: str
    menu: list[str]
    completions: list[str]
    chosen: str
    dialog: list[str]

    @classmethod
    def from_probe(cls, fields: dict) -> "Screen":
        for name in ("matches", "editor", "suggestion", "rest", "concordance"):
            fields[name] = Area(fields[name]["text"], [Mark(*mark) for mark in fields[name]["marks"]])
        return cls(**fields)
