"""What the lint finds, in files as people really save them."""

import json

import pytest
from support.workspaces import CLEAN, lay_out, text

from akashic_aurora.workspace.front_matter import FrontMatter

APP = "garden/watering/AGENT.md"


@pytest.fixture
def home(repo):
    return lay_out(repo)


def findings(repo):
    run = repo.run("workspace", "lint", "--json")
    result = json.loads(run.out)
    assert run.status == bool(result["errors"])
    assert all(each["remedy"] for each in result["findings"])
    return result["findings"]


def found(repo):
    return {(each["rule"], each["path"]) for each in findings(repo)}


@pytest.mark.parametrize("name", ["AGENT.md", "garden/AGENT.md", APP])
def test_a_missing_orient_file_is_an_error(home, name):
    (home.root / name).unlink()
    assert ("missing-orient", name) in found(home)
    assert home.run("workspace", "lint").status == 1


@pytest.mark.parametrize("saved", ["agent.md", "AGENT.md.txt"])
def test_an_orient_file_under_a_near_name_is_to_be_renamed(home, saved):
    (home.root / APP).rename(home.root / "garden/watering" / saved)
    assert [each["remedy"] for each in findings(home)] == [f"rename {saved} to AGENT.md"]


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("spec.md", "misplaced"),
        ("garden/watering/plan.md", "misplaced"),
        ("garden/state.md", "misplaced"),
        ("garden/profile.md", "misplaced"),
        ("garden/notes-user.md", "misplaced"),
        ("garden/watering/inner/AGENT.md", "misplaced"),
        ("garden/sources/run-import.md", "procedure-in-reference"),
        ("garden/watering/reports/old/run-weekly.md", "procedure-in-reference"),
    ],
)
def test_a_file_in_the_wrong_place(home, name, rule):
    home.write(name, "Text.")
    assert found(home) == {(rule, name)}


def test_a_reference_folder_needs_its_contract(home):
    home.write("garden/reference/zones.md", "Zone 8, says [the map](gone.md).")
    assert found(home) == {("missing-contract", "garden/reference/README.md")}


def test_the_rest_of_the_repository_is_left_alone(home):
    for name in ("README.md", "docs/plan.md", "src/state.md", "node_modules/x/AGENTS.md"):
        home.write(name, "[broken](gone.md)")
    assert home.ok("workspace", "lint") == CLEAN


def test_a_code_repository_has_only_its_orient_files_checked(repo):
    assert ("missing-orient", "AGENT.md") in found(repo)
    repo.write("web/AGENTS.md", "See [the guide](guide.md).")
    assert found(repo) == {("broken-route", "web/AGENTS.md")}


@pytest.mark.parametrize(
    "route",
    [
        "[a](stat.md)",
        "[a](<stat.md> 'Title')",
        "[a](.\\stat.md#top)",
        "[a][b]\n\n[b]: stat.md",
        "![a](stat.md)",
        '<a href="stat.md">a</a>',
        "[[stat|a]]",
        "`stat.md`",
        "[a](stat .md)",
    ],
)
def test_a_broken_route_in_any_notation(home, route):
    home.write(APP, f"---\ntitle: x\n---\n# Watering\n\nFirst\nthen {route}\n")
    [finding] = findings(home)
    assert (finding["rule"], finding["line"]) == ("broken-route", 7)


def test_what_only_looks_like_a_broken_route(home):
    home.write("garden/watering/my notes.md", "Notes.")
    routes = "[a](my%20notes.md) [a](my notes.md) [[my notes]] [a](/me/todo.md) [a](#top) [a](../)"
    others = "[a](https://example.org/x.md) [a](mailto:a@example.org) `[a](x.md)` `state-user.md`"
    home.write(APP, f"{routes}\n{others}\n\n```\n[a](x.md)\n```\n<!-- [a](x.md) -->\n")
    assert home.ok("workspace", "lint") == CLEAN


def test_a_composition_reaches_an_app_through_its_orient_file(home):
    home.write("garden/run-week.md", "Use [one](watering/AGENT.md) and [two](compost/).")
    home.write("garden/reports/week.md", "---\ndepends-on: [watering/AGENT.md]\n---\n")
    assert home.ok("workspace", "lint") == CLEAN
    home.write("garden/run-week.md", "Use [one](watering/state.md).")
    home.write("garden/reports/week.md", "---\ndepends-on: [watering/state.md]\n---\n")
    assert found(home) == {
        ("bypassed-orient", "garden/run-week.md"),
        ("bypassed-orient", "garden/reports/week.md"),
    }


