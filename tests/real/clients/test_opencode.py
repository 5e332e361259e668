"""OpenCode's own traps, in the real client. What all harnesses share is in test_clients.py."""

import json
from pathlib import Path

from support import clients
from support.failing_check import CHECK, LESSON, MARK

# Sends mail as the model's first answer ends, and ends the server after its second.
LATE_MAIL = """
import { execSync } from "node:child_process";
let answers = 0;
export const LateMail = async () => ({
  "experimental.text.complete": async () => {
    if (answers++) process.exit(0);
    execSync("aurora bus send 'Lunch is ready' --to all --agent cook");
  },
});
"""


def lesson(id, error):
    return {"id": id, "trigger": "A call fails", "fix": f"Mind the {id}.", "error": error}


def patch(*lines):
    text = "\n".join(["*** Begin Patch", *lines, "*** End Patch"])
    return {"calls": [("apply_patch", {"patchText": text})]}


def test_calls_that_skip_the_after_handler_and_a_subagent_get_their_lessons_at_user_scope(repo):
    repo.ok("init", "--harness", "opencode", "--scope", "user")
    repo.write("check.sh", CHECK).chmod(0o755)
    repo.write("notes.txt", "alpha\n")
    repo.teach(
        LESSON,
        lesson("hunk", "apply_patch verification failed: Error: Failed to find expected lines"),
        lesson("owner", "theirs.py is locked by rival"),
    )
    repo.ok("lock", "theirs.py", "--agent", "rival")
    task = {"description": "Check", "prompt": "Go on.", "subagent_type": "general"}
    steps = [
        patch("*** Update File: notes.txt", "@@", "-gamma", "+beta"),
        patch("*** Add File: free.py", "+x", "*** Add File: theirs.py", "+x"),
        {"mcp": "lock", "arguments": {"path": "theirs.py"}},
        {"shell": "./check.sh"},
        {"calls": [("task", task)]},
        {"shell": "./check.sh"},
        {"shell": "aurora lock child.py && echo $AURORA_SESSION > session"},
        {"text": "The subagent is done."},
        {"calls": [("bash", {"command": "sleep 9", "description": "wait", "timeout": 100})]},
        {"shell": "aurora lock own.py && aurora locks > seen"},
    ]
    requests = clients.run("opencode", repo, steps, model="gpt-5.5")

    assert [request.count("(source: hunk)") for request in requests[:5]] == [0, 1, 1, 1, 1]
    assert "Aurora stopped this write to theirs.py" in requests[2]
    assert not (repo.root / "free.py").exists()
    assert [request.count("(source: owner)") for request in requests[2:4]] == [0, 1]
    assert [request.count(MARK) for request in requests[4:7]] == [1, 0, 1]
    outcomes = [event["data"] for event in repo.events("outcome")]
    assert {each["session"] for each in outcomes} == {(repo.root / "session").read_text().strip()}
    assert [each["status"] for each in outcomes if "subagent" in each] == ["failed", "ok"]
    statuses = "failed cancelled failed failed ok unknown ok".split()
    assert [each["status"] for each in outcomes if "subagent" not in each] == statuses
    # The subagent's lock went when it finished, and the session's own when the client left.
    seen = (repo.root / "seen").read_text()
    assert "own.py" in seen and "child.py" not in seen
    assert len(repo.events("end")) == 1 and "own.py" not in repo.run("locks").out
    assert repo.ok("status")["faults"] == 0
    mined = repo.ok("mine")
    assert (mined["sessions"], mined["failures"]) == (1, 4)

    settings = Path.home() / ".config/opencode/opencode.json"
    assert "$schema" in json.loads(settings.read_text())
    repo.ok("uninstall", "--scope", "user")
    assert not settings.exists()


def test_mail_at_the_end_of_a_turn_starts_another_in_the_same_mode(repo):
    repo.ok("init", "--harness", "opencode")
    repo.write(".opencode/plugins/mail.js", LATE_MAIL)
    prompt = {"agent": "careful", "parts": [{"type": "text", "text": "Say hello."}]}
    careful = {"agent": {"careful": {"mode": "primary", "prompt": "You are the careful one."}}}
    first, second = clients.run("opencode", repo, [], serve=prompt, settings=careful)

    assert "Lunch is ready" not in first
    assert second.count("Lunch is ready") == 1
    assert "You are the careful one." in second
