"""Installation, upgrade and uninstallation. Each function yields a sentence for every step that it completes."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from matchlight.api.permissions import get_permissions_path
from matchlight.api.settings import get_settings_path
from matchlight.cli.installer import omegat, persistence, plugin, search_path
from matchlight.cli.installer.autostart import LoginFile, build_login_entry
from matchlight.cli.installer.checks import FLATPAK_DIAGNOSTIC
from matchlight.cli.installer.record import InstallationRecord, get_record_path, load_record, save_record
from matchlight.core import home
from matchlight.core.errors import MatchlightError
from matchlight.daemon import control
from matchlight.daemon.logs import get_log_path
from matchlight.memory import storage
from matchlight.memory.cleanup import remove_abandoned_caches


def install(
    config_directory: Path | None = None, *, autostart: bool = True, command_directory: Path | None = None
) -> Iterator[str]:
    """Add the plugin to `config_directory` or OmegaT's default one, and upgrade it wherever it was added before.

    `command_directory` contains the `matchlight` command, and is added to the PATH.
    """
    previous = load_record() or InstallationRecord([], autostart=False, created=[])
    config_directories = [directory for directory in previous.configs if directory.is_dir()]
    if config_directory or not config_directories:
        config_directories = list(
            dict.fromkeys([*config_directories, (config_directory or omegat.get_config_directory()).resolve()])
        )
    entry = build_login_entry()
    required_directories = [directory / "plugins" for directory in config_directories] + [
        home.get_settings_directory(),
        home.get_state_directory(),
        home.get_log_directory(),
    ]
    if autostart and isinstance(entry, LoginFile):
        required_directories.append(entry.path.parent)
    created = sorted({*previous.created, *_find_missing_directories(required_directories)}, reverse=True)

    for directory in config_directories:
        plugin.add(directory)
        yield f"The plugin is in {directory / 'plugins'}."
        if omegat.is_flatpak_only(directory):
            yield f"{FLATPAK_DIAGNOSTIC.state} {FLATPAK_DIAGNOSTIC.fix}"
    added_to_path = previous.on_path
    try:
        if command_directory and search_path.add(command_directory):
            added_to_path = command_directory
            yield "The command `matchlight` will work in terminals that you open from now on."
    except MatchlightError as error:
        yield f"{error} So the command `matchlight` is not on the PATH. It is in {command_directory}."
    save_record(InstallationRecord(config_directories, autostart, created, added_to_path))
    if autostart:
        entry.add()
        yield f"The daemon will start at login ({entry})."
    elif previous.autostart and entry.remove():
        yield "The daemon will no longer start at login."
    # Always restart: a daemon with the same version number may still be running older code.
    if control.stop_daemon() or autostart:
        control.start_daemon()
        yield "The daemon is running."


def _find_missing_directories(directories: Iterable[Path]) -> Iterator[Path]:
    for directory in map(Path.absolute, directories):
        yield from (path for path in (directory, *directory.parents) if not path.exists())


def uninstall(
    config_directory: Path | None = None, *, purge: bool = False, confirm_change: Callable[[Path], bool]
) -> Iterator[str]:
    """Remove what `install` added, and the daemon's logs. `purge` also removes the settings and the cache.

    `confirm_change` is called for each recent project whose own window layout has the pane.
    """
    record = load_record() or InstallationRecord([omegat.get_config_directory()], autostart=True, created=[])
    # Remove the plugin first, or a running OmegaT would restart the daemon.
    for directory in [*record.configs, *([config_directory] if config_directory else [])]:
        if plugin.remove(directory):
            yield f"Removed the plugin from {directory / 'plugins'}."
        yield from _remove_from_layouts(directory, confirm_change)
    if record.on_path:
        yield from _remove_from_search_path(record.on_path)
    if record.autostart and build_login_entry().remove():
        yield "The daemon will no longer start at login."
    if control.stop_daemon():
        yield "The daemon has stopped."
    state_paths = [
        *map(control.get_endpoint_path().with_suffix, (".json", ".old")),
        home.get_state_directory() / "daemon.lock",
    ]
    for path in [*state_paths, *home.get_log_directory().glob(f"{get_log_path().name}*"), get_record_path()]:
        persistence.remove_file(path)

    project_state_directories = (
        home.get_dismissals_directory(),
        home.get_trust_directory(),
        home.get_unrevised_directory(),
    )
    directories = home.get_cache_directory(), *project_state_directories
    user_data_paths = [
        path for path in (get_settings_path(), *directories) if any(map(Path.is_file, [path, *path.rglob("*")]))
    ]
    if purge:
        usage_paths = home.get_state_directory().glob("characters-sent.sqlite*")
        for path in [
            get_settings_path(),
            get_settings_path().with_suffix(".damaged"),
            get_permissions_path(),
            *usage_paths,
        ]:
            persistence.remove_file(path)
        for directory in project_state_directories:
            shutil.rmtree(directory, ignore_errors=True)
        persistence.remove_empty_directories(home.get_log_directory())
        storage.clear_cache(translations=True)
        remove_abandoned_caches()
    elif user_data_paths:
        yield f"Kept {' and '.join(map(str, user_data_paths))}, which you may delete. The option --purge does that."
    persistence.remove_empty_directories(*record.created)


def _remove_from_layouts(config_directory: Path, confirm_change: Callable[[Path], bool]) -> Iterator[str]:
    files = [config_directory / omegat.LAYOUT_FILE]
    for project in omegat.read_recent_projects(config_directory):
        if not omegat.has_pane(omegat.get_project_layout_path(project)):
            continue
        if confirm_change(project):
            files.append(omegat.get_project_layout_path(project))
        else:
            yield f"The window layout of {project} still has Matchlight's pane, so OmegaT will reset it."
    for file in files:
        try:
            if omegat.remove_pane(file):
                yield f"Took the pane out of the window layout {file}."
        except MatchlightError as error:
            yield f"{error} OmegaT will reset that window layout."


def _remove_from_search_path(directory: Path) -> Iterator[str]:
    try:
        search_path.remove(directory)
        yield f"Took {directory} off the PATH."
    except MatchlightError as error:
        yield f"{error} {directory} stays on the PATH."
