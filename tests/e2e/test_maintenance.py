"""What the translator can do without a terminal, and what becomes of OmegaT's window layout."""

from tests.e2e.omegat import TIMEOUT_SECONDS, run_omegat
from tests.e2e.projects import create_bicycle_project

from matchlight.cli.installer.omegat import LAYOUT_FILE, get_project_layout_path, has_pane

PROJECT_LAYOUT = """<DockingDesktop version="2.0"><DockingPanel><Split orientation="1" location="0.6">
<Dockable><Key dockName="EDITOR"/></Dockable><Dockable><Key dockName="MATCHES"/></Dockable>
</Split></DockingPanel></DockingDesktop>"""


def wait_for_report(omegat, ending):
    return omegat.wait(lambda screen: any(ending in text for text in screen.dialog)).dialog[0]


def test_set_up_is_checked_from_the_menu(omegat):
    omegat.probe("menu", "Check Set-up…")
    assert "Daemon: It answers" in wait_for_report(omegat, "Engine: It colours a sample match.")


def test_cache_is_cleared_from_the_menu(omegat, tmp_path):
    other = create_bicycle_project(tmp_path / "año cerrado")
    omegat.run_matchlight("terms", "--project", str(other), "freno")
    assert "año cerrado" in omegat.run_matchlight("cache")
    omegat.probe("menu", "Clear Cache…")
    omegat.wait(lambda screen: omegat.locate_control("OK"))
    omegat.desktop.click(omegat.locate_control("OK"))
    assert "año cerrado" not in wait_for_report(omegat, " holds ") + omegat.run_matchlight("cache")


def test_projects_layout_keeps_the_pane_and_uninstalling_keeps_the_layout(tmp_path):
    project = create_bicycle_project(tmp_path / "job")
    get_project_layout_path(project).parent.mkdir(exist_ok=True)
    get_project_layout_path(project).write_text(PROJECT_LAYOUT)
    saved = tmp_path / "config" / LAYOUT_FILE
    with run_omegat(tmp_path, project) as omegat:
        omegat.wait(lambda screen: omegat.probe("panes") == ["EDITOR", "MATCHES", "MATCHLIGHT"])
        assert omegat.locate_control("Matchlight status").width > 100
        omegat.probe("close")
        omegat.wait(lambda screen: {"GLOSSARY", "MATCHLIGHT"} < set(omegat.probe("panes")))
        builtin_panes = [pane for pane in omegat.probe("panes") if pane != "MATCHLIGHT"]

        omegat.probe("save layout", saved)
        omegat.run_matchlight("uninstall")
        omegat.probe("load layout", saved)
        assert omegat.probe("panes") == builtin_panes

        # OmegaT is still open, and saves its layout again as it ends.
        omegat.probe("menu", "Show Pane")
        omegat.wait(lambda screen: "MATCHLIGHT" in omegat.probe("panes"))
        saved.unlink()
        omegat.desktop.press("ctrl+q")
        omegat.process.wait(TIMEOUT_SECONDS)
    assert "GLOSSARY" in saved.read_text()
    assert not has_pane(saved)
