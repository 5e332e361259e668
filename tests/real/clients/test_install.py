"""The main job, from an installed wheel, in the real Claude Code."""

import json

import pytest
from support.claude import bash, client, drive
from support.installing import install_wheel, run
from support.session import sources


@pytest.fixture
def aurora(tmp_path):
    return install_wheel(tmp_path)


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
