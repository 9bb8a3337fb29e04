import os
import subprocess
import sys

import pytest

from matchlight.cli.installer import search_path

pytestmark = pytest.mark.windows

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="needs the registry")
on_unix = pytest.mark.skipif(sys.platform == "win32", reason="needs a shell")


@pytest.fixture
def bin_directory(user):
    directory = user / "it's $my bin"
    directory.mkdir()
    return directory


@on_unix
def test_a_new_terminal_has_the_command_until_it_is_uninstalled(matchlight, user, bin_directory, monkeypatch):
    monkeypatch.setenv("SHELL", "/bin/bash")
    (user / "dotfiles").write_text("alias l=ls\n")
    (user / ".bashrc").symlink_to("dotfiles")
    for options in (["--add-to-path", bin_directory], ["--add-to-path", bin_directory], []):
        matchlight("install", "--no-autostart", *options)
    path = subprocess.check_output(["bash", "-c", '. ~/.bashrc; printf %s "$PATH"'], text=True)
    assert path == f"{os.environ['PATH']}:{bin_directory}"
    matchlight("uninstall")
    assert (user / ".bashrc").is_symlink()
    assert (user / "dotfiles").read_text() == "alias l=ls\n"


@on_unix
@pytest.mark.parametrize(
    ("shell", "file"), [("/bin/zsh", ".zshrc"), ("fish", ".config/fish/conf.d/matchlight.fish"), ("", ".profile")]
)
def test_a_file_made_for_a_shell_is_removed_again(user, bin_directory, monkeypatch, shell, file):
    monkeypatch.setenv("SHELL", shell)
    assert search_path.add(bin_directory)
    assert "my bin" in (user / file).read_text()
    monkeypatch.setenv("SHELL", "/bin/bash")
    search_path.remove(bin_directory)
    assert not (user / file).exists()


@on_unix
def test_directory_already_on_path_changes_nothing(user, bin_directory, monkeypatch):
    monkeypatch.setenv("PATH", f"/bin:{bin_directory}/")
    assert not search_path.add(bin_directory)
    assert list(user.iterdir()) == [bin_directory]


@on_unix
def test_a_file_that_cannot_be_changed_does_not_stop_the_installation(matchlight, user, bin_directory, monkeypatch):
    monkeypatch.setenv("SHELL", "/bin/bash")
    (user / ".bashrc").mkdir()
    assert "is not on the PATH" in matchlight("install", "--no-autostart", "--add-to-path", bin_directory)


@on_windows
@pytest.mark.parametrize("before", [None, r"%USERPROFILE%\bin;C:\tools;"])
def test_windows_path_gains_directory_once_and_is_restored(matchlight, bin_directory, before):
    if before:
        search_path.USER_PATH.write(before)
    for _ in range(2):
        matchlight("install", "--no-autostart", "--add-to-path", bin_directory)
    assert search_path.USER_PATH.read() == (f"{before};{bin_directory}" if before else str(bin_directory))
    matchlight("uninstall")
    assert search_path.USER_PATH.read() == before
