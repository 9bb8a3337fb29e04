"""`matchlight daemon`: controls the background process that serves OmegaT."""

import click

from matchlight.core.version import __version__
from matchlight.daemon import control


@click.group("daemon")
def daemon_command() -> None:
    """Run, start or stop the service that OmegaT talks to."""


@daemon_command.command()
def run() -> None:
    """Run the daemon in the foreground, until Ctrl+C."""
    from matchlight.daemon import process

    if not process.run_daemon():
        # Exit with status 0, or a login manager would restart it repeatedly.
        click.echo("The daemon is already running.")


@daemon_command.command()
def start() -> None:
    """Start the daemon in the background, unless it is running."""
    click.echo(_describe_daemon(control.start_daemon()))


@daemon_command.command()
def stop() -> None:
    """Stop the daemon. An open OmegaT starts it again."""
    click.echo("The daemon has stopped." if control.stop_daemon() else "The daemon was not running.")


@daemon_command.command()
def status() -> None:
    """Say whether the daemon answers. The exit status is 1 if it does not, or is another version."""
    daemon = control.get_status()
    if daemon is None:
        raise click.ClickException("The daemon is not running. Start it with `matchlight daemon start`.")
    if daemon.version != __version__:
        raise click.ClickException(
            f"The daemon is version {daemon.version}, but this is Matchlight {__version__}. "
            "Run `matchlight install`, then restart OmegaT."
        )
    click.echo(_describe_daemon(daemon))


def _describe_daemon(daemon: control.DaemonInfo) -> str:
    return f"The daemon is running (version {daemon.version}, process {daemon.pid})."
