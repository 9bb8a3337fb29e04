"""Finds or downloads the manifest's inputs, and verifies them."""

import hashlib
import subprocess
from pathlib import Path

from tools.weights.manifest import Input, MemoryFile, Package

from matchlight.core.errors import MatchlightError


def locate_memory(memory: MemoryFile, directory: Path | None) -> Path:
    if directory is None:
        raise MatchlightError(f"The memory {memory.name} cannot be downloaded. Give its folder with --memories.")
    path = directory / memory.name / "memory.tmx.gz"
    if not path.is_file():
        raise MatchlightError(f"{path} is missing. To train without it, add --without {memory.name}.")
    return verify_checksum(path, memory)


def fetch_package(package: Package, cache: Path) -> Path:
    """Return the verified path of `package`, downloading it unless `cache` has it."""
    path = cache / f"{package.name}_{package.version.replace(':', '%3a')}_{package.architecture}.deb"  # as apt names it
    if not path.is_file():
        cache.mkdir(parents=True, exist_ok=True)
        process = _run(
            "apt-get", "download", f"{package.name}:{package.architecture}={package.version}", directory=cache
        )
        if process.returncode or not path.is_file():
            raise MatchlightError(
                f"Cannot download {package.name} {package.version}. {process.stderr.strip()}\n"
                "Run `apt-get update`. If Debian has replaced this version, take it from Debian's snapshot archive"
                f" and save it as {path}."
            )
    return verify_checksum(path, package)


def unpack(archive: Path, directory: Path) -> None:
    process = _run("dpkg-deb", "--extract", str(archive), str(directory / archive.stem))
    if process.returncode:
        raise MatchlightError(f"Cannot unpack {archive}. {process.stderr.strip()}")


def check_installed(program: Package, cache: Path) -> None:
    """Raise `MatchlightError` unless this version of `program` is installed, and its package has the right checksum."""
    status = _run("dpkg-query", "--show", "--showformat=${db:Status-Status} ${Version}", program.name).stdout
    if status != f"installed {program.version}":
        raise MatchlightError(
            f"The perceptron needs {program.name} {program.version}. Install that version with apt-get."
        )
    fetch_package(program, cache)


def verify_checksum(path: Path, expected: Input) -> Path:
    """Return `path`. Raise `MatchlightError` if its SHA-256 is not that of `expected`."""
    with path.open("rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
    if checksum != expected.sha256:
        raise MatchlightError(
            f"{path} is not the manifest's {expected.name}: its SHA-256 is {checksum}, and should be {expected.sha256}."
        )
    return path


def _run(*command: str, directory: Path | None = None) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(command, cwd=directory, capture_output=True, text=True)
    except FileNotFoundError as error:
        raise MatchlightError(f"{command[0]} is missing. The weights are rebuilt on Debian 12.") from error
