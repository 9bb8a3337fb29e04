import pytest
from lxml import etree
from tests.formats.samples import write_file

from matchlight.cli.installer import omegat
from matchlight.cli.installer.lifecycle import uninstall

pytestmark = pytest.mark.windows

EDITOR, NOTES, PANE = (f'<Dockable><Key dockName="{name}"/></Dockable>' for name in ("EDITOR", "NOTES", "MATCHLIGHT"))


def build_element(tag, *members):
    return f"<{tag}>{''.join(members)}</{tag.split()[0]}>"


def build_desktop(docked, others=""):
    return build_element("VLDocking", build_element("DockingDesktop", build_element("DockingPanel", docked), others))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            build_desktop(build_element('Split location="0.3"', build_element("Split", EDITOR, PANE), NOTES)),
            build_desktop(build_element('Split location="0.3"', EDITOR, NOTES)),
        ),
        (
            build_desktop(
                build_element("TabbedDockable", PANE, EDITOR),
                build_element("TabGroups", build_element("TabGroup", PANE, EDITOR)),
            ),
            build_desktop(EDITOR, "<TabGroups/>"),
        ),
        (
            build_desktop(build_element("TabbedDockable", EDITOR, PANE, NOTES)),
            build_desktop(build_element("TabbedDockable", EDITOR, NOTES)),
        ),
        (
            build_desktop(EDITOR, build_element("Border", PANE, NOTES)),
            build_desktop(EDITOR, build_element("Border", NOTES)),
        ),
        (build_desktop(EDITOR, build_element("Floating", PANE)), build_desktop(EDITOR)),
        (
            build_desktop(build_element("Split", PANE, EDITOR) + PANE.replace("Dockable", "MaximizedDockable")),
            build_desktop(EDITOR),
        ),
    ],
    ids=["split", "two tabs", "three tabs", "minimised", "floating", "maximised"],
)
def test_uninstall_removes_only_matchlight_pane(matchlight, before, after):
    file = write_file(omegat.get_config_directory() / omegat.LAYOUT_FILE, before)
    matchlight("uninstall")
    assert etree.tostring(etree.fromstring(file.read_bytes()), encoding=str) == after


def test_damaged_layout_is_not_modified(matchlight):
    file = write_file(omegat.get_config_directory() / omegat.LAYOUT_FILE, build_desktop(PANE)[:-5])
    matchlight("uninstall")
    assert file.read_text() == build_desktop(PANE)[:-5]


def test_a_projects_layout_is_changed_only_with_consent(matchlight, user):
    recent = build_element("most_recent_projects_3", str(user / "job"))
    write_file(
        omegat.get_config_directory() / omegat.PREFERENCES_FILE,
        build_element("omegat", build_element("preference", recent)),
    )
    file = write_file(omegat.get_project_layout_path(user / "job"), build_desktop(build_element("Split", EDITOR, PANE)))
    assert "job still has Matchlight's pane" in matchlight("uninstall")
    assert omegat.has_pane(file)
    list(uninstall(confirm_change=lambda project: project == user / "job"))
    assert not omegat.has_pane(file)
