"""Builds the OmegaT plugin into the package, so that a wheel holds the jar and its users need no JDK."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PACKAGED_JAR = "daemon/matchlight/cli/installer/matchlight.jar"


class PluginBuildHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        maven = shutil.which("mvn")
        if maven is None:
            raise RuntimeError(
                "Building Matchlight from source needs Maven (mvn) and JDK 11 or newer. A built wheel needs neither."
            )
        plugin = Path(self.root, "omegat-plugin")
        options = [f"-Drevision={self.metadata.version}", "-Dmaven.test.skip", "-Dmaven.compiler.failOnWarning=false"]
        subprocess.run([maven, "--batch-mode", "--quiet", *options, "package"], cwd=plugin, check=True)
        shutil.copyfile(plugin / "target" / "matchlight.jar", Path(self.root, PACKAGED_JAR))
        build_data["artifacts"].append(f"/{PACKAGED_JAR}")
