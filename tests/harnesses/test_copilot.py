"""Copilot CLI: its captured payloads, its settings, and its traps in the real client."""

import json
from pathlib import Path

import pytest
from support import clients
from support.captured import CAPTURES, WRONG_VALUES, Player, files_of, outcomes
from support.failing_check import CHECK, FAIL_FIX_RETRY, LESSON, MARK
from support.repo import Repo

from akashic_aurora.harnesses import probing
from akashic_aurora.harnesses.claude_code.wiring import WIRING as CLAUDE_CODE
from akashic_aurora.harnesses.copilot.wiring import WIRING

INIT = ("init", "--harness", "copilot")
HOOKS = ".github/hooks/aurora.json"
OTHER_SERVER = '{"mcpServers": {"other": {"command": "x"}}}'
KEYS = {
    "id": "keys",
    "trigger": "rotate the signing keys of the release pipeline",
    "fix": "Use the vault.",
}
NO_MATCH = "No match found"
# The calls of one reply run at once, so the third run waits for the second to be on record.
FAILS_TWICE = f"""#!/bin/sh
if mkdir first || mkdir second; then echo '{LESSON["error"]}'; exit 3; fi 2>/dev/null
until [ "$(cat .git/aurora/ledger/*.jsonl | grep -c '"impression"')" -ge 2 ]; do sleep 0.1; done
"""


class Copilot(Player):
    def fire(self, name, **changes):
        """All in one session, though the captures are from several."""
        session = "session_id" if "session_id" in self.payload(name) else "sessionId"
        return self.send(name.partition(".")[0], self.payload(name, **{session: "s1"} | changes))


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


def wire_claude_code(repo):
    repo.ok("init", "--harness", "claude-code", "--transport", "command")
    return Copilot(repo, CLAUDE_CODE, captures="copilot")


def test_each_result_is_read_for_what_it_is(repo, copilot):
    for name in ("exit_1", "exit_0", "background"):
        assert copilot.fire(f"postToolUse.{name}") == {}
    for name in ("edit", "mcp"):
        assert copilot.fire(f"postToolUseFailure.{name}") == {}
    copilot.fire("postToolUseFailure.edit", timestamp=1, error="The user rejected this tool call.")
    seen = outcomes(repo)
    statuses = ["failed", "ok", "unknown", "failed", "failed", "cancelled"]
    assert [each["status"] for each in seen] == statuses
    assert seen[0]["error"] == "cat: x: No such file or directory"


def test_a_slow_command_is_judged_when_it_is_polled_or_announced(repo, copilot):
    for name in ("postToolUse.still_running", "postToolUse.poll", "postToolUse.background"):
        copilot.fire(name)
    copilot.fire("userPromptSubmitted.notification")
    commands = [each for each in outcomes(repo) if each["tool"] == "shell"]
    assert [each["status"] for each in commands] == ["unknown", "failed", "unknown", "ok"]
    assert commands[0]["command"] == commands[1]["command"]
    copilot.fire("sessionEnd")
    assert list((repo.store / "memos").iterdir()) == []


def test_fields_of_the_wrong_type_cause_no_fault(repo, copilot):
    for name in ("preToolUse.bash", "postToolUse.exit_1", "postToolUseFailure.edit", "agentStop"):
        fields = [*copilot.payload(name), "parentAgentId", "agentId"]
        for value in WRONG_VALUES:
            assert copilot.fire(name, **dict.fromkeys(fields, value) | {"sessionId": "s1"}) == {}
            reply = copilot.fire(name, toolArgs=value, toolResult=value)
            assert reply == {} or "has hit the same error" in reply["additionalContext"]
    assert repo.ok("status")["faults"] == 0


def test_a_lock_denies_any_file_of_a_patch_through_either_harnesss_settings(repo, copilot):
    assert copilot.fire("preToolUse.patch") == {}
    repo.ok("lock", "a.txt", "--agent", "rival")
    patch = "*** Begin Patch\n*** Delete File: free\n*** Delete File: a.txt\n*** End Patch"
    claude = wire_claude_code(repo)
    for answer in (
        copilot.fire("preToolUse.patch", toolArgs=patch),
        copilot.fire("preToolUse.bash", toolArgs=json.dumps({"command": "rm a.txt"})),
        claude.fire("PreToolUse.claude_patch", timestamp="2026-12-25T17:00:00.000Z"),
    ):
        assert "locked by rival" in answer.pop("permissionDecisionReason")
        assert answer == {"permissionDecision": "deny"}


