"""Renders Matchlight's HTML pages from the Jinja2 templates in `templates/`."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from matchlight.core.errors import MatchlightError

_ENVIRONMENT = Environment(
    loader=PackageLoader("matchlight.workflows"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


def render_page(template_name: str, **context: object) -> str:
    """Return the template `template_name` rendered with `context`. Every value is escaped."""
    return _ENVIRONMENT.get_template(template_name).render(context)


def validate_page_path(path: Path, overwrite: bool) -> None:
    """Raise `MatchlightError` unless an HTML page may be written to `path`. Call this before any slow work.

    The suffix check keeps a mistyped argument from overwriting a translation memory.
    """
    if path.suffix.lower() not in (".html", ".htm"):
        raise MatchlightError(f"The name of the file to write must end in .html, which {path.name} does not.")
    if not path.parent.is_dir():
        raise MatchlightError(f"There is no folder {path.parent} to write {path.name} in.")
    if path.exists() and not overwrite:
        raise MatchlightError(f"{path} exists. Choose another name.")
