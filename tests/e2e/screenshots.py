"""Retakes the pictures in docs/images from real OmegaT and the real daemon: python -m tests.e2e.screenshots"""

import re
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from tests.e2e import build, projects
from tests.e2e.desktop import WIDTH, Box
from tests.e2e.omegat import OmegaT, run_omegat

# The default template ends in a long path.
PREFERENCES = {"ext_tmx_match_template": "${id}. ${sourceText}\n${targetText}\n<${score}% ${fileShortPath}>"}
LAYOUT = """<?xml version="1.0"?>
<DockingDesktop version="2.0"><DockingPanel>
<Split orientation="1" location="0.55">
  <Split orientation="0" location="0.5">{EDITOR}{MATCHLIGHT}</Split>
  {MATCHES}
</Split>
</DockingPanel><Border zone="2">{minimised_panes}</Border><TabGroups></TabGroups></DockingDesktop>
"""
EDITOR = Box(0, 45, 662, 326)
PANE = Box(0, 371, 662, 145)


@contextmanager
def open_project(make_project: Callable[[Path], Path], *, dark: bool = False) -> Iterator[OmegaT]:
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        write_layout(directory / "config")
        with run_omegat(
            directory, make_project(directory / "folding-bike"), preferences=PREFERENCES, dark=dark
        ) as omegat:
            omegat.wait_until_learned()
            yield omegat


def save_screenshot(omegat: OmegaT, file: Path, box: Box | None = None) -> None:
    time.sleep(1)  # the probe sees a change before Swing has painted it
    omegat.desktop.save_screenshot(file, box)


def write_layout(config: Path) -> None:
    """Write a layout that minimises the irrelevant panes, which differ between versions of OmegaT."""
    with zipfile.ZipFile(build.find_omegat_jar()) as jar:
        names = re.findall(r'dockName="(\w+)"', jar.read("org/omegat/gui/main/DockingDefaults.xml").decode())
    position = '<RelativePosition x="0.6" y="0.7" w="0.4" h="0.3"/>'
    visible_panes = {
        name: f'<Dockable><Key dockName="{name}"/></Dockable>' for name in ("EDITOR", "MATCHLIGHT", "MATCHES")
    }
    minimised_panes = "".join(
        f'<Dockable><Key dockName="{name}"/>{position}</Dockable>' for name in names if name not in visible_panes
    )
    config.mkdir()
    (config / "uiLayout.xml").write_text(LAYOUT.format(minimised_panes=minimised_panes, **visible_panes))


def show_match(omegat: OmegaT, number: int) -> list[str]:
    """Open segment `number`, insert its best match, and return the red words."""
    omegat.dismiss_popups()
    omegat.clear_translation()
    source = omegat.probe("goto", number)
    omegat.wait(lambda screen: screen.source == source and screen.matches.marks and screen.suggestion.text)
    omegat.desktop.press("ctrl+r")
    return omegat.wait(lambda screen: screen.editor.marks).editor.red


def capture_guide(omegat: OmegaT, images: Path) -> None:
    desktop = omegat.desktop
    show_match(omegat, 1)
    save_screenshot(omegat, images / "omegat.png")

    red = show_match(omegat, 10)
    word = omegat.locate_word("editor", red[0])
    desktop.click(word._replace(y=word.y + word.height - 2, height=0), button=3)  # so that the menu opens below it
    omegat.wait(lambda screen: screen.menu)
    save_screenshot(omegat, images / "red-word.png", EDITOR)

    show_match(omegat, 4)
    save_screenshot(omegat, images / "gap.png", EDITOR)

    show_match(omegat, 9)
    desktop.press("ctrl+shift+b")
    omegat.wait(lambda screen: screen.editor.text == screen.suggestion.first_line)
    save_screenshot(omegat, images / "suggestion.png")

    show_match(omegat, 1)
    omegat.clear_translation()
    desktop.type("Check the re")
    omegat.wait(lambda screen: screen.editor.text == "Check the re" and screen.completions)
    desktop.press("Down")
    save_screenshot(omegat, images / "completion.png", EDITOR)

    stale = show_match(omegat, 1)[0]
    desktop.press("Return")
    omegat.wait(lambda screen: stale in screen.editor.get_words("FINDING"))
    omegat.read_tooltip("editor", stale)
    save_screenshot(omegat, images / "finding.png", EDITOR)

    omegat.dismiss_popups()
    omegat.probe("menu", "Settings…")
    omegat.wait(lambda screen: len(screen.dialog) > 1)
    omegat.locate_control("openai.test")
    save_screenshot(omegat, images / "settings.png", omegat.locate_control("Matchlight settings"))


def capture_draft(omegat: OmegaT, images: Path) -> None:
    source = "Si el ruido continúa, lleve la bicicleta a un taller autorizado."
    omegat.probe("expect", source)
    omegat.probe("translate", source, "If the noise continues, take the bicycle to an authorised workshop.")
    omegat.probe("goto", 18)
    omegat.wait(lambda screen: screen.suggestion.get_words("MACHINE"))
    save_screenshot(omegat, images / "draft.png", PANE)


def create_project_with_authors(directory: Path) -> Path:
    """Copy the example project, and add an author and a date to each unit, as OmegaT does."""
    memory = projects.copy_example_project(directory) / "tm" / "city-bike-manual.tmx"
    memory.write_bytes(
        memory.read_bytes().replace(b"<tu>", b'<tu changeid="translator" changedate="20260312T120000Z">')
    )
    return directory


def capture_concordance(omegat: OmegaT, images: Path) -> None:
    omegat.probe("goto", 1)
    omegat.desktop.press("F7")
    omegat.wait_for_focus("Matchlight look-up")
    omegat.desktop.type("carga\n")
    omegat.wait(lambda screen: screen.concordance.marks)
    save_screenshot(omegat, images / "concordance.png", PANE._replace(height=201))
    omegat.desktop.press("Escape")


def capture_scripts(images: Path, temporary_directory: Path) -> None:
    strips = []
    for language, case in [("ar", projects.RIGHT_TO_LEFT), ("ja", projects.FULL_WIDTH), ("fr", projects.ACCENTS)]:
        with open_project(partial(projects.create_scripts_project, language=language, cases=[case])) as omegat:
            show_match(omegat, 1)
            strips.append(temporary_directory / f"{language}.png")
            save_screenshot(omegat, strips[-1], Box(0, 78, WIDTH, 84))
    subprocess.run(["convert", *strips, "-append", "-strip", images / "scripts.png"], check=True)


def capture_all(images: Path) -> None:
    images.mkdir(exist_ok=True)
    with open_project(create_project_with_authors) as omegat:
        capture_draft(omegat, images)
        capture_concordance(omegat, images)
        capture_guide(omegat, images)
    with open_project(projects.copy_example_project, dark=True) as omegat:
        show_match(omegat, 3)
        save_screenshot(omegat, images / "dark.png")
    with tempfile.TemporaryDirectory() as temporary_directory:
        capture_scripts(images, Path(temporary_directory))


if __name__ == "__main__":
    capture_all(Path(sys.argv[1]) if sys.argv[1:] else build.ROOT / "docs" / "images")
