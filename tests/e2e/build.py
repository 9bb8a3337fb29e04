"""Finds OmegaT, and builds the plugin and the probe for it."""

import os
import subprocess
import tempfile
import zipfile
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[2]
PLUGIN = ROOT / "omegat-plugin"
_PROBE_MANIFEST = "Manifest-Version: 1.0\nOmegaT-Plugins: Probe\nPlugin-Name: Probe\nPlugin-Category: miscellaneous\n"
_temporary_directory = tempfile.TemporaryDirectory(prefix="matchlight-probe-")


def find_omegat_jar() -> Path:
    """Return Debian's jar, unless MATCHLIGHT_TEST_OMEGAT is the directory of another installation."""
    jar = Path(os.environ.get("MATCHLIGHT_TEST_OMEGAT", "/usr/share/omegat"), "OmegaT.jar")
    assert jar.is_file(), f"{jar} is missing: install the packages in tests/e2e/debian-packages.txt"
    return jar


@cache
def build_plugin_jar() -> Path:
    """Build the jar, because the one in an editable install may be stale."""
    run_maven("-Dmaven.test.skip", "package")
    return PLUGIN / "target" / "matchlight.jar"


@cache
def build_probe_jar() -> Path:
    classes = Path(_temporary_directory.name, "classes")
    run_javac(list(Path(__file__).parent.glob("*.java")), [find_omegat_jar(), build_plugin_jar()], classes)
    jar = classes.with_name("probe.jar")
    with zipfile.ZipFile(jar, "w") as archive:
        archive.writestr("META-INF/MANIFEST.MF", _PROBE_MANIFEST)
        for file in classes.iterdir():
            archive.write(file, file.name)
    return jar


def run_maven(*arguments: str) -> None:
    subprocess.run(["mvn", "--batch-mode", "--quiet", *arguments], cwd=PLUGIN, check=True)


def run_javac(sources: list[Path], libraries: list[Path], classes: Path) -> None:
    class_path = os.pathsep.join(map(str, libraries))
    options = ["-proc:none", "-encoding", "UTF-8", "-cp", class_path, "-d", classes]
    result = subprocess.run(["javac", *options, *sources], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
