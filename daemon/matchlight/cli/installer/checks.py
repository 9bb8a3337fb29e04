"""The diagnostics of `matchlight doctor`: OmegaT, the plugin, the daemon, the engine and the bilingual sources."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from matchlight.advice import Match
from matchlight.api.settings import load_settings
from matchlight.cli.installer import omegat, plugin
from matchlight.cli.installer.autostart import build_login_entry
from matchlight.cli.installer.record import InstallationRecord, load_record
from matchlight.core.errors import MatchlightError
from matchlight.core.version import __version__
from matchlight.daemon import control
from matchlight.daemon.logs import get_log_path
from matchlight.formats.project import PROJECT_FILE, Project, read_project
from matchlight.formats.summary import summarise_project
from matchlight.providers.evidence import test_source

_REINSTALL_FIX = "Run `matchlight install`, then restart OmegaT."


class Diagnostic(NamedTuple):
    """The result of one check."""

    subject: str
    state: str
    fix: str | None = None
    """What the user should do, or None if the check passed."""


FLATPAK_DIAGNOSTIC = Diagnostic(
    "OmegaT",
    "Matchlight cannot work in Flatpak's OmegaT, whose sandbox hides the daemon's program and address from the plugin.",
    "Install OmegaT from omegat.org or from your system's packages, then run `matchlight install`.",
)


def run_diagnostics(
    config_directory: Path | None = None, project_directory: Path | None = None
) -> Iterator[Diagnostic]:
    """Yield the result of each check. With `project_directory`, the project's files are checked too.

    The sources are tested in the languages of that project, or else of OmegaT's most recent one.
    """
    record = load_record() or InstallationRecord([], autostart=False, created=[])
    config_directories = (
        [config_directory.resolve()] if config_directory else record.configs or [omegat.get_config_directory()]
    )
    project = read_project(project_directory) if project_directory else None
    for directory in config_directories:
        yield _check_omegat(directory)
        yield _check_plugin(directory)
    yield _check_login_entry(record.autostart)
    yield _check_daemon(record.autostart)
    yield from _check_settings_and_sources(project or _read_latest_project(config_directories[0]))
    if project:
        yield from _check_project_files(project)


def _check_omegat(config_directory: Path) -> Diagnostic:
    if omegat.is_flatpak_only(config_directory):
        return FLATPAK_DIAGNOSTIC
    if omegat.has_run_with(config_directory):
        return Diagnostic("OmegaT", f"Its configuration is in {config_directory}.")
    if config_directory == omegat.get_config_directory().resolve() and omegat.find_launcher():
        return Diagnostic("OmegaT", "It is installed, and has not been run yet.")
    return Diagnostic(
        "OmegaT",
        f"It has never run with the configuration folder {config_directory}.",
        "Install OmegaT and start it once. If Options > Access Configuration Folder opens another folder, "
        "run `matchlight install --omegat-config FOLDER`.",
    )


def _check_plugin(config_directory: Path) -> Diagnostic:
    try:
        problem = plugin.find_problem(config_directory)
    except MatchlightError as error:
        return Diagnostic("Plugin", "It is missing from this program.", str(error))
    if problem:
        option = (
            ""
            if config_directory == omegat.get_config_directory().resolve()
            else f' --omegat-config "{config_directory}"'
        )
        return Diagnostic("Plugin", problem, f"Run `matchlight install{option}`, then restart OmegaT.")
    return Diagnostic("Plugin", f"Version {__version__} is in {config_directory / 'plugins'}.")


def _check_login_entry(is_expected: bool) -> Diagnostic:
    entry = build_login_entry()
    if entry.is_current():
        return Diagnostic("Login", "The daemon starts at login.")
    if is_expected:
        return Diagnostic("Login", f"{entry} is missing or has been changed.", "Run `matchlight install`.")
    return Diagnostic("Login", "The daemon does not start at login. The plugin starts it when OmegaT opens.")


def _check_daemon(is_expected: bool) -> Diagnostic:
    daemon = control.get_status()
    if daemon is None and (is_expected or control.get_endpoint_path().exists()):
        return Diagnostic(
            "Daemon", "It does not answer.", f"Run `matchlight daemon start`. Its log is {get_log_path()}."
        )
    if daemon is None:
        return Diagnostic("Daemon", "It is not running now.")
    if daemon.version != __version__:
        return Diagnostic(
            "Daemon", f"It is version {daemon.version}, but this is Matchlight {__version__}.", _REINSTALL_FIX
        )
    return Diagnostic("Daemon", f"It answers (process {daemon.pid}).")


def _check_settings_and_sources(project: Project | None) -> Iterator[Diagnostic]:
    settings = load_settings()
    if settings.problem:
        yield Diagnostic("Settings", settings.problem, "Set them again with `matchlight config`, or in OmegaT.")
    yield _check_engine(settings.get_model_path())
    if not settings.get_enabled_services():
        yield Diagnostic("Sources", "No machine translation is switched on, so no text leaves this computer.")
    for name in settings.get_enabled_services():
        if project is None:
            yield Diagnostic("Sources", f"{name} is on. Add --project FOLDER to test it in that project's languages.")
            continue
        is_working, message = test_source(name, project.languages, settings)
        yield Diagnostic(
            "Sources", message, None if is_working else f"Correct {name}, or switch it off, with `matchlight config`."
        )


def _check_engine(model: Path | None) -> Diagnostic:
    """Run the engine on a sample match. The daemon's status does not cover it, since it is loaded only for a
    project.
    """
    try:
        from matchlight.api.advisor import Advisor
        from matchlight.memory.memory import Memory
        from matchlight.models.loading import load_hint_model

        Advisor(Memory(), model=load_hint_model(path=model)).advise("page 2", [Match("page 1", "página 1")])
    except (MatchlightError, ImportError) as error:
        is_model_error = model and isinstance(error, MatchlightError)
        fix = "Change hints.model with `matchlight config`." if is_model_error else "Run Matchlight's installer again."
        return Diagnostic("Engine", str(error), fix)
    return Diagnostic("Engine", "It colours a sample match.")


def _read_latest_project(config_directory: Path) -> Project | None:
    directories = omegat.read_recent_projects(config_directory)
    try:
        return read_project(directories[0] / PROJECT_FILE) if directories else None
    except MatchlightError:
        return None


def _check_project_files(project: Project) -> Iterator[Diagnostic]:
    fix = "Export the file again, or take it out of the project."
    for summary in summarise_project(project):
        path = Path(summary.file)
        if summary.problem or summary.recovered:
            yield Diagnostic("File", summary.problem or " ".join([f"{path.name} is damaged.", *summary.recovered]), fix)
        else:
            yield Diagnostic("File", f"{path.name} has {summary.units:,} entries.")
