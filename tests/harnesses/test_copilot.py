"""Copilot CLI: its captured payloads and its settings."""

import json
from pathlib import Path

import pytest
from support.captured import CAPTURES, WRONG_VALUES, files_of, outcomes
from support.copilot import INIT, KEYS, Copilot, wire_claude_code
from support.repo import Repo

from akashic_aurora.harnesses import probing
from akashic_aurora.harnesses.copilot.wiring import WIRING

HOOKS = ".github/hooks/aurora.json"
OTHER_SERVER = '{"mcpServers": {"other": {"command": "x"}}}'


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "my project's")


@pytest.fixture
def copilot(repo):
    repo.ok(*INIT)
    return Copilot(repo, WIRING)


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
