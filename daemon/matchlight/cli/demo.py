"""`matchlight demo`: opens a temporary copy of the example project in OmegaT, or shows it in the terminal."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path

import click

from matchlight.cli.installer import omegat, persistence, plugin
from matchlight.daemon import control

_PACKAGE_DIRECTORY = Path(__file__).parents[1]
# Disables the online version check and the windows that would cover the editor, and shortens the match template.
_PREFERENCES = b"""<?xml version="1.0" encoding="UTF-8" ?>
<omegat>
  <preference version="1.0">
    <automatically_check_version>false</automatically_check_version>
    <project_files_show_on_load>false</project_files_show_on_load>
    <tipoftheday_show_on_start>false</tipoftheday_show_on_start>
    <wf_noSourceText>true</wf_noSourceText>
    <ext_tmx_match_template>${id}. ${sourceText}
${targetText}
${adjustedScore}% ${fileShortPath}</ext_tmx_match_template>
    <screen_x>0</screen_x>
    <screen_y>0</screen_y>
    <screen_width>1200</screen_width>
    <screen_height>720</screen_height>
  </preference>
</omegat>
"""
# The feature that each of the example's first segments demonstrates.
SEGMENT_TITLES = (
    "A changed word",
    "A changed number",
    "Tags",
    "A gap",
    "A negation",
    "Machine output is never green",
    "A glossary term",
    "No close match: assembled from fragments",
)
DRAFT_SEGMENT_NUMBER, TYPING_EXAMPLE = 13, (15, "Keep the ch")
"""The segment that demonstrates a draft, and the segment and prefix that demonstrate typing. Numbers start at 1."""


def get_example_directory() -> Path:
    """Return the example project's directory: inside the package in a wheel, or at the root of a checkout."""
    packaged = _PACKAGE_DIRECTORY / "examples"
    return packaged if packaged.is_dir() else _PACKAGE_DIRECTORY.parents[1] / "examples"


@contextmanager
def _create_temporary_project() -> Iterator[Path]:
    """Yield a temporary copy of the example, with a temporary `MATCHLIGHT_HOME` in which no service is enabled."""
    previous_home = os.environ.get("MATCHLIGHT_HOME")
    with tempfile.TemporaryDirectory(prefix="matchlight-demo-", ignore_cleanup_errors=True) as directory:
        os.environ["MATCHLIGHT_HOME"] = str(Path(directory, "home"))
        try:
            yield shutil.copytree(get_example_directory(), Path(directory, "example"), copy_function=shutil.copyfile)
        finally:
            del os.environ["MATCHLIGHT_HOME"]
            if previous_home is not None:
                os.environ["MATCHLIGHT_HOME"] = previous_home


def _run_omegat(launcher: list[str], project: Path) -> bool:
    """Run OmegaT on `project` with a temporary configuration until it exits. Return whether its status was 0."""
    config_directory = project.with_name("omegat-config")
    plugin.add(config_directory)
    persistence.write_file(config_directory / omegat.PREFERENCES_FILE, _PREFERENCES)
    # Debian's launcher splits its arguments at spaces, which the temporary directory's path may contain.
    config_path, project_path = (
        path.name if sys.platform == "linux" else str(path) for path in (config_directory, project)
    )
    command = [*launcher, f"--config-dir={config_path}", "--no-team", project_path]
    try:
        control.start_daemon()
        with subprocess.Popen(
            command, cwd=project.parent, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process:
            try:
                return process.wait() == 0
            finally:
                process.terminate()
    finally:
        plugin.remove(config_directory)  # first, so that the plugin cannot restart the daemon
        control.stop_daemon()


@click.command("demo")
@click.option("--terminal", is_flag=True, help="Show the colours here, even if OmegaT is installed.")
def demo_command(terminal: bool) -> None:
    """Open a copy of the example project in OmegaT, or show its colours here if there is no OmegaT or no display.

    Your own settings, in OmegaT and in Matchlight, are neither used nor changed.
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as after Ctrl+C
    launcher = None if terminal else omegat.find_launcher()
    with _create_temporary_project() as project:
        if launcher and omegat.has_display():
            click.echo("Opening the example in OmegaT. Enter goes to the next segment. Close OmegaT to end the demo.")
            if _run_omegat(launcher, project):
                return
            click.echo("OmegaT ended with an error, so here are the colours in the terminal.")
        elif not terminal:
            click.echo(f"There is no {'display' if launcher else 'OmegaT'}, so here are the colours in the terminal.")
        _show_in_terminal(project)


def _show_in_terminal(directory: Path) -> None:
    """Print the advice for the example segments of the project in `directory`."""
    from matchlight.api.advisor import Advisor
    from matchlight.cli.output import print_advice, print_suggestion
    from matchlight.formats.memories import find_memory_files
    from matchlight.formats.project import read_project
    from matchlight.formats.tmx import TmxReader
    from matchlight.memory.memory import Memory

    project = read_project(directory)
    advisor = Advisor.from_project(directory)
    # OmegaT shows matches from tm/mt too, although Matchlight never learns from them.
    machine_memory = Memory.learn(
        [
            unit
            for path in find_memory_files([project.tm_directory / "mt"])
            for unit in TmxReader(path, project.languages)
        ]
    )
    sources = read_example_segments(directory)
    for number, (title, source) in enumerate(zip(SEGMENT_TITLES, sources, strict=False), 1):
        matches = [replace(match, machine=True) for match in machine_memory.search(source, threshold=0.7, limit=1)]
        click.secho(f"\n{number}. {title}", bold=True)
        advice = advisor.advise(source, matches or None)
        print_advice(source, replace(advice, matches=advice.matches[:1]))

    source = sources[DRAFT_SEGMENT_NUMBER - 1]
    draft = machine_memory.search(source, limit=1)[0].target
    click.secho(f"\n{DRAFT_SEGMENT_NUMBER}. Merged with a machine's draft: {draft}", bold=True)
    click.echo(source)
    print_suggestion(advisor.advise(source, drafts=[draft]).suggestion)
    number, typed = TYPING_EXAMPLE
    click.secho(f"\n{number}. After typing: {typed}", bold=True)
    click.echo(sources[number - 1])
    print_suggestion(advisor.advise(sources[number - 1], typed=typed).suggestion)
    unedited = advisor.memory.search(sources[0], limit=1)[0].target
    click.secho(f"\n1. Checked after its match was confirmed unedited: {unedited}", bold=True)
    for finding in advisor.check(sources[0], unedited):
        click.echo(finding.message)


def read_example_segments(directory: Path) -> list[str]:
    """Return the paragraphs of the example document, with their tags numbered as in OmegaT."""

    def add_tag_numbers(paragraph: str) -> str:
        numbers = count()
        return re.sub(
            r"<(\w)>(.*?)</\1>", lambda tag: f"<{tag[1]}{(n := next(numbers))}>{tag[2]}</{tag[1]}{n}>", paragraph
        )

    document = (directory / "source" / "folding-bike-manual.html").read_text(encoding="utf-8")
    return [add_tag_numbers(paragraph) for paragraph in re.findall(r"<p>(.*?)</p>", document)]
