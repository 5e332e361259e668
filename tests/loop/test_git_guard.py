"""The pre-commit hook, with real commits."""

import os
import subprocess
import sys

import pytest
from support.session import shell

# Each does its work only under its own name, and finds its way by its own folder.
SHELL = """#!/bin/sh -e
case "$0" in *.git/hooks/pre-commit) ;; *) exit 0 ;; esac
echo ran >> "$(dirname "$0")/../../foreign.log"
exit $FOREIGN_STATUS
"""
PYTHON = """import os, sys
if __file__.endswith(".git/hooks/pre-commit") and sys.argv[0].endswith("/pre-commit"):
    print("ran", file=open(os.path.dirname(__file__) + "/../../foreign.log", "a"))
    sys.exit(int(os.environ["FOREIGN_STATUS"]))
"""
FOREIGN = {
    "shell": SHELL,
    "symlink": SHELL,
    "python": f"#!{sys.executable}\n{PYTHON}",
    "polyglot": f'#!/bin/sh\n"exec" "{sys.executable}" "$0"\n{PYTHON}',
}


def foreign_hook(repo, kind):
    hook = repo.root / ".git/hooks/pre-commit"
    repo.write("scripts/check" if kind == "symlink" else hook, FOREIGN[kind]).chmod(0o750)
    if kind == "symlink":
        hook.parent.mkdir(exist_ok=True)
        hook.symlink_to("../../scripts/check")
    return hook


def commit(repo, path="a.py", **environment):
    repo.write(path, os.urandom(4).hex())
    repo.git("reset", "-q")
    repo.git("add", path)
    command = ["git", "-c", "user.name=T", "-c", "user.email=t@example.org", "commit", "-qm", "x"]
    environment = os.environ | {"FOREIGN_STATUS": "0"} | environment
    return subprocess.run(command, cwd=repo.root, env=environment, capture_output=True, text=True)


def init(repo, *options):
    return repo.ok("init", "--harness", "claude-code", *options)


def test_a_commit_of_anothers_locked_file_is_refused(wired):
    wired.ok("lock", "a.py", "ü b.py", "--agent", "alice", "--reason", "mid-rewrite")
    refused = commit(wired, AURORA_AGENT="bob")
    assert (refused.returncode, "alice (mid-rewrite)" in refused.stderr) == (1, True)
    assert wired.run("git-guard").status == 1
    assert commit(wired, "ü b.py").returncode == 1
    assert commit(wired, "other.py", AURORA_AGENT="bob").returncode == 0
    assert commit(wired, AURORA_AGENT="alice").returncode == 0
    wired.git("mv", "a.py", "moved.py")
    assert wired.run("git-guard").status == 1
    wired.ok("settings", "set", "enforce_locks", "false")
    warned = commit(wired, "ü b.py")
    assert (warned.returncode, "alice" in warned.stderr) == (0, True)


def test_an_unnamed_session_commits_its_own_locked_file(wired):
    wired.session("mine").ok("lock", "a.py")
    assert commit(wired, CLAUDE_CODE_SESSION_ID="theirs").returncode == 1
    assert commit(wired, CLAUDE_CODE_SESSION_ID="mine").returncode == 0


def test_a_subagent_cannot_commit_its_siblings_locked_file(wired):
    one, two = (wired.session("s", subagent=name) for name in ("one", "two"))
    one.fire("PreToolUse", **shell("aurora lock a.py"))
    one.ok("lock", "a.py")
    two.fire("PreToolUse", **shell("git commit -am x"))
    assert commit(wired, CLAUDE_CODE_SESSION_ID="s").returncode == 1


@pytest.mark.parametrize("kind", FOREIGN)
def test_it_lives_beside_another_hook_which_uninstall_restores(repo, kind):
    hook, script = foreign_hook(repo, kind), FOREIGN[kind]
    init(repo)
    assert init(repo)["changed"] == []
    repo.ok("lock", "a.py", "--agent", "alice")
    assert commit(repo, "b.py", FOREIGN_STATUS="1").returncode == 1
    assert commit(repo, "b.py").returncode == 0
    assert (repo.root / "foreign.log").read_text() == "ran\nran\n"
    assert "alice" in commit(repo).stderr
    repo.ok("uninstall")
    assert (hook.read_text(), hook.is_symlink()) == (script, kind == "symlink")
    assert hook.stat().st_mode & 0o777 == 0o750
    assert [each for each in hook.parent.iterdir() if each.suffix != ".sample"] == [hook]


@pytest.mark.parametrize("by", ["init", "commit", "uninstall"])
@pytest.mark.parametrize("kind", ["python", "symlink"])
def test_a_hook_that_0_2_0_renamed_is_put_back(repo, kind, by):
    init(repo, "--transport", "command")
    hook = repo.root / ".git/hooks/pre-commit"
    wrapper = hook.read_text() + 'exec "$(dirname "$0")/pre-commit.before-aurora" "$@"\n'
    hook.unlink()
    foreign_hook(repo, kind).rename(hook.with_name("pre-commit.before-aurora"))
    repo.write(hook, wrapper).chmod(0o755)
    assert "is renamed" in repo.run("doctor").err
    if by == "init":
        init(repo, "--transport", "command")
    elif by == "uninstall":
        repo.ok("uninstall")
    assert commit(repo, FOREIGN_STATUS="1").returncode == 1
    assert commit(repo).returncode == 0
    assert (repo.root / "foreign.log").read_text() == "ran\nran\n"
    assert hook.read_text() == FOREIGN[kind]
    assert "is renamed" not in repo.run("doctor").out
    repo.ok("lock", "a.py", "--agent", "alice")
    assert commit(repo).returncode == (0 if by == "uninstall" else 1)


def test_the_guard_in_commit_msg_lets_a_merge_through(repo):
    foreign_hook(repo, "python")
    init(repo)
    commit(repo, "base.py")
    repo.git("checkout", "-qb", "side")
    commit(repo)
    repo.git("checkout", "-q", "-")
    repo.ok("lock", "a.py", "--agent", "alice")
    repo.git("-c", "user.name=T", "-c", "user.email=t@example.org", "merge", "--no-ff", "side")
    assert not (repo.root / ".git/MERGE_HEAD").exists()


def test_where_no_hook_can_take_the_guard_all_are_left_alone(repo):
    hook = foreign_hook(repo, "symlink")
    hook.with_name("commit-msg").symlink_to("../../scripts/check")
    assert "aurora git-guard" in init(repo)["notes"][-1]
    assert hook.read_text() == hook.with_name("commit-msg").read_text() == SHELL


def test_a_shared_hooks_folder_is_left_alone(repo):
    repo.git("config", "core.hooksPath", ".githooks")
    assert "aurora git-guard" in init(repo)["notes"][-1]
    assert not (repo.root / ".githooks").exists()


@pytest.mark.parametrize("fault", ["installation", "store"])
def test_a_broken_aurora_refuses_no_commit(wired, fault):
    wired.ok("lock", "a.py", "--agent", "alice")
    hook = wired.root / ".git/hooks/pre-commit"
    if fault == "store":
        (wired.store / "format").write_text("99")
    else:
        hook.write_text(hook.read_text().replace("launcher.py", "gone.py"))
    assert commit(wired).returncode == 0