def test_an_instruction_is_a_duplicate_down_the_chain_but_not_among_siblings(home):
    said = "Always ask the owner before you spend any money."
    home.write("taxes/AGENT.md", said)
    home.write(APP, "* Always ask the **owner** before\n  you spend any money")
    assert found(home) == set()
    home.write("garden/AGENT.md", said)
    [finding] = findings(home)
    assert (finding["rule"], finding["path"]) == ("duplicate", APP)
    assert "garden/AGENT.md, line 1" in finding["message"]


def test_long_pages_and_missing_sections_are_warnings(home):
    home.write(APP, "A line.\n" * 80 + "\n" * 9)
    assert found(home) == set()
    home.write(APP, "A line.\n" * 81)
    home.write("garden/spec.md", text(home, "garden/spec.md") + "word " * 700)
    home.write("taxes/plan.md", "Roadmap\n=======\n")
    assert found(home) == {
        ("oversized", APP),
        ("oversized", "garden/spec.md"),
        ("missing-section", "taxes/plan.md"),
    }
    assert home.run("workspace", "lint").status == 0


SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "trailing spaces": lambda text: text.replace("\n", " \n").encode(),
    "blank first line": lambda text: f"\n{text}".encode(),
    "no last newline": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_pages_read_alike_however_they_were_saved(home, save):
    home.write(APP, text(home, APP) + "\nSee [the café](café.md).\n")
    expected = found(home), home.ok("workspace", "orient", APP)["rules"]
    assert expected[0] == {("broken-route", APP)}
    for path in home.root.rglob("*.md"):
        path.write_bytes(save(path.read_text()))
    assert (found(home), home.ok("workspace", "orient", APP)["rules"]) == expected


def test_a_legacy_encoding_is_named_and_its_rules_still_hold(home):
    home.write(APP, "---\r\nread-only: a.md\r\n---\r\nCafé\r\n".encode("cp1252"))
    assert found(home) == {("unreadable", APP)}
    assert home.ok("workspace", "orient", APP)["rules"][-1]["glob"] == "a.md"


@pytest.mark.parametrize(
    "front",
    [
        "read-only: [a b.md, c/]",
        "read-only: [ \"a b.md\" , 'c/', ]  # why",
        "read-only: [\n  a b.md,  # why\n  c/\n]",
        "read-only:\n- a b.md\n\n# why\n- c/",
        "title: 'x: y'\nRead_Only:\n    - \"a b.md\"\n    - c/ # why\ntags:\n  - read-only",
        "  readonly : [a b.md, c/]\n  about: >\n    Some text",
        "read-only:\xa0[a b.md,\xa0c/]",
    ],
)
def test_each_way_to_write_a_list_is_read_as_yaml_reads_it(home, front):
    page = f"---\n{front}\n---\n"
    assert FrontMatter(page).lists == {"read-only": ["a b.md", "c/"]}
    home.write(APP, page)
    assert home.ok("workspace", "lint") == CLEAN


@pytest.mark.parametrize("front", ["read-only: *.csv", "read-only:\n\t- *.csv"])
def test_a_plain_rule_that_is_not_quite_yaml_holds_with_a_warning(home, front):
    home.write(APP, f"---\n{front}\n---\n")
    [finding] = findings(home)
    assert finding["severity"] == "warning"
    assert finding["remedy"].endswith("read-only *.csv")


@pytest.mark.parametrize(
    "page",
    [
        "---\nread-only: [a, b\n---",
        "---\nread-only: a, b\n---",
        "---\nread-only: true\n---",
        "---\nread-only: \u201ca\u201d\n---",
        "---\nread-only: [../a]\n---",
        "---\nread-only: *list\nread-only: |\n  a\n---",
        "---\nread-only a\n---",
        "---\nread-onyl: a\n---",
        "---\nread-only:\n  a\n  b\n---",
        "---\npreserve:\n  read-only: [a]\n---",
        "---\npreserve: {read-only: [a]}\n---",
        "---\n{title: x, read-only: [a]}\n---",
        "---\nread-only: [a]\n# No closing fence",
        "# Title\n\n---\nread-only: [a]\n---",
        '+++\nread-only = ["a"]\n+++',
    ],
)
def test_a_rule_that_cannot_be_read_is_an_error(home, page):
    home.write(APP, page)
    assert found(home) == {("front-matter", APP)}
    assert home.run("workspace", "lint").status == 1