def test_late_mail_makes_the_model_go_on_and_is_not_taken_for_a_prompt(repo, copilot):
    words = KEYS["trigger"]
    repo.teach(KEYS)
    copilot.fire("sessionStart")
    repo.ok("bus", "send", words, "--to", "all", "--agent", "cook")
    answer = copilot.fire("agentStop")
    assert (answer["decision"], words in answer["reason"]) == ("block", True)
    assert copilot.fire("userPromptSubmitted", prompt=answer["reason"]) == {}
    assert (
        "(source: keys)" in copilot.fire("userPromptSubmitted", prompt=words)["additionalContext"]
    )


def test_the_brief_comes_again_after_compaction(repo, copilot):
    repo.ok("note", "We keep the schema out of git.")
    assert "the schema" in copilot.fire("sessionStart")["additionalContext"]
    assert copilot.send("preCompact", {"sessionId": "s1", "trigger": "auto"}) == {}
    assert "the schema" in copilot.fire("postToolUse.exit_0")["additionalContext"]
    assert copilot.fire("userPromptSubmitted") == {}


def test_a_subagents_own_subagent_belongs_to_the_session(repo, copilot):
    copilot.fire("subagentStart", agentId="child", parentAgentId="s1")
    copilot.fire("postToolUse.exit_0", sessionId="inner", agentId="inner", parentAgentId="child")
    assert [(each["session"], each["subagent"]) for each in outcomes(repo)] == [("s1", "inner")]


def test_a_fault_is_told_to_the_person_in_a_progress_line(repo, copilot):
    repo.ok("note", "Kept.")
    (repo.store / "ledger").rename(repo.store / "moved")
    (repo.store / "ledger").touch()
    where = str(repo.root), str(repo.store)
    answer = probing.fire(copilot.hooks["sessionStart"], copilot.payload("sessionStart"), *where)
    line = json.loads(answer.output)
    assert (line["type"], "aurora doctor" in line["message"]) == ("progress", True)


@pytest.mark.parametrize(
    "files",
    [
        {},
        {".github/hooks/mine.json": "{}", ".github/mcp.json": OTHER_SERVER},
        {HOOKS: '{"version": 1, "hooks": {"agentStop": [{"bash": "x"}]}}'},
        {".mcp.json": OTHER_SERVER},
    ],
)
def test_installing_twice_and_uninstalling_restores_every_byte(repo, files):
    for name, content in files.items():
        repo.write(name, content)
    before = files_of(repo.root)
    assert "trust" in repo.ok(*INIT)["notes"][0]
    assert repo.ok(*INIT)["changed"] == []
    checks = {check["name"]: check["detail"] for check in repo.ok("doctor")["checks"]}
    assert checks["mcp"] == "registered in GitHub Copilot CLI"
    repo.ok("uninstall")
    assert files_of(repo.root) == before
    assert files_of(Path.home()) == {}


def test_uninstalling_leaves_claude_code_its_server(repo):
    wire_claude_code(repo)
    before = files_of(repo.root)
    repo.ok(*INIT)
    repo.ok("uninstall", "--harness", "copilot")
    assert files_of(repo.root) == before


@pytest.mark.parametrize("name", [HOOKS, ".github/mcp.json", ".mcp.json"])
def test_a_file_that_cannot_be_read_stops_init_before_anything_is_written(repo, name):
    repo.write(name, '{"hooks": ')
    before = files_of(repo.root)
    assert "left untouched" in repo.run(*INIT).err
    assert files_of(repo.root) == before


def test_doctor_names_what_keeps_the_hooks_from_running(repo, copilot):
    repo.write(Path.home() / ".copilot/settings.json", '// mine\n{"disableAllHooks": true}')
    assert "disableAllHooks" in repo.run("doctor").err


def test_a_transcript_is_mined_with_no_denial_as_a_failure(repo):
    mined = repo.ok("mine", CAPTURES / "copilot" / "transcript.jsonl")
    assert (mined["sessions"], mined["failures"], mined["unknown_rows"]) == (1, 3, 0)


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
