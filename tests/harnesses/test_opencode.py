"""What `init` writes for OpenCode, and what `doctor` says of it."""

import json
from pathlib import Path

import pytest
from support.repo import Repo

PLUGIN = ".opencode/plugins/aurora.js"
COMMENTED = """// Ours
{
\t"$schema": "https://opencode.ai/config.json",
\t"mcp": {
\t\t"other": {"type": "local", "command": ["other"]}, // keep
\t},
}
"""


@pytest.fixture
def project(tmp_path):
    repo = Repo(tmp_path / "it's my $project")
    repo.ok("init", "--harness", "opencode")
    return repo


def snapshot(root):
    files = (path for path in root.rglob("*") if ".git" not in path.parts)
    return {path: path.is_file() and path.read_bytes() for path in files}


@pytest.mark.parametrize("scope", ["project", "user"])
@pytest.mark.parametrize("name", ["opencode.json", "opencode.jsonc", None])
def test_init_twice_keeps_comments_and_uninstall_restores_every_byte(repo, scope, name):
    top = repo.root if scope == "project" else Path.home()
    folder = repo.root if scope == "project" else top / ".config/opencode"
    if name:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(COMMENTED)
    before, arguments = snapshot(top), ["--harness", "opencode", "--scope", scope]
    settings = Path(repo.ok("init", *arguments)["changed"][0])
    assert '"aurora"' in settings.read_text()
    assert ("// keep" in settings.read_text()) == bool(name)
    assert repo.ok("init", *arguments)["changed"] == []
    assert "registered in OpenCode" in json.dumps(repo.ok("doctor"))
    repo.ok("uninstall", *arguments)
    assert snapshot(top) == before


def test_settings_that_git_tracks_are_left_alone_and_the_server_goes_beside_the_plugin(repo):
    repo.write("opencode.json", COMMENTED)
    repo.git("add", ".")
    repo.git("commit", "-m", "Settings")
    assert repo.ok("init")["harness"] == "opencode"
    assert "aurora" in json.loads((repo.root / ".opencode/opencode.json").read_text())["mcp"]
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("name", "content"), [(PLUGIN, "// my own, for akashic_aurora"), ("opencode.json", '{"mcp": ')]
)
def test_a_foreign_plugin_or_unreadable_settings_are_left_untouched(repo, name, content):
    repo.write(name, content)
    before, refusal = snapshot(repo.root), repo.run("init", "--harness", "opencode")
    assert refusal.status == 1 and f"{name} was left untouched" in refusal.err
    repo.ok("uninstall")
    assert snapshot(repo.root) == before


def test_doctor_names_what_keeps_the_plugin_from_working(project, monkeypatch):
    monkeypatch.setenv("OPENCODE_PURE", "1")
    plugin = project.root / PLUGIN
    plugin.write_text(plugin.read_text().replace("const INSTALLED", "const GONE"))
    report = project.run("doctor")
    assert report.status == 1
    assert "OPENCODE_PURE" in report.out and "was edited" in report.out
    monkeypatch.delenv("OPENCODE_PURE")
    project.ok("init")
    assert project.ok("doctor")["ok"]
