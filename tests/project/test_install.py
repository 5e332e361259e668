"""Aurora as a newcomer gets it. Dependencies are borrowed from here, to stay offline."""

import json
import os
import shutil
import subprocess
import sys
import venv

import anyio
import pytest
from mcp import Client, StdioServerParameters
from support.claude import bash, client, drive
from support.repo import CHECKOUT, DB_ERROR, DB_LESSON, Repo
from support.session import sources

SHIPPED = ("pyproject.toml", "README.md", "LICENSE", "agent_cli.py", "bootstrap.py", ".mcp.json")


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def clone(tmp_path):
    clone = Repo(tmp_path / "clone")
    shutil.copytree(CHECKOUT / "core", clone.root / "core", ignore=lambda *_: ["__pycache__"])
    for name in SHIPPED:
        shutil.copy(CHECKOUT / name, clone.root)
    clone.git("add", ".")
    clone.git("commit", "-m", "All")
    return clone


@pytest.fixture
def aurora(clone, tmp_path):
    """The command, installed from a wheel that was built from a git URL."""
    if os.name == "nt":
        pytest.skip("these characters cannot be in a Windows path")
    pip = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
    run(*pip, "wheel", "--no-deps", "--no-build-isolation", f"git+{clone.root.as_uri()}")
    environment = tmp_path / "it's a $venv; (é) &"
    venv.create(environment, symlinks=True)
    (wheel,) = (tmp_path / "home").glob("akashic_aurora-*.whl")
    run(*pip, "--python", environment / "bin/python", "install", "--no-deps", wheel)
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(os.path.dirname(os.path.dirname(pytest.__file__)))
    shutil.rmtree(clone.root)
    assert (environment / "bin/aurora").exists()
    return [environment / "bin/python", "-m", "akashic_aurora"]


def test_a_wheel_from_a_git_url_works_in_paths_full_of_shell_characters(aurora, tmp_path):
    project = Repo(tmp_path / 'my "project" `x` $HOME é')
    run(*aurora, "init", "--harness", "claude-code", "--transport", "command", cwd=project.root)
    run(*aurora, "init", "--harness", "opencode", cwd=project.root)  # its shim must be in the wheel
    run(*aurora, "doctor", cwd=project.root)
    project.teach(DB_LESSON)
    agent = project.session()
    assert "site-packages" in agent.command()
    assert sources(agent.fail("make test", DB_ERROR)) == ["migrate"]
    assert json.loads(run(*aurora, "demo", "--json"))["helped"] == 1


def test_the_main_job_in_the_real_claude_code(aurora, repo):
    claude = client("current")
    scripts = {
        "check.sh": "test -f schema.db || { echo 'fatal: no schema: run ./generate.sh'; exit 3; }",
        "generate.sh": "touch schema.db",
        "load.sh": "test -f orders.db && { echo 'error: orders.db already exists'; exit 3; }; :",
    }
    for name, body in scripts.items():
        repo.write(name, f"#!/bin/sh\n{body}\n").chmod(0o755)
    run(*aurora, "init", "--harness", "claude-code", cwd=repo.root)
    calls = ["./check.sh", "./generate.sh", "./check.sh", "./load.sh", "rm orders.db", "./load.sh"]

    def session(name):
        (repo.root / "schema.db").unlink(missing_ok=True)
        repo.write("orders.db", "")
        return drive(claude, repo, [*map(bash, calls)], name=name)["main"]

    assert "(source: " not in session("first")[-1]
    requests = session("second")

    assert "Run `./generate.sh` first." in requests[1]
    [told] = sources(requests[-1])
    assert (
        json.loads(run(*aurora, "recall", "--full", told, "--json", cwd=repo.root))["helped"] == 1
    )
    [held] = json.loads(run(*aurora, "triage", "--json", cwd=repo.root))["items"]
    assert (held["problem"], held["fix"]) == ("held", "Run `rm orders.db` first.")


def test_the_demo_shows_the_injection_and_leaves_no_trace(repo, monkeypatch, tmp_path):
    monkeypatch.setenv("AURORA_HOME", str(tmp_path / "mine"))
    demo = repo.run("demo")
    assert demo.status == 0
    assert demo.out.count("(source: ") == 1
    assert not (tmp_path / "mine").exists()
    assert [path.name for path in repo.root.iterdir()] == [".git"]


def test_agent_init_needs_only_the_standard_library_and_changes_nothing(clone):
    def files():
        return {path: path.stat().st_mtime_ns for path in clone.root.rglob("*")}

    probe = [sys.executable, "-S", "bootstrap.py", "--agent-init"]
    before = files()
    assert "not created yet" in run(*probe, cwd=clone.root)
    assert files() == before
    clone.teach(DB_LESSON)
    before = files()
    report = run(*probe, cwd=clone.root)
    assert "lessons: 1" in report
    assert "python3 agent_cli.py boot" in report
    assert files() == before


def test_agent_cli_and_the_checked_in_mcp_json(clone):
    run(sys.executable, "agent_cli.py", "note", "From a checkout.", cwd=clone.root)
    entry = json.loads((clone.root / ".mcp.json").read_text())["mcpServers"]["aurora"]
    assert entry["command"] == "python3"
    server = StdioServerParameters(command=sys.executable, args=entry["args"], cwd=clone.root)

    async def recall():
        async with Client(server) as client:
            return await client.call_tool("recall", {"query": "checkout"})

    assert "From a checkout." in anyio.run(recall).content[0].text
