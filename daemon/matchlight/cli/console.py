"""Makes the console behave alike on every platform: expands path arguments and configures the standard streams."""

import contextlib
import glob
import io
import os
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click


def expand_paths(patterns: Iterable[Path | str]) -> list[Path]:
    """Expand `~` and wildcards in `patterns`, as Windows' shells do not.

    A pattern that is the name of an existing file, or that matches nothing, is kept.
    """
    return [Path(name) for pattern in patterns for name in _expand_pattern(os.fspath(pattern))]


def _expand_pattern(pattern: str) -> list[str]:
    if os.path.lexists(pattern):
        return [pattern]
    pattern = os.path.expanduser(pattern)  # noqa: PTH111 (Path.expanduser raises for an unknown user)
    # Brackets are common in job names, and are not wildcards on Windows.
    return sorted(glob.glob(pattern.replace("[", "[[]"), recursive=True)) or [pattern]  # noqa: PTH207


def enable_path_expansion(command: click.Command) -> click.Command:
    """Make each path parameter of `command` expand its value before validation, and return `command`."""
    for parameter in command.params:
        parameter.type_cast_value = partial(_cast_expanded, parameter)  # type: ignore[method-assign]
    return command


def _cast_expanded(parameter: click.Parameter, ctx: click.Context, value: Any) -> Any:
    """Expand the paths in `value`, then cast it as `parameter` normally does. A single path must match one file."""

    def expand_single(parameter_type: click.ParamType, argument: Any) -> Any:
        if isinstance(parameter_type, click.Tuple) and isinstance(argument, tuple):
            return tuple(map(expand_single, parameter_type.types, argument))
        if not (isinstance(parameter_type, click.Path) and isinstance(argument, str)):
            return argument
        first, *others = _expand_pattern(argument)
        if others:
            raise click.BadParameter(f"{argument} matches {len(others) + 1} files. Name one of them.", ctx, parameter)
        return first

    if not (isinstance(value, list | tuple) and (parameter.multiple or parameter.nargs == -1)):
        value = expand_single(parameter.type, value)
    elif isinstance(parameter.type, click.Path):
        value = expand_paths(value)
    else:
        value = [expand_single(parameter.type, item) for item in value]
    return type(parameter).type_cast_value(parameter, ctx, value)


@contextlib.contextmanager
def configure_standard_streams() -> Iterator[None]:
    """Make the standard streams accept any text, whether they are terminals, files or closed.

    Files and pipes use UTF-8 on every platform. An `OSError` in the block ends the program with a one-line message.
    """
    _configure_stream("stdin", "r", "utf-8-sig", "surrogateescape")  # PowerShell may send a byte order mark
    for name in ("stdout", "stderr"):
        _configure_stream(name, "w", "utf-8", "backslashreplace")
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except OSError as error:
        cause = error.strerror or str(error)
        with contextlib.suppress(OSError):
            click.ClickException(f"{error.filename}: {cause}." if error.filename else f"{cause}.").show()
        # Otherwise Python would flush the remaining output at exit, and report the error again.
        for stream in (sys.stdout, sys.stderr):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        sys.exit(1)


def _configure_stream(name: str, mode: str, encoding: str, errors: str) -> None:
    if getattr(sys, name) is None:
        setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    stream = getattr(sys, name)
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(encoding=None if stream.isatty() else encoding, errors=errors)
