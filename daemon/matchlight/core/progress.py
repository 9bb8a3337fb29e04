"""Progress reporting for long-running operations."""

from collections.abc import Callable

ProgressCallback = Callable[[str, float], None]
"""Called with the name of the current stage and its completed fraction, from 0 to 1."""


def ignore_progress(stage: str, fraction: float) -> None:
    """Do nothing. This is the default `ProgressCallback`."""
