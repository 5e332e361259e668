"""Laying out a workspace, reading it, and deciding on proposals."""

import subprocess
import sys
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.repo import CHECKOUT
from support.wired import tree
from support.workspaces import CLEAN, lay_out, text

from akashic_aurora.workspace import proposals
from akashic_aurora.workspace.file_tree import FileTree


@pytest.fixture
def home(repo):
    return lay_out(repo)


def test_the_templates_and_the_example_meet_the_layout_contract(home):
    assert "allotment/harvest/log.csv" in home.ok("workspace", "init", "--example")["created"]
    assert home.ok("workspace", "lint") == CLEAN
    app = {path.name for path in (home.root / "garden/watering").iterdir()}
    assert app == {"AGENT.md", "state.md", "run-update.md", "sources", "reports"}
    status = home.ok("workspace", "status")
    assert status["projects"] == ["allotment", "garden", "taxes"]
    assert status["apps"] == ["allotment/harvest", "garden/compost", "garden/watering"]


def test_the_wheel_has_the_templates_and_the_example(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path / "dist"]
    subprocess.run(build, cwd=CHECKOUT, check=True, capture_output=True)
    [wheel] = (tmp_path / "dist").iterdir()
    source = CHECKOUT / "core"
    pages = {
        path.relative_to(source).as_posix()
        for folder in ("templates", "example")
        for path in (source / "akashic_aurora/workspace" / folder).rglob("*.*")
    }
    assert len(pages) > 20
    assert pages <= set(zipfile.ZipFile(wheel).namelist())


def test_scaffolding_restores_what_is_missing_and_overwrites_nothing(home, tmp_path):
    home.write("AGENT.md", "mine")
    home.write("garden/spec.md", "mine too")
    (home.root / "garden/journal.md").unlink()
    (home.root / "garden/journal.md").symlink_to(tmp_path / "elsewhere")
    before = tree(home.root)
    (home.root / "garden/plan.md").unlink()
    assert home.ok("workspace", "init")["created"] == []
    assert home.ok("workspace", "add-project", "garden")["created"] == ["garden/plan.md"]
    assert tree(home.root) == before
    assert not (tmp_path / "elsewhere").exists()


@pytest.mark.parametrize(
    "name",
    ["", "..", "../out", "/abs", "a/b", ".git", "me", "NUL", "a b", "x" * 65, "a\n", "vendor"],
)
def test_a_bad_name_is_refused(home, name):
    before = tree(home.root.parent)
    for run in (
        home.run("workspace", "add-project", name),
        home.run("workspace", "add-app", f"garden/{name}"),
    ):
        assert (run.status, run.err.count("\n")) == (2, 1)
    assert tree(home.root.parent) == before


def test_scaffolding_says_what_is_in_its_way(repo, tmp_path):
    assert "workspace init" in repo.run("workspace", "add-project", "garden").err
    repo.ok("workspace", "init")
    assert "add-project garden" in repo.run("workspace", "add-app", "garden/watering").err
    repo.write("garden", "a file")
    assert "is not a folder" in repo.run("workspace", "add-project", "garden").err
    (repo.root / "out").symlink_to(tmp_path / "home")
    assert "links out" in repo.run("workspace", "add-project", "out").err
    assert not [*(tmp_path / "home").iterdir()]


def test_orient_prints_the_chain_with_overlays_and_no_sibling(home):
    home.write("garden/AGENT-user.md", "---\nread-only: [deeds/]\n---\nMine wins.")
    chain = home.ok("workspace", "orient", "garden/watering/sources")
    assert [each["path"] for each in chain["files"]] == [
        "AGENT.md",
        "garden/AGENT.md",
        "garden/AGENT-user.md",
        "garden/watering/AGENT.md",
        "garden/watering/sources/README.md",
    ]
    assert [each["glob"] for each in chain["rules"]] == ["deeds/", "journal.md", "sources/"]
    assert home.run("workspace", "orient", "..").status == 2
    assert home.run("workspace", "orient", "nowhere").status == 1


def test_a_proposal_changes_nothing_until_a_person_confirms_it(home):
    home.write("garden/reports/outlook.md", "Fine.")
    before = text(home, "garden/spec.md")
    agent = home.session()
    goal = agent.ok("workspace", "propose", "garden/spec.md", "Grow leeks.")["id"]
    assert agent.ok("workspace", "propose", "garden/spec.md", "Grow leeks.")["id"] == goal
    for decision in ([goal], [goal, "--decline"], ["--all"]):
        assert "only a person" in agent.run("workspace", "confirm", *decision).err
    assert text(home, "garden/spec.md") == before
    assert "+ Grow leeks." in home.run("workspace", "status").out

    assert home.ok("workspace", "confirm", goal)["stale"] == ["garden/reports/outlook.md"]
    assert text(home, "garden/spec.md") == before.replace("Not set yet.", "Grow leeks.")
    assert home.ok("workspace", "status")["proposals"] == []
    assert home.run("workspace", "confirm", goal).status == 1


def test_facts_are_added_in_order_and_a_declined_one_is_not(home):
    home.write("me/profile.md", "# Zoë\r\n\r\n- Left-handed".encode("utf-16"))
    ids = [home.ok("workspace", "propose", "me/profile.md", fact)["id"] for fact in "ABC"]
    home.ok("workspace", "confirm", ids[1], "--decline")
    home.ok("workspace", "confirm", "--all")
    saved = (home.root / "me/profile.md").read_bytes().decode("utf-16")
    assert saved == "# Zoë\r\n\r\n- Left-handed\r\n- A\r\n- C\r\n"


def test_a_proposal_never_overwrites_what_the_owner_wrote_since(home):
    home.ok("workspace", "propose", "garden/spec.md", "Grow leeks.")
    mine = text(home, "garden/spec.md").replace("Not set yet.", "Grow roses.")
    home.write("garden/spec.md", mine)
    run = home.run("workspace", "confirm", "--all")
    assert (run.status, text(home, "garden/spec.md")) == (1, mine)
    assert "has changed since" in run.err
    assert len(home.ok("workspace", "status")["proposals"]) == 1


def test_a_proposal_is_masked_and_can_be_forgotten(home):
    token = "ghp_" + "a1B2" * 9
    home.ok("workspace", "propose", "me/profile.md", f"Has a heart condition, and {token}")
    assert token.encode() not in home.stored_bytes()
    home.ok("forget", "--text", "heart condition")
    assert b"heart condition" not in home.stored_bytes()
    home.ok("forget", home.ok("workspace", "status")["proposals"][0]["id"])
    assert home.ok("workspace", "status")["proposals"] == []


def test_only_a_goal_or_the_profile_takes_proposals(home):
    assert home.run("workspace", "propose", "garden/plan.md", "Dig.").status == 2
    assert home.run("workspace", "propose", "me/profile.md", " ").status == 2
    assert home.run("workspace", "confirm").status == 2


LINES = st.lists(st.sampled_from(["a\n", "b\n", "\n", "ab\n"]), max_size=7).map("".join)


@given(before=LINES, after=LINES)
def test_a_confirmed_proposal_gives_exactly_the_proposed_text(tmp_path_factory, before, after):
    folder = tmp_path_factory.mktemp("proposal").resolve()
    (folder / "page.md").write_text(before)
    change = proposals.difference(before, after)
    proposals.apply(FileTree(str(folder)), proposals.Proposal("p", "page.md", *change, "agent", 0))
    assert (folder / "page.md").read_text() == after
