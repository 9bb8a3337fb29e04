"""Builds the release archive from a copy of the checkout, deletes the copy, and uses the archive as a new user."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

uv = pytest.importorskip("uv")  # the Windows run collects this file without it

CHECKOUT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("release")
    built = shutil.ignore_patterns(".*", "*.jar", "__pycache__", "target", "dist", "tests")
    copy = shutil.copytree(CHECKOUT, scratch / "checkout", ignore=built)
    subprocess.run([sys.executable, copy / "release/build.py", scratch], check=True)
    shutil.rmtree(copy)
    return next(scratch.glob("matchlight-*.zip"))


def test_each_system_has_its_installer(archive):
    with zipfile.ZipFile(archive) as packed:
        members = {Path(info.filename).name: info for info in packed.infolist()}
        for verb in ("install", "uninstall"):
            assert packed.read(members[f"{verb}-windows.cmd"]).startswith(b"@echo off\r\n")
            for name in (f"{verb}-linux.sh", f"{verb}-macos.command"):
                assert packed.read(members[name]).startswith(b"#!/bin/sh\n")
                assert members[name].external_attr >> 16 & 0o111


def test_a_new_user_installs_tries_and_uninstalls(archive, tmp_path):
    user = tmp_path / "mi año"
    user.mkdir()
    shutil.unpack_archive(archive, tmp_path / "mis descargas")
    unpacked = tmp_path / "mis descargas" / archive.stem
    # uv and Python are given, so that only the libraries are fetched.
    (tmp_path / "uv").symlink_to(uv.find_uv_bin())
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "MATCHLIGHT_"))}
    environment |= {"HOME": str(user), "PATH": f"{tmp_path}:{os.defpath}", "DISPLAY": "", "SHELL": "/bin/sh"}
    environment |= {"UV_PYTHON": sys.executable, "UV_PYTHON_PREFERENCE": "system"}

    def run(*command):
        done = subprocess.run(command, env=environment, cwd=user, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    matchlight = user / ".local/bin/matchlight"
    try:
        assert "Matchlight is installed" in run("sh", unpacked / "install-linux.sh")
        assert "is running" in run("sh", "-c", ". ~/.profile; matchlight daemon status")
        assert json.loads((user / ".omegat/plugins/matchlight.json").read_text())["command"][0].startswith(str(user))
        with zipfile.ZipFile(user / ".omegat/plugins/matchlight.jar") as jar:
            assert b"OmegaT-Plugins" in jar.read("META-INF/MANIFEST.MF")
        assert "Tighten the handlebar bolts to [6] Nm." in run(matchlight, "demo")
        run(matchlight, "evaluate", "--project", CHECKOUT / "examples", "--html", tmp_path / "report.html")
        assert "<html" in (tmp_path / "report.html").read_text(encoding="utf-8")
    finally:
        run("sh", unpacked / "uninstall-linux.sh")
    assert [path for path in user.rglob("*") if path.is_symlink() or path.is_file()] == []
