"""Every setting that exists: its name, its default, and how it is shown to the user. Services declare their own."""

from typing import Literal, NamedTuple

from matchlight.providers.services import SERVICES


class Setting(NamedTuple):
    name: str
    group: str
    kind: Literal["switch", "text", "secret", "number", "colour"]
    default: str
    label: str
    help: str


SERVICE_TITLES = {name: service.title for name, service in SERVICES.items()}
"""The machine-translation sources and their titles."""

_COLOUR_HELP = "As #rrggbb. Leave it empty to follow OmegaT's theme."
_DEFINITIONS = [
    Setting("colours.keep", "Colours", "colour", "", "Words to keep", _COLOUR_HELP),
    Setting("colours.change", "Colours", "colour", "", "Words to change", _COLOUR_HELP),
    Setting("hints.colour_all", "Hints", "switch", "false", "Colour doubtful words too", "More colours are wrong."),
    Setting("hints.model", "Hints", "text", "", "Model file", "From `matchlight train`. Empty: the built-in model."),
    Setting(
        "drafts.keep_wording",
        "Drafts",
        "switch",
        "false",
        "Keep a machine's wording",
        "Terms that differ from the memory or the glossary are marked, not replaced.",
    ),
    Setting("completion.enabled", "Completion", "switch", "true", "Offer phrases while I type", "In OmegaT's editor."),
    Setting("checks.enabled", "Checks", "switch", "true", "Check finished translations", "As you leave each segment."),
    Setting(
        "cache.limit_mb", "Cache", "number", "2000", "Size limit in MB", "For learned memories. The oldest go first."
    ),
    *(
        Setting(f"{name}.{option.name}", service.title, option.kind, option.default, option.label, option.help)
        for name, service in SERVICES.items()
        for option in service.options
    ),
]
SETTINGS = {setting.name: setting for setting in _DEFINITIONS}
