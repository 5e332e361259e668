"""Gemini CLI's own traps, in the real client."""

import json

import pytest
from support import clients
from support.captured import outcomes
from support.failing_check import CHECK, LESSON, MARK
from support.gemini import INIT, NO_MATCH, SETTINGS, Gemini
from support.repo import Repo

from akashic_aurora.harnesses.gemini.wiring import WIRING


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "my project's")


@pytest.fixture
def gemini(repo):
    repo.ok(*INIT)
    return Gemini(repo, WIRING)


def in_turn(command):
    arguments = {"command": command, "wait_for_previous": True}
    return {"tool": "run_shell_command", "arguments": arguments}


def test_real_client_errors_blind_retries_and_late_mail(repo):
    repo.ok(*INIT, "--scope", "user")
    repo.write("check.sh", CHECK).chmod(0o755)
    repo.write("notes.txt", "alpha\n")
    repo.teach(LESSON, NO_MATCH)
    edit = {"file_path": "notes.txt", "old_string": "zz", "new_string": "b", "instruction": "Swap"}
    steps = [
        [in_turn("./check.sh"), in_turn("touch schema.db"), in_turn("./check.sh")],
        {"tool": "replace", "arguments": edit},
        {"mcp": "lock", "arguments": {"path": "own.py"}},
        {"shell": "touch last"},
        {"text": "Finished."},
    ]
    send = "aurora bus send Lunch --to all --agent cook >/dev/null"
    late = {"hooks": [{"type": "command", "command": f"[ ! -f last ] || {send}; rm -f last"}]}
    repo.write(SETTINGS, json.dumps({"hooks": {"BeforeModel": [late]}}))
    requests = clients.run("gemini", repo, steps)

    assert requests[1].count(MARK) == 1
    assert [each["status"] for each in outcomes(repo)[:3]] == ["failed", "ok", "ok"]
    verdict = repo.events("verdict")[0]["data"]
    assert (verdict["recovered"], verdict["lessons"], verdict["helped"]) == (True, ["schema"], [])
    error = json.loads(requests[2])[-1]["parts"][0]["functionResponse"]["response"]["error"]
    assert NO_MATCH["error"] in error
    assert "(source: reread)" in error
    assert "gemini-" in requests[3]
    assert [request.count("from cook") for request in requests[4:]] == [0, 1]
    assert repo.events("presence")[0]["data"]["pid"]
    assert (repo.ok("mine")["lessons"], repo.ok("status")["faults"]) == (0, 0)


def test_real_client_keeps_a_subagent_apart(repo, gemini):
    repo.write("check.sh", CHECK).chmod(0o755)
    repo.teach(LESSON)
    steps = [
        {"tool": "invoke_agent", "arguments": {"agent_name": "generalist", "prompt": "Check."}},
        {"shell": "./check.sh"},
        {"shell": "aurora lock own.py; aurora bus send Lunch --to all --agent cook"},
        {"tool": "complete_task", "arguments": {"result": {"response": "It fails."}}},
        {"shell": "aurora locks > seen; ./check.sh"},
    ]
    requests = clients.run("gemini", repo, steps)

    assert [request.count(MARK) for request in requests] == [0, 0, 1, 1, 0, 1]
    assert ["from cook" in request for request in requests[3:]] == [False, True, True]
    assert "holds own.py" in requests[3]
    assert "own.py" not in (repo.root / "seen").read_text()
    assert repo.ok("mine")["sessions"] == 1
