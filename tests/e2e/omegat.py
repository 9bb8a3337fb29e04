"""Runs the real OmegaT with the installed plugin, which starts the real daemon."""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import mode
from xml.sax.saxutils import escape

from tests.e2e import build
from tests.e2e.desktop import HEIGHT, WIDTH, Box, Desktop
from tests.e2e.screen import Screen

TIMEOUT_SECONDS = 60
_JAVA_OPTIONS = ["-Dswing.boldMetal=false", "-Dawt.useSystemAAFontSettings=on", "-Xmx2g"]
# GTK's is the one dark theme that every version of OmegaT can have. OmegaT 3.6 does not adapt its own colours to it.
_GTK_OPTIONS = ["-Dswing.systemlaf=com.sun.java.swing.plaf.gtk.GTKLookAndFeel", "-Djdk.gtk.version=3"]
_DARK_PREFERENCES = {"COLOR_ACTIVE_SOURCE": "#287128", "COLOR_MATCHES_CHANGED": "#7fb4ff"}
PREFERENCES = {
    "automatically_check_version": "false",  # it would go online
    "project_files_show_on_load": "false",
    "tipoftheday_show_on_start": "false",
    "mt_auto_fetch": "true",  # off at first in OmegaT 6.0
    "wf_noSourceText": "true",
    "mark_para_delimitation": "false",
    "source_font": "Noto Sans",
    "source_font_size": "16",
    "screen_x": "0",
    "screen_y": "0",
    "screen_width": str(WIDTH),
    "screen_height": str(HEIGHT),
}


class OmegaT:
    """A running OmegaT, observed through Probe.java and driven through `desktop`."""

    def __init__(self, desktop: Desktop, process: subprocess.Popen, directory: Path, home: Path, project: Path):
        self.desktop, self.process, self.home, self.project = desktop, process, home, project
        self.plugins = directory / "config" / "plugins"
        self._console = directory / "console.txt"

    def probe(self, *command, timeout_seconds: float = 2 * TIMEOUT_SECONDS):
        """Run a command of Probe.java, and return its result. OmegaT is killed after `timeout_seconds`."""
        watchdog = threading.Timer(timeout_seconds, self.process.kill)
        watchdog.start()
        try:
            print(json.dumps(list(map(str, command))), file=self.process.stdin, flush=True)
            line = next((line for line in self.process.stdout if line.startswith("PROBE ")), None)
        finally:
            watchdog.cancel()
        assert line, f"OmegaT has ended or hung:\n{self.read_log()}"
        reply = json.loads(line.removeprefix("PROBE "))
        if "error" in reply:
            raise LookupError(reply["error"])
        return reply["result"]

    def wait(self, condition: Callable[[Screen], object], timeout_seconds: float = TIMEOUT_SECONDS) -> Screen:
        """Poll the screen, and return the first one that satisfies `condition`."""
        deadline = time.monotonic() + timeout_seconds
        while True:
            try:
                screen = Screen.from_probe(self.probe("screen"))
                if condition(screen):
                    return screen
            except LookupError as error:  # the window is not built yet
                screen = error
            assert time.monotonic() < deadline, f"Timed out after {timeout_seconds} s. OmegaT shows {screen}"
            time.sleep(0.05)

    def wait_until_learned(self, timeout_seconds: float = TIMEOUT_SECONDS) -> None:
        self.wait(lambda screen: "learned" in screen.status and not screen.status.startswith("0 "), timeout_seconds)

    def open_segment(self, source: str) -> None:
        """Activate the segment `source` of a project created by `write_project`."""
        sources = (self.project / "source" / "job.txt").read_text(encoding="utf-8").split("\n\n")
        self.probe("goto", sources.index(source) + 1)
        self.wait(lambda screen: screen.source == source and screen.typing)

    def focus_editor(self) -> None:
        """Wait for the project to open, and click in its editor."""
        self.wait(lambda screen: screen.source and screen.suggestion.text, 3 * TIMEOUT_SECONDS)
        self.wait(lambda screen: screen.typing or self.desktop.click(self.locate_word("editor", "")))

    def dismiss_popups(self) -> None:
        self.desktop.move_pointer(Box(0, 0, 4, 4))

        def are_popups_closed(screen: Screen) -> bool:
            if screen.menu or screen.completions or screen.dialog:
                self.desktop.press("Escape")
            return screen.typing and not (screen.menu or screen.completions or screen.dialog or screen.tooltip)

        self.wait(are_popups_closed)

    def clear_translation(self) -> None:
        self.desktop.press("ctrl+a", "BackSpace")
        self.wait(lambda screen: not screen.editor.text)

    def read_tooltip(self, area: str, word: str) -> str:
        """Return the tooltip of `word`. The pointer moves repeatedly, because a busy Swing coalesces mouse events."""

        def is_tooltip_visible(screen: Screen) -> bool:
            if not screen.tooltip:
                self.desktop.move_pointer(self.locate_word(area, word))
                time.sleep(1)
            return bool(screen.tooltip)

        return self.wait(is_tooltip_visible).tooltip

    def read_background_colour(self, area: str, word: str) -> tuple[int, ...]:
        """Return the most frequent pixel colour in the rectangle of `word`."""
        return mode(self.desktop.read_pixels(self.locate_word(area, word)))

    def read_appearance(self, area: str, word: str) -> tuple[str, str]:
        """Return the background tint of `word`, and "plain" or "underlined", from the pixels on the screen."""
        background = self.read_background_colour(area, word)
        tint = (
            ("red", "green", "blue")[background.index(max(background))]
            if max(background) - min(background) > 15
            else "grey"
        )
        box = self.locate_word(area, word)
        bottom_colour = mode(self.desktop.read_pixels(box._replace(y=box.y + box.height - 2, height=1)))
        return tint, "plain" if bottom_colour == background else "underlined"

    def wait_for_appearance(self, area: str, word: str, tint: str, line: str) -> None:
        """Wait for the pixels, because Swing paints after the probe reports a change."""
        self.wait(lambda _: self.read_appearance(area, word) == (tint, line))

    def locate_word(self, area: str, word: str) -> Box:
        return Box(**self.probe("word", area, word))

    def locate_control(self, name: str) -> Box:
        return Box(**self.probe("control", name))

    def wait_for_focus(self, name: str) -> None:
        """Wait until the control whose name or label is `name` has the focus."""
        self.wait(lambda screen: self.probe("focus") == name)

    def run_matchlight(self, *arguments: str) -> str:
        return _run_matchlight(self.desktop.environment, *arguments)

    def read_endpoint(self) -> dict:
        return json.loads((self.home / "endpoint.json").read_text())

    def read_log(self) -> str:
        return self._console.read_text(encoding="utf-8", errors="replace")


