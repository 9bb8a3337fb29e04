"""Small OmegaT projects, so regular that any reasonable model colours them the same way. The text is model-written."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from unicodedata import normalize

from tests.e2e.build import ROOT
from tests.tmx import write_tmx

Units = Iterable[tuple[str, str]]

_PROJECT = """<?xml version="1.0" encoding="UTF-8"?>
<omegat><project version="1.0">
<source_dir>__DEFAULT__</source_dir><target_dir>__DEFAULT__</target_dir><tm_dir>__DEFAULT__</tm_dir>
<glossary_dir>__DEFAULT__</glossary_dir><dictionary_dir>__DEFAULT__</dictionary_dir>
<source_lang>{}</source_lang><target_lang>{}</target_lang><sentence_seg>false</sentence_seg>
</project></omegat>
"""


def write_project(
    directory: Path, languages: tuple[str, str], sources: Iterable[str], memories: dict[str, Units]
) -> Path:
    """Write a project with one segment per source. The keys of `memories` are paths under tm/."""
    for name in ("dictionary", "glossary", "omegat", "source", "target", "tm"):
        (directory / name).mkdir(parents=True)
    (directory / "omegat.project").write_text(_PROJECT.format(*languages))
    (directory / "source" / "job.txt").write_text("\n\n".join(sources), encoding="utf-8")
    for name, units in memories.items():
        write_tmx(directory / "tm" / name, units, languages, "paragraph")
    return directory


def copy_example_project(directory: Path) -> Path:
    return shutil.copytree(ROOT / "examples", directory)


def fill_templates(templates: dict[str, str], terms: dict[str, str]) -> list[tuple[str, str]]:
    """Return the translation units for every combination of template and term."""
    return [
        (template.format(term), templates[template].format(terms[term])) for template in templates for term in terms
    ]


_PARTS = {
    "freno": "brake",
    "sillín": "saddle",
    "manillar": "handlebar",
    "timbre": "bell",
    "neumático": "tyre",
    "cargador": "charger",
    "cuadro": "frame",
    "guardabarros": "mudguard",
}
_TEMPLATES = {
    "¿Tiene {}?": "Does it have a {}?",
    "Compruebe el {}.": "Check the {}.",
    "Guarde el {} hoy.": "Store the {} today.",
    "El {} es nuevo.": "The {} is new.",
    "Nuestro {} y su caja": "Our {} and its box",
    "{}": "{}",
}

# Each case is a segment of the job and the translation of its one close match.
CHANGED = "Limpie el timbre con agua antes del viaje.", "Clean the brake with water before the trip."
GAP = "Guarde el cargador y el manillar en casa durante la noche.", "Store the charger at home during the night."
NUMBER = "Apriete los 8 tornillos con cuidado cada semana.", "Tighten the 6 screws carefully every week."
NEGATION = "Los niños no pueden usar esta bicicleta solos.", "Children may use this bicycle alone."
MACHINE = "La aplicación muestra sus rutas favoritas ahora.", "The application stores your favourite routes now."
MARKUP = "Escriba <html><u>80 en la primera línea del archivo.", "Write 60 on the first line of the file."
_MACHINE_SOURCE = "La aplicación guarda sus rutas favoritas ahora."
CONCATENATED = f"{_MACHINE_SOURCE} {NUMBER[0]}", f"{MACHINE[1]} {NUMBER[1]}"
REPAIR = "Lubrique bien aquel timbre usando aceite ligero.", "Lubricate that brake well using light oil."
NEW_TERM = "El portaequipajes es nuevo.", "The rack is new."
SAME_TERM = "Compruebe el portaequipajes.", "Check the rack."
LONGER = "Apriete los 6 tornillos con cuidado durante la noche.", "Tighten the 6 screws carefully during the night."
UNPLACED = "Los ciclistas deben llevar casco de noche por ley en Zamora siempre.", "Cyclists must wear a helmet."
TWO_CHANGES = "Revise cada timbre y cada sillín sin prisa alguna.", "Inspect each brake and each frame with no hurry."
DRAFTED = "Lubrique bien aquel engranaje usando aceite ligero.", "Lubricate that gear well using light oil."
PRETRANSLATED = "Nadie conoce mejor estas montañas.", "Nobody knows these mountains better."
NO_MATCH = "Zumbido extraño", ""

SECOND_MATCH = "Yes, before the trip."

_MATCHES = [
    ("Revise cada freno y cada cuadro sin prisa alguna.", TWO_CHANGES[1]),
    ("Lubrique bien aquel freno usando aceite ligero.", REPAIR[1]),
    ("Limpie el freno con agua antes del viaje.", CHANGED[1]),
    ("Guarde el cargador en casa durante la noche.", GAP[1]),
    ("Apriete los 6 tornillos con cuidado cada semana.", NUMBER[1]),
    ("Los niños pueden usar esta bicicleta solos.", NEGATION[1]),
    ("Escriba 60 en la primera línea del archivo.", MARKUP[1]),
    ("Los ciclistas adultos deben llevar casco.", UNPLACED[1]),
]
_WORDS = {
    "con agua": "with water",
    "antes del viaje": "before the trip",
    "en casa": "at home",
    "durante la noche": "during the night",
    "con cuidado": "carefully",
    "cada semana": "every week",
    "los tornillos": "the screws",
    "apriete": "tighten",
    "lubrique": "lubricate",
    "bien": "well",
    "aquel": "that",
    "usando": "using",
    "aceite ligero": "light oil",
}


def create_bicycle_project(directory: Path) -> Path:
    cases = [NO_MATCH, CHANGED, GAP, NUMBER, NEGATION, MACHINE, MARKUP, CONCATENATED, REPAIR, UNPLACED]
    cases += [LONGER, NEW_TERM, SAME_TERM, TWO_CHANGES, DRAFTED, PRETRANSLATED]
    memories = {
        "manual.tmx": [
            *_MATCHES,
            *fill_templates(_TEMPLATES, _PARTS),
            *fill_templates({"{}": "{}", "Sí, {}.": "Yes, {}."}, _WORDS),
        ],
        "mt/machine.tmx": [(_MACHINE_SOURCE, MACHINE[1]), PRETRANSLATED],
    }
    return write_project(directory, ("es", "en"), [source for source, _ in cases], memories)


RIGHT_TO_LEFT = "Press <b0>Start</b0> and wait 30 seconds now", "اضغط على <b0>ابدأ</b0> وانتظر 15 ثانية الآن"
FULL_WIDTH = "Turn every screw 30 times before riding", "乗る前に、すべてのネジを１５回回してください"
ACCENTS = "The café has already served 30 pupils today", normalize("NFD", "Le café a déjà servi 15 élèves aujourd’hui")
EMOJI = "🚲🚲 Wait for 30 minutes 🔋 after each trip", "🚲🚲 Attendez 15 minutes 🔋 après chaque trajet"


def create_scripts_project(directory: Path, language: str, cases: list[tuple[str, str]]) -> Path:
    """Write a project in which each segment differs from its match only in a number."""
    units = [(source.replace("30", "15"), target) for source, target in cases]
    return write_project(directory, ("en", language), [source for source, _ in cases], {"memory.tmx": units})
