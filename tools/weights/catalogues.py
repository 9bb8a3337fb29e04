"""Reads gettext catalogues as translation units."""

from pathlib import Path

import polib

from matchlight.memory.units import Unit


def read_catalogue_units(directory: Path, source: str, target: str) -> list[Unit]:
    """Return the units of all catalogues under `directory`. Two non-English locales are paired by message ID."""
    messages = {locale: _read_messages(directory, locale) for locale in (source, target) if locale != "en"}
    first, *others = messages.values()

    def get_text(locale: str, key: tuple[str, str]) -> str:
        message = key[1] if locale == "en" else messages[locale][key]
        return "".join(character if character >= " " else " " for character in message).strip()

    pairs = ((get_text(source, key), get_text(target, key)) for key in first if all(key in other for other in others))
    return [pair for pair in pairs if all(pair)]


def _read_messages(directory: Path, locale: str) -> dict[tuple[str, str], str]:
    """Return the translations of `locale`, keyed by catalogue name and English message."""
    return {
        (path.name, entry.msgid): entry.msgstr
        for path in sorted(directory.glob(f"**/{locale}/LC_MESSAGES/*.mo"))
        for entry in polib.mofile(str(path))
        # Skip translator credits, which name people, and multi-line messages, which are several segments.
        if entry.msgstr and "\n" not in entry.msgid.strip() and "@" not in entry.msgstr
    }
