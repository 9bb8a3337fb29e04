import re
import struct
import subprocess
import zipfile
from pathlib import Path

from tests.e2e import build

JAVA_8 = 52
ISSUES = "org/omegat/gui/issues/"  # not in OmegaT 3.6


def list_omegat_members(classes: Path) -> set[tuple[str, str]]:
    """Return the kind, name and signature of each member of OmegaT that `classes` link to."""
    command = ["javap", "-verbose", *(classes / "org" / "matchlight").rglob("*.class")]
    listing = subprocess.run(command, capture_output=True, text=True, errors="replace", check=True).stdout
    return set(re.findall(r"= (\w+ref) .*// ((?:org/omegat|com/vlsolutions)/\S+)", listing))


def test_jar_is_java_8_and_all_in_its_own_package():
    with zipfile.ZipFile(build.build_plugin_jar()) as jar:
        classes = [name for name in jar.namelist() if name.endswith(".class")]
        assert all(name.startswith("org/matchlight/") for name in classes)
        assert max(struct.unpack_from(">H", jar.read(name), 6)[0] for name in classes) == JAVA_8


def test_declarations_link_as_the_real_omegat_does(tmp_path):
    # The sources name their libraries as they were before relocation.
    libraries = tmp_path / "libraries"
    copy_arguments = ["dependency:copy-dependencies", "-DincludeScope=runtime", f"-DoutputDirectory={libraries}"]
    build.build_plugin_jar()
    build.run_maven(*copy_arguments)
    sources = list((build.PLUGIN / "src" / "main").rglob("*.java"))
    with zipfile.ZipFile(build.find_omegat_jar()) as jar:
        if not any(name.startswith(ISSUES) for name in jar.namelist()):
            sources += (build.PLUGIN / "src" / "omegat-api" / ISSUES).iterdir()
    build.run_javac(sources, [build.find_omegat_jar(), *libraries.iterdir()], tmp_path / "classes")

    declared = list_omegat_members(build.PLUGIN / "target" / "classes")
    assert len(declared) > 30
    assert declared == list_omegat_members(tmp_path / "classes")
