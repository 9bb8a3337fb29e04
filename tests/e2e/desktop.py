"""A virtual screen with a window manager, a keyboard and a mouse."""

import os
import subprocess
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

WIDTH, HEIGHT = 1200, 760


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def geometry(self) -> str:
        return f"{self.width}x{self.height}+{self.x}+{self.y}"


class Desktop(ExitStack):
    """An Xvfb display. Closing it terminates the programs that it started."""

    def __init__(self, environment: dict[str, str]):
        super().__init__()
        self.environment = dict(environment)
        # No auto-repeat: on a busy machine a key is released late, and would repeat.
        screen = ["-r", "-screen", "0", f"{WIDTH}x{HEIGHT}x24"]
        server = self.start("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", *screen, stdout=subprocess.PIPE)
        self.environment["DISPLAY"] = f":{int(server.stdout.readline())}"
        # A Java window that opens before the window manager is up never gets the focus.
        self.start("openbox", "--startup", "echo ready", stdout=subprocess.PIPE).stdout.readline()

    def start(self, *command, **options) -> subprocess.Popen:
        options.setdefault("stderr", subprocess.DEVNULL)
        process = self.enter_context(subprocess.Popen(command, env=self.environment, **options))
        # Xvfb must remove its socket; OmegaT could stop to ask a question.
        self.callback(process.terminate if command[0] == "Xvfb" else process.kill)
        return process

    def press(self, *keys: str, milliseconds: int = 30) -> None:
        self.run("xdotool", "key", "--delay", milliseconds, *keys)

    def type(self, text: str, milliseconds: int = 30) -> None:
        self.run("xdotool", "type", "--delay", milliseconds, "--", text)

    def move_pointer(self, box: Box) -> None:
        # Move in steps, because Swing needs several mouse events before it shows a tooltip.
        x, y = box.x + box.width // 2, box.y + box.height // 2
        for step in (3, 2, 1, 0):
            self.run("xdotool", "mousemove", x, y + step, "sleep", 0.02)

    def click(self, box: Box, *, button: int = 1, count: int = 1) -> None:
        self.move_pointer(box)
        self.run("xdotool", "click", "--repeat", count, "--delay", "20", button)

    def save_screenshot(self, file: Path, box: Box | None = None) -> None:
        crop = ["-crop", box.geometry, "+repage"] if box else []
        self.run("import", "-silent", "-window", "root", *crop, "-strip", os.fspath(file))

    def read_pixels(self, box: Box) -> list[tuple[int, ...]]:
        data = self.run("import", "-silent", "-window", "root", "-crop", box.geometry, "-depth", "8", "rgb:-")
        return [tuple(data[i : i + 3]) for i in range(0, len(data), 3)]

    def run(self, *command) -> bytes:
        return subprocess.run(list(map(str, command)), env=self.environment, check=True, capture_output=True).stdout
