"""`matchlight install`, `doctor` and `uninstall`. The `installer` package does the work."""

import sys
from pathlib import Path

import click

from matchlight.cli.installer.checks import run_diagnostics
from matchlight.cli.installer.lifecycle import install, uninstall
from matchlight.core.errors import MatchlightError

_omegat_config_option = click.option(
    "--omegat-config",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="OmegaT's configuration folder, if it is not the usual one.",
)


@click.command("install")
@_omegat_config_option
@click.option("--no-autostart", is_flag=True, help="Start the daemon only when OmegaT opens, not now or at login.")
@click.option(
    "--add-to-path",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Put this folder, which has the matchlight command, on your PATH.",
)
def install_command(omegat_config: Path | None, no_autostart: bool, add_to_path: Path | None) -> None:
    """Add the plugin to OmegaT, and start the daemon now and at every login. Run it again after an upgrade."""
    for step in install(
        omegat_config, autostart=not no_autostart, command_directory=add_to_path and add_to_path.absolute()
    ):
        click.echo(step)
    click.echo("Matchlight is installed. Start OmegaT, or restart it if it is open.")


@click.command("doctor")
@_omegat_config_option
@click.option("--project", type=click.Path(path_type=Path), metavar="FOLDER", help="Also check this project's files.")
def doctor_command(omegat_config: Path | None, project: Path | None) -> None:
    """Check the set-up and name the fix for each problem. The exit status is 1 if there is any."""
    problem_count = 0
    for subject, state, fix in run_diagnostics(omegat_config, project):
        label = click.style("PROBLEM", fg="red", bold=True) if fix else click.style("ok     ", fg="green")
        click.echo(f"{label} {subject}: {state}")
        if fix:
            click.echo(f"        Fix: {fix}")
            problem_count += 1
    if problem_count:
        raise MatchlightError("There is 1 problem." if problem_count == 1 else f"There are {problem_count} problems.")


@click.command("uninstall")
@_omegat_config_option
@click.option("--purge", is_flag=True, help="Also remove the settings, with any keys, and the cache.")
def uninstall_command(omegat_config: Path | None, purge: bool) -> None:
    """Stop the daemon and remove all that `install` added. No project is changed unasked."""
    for step in uninstall(omegat_config, purge=purge, confirm_change=_confirm_layout_change):
        click.echo(step)
    click.echo("Matchlight is no longer in OmegaT.")


def _confirm_layout_change(project: Path) -> bool:
    """Ask whether to edit the window layout of `project`. Returns False if there is no terminal."""
    question = f"{project} has a window layout of its own. Take Matchlight's pane out, so that OmegaT keeps the rest?"
    try:
        return sys.stdin.isatty() and click.confirm(question, default=True)
    except click.Abort:  # on Windows, isatty() is true for NUL
        return False
