"""Correcting a command in place, in the real clients. What ran is told by the files it left."""

import json

import pytest
from support import clients
from support.claude import bash, client, drive
from support.correcting import learn_swap

CORRECTED = "Aurora corrected this command to"
HELD = "Aurora stopped this call once"


def prepare(repo, harness, *options):
    repo.ok("init", "--harness", harness, *options)
    repo.ok("accept", learn_swap(repo, "tuoch", "touch"))


def made(repo):
    return sorted(path.stem for path in repo.root.glob("*.made"))


def calls(*names):
    return [f"tuoch {name}.made" for name in names]


@pytest.mark.parametrize("transport", ["resident", "command"])
def test_claude_code_runs_the_corrected_command_within_its_permissions(repo, transport):
    prepare(repo, "claude-code", "--transport", transport)
    rules = {
        "deny": ["Bash(touch denied.made)", "Bash(tuoch named.made)"],
        "ask": ["Bash(touch asked.made)"],
    }
    repo.write(".claude/settings.json", json.dumps({"permissions": rules}))
    steps = [*map(bash, calls("one", "denied", "asked", "two", "named", "named"))]
    requests = drive(client("current"), repo, steps)["main"]

    assert made(repo) == ["one", "two"]
    assert f"{CORRECTED} `touch one.made`" in requests[1]
    assert [request.count(CORRECTED) for request in requests] == [0, 1, 2, 3, 4, 4, 4]
    assert HELD in requests[5]
    assert "tuoch named.made has been denied" in requests[6]
    [transcript] = (repo.root.parent / "client-home").glob(".claude/projects/*/*.jsonl")
    rows = [json.loads(line).get("attachment", {}) for line in transcript.read_text().splitlines()]
    notices = [row["content"] for row in rows if row.get("type") == "hook_system_message"]
    assert f"{CORRECTED} `touch one.made`" in notices[0]
    # The transcript shows a success of the command as typed, which must not lift the guard.
    repo.ok("mine", transcript)
    drive(client("current"), repo, [bash("tuoch later.made")], name="later")
    assert "later" in made(repo)
    assert repo.ok("status")["faults"] == 0


def test_claude_code_does_not_lend_the_approval_of_the_typed_command_to_the_corrected_one(repo):
    prepare(repo, "claude-code")
    requests = drive(client("current"), repo, [bash("tuoch a.made")], allow="Bash(tuoch:*)")["main"]
    assert CORRECTED in requests[1]
    assert made(repo) == []


@pytest.mark.parametrize("transport", ["resident", "command"])
def test_a_rule_on_claude_codes_command_line_is_not_escaped(repo, transport):
    prepare(repo, "claude-code", "--transport", transport)
    flags = ["--disallowedTools", "Bash(tuoch named.made)"]
    drive(client("current"), repo, [*map(bash, calls("one", "named", "named"))], flags=flags)
    assert made(repo) == ["one"]


def test_an_old_claude_code_holds_the_call(repo):
    prepare(repo, "claude-code", "--transport", "command")
    # It drops its hooks on meeting a newer event.
    file = repo.root / ".claude/settings.local.json"
    hooks = {"PreToolUse": json.loads(file.read_text())["hooks"]["PreToolUse"]}
    file.write_text(json.dumps({"hooks": hooks}))
    assert HELD in drive(client("2.0.30"), repo, [bash("tuoch a.made")])["main"][1]


def test_opencode_runs_the_corrected_command_within_its_permissions(repo):
    prepare(repo, "opencode")
    rules = {"touch denied.made": "deny", "tuoch named.made": "deny", "touch asked.made": "ask"}
    steps = [{"shell": each} for each in calls("one", "denied", "two", "named", "named", "asked")]
    settings = {"permission": {"bash": {"*": "allow"} | rules}}
    requests = clients.run("opencode", repo, steps, settings=settings)

    assert made(repo) == ["one", "two"]
    assert f"{CORRECTED} `touch one.made`" in requests[1]
    assert [request.count(CORRECTED) for request in requests[:6]] == [0, 1, 2, 3, 3, 3]
    assert HELD in requests[4]
    assert repo.ok("status")["faults"] == 0


@pytest.mark.parametrize("name", ["codex", "copilot", "gemini"])
def test_elsewhere_the_call_is_held_once(repo, name):
    prepare(repo, clients.load(name).harness)
    requests = clients.run(name, repo, [{"shell": each} for each in calls("a", "a")])
    assert [request.count(HELD) for request in requests] == [0, 1, 1]
    assert made(repo) == []