@contextmanager
def run_omegat(
    directory: Path,
    project: Path,
    *,
    preferences: dict[str, str] | None = None,
    dark: bool = False,
    home: Path | None = None,
) -> Iterator[OmegaT]:
    """Run OmegaT on `project`, writing only under `directory`. With another window's `home`, share its daemon."""
    default_home = directory / "home"
    config = directory / "config"
    environment = {**os.environ, "MATCHLIGHT_HOME": str(default_home), "HOME": str(directory), "LC_ALL": "C.UTF-8"}
    environment |= {"GTK_THEME": "Adwaita:dark", "NO_AT_BRIDGE": "1"}
    _run_matchlight(environment, "install", "--omegat-config", str(config), "--no-autostart")
    for jar in (build.build_plugin_jar(), build.build_probe_jar()):
        shutil.copy(jar, config / "plugins")
    write_preferences(config, PREFERENCES | (_DARK_PREFERENCES if dark else {}) | (preferences or {}))
    java = [
        "java",
        f"-Duser.home={directory}",
        *_JAVA_OPTIONS,
        *(_GTK_OPTIONS if dark else []),
        "-jar",
        build.find_omegat_jar(),
    ]
    options = [f"--config-dir={config}", "--no-team", "--disable-project-locking", project]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8", "errors": "replace"}
    try:
        with (
            Desktop(environment | {"MATCHLIGHT_HOME": str(home or default_home)}) as desktop,
            (directory / "console.txt").open("w") as console,
        ):
            process = desktop.start(*java, *options, cwd=directory, stderr=console, **pipes)
            omegat = OmegaT(desktop, process, directory, home or default_home, project)
            omegat.focus_editor()
            yield omegat
    finally:
        _run_matchlight(environment, "daemon", "stop")


def _run_matchlight(environment: dict[str, str], *arguments: str) -> str:
    command = [sys.executable, "-m", "matchlight", *arguments]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def write_preferences(config: Path, preferences: dict[str, str]) -> None:
    entries = "".join(f"<{name}>{escape(value)}</{name}>\n" for name, value in preferences.items())
    declaration = '<?xml version="1.0" encoding="UTF-8"?>'
    text = f'{declaration}\n<omegat>\n<preference version="1.0">\n{entries}</preference>\n</omegat>\n'
    (config / "omegat.prefs").write_text(text, encoding="utf-8")
