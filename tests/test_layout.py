"""The package layout: which packages exist, and which may import which."""

import ast
from pathlib import Path

import pytest

import matchlight

ROOT = Path(matchlight.__file__).parent
LOWER_PACKAGES = ["core", "advice", "text", "formats", "models", "memory", "providers", "qa", "engine"]
ORDER = [*LOWER_PACKAGES, "api", "__init__", "workflows", "jobs", "daemon", "cli", "__main__"]
"""A package may import only those before it. `__init__` is the public API."""

MODULES = {path.relative_to(ROOT): ast.parse(path.read_text(encoding="utf-8")) for path in ROOT.rglob("*.py")}


def get_package(path):
    return path.parts[0].removesuffix(".py")


def iter_imported_packages(path, tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names = [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            package = ["matchlight", *path.parts][: -node.level] if node.level else []
            module = node.module.split(".") if node.module else []
            names = [[*package, *module, alias.name] for alias in node.names]
        else:
            continue
        for top, *rest in names:
            if top == "matchlight":
                yield rest[0] if rest and rest[0] in ORDER else "__init__"


def test_every_package_is_in_the_import_order():
    assert {get_package(path) for path in MODULES} == set(ORDER)


def test_every_form_of_import_is_detected():
    code = "import matchlight.cli; from matchlight import core, Match; from ..jobs.output import Corpus; import os"
    assert list(iter_imported_packages(Path("text/tokens.py"), ast.parse(code))) == ["cli", "core", "__init__", "jobs"]


@pytest.mark.slow
def test_imports_follow_the_package_order():
    violations = [
        f"{path} imports {package}"
        for path, tree in MODULES.items()
        for package in iter_imported_packages(path, tree)
        if ORDER.index(package) > ORDER.index(get_package(path))
    ]
    assert not violations


@pytest.mark.slow
def test_the_engine_receives_its_settings_as_arguments():
    readers = {
        get_package(path)
        for path, tree in MODULES.items()
        for node in ast.walk(tree)
        if "load_settings" in (getattr(node, field, None) for field in ("id", "attr", "name"))
    }
    assert "cli" in readers
    assert not readers & {*LOWER_PACKAGES, "workflows"}
