"""Codex's own traps, in the real client. What all harnesses share is in test_clients.py."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support import clients
from support.clients.codex import CLIENT, patch
from support.failing_check import CHECK, FAIL_FIX_RETRY, LESSON, MARK
from support.repo import Repo

FAIL, FIX, RETRY = FAIL_FIX_RETRY


@pytest.fixture
def project(tmp_path):
    repo = Repo(tmp_path / "my project")
    repo.write("check.sh", CHECK).chmod(0o755)
    repo.teach(LESSON)
    repo.ok("init", "--harness", "codex")
    return repo


def tool(name, **arguments):
    return {"tool": name, "arguments": arguments}


def results(requests):
    """What the model was told of each call."""
    return [str(item["output"]) for item in json.loads(requests[-1]) if "output" in item]


def approve_hooks(repo):
    """Store what /hooks would, from the client's own list."""
    messages = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "t", "version": "1"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(repo.root)]}},
    ]
    command = ["unshare", "-rn", shutil.which("node"), clients.executable(CLIENT.program)]
    with subprocess.Popen(
        [*command, "app-server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:
        print(*map(json.dumps, messages), sep="\n", file=server.stdin, flush=True)
        reply = next(each for each in map(json.loads, server.stdout) if each.get("id") == 2)
        server.communicate()
    [listed] = reply["result"]["data"]
    assert listed["warnings"] == listed["errors"] == []
    with (Path.home() / ".codex/config.toml").open("a") as file:
        for hook in listed["hooks"]:
            file.write(f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')


def test_in_code_mode_a_retry_earns_credit_only_if_the_lesson_could_be_read(project):
    clients.run("codex", project, [FAIL_FIX_RETRY], code_mode=True)
    assert (project.lesson("schema")["surfaced"], project.ok("stats")["helped"]) == (1, 0)
    os.remove(project.root / "schema.db")
    requests = clients.run("codex", project, [FAIL, [FIX, RETRY]], code_mode=True)
    assert [request.count(MARK) for request in requests] == [0, 1, 1]
    assert (project.ok("stats")["helped"], project.ok("status")["faults"]) == (1, 0)


@pytest.mark.parametrize("code_mode", [False, True])
def test_a_patch_is_stopped_for_any_of_its_files_however_it_is_sent(project, code_mode):
    project.write("src/own.py", "old\n")
    project.ok("lock", "src/theirs.py", "--agent", "rival")
    both = patch("*** Add File: free.py\n+x", "*** Add File: src/theirs.py\n+x")
    moved = patch("*** Update File: own.py\n*** Move to: theirs.py\n@@\n-old\n+new")
    own = patch("*** Add File: src/new.py\n+x", "*** Update File: src/own.py\n@@\n-old\n+new")
    steps = [
        {"patch": both},
        {"shell": f"cd src && apply_patch <<'EOF'\n{moved}\nEOF"},
        {"shell": f"echo first\napply_patch <<'EOF'\n{both}\nEOF\necho last"},
        {"mcp": "lock", "arguments": {"path": "src/own.py"}},
        {"shell": f"apply_patch <<'EOF'\n{own}\nEOF"},
    ]
    told = results(clients.run("codex", project, steps, code_mode=code_mode))

    assert ["stopped this write to src/theirs.py" in each for each in told] == [1, 1, 1, 0, 0]
    assert "codex-" in told[3]
    assert sorted(path.name for path in project.root.rglob("*.py")) == ["new.py", "own.py"]
    done = [each["data"] for each in project.events("outcome") if each["data"]["status"] == "ok"]
    assert sorted(filter(None, (each.get("path") for each in done))) == ["src/new.py", "src/own.py"]
    assert (project.ok("stats")["episodes"], project.ok("status")["faults"]) == (0, 0)


def test_the_sandboxed_shell_reads_the_store_and_names_the_tool_that_writes(project):
    lesson = {"experiment": "ports", "tried": "port 80", "result": "refused"}
    steps = [
        {"shell": "aurora learn --experiment ports --tried 'port 80' --result refused"},
        {"mcp": "learn", "arguments": lesson},
        {"shell": "aurora lock own.py"},
        {"mcp": "lock", "arguments": {"path": "own.py"}},
        {"shell": "aurora task add Tidy"},
        {"mcp": "run", "arguments": {"verb": "task_add", "arguments": {"title": "Tidy"}}},
    ]
    project.ok("bus", "send", "Lunch is ready", "--to", "guest", "--agent", "cook")
    reads = ("recall port", "locks", "task list", "boot --task port", "stats", "who", "status")
    steps += [{"shell": f"aurora {verb}"} for verb in reads]
    steps.append({"shell": "aurora bus inbox --agent guest"})
    *told, inbox = results(clients.run("codex", project, steps))

    assert "MCP tool `learn`" in told[0]
    assert "MCP tool `bus_inbox`" in inbox
    assert "MCP tool `lock`" in told[2]
    assert "MCP tool `run` with the verb `task_add`" in told[4]
    assert [each for each in told[6:] if "exited with code 0" not in each] == []
    assert ("refused" in told[6], "own.py" in told[7], "Tidy" in told[8]) == (True, True, True)


def test_polls_reads_subagents_and_other_folders(project, tmp_path):
    project.teach(
        {"id": "posix", "trigger": "Editing it", "fix": "No bash.", "paths": ["check.sh"]}
    )
    steps = [
        tool("exec_command", cmd="ls", workdir=str(Path.home())),
        {"shell": "cat check.sh"},
        tool("exec_command", cmd="read go; ./check.sh", tty=True, yield_time_ms=250),
        tool("write_stdin", session_id="{last}", chars="\n", yield_time_ms=20_000),
        tool("multi_agent_v1__spawn_agent", message="Go on."),
        tool("multi_agent_v1__wait_agent", targets=["{last}"], timeout_ms=120_000),
    ]
    requests = clients.run("codex", project, steps, subagent=FAIL_FIX_RETRY)

    assert not (Path.home() / ".aurora").exists()
    assert [request.count("(source: posix)") for request in requests[:3]] == [0, 0, 1]
    assert [request.count(MARK) for request in requests[3:5]] == [0, 1]
    verdicts = [each["data"] for each in project.events("verdict")]
    assert {"subagent" in each: each["helped"] for each in verdicts} == {
        True: ["schema"],
        False: [],
    }
    assert project.ok("mine")["lessons"] == 0


def test_doctor_and_the_client_agree_on_trust_in_a_worktree(project, tmp_path):
    project.git("add", "check.sh")
    project.git("commit", "-qm", "Add the checks")
    project.git("worktree", "add", "-q", str(tmp_path / "branch"))
    branch = Repo(tmp_path / "branch", init=False)
    branch.ok("init", "--harness", "codex", "--no-mcp")

    assert MARK not in clients.run("codex", branch, [FAIL], trust=["--trust"])[1]
    assert "approve them with /hooks" in branch.run("doctor").err
    approve_hooks(branch)
    assert branch.ok("doctor")["ok"]
    assert MARK in clients.run("codex", branch, [FAIL], trust=[])[1]

    hooks = project.root / ".codex/hooks.json"
    hooks.write_text(hooks.read_text().replace('"timeout": 3', '"timeout": 2'))
    assert "skips Aurora's SessionEnd:" in branch.run("doctor").err


def test_at_user_scope_the_server_finds_the_project_and_trust_outlives_uninstall(repo):
    repo.ok("init", "--harness", "codex", "--scope", "user")
    clients.run("codex", repo, [{"mcp": "note", "arguments": {"text": "Tabs, not spaces"}}])
    assert "Tabs, not spaces" in repo.run("boot").out
    repo.ok("uninstall", "--scope", "user")
    left = (Path.home() / ".codex/config.toml").read_text()
    assert left.strip() == f'[projects."{repo.root}"]\ntrust_level = "trusted"'
