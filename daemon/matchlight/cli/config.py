"""`matchlight config` and `cache`, which show and change the user's settings and cached data."""

import itertools
import sys

import click

from matchlight.api.setting_definitions import SERVICE_TITLES, SETTINGS
from matchlight.api.settings import find_setting, get_settings_path, load_settings, update_settings
from matchlight.core.errors import MatchlightError
from matchlight.core.home import get_cache_directory
from matchlight.formats.files import replace_control_characters
from matchlight.memory import storage
from matchlight.memory.cleanup import purge_deleted
from matchlight.providers import evidence
from matchlight.providers.budget import Budget
from matchlight.providers.services import SERVICES
from matchlight.text.languages import LanguagePair


@click.command("cache")
@click.argument("action", type=click.Choice(["show", "clear"]), default="show")
@click.option("--translations", is_flag=True, help="Also clear the answers of MT services, which may cost money again.")
def cache_command(action: str, translations: bool) -> None:
    """Show or clear the cache. Memories are learned again when they are next opened."""
    if action == "clear":
        storage.clear_cache(translations=translations)
    purge_deleted()
    memories, translation_bytes = (
        storage.list_cached_memories(),
        storage.sum_file_sizes(storage.list_translation_files()),
    )
    total_bytes, limit_bytes = (
        translation_bytes + sum(cached.size for cached in memories),
        load_settings().get_cache_limit_bytes(),
    )
    click.echo(f"{get_cache_directory()} holds {total_bytes / 1e6:,.1f} MB. The limit is {limit_bytes / 1e6:,.0f} MB.")
    for cached in memories:
        click.echo(f"{cached.size / 1e6:9,.1f} MB  {replace_control_characters(cached.description)}")
    if translation_bytes:
        click.echo(f"{translation_bytes / 1e6:9,.1f} MB  answers of MT services")
    if action == "clear" and (memories or (translations and translation_bytes)):
        click.echo("What is left is in use. Close the project in OmegaT, and clear again.")


@click.group("config", invoke_without_command=True)
@click.pass_context
def config_command(context: click.Context) -> None:
    """Show, set and test settings and bilingual sources. OmegaT's dialog changes the same settings."""
    if context.invoked_subcommand is None:
        context.invoke(show)


@config_command.command()
@click.argument("name", required=False)
def show(name: str | None) -> None:
    """List the settings, or print the value of one. Keys are never shown."""
    settings = load_settings()
    if settings.problem:
        click.echo(settings.problem, err=True)
    if name:
        click.echo(settings.get_display_value(name))
        return
    click.echo(f"Settings are stored in {get_settings_path()}")
    for group, members in itertools.groupby(SETTINGS.values(), lambda setting: setting.group):
        click.secho(f"\n{group}", bold=True)
        for setting in members:
            click.echo(f"  {setting.name} = {settings.get_display_value(setting.name)}")
            note = setting.help
            if setting.name.endswith(".budget"):
                source = setting.name.removesuffix(".budget")
                note += f" Sent so far: {Budget(SERVICES[source], settings.get_service_options(source)).get_usage():,}."
            click.secho(f"      {setting.label}. {note}", dim=True)


@config_command.command("set")
@click.argument("name")
@click.argument("value", required=False)
def set_value(name: str, value: str | None) -> None:
    """Change a setting. Leave VALUE out to be asked for it, which keeps a key out of the shell's history."""
    setting = find_setting(name)
    if value is None and not sys.stdin.isatty():
        value = sys.stdin.readline()
    elif value is None:
        value = click.prompt(setting.label, hide_input=setting.kind == "secret")
    update_settings({name: value})
    click.echo(f"{name} = {load_settings().get_display_value(name)}")
    if name.endswith((".enabled", ".fragments")) and load_settings().get(name) == "true":
        click.echo(setting.help)


@config_command.command()
@click.argument("name")
def reset(name: str) -> None:
    """Give a setting its default value again."""
    update_settings({name: find_setting(name).default})
    click.echo(f"{name} = {load_settings().get_display_value(name)}")


@config_command.command("test")
@click.argument("names", nargs=-1, type=click.Choice(list(SERVICE_TITLES)), metavar="[SOURCE]...")
@click.option("--source-lang", default="en", show_default=True)
@click.option("--target-lang", default="es", show_default=True)
def test_sources(names: tuple[str, ...], source_lang: str, target_lang: str) -> None:
    """Send one fixed word each way to the sources named, or else to those that are switched on."""
    service_names = names or load_settings().get_enabled_services()
    if not service_names:
        raise MatchlightError(f"No source is switched on. Name one to test: {', '.join(SERVICE_TITLES)}.")
    results = [
        evidence.test_source(name, LanguagePair(source_lang, target_lang), load_settings()) for name in service_names
    ]
    for is_working, message in results:
        click.echo(f"{'ok' if is_working else 'FAILED'}: {message}")
    if not all(is_working for is_working, _ in results):
        sys.exit(1)
