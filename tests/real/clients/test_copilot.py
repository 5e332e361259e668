"""Copilot CLI's own traps, in the real client."""

import json

import pytest
from support import clients
from support.captured import outcomes
from support.copilot import INIT, KEYS, Copilot, wire_claude_code
from support.failing_check import CHECK, FAIL_FIX_RETRY, LESSON, MARK
from support.repo import Repo

from akashic_aurora.harnesses.copilot.wiring import WIRING

NO_MATCH = "No match found"


# The calls of one reply run at once, so the third run waits for the second to be on record.
FAILS_TWICE = f"""#!/bin/sh
if mkdir first || mkdir second; then echo '{LESSON["error"]}'; exit 3; fi 2>/dev/null
until [ "$(cat .git/aurora/ledger/*.jsonl | grep -c '"impression"')" -ge 2 ]; do sleep 0.1; done
"""


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "my project's")


@pytest.fixture
def copilot(repo):
    repo.ok(*INIT)
    return Copilot(repo, WIRING)


@pytest.fixture
def checked(repo):
    repo.write("check.sh", CHECK).chmod(0o755)
    repo.teach(LESSON)
    return repo


def test_real_client_with_claude_codes_hooks_too_counts_each_event_once(checked, copilot):
    wire_claude_code(checked)
    checked.ok("note", "We keep the schema out of git.")
    checked.teach(KEYS)
    checked.ok("lock", "theirs.py", "--agent", "rival")
    steps = [*FAIL_FIX_RETRY, {"write": "theirs.py", "content": "mine"}]
    requests = clients.run("copilot", checked, steps, prompt=KEYS["trigger"])

    assert [request.count(MARK) for request in requests] == [0, 1, 1, 1, 1]
    assert requests[-1].count("We keep the schema out of git.") == 1
    assert requests[0].count("(source: keys)") == checked.lesson("keys")["surfaced"] == 1
    assert [each["status"] for each in outcomes(checked)] == ["failed", "ok", "ok"]
    assert requests[-1].count("locked by rival") == 1
    assert (checked.lesson("schema")["helped"], checked.ok("status")["faults"]) == (1, 0)
    fired = [each["name"] for each in checked.ok("harnesses")["harnesses"] if each["last_fired"]]
    assert fired == ["copilot"]


def test_real_client_at_user_scope_beside_hooks_of_a_type_that_it_does_not_know(checked):
    checked.ok(*INIT, "--scope", "user")
    resident = {"type": "mcp_tool", "server": "aurora", "tool": "hook", "input": {}, "timeout": 10}
    checked.write(checked.settings, json.dumps({"hooks": {"PreToolUse": [{"hooks": [resident]}]}}))
    checked.write("check.sh", FAILS_TWICE)
    checked.teach({"id": "reread", "trigger": "An edit fails", "fix": "Read.", "error": NO_MATCH})
    edit = {"path": str(checked.root / "check.sh"), "old_str": "zz", "new_str": "b"}
    task = {"description": "Check", "prompt": "Check.", "agent_type": "task", "name": "checker"}
    steps = [
        {"tool": "task", "arguments": task},
        {"shell": "aurora lock own.py; ./check.sh"},
        {"text": "It fails."},
        [{"shell": "./check.sh"}, {"shell": "./check.sh"}],
        {"tool": "edit", "arguments": edit},
        {"mcp": "run", "arguments": {"verb": "locks"}},
    ]
    requests = clients.run("copilot", checked, steps)

    assert [request.count(MARK) for request in requests[:5]] == [0, 0, 1, 0, 1]
    assert "copilot-" in requests[2].partition("holds own.py")[0]
    assert "(source: reread)" in requests[5]
    assert "own.py" not in json.loads(requests[6])[-1]["content"]
    assert outcomes(checked)[-1]["status"] == "ok"
    verdicts = [event["data"] for event in checked.events("verdict")]
    assert [(v["lessons"], v["helped"]) for v in verdicts if v["recovered"]] == [(["schema"], [])]
    assert checked.ok("status")["faults"] == 0
