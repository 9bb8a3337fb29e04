"""Finds OmegaT and its configuration on this computer, and edits its saved window layouts."""

import os
import shutil
import sys
from pathlib import Path

from lxml import etree

from matchlight.cli.installer import persistence
from matchlight.core.errors import MatchlightError
from matchlight.core.home import get_xdg_directory
from matchlight.formats.xml import Element, XmlStream

PREFERENCES_FILE = "omegat.prefs"
FLATPAK_ID = "org.omegat.OmegaT"
_RECENT_PROJECT_KEYS = tuple(f"most_recent_projects_{number}" for number in range(10))
LAYOUT_FILE = "uiLayout.xml"
_PANE_KEY = "MATCHLIGHT"
_MULTI_CHILD_CONTAINERS = ("Split", "TabbedDockable")


def get_config_directory() -> Path:
    defaults = {"win32": "AppData/Roaming/OmegaT", "darwin": "Library/Preferences/OmegaT"}
    return Path.home() / defaults.get(sys.platform, ".omegat")


def has_run_with(config_directory: Path) -> bool:
    """Return whether OmegaT has used `config_directory`. During its first run it has a log but no preferences."""
    return (config_directory / PREFERENCES_FILE).is_file() or (config_directory / "logs").is_dir()


def read_recent_projects(config_directory: Path) -> list[Path]:
    """Return the directories of OmegaT's recent projects, most recent first."""
    try:
        stream = XmlStream(
            config_directory / PREFERENCES_FILE, "OmegaT's preferences", ("omegat",), _RECENT_PROJECT_KEYS
        )
        directories = {str(element.tag): element.text for element in stream}
    except MatchlightError:
        return []
    return [Path(directory) for name in _RECENT_PROJECT_KEYS if (directory := directories.get(name))]


def is_flatpak_only(config_directory: Path) -> bool:
    """Return whether `config_directory` is that of Flatpak's OmegaT, or is unused and no other OmegaT is found."""
    if FLATPAK_ID in config_directory.parts:
        return True
    installations = (get_xdg_directory("XDG_DATA_HOME") / "flatpak", Path("/var/lib/flatpak"))
    is_installed = any((directory / "app" / FLATPAK_ID).is_dir() for directory in installations)
    return is_installed and not has_run_with(config_directory) and not find_launcher()


def find_launcher() -> list[str] | None:
    """Return a command that runs OmegaT and blocks until it exits, or None if OmegaT is in no standard location."""
    if sys.platform == "win32":
        return _find_windows_launcher()
    if sys.platform == "darwin":
        apps = (directory / "OmegaT.app" for directory in (Path("/Applications"), Path.home() / "Applications"))
        return next((["open", "-n", "-W", str(app), "--args"] for app in apps if app.is_dir()), None)
    program = shutil.which("omegat") or shutil.which("OmegaT")
    return [program] if program else None


def _find_windows_launcher() -> list[str] | None:
    # OmegaT.exe may return while OmegaT is still open, so Java is run directly.
    for variable, subdirectory in (("ProgramFiles", ""), ("ProgramFiles(x86)", ""), ("LOCALAPPDATA", "Programs")):
        directory = Path(os.environ.get(variable, ""), subdirectory, "OmegaT")
        bundled = directory / "jre" / "bin" / "javaw.exe"
        if directory.is_absolute() and (directory / "OmegaT.jar").is_file():
            java = str(bundled) if bundled.is_file() else shutil.which("javaw")
            return [java, "-jar", str(directory / "OmegaT.jar")] if java else None
    return None


def has_display() -> bool:
    return sys.platform in ("win32", "darwin") or bool(os.environ.get("DISPLAY"))


def get_project_layout_path(project_directory: Path) -> Path:
    return project_directory / "omegat" / LAYOUT_FILE


def has_pane(file: Path) -> bool:
    return f'"{_PANE_KEY}"'.encode() in (persistence.read_file(file) or b"")


def remove_pane(file: Path) -> bool:
    """Remove Matchlight's pane from the layout `file`, and return whether it was there.

    OmegaT discards a whole layout if it names an unknown pane. The pane's neighbour takes its space.
    """
    if not has_pane(file):
        return False
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        layout = etree.fromstring(persistence.read_file(file) or b"", parser)
    except etree.XMLSyntaxError:
        return False
    for pane in layout.findall(f".//Key[@dockName='{_PANE_KEY}']/.."):
        _remove_element(pane)
    persistence.write_file(file, etree.tostring(layout, encoding="UTF-8", xml_declaration=True))
    return True


def _remove_element(element: Element) -> None:
    """Remove `element`, and collapse any container that is left with too few children."""
    container = element.getparent()
    if container is None:
        return
    container.remove(element)
    parent = container.getparent()
    if parent is not None and len(container) == 1 and container.tag in _MULTI_CHILD_CONTAINERS:
        parent.replace(container, container[0])
    elif (
        len(container) == 1
        and container.tag == "TabGroup"
        or not len(container)
        and container.tag in ("Border", "Floating")
    ):
        _remove_element(container)
