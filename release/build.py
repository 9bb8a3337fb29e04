"""Builds the release archive: the wheel, and an installer and an uninstaller for each system.

Usage: python release/build.py [OUTPUT_FOLDER]. It needs a JDK and Maven; what it builds needs neither.
"""

import stat
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

RELEASE = Path(__file__).resolve().parent
CHECKOUT = RELEASE.parent
CONTENTS = {
    "README.txt": RELEASE / "README.txt",
    "LICENSE.txt": CHECKOUT / "LICENSE",
    "install-linux.sh": RELEASE / "install.sh",
    "install-macos.command": RELEASE / "install.sh",
    "install-windows.cmd": RELEASE / "install.cmd",
    "uninstall-linux.sh": RELEASE / "uninstall.sh",
    "uninstall-macos.command": RELEASE / "uninstall.sh",
    "uninstall-windows.cmd": RELEASE / "uninstall.cmd",
}


def build(output: Path) -> Path:
    with tempfile.TemporaryDirectory() as scratch:
        pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", scratch, str(CHECKOUT)], check=True)
        (wheel,) = Path(scratch).glob("*.whl")
        name = f"matchlight-{wheel.name.split('-')[1]}"
        output.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(output / f"{name}.zip", "w") as archive:
            archive.write(wheel, f"{name}/{wheel.name}")
            for member, source in CONTENTS.items():
                add_text(archive, f"{name}/{member}", source.read_text(encoding="utf-8"))
    return output / f"{name}.zip"


def add_text(archive: zipfile.ZipFile, member: str, text: str) -> None:
    """Gives each file its own system's line ends and mode, whichever system builds the archive."""
    for_unix = member.endswith((".sh", ".command"))
    info = zipfile.ZipInfo(member, time.localtime()[:6])
    info.create_system = 3  # Unix, so that the mode counts
    info.external_attr = (stat.S_IFREG | (0o755 if for_unix else 0o644)) << 16
    archive.writestr(info, text if for_unix else text.replace("\n", "\r\n"), zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    print(build(Path(sys.argv[1]) if len(sys.argv) > 1 else CHECKOUT / "dist"))
