"""Codex's captured payloads through the installed command, and its settings files."""

import json
import tomllib
from pathlib import Path

import pytest
from support.repo import CHECKOUT, Repo
from support.wired import answer, command_in, tree

CAPTURES = CHECKOUT / "tests" / "captures" / "codex"
MISSING = {
    "id": "missing",
    "trigger": "missing.txt is not there",
    "fix": "Run `make fixtures`.",
    "error": "cat: missing.txt: No such file or directory",
}
FOREIGN = '{\n\t"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}\n}'


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "my project's")


@pytest.fixture
def wired(repo):
    repo.ok("init", "--harness", "codex")
    return repo


def captured(repo, name):
    return (CAPTURES / name).read_text().replace("/home/user/project", str(repo.root))


def fire(repo, name, rows=0, transcript="transcript", hooks=None, **changes):
    """Send a captured payload when the transcript has this many rows, and half of the next."""
    payload = json.loads(captured(repo, f"payloads/{name}.json"))
    lines = captured(repo, f"{transcript}.jsonl").splitlines(keepends=True)
    path = repo.root.parent / "rollout.jsonl"
    path.write_text("".join(lines[:rows]) + lines[rows][:200])
    command = command_in(hooks or repo.root / ".codex/hooks.json", payload["hook_event_name"])
    return answer(command, payload | {"transcript_path": str(path)} | changes, repo.root)


def through(text, transcript="transcript"):
    """How many rows there are up to the first that has this text."""
    content = (CAPTURES / f"{transcript}.jsonl").read_text()
    return content[: content.index(text)].count("\n") + 1


def statuses(repo):
    return [(each["data"]["call"], each["data"]["status"]) for each in repo.events("outcome")]


@pytest.mark.parametrize(
    ("name", "transcript"),
    [("shell_failure", "transcript"), ("code_mode_shell_failure", "transcript_code_mode")],
)
def test_the_exit_code_comes_from_the_transcript(wired, name, transcript):
    wired.teach(MISSING)
    reply = fire(wired, f"{name}.post", through('"exit_code":1', transcript), transcript)
    context = reply["hookSpecificOutput"]["additionalContext"]
    output = {"hookEventName": "PostToolUse", "additionalContext": context}
    assert reply == {"hookSpecificOutput": output}
    assert "(source: missing)" in context
    assert [status for _, status in statuses(wired)] == ["ok", "failed"]


def test_a_result_that_is_written_late_counts_once_at_the_next_hook(wired):
    wired.teach(MISSING)
    assert fire(wired, "shell_failure.post", through('"exit_code":1') - 1) is None
    assert "(source: missing)" in str(
        fire(wired, "shell_failure_silent.post", through('"exit_code":3'))
    )
    fire(wired, "shell_failure.post", through('"exit_code":3'))
    assert statuses(wired) == [("call_0", "ok"), ("call_1", "failed"), ("call_2", "failed")]


def test_with_no_transcript_a_command_is_never_taken_for_a_success(wired):
    for name in ("shell_success.post", "patch.post", "mcp.post"):
        fire(wired, name, transcript_path=None)
    assert statuses(wired) == [("call_0", "unknown"), ("call_3", "ok"), ("call_6", "ok")]


@pytest.mark.parametrize("transcript", ["transcript", "transcript_code_mode"])
def test_failures_that_fire_no_event_are_found_and_a_denial_is_none(wired, transcript):
    error = "apply_patch verification failed: Failed to find expected lines"
    wired.teach({"id": "reread", "trigger": "A stale patch", "fix": "Read it.", "error": error})
    reply = fire(wired, "mcp.pre", through("DENY-11", transcript), transcript)
    assert "(source: reread)" in reply["hookSpecificOutput"]["additionalContext"]
    fire(wired, "stop", through('"isError":true', transcript), transcript)
    failures = [each["data"] for each in wired.events("outcome") if "error" in each["data"]]
    assert [(each["tool"], each.get("path")) for each in failures] == [
        ("edit", "notes.txt"),
        ("mcp__lessons__recall", None),
    ]


def test_an_earlier_turn_is_not_read_again(wired):
    path = wired.write("old.jsonl", captured(wired, "transcript.jsonl") * 2)
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:75]))
    fire(wired, "patch_failure.pre", transcript_path=str(path))
    assert statuses(wired) == []


@pytest.mark.parametrize(
    "name", ["patch_denied.pre", "patch_via_shell.outer.pre", "patch_via_shell.inner.pre"]
)
def test_only_a_lock_gets_a_decision(wired, name):
    assert fire(wired, name) is None
    wired.ok("lock", "*.txt", "--agent", "rival")
    reply = fire(wired, name)
    reason = reply["hookSpecificOutput"]["permissionDecisionReason"]
    denial = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    assert reply == {"hookSpecificOutput": {"hookEventName": "PreToolUse"} | denial}
    assert "locked by rival" in reason


def test_a_patch_that_is_only_quoted_or_is_for_another_folder_is_let_through(wired):
    wired.ok("lock", "notes.txt", "--agent", "rival")
    name = "patch_via_shell.outer.pre"
    command = json.loads(captured(wired, f"payloads/{name}.json"))["tool_input"]["command"]
    for other in (command.replace("apply_patch", "cat"), f"cd docs && {command}"):
        assert fire(wired, name, tool_input={"command": other}) is None


def test_mail_makes_the_model_go_on_once(wired):
    fire(wired, "session_start")
    wired.ok("bus", "send", "Lunch is ready", "--to", "all", "--agent", "cook")
    reply = fire(wired, "stop")
    assert reply == {"decision": "block", "reason": reply["reason"]}
    assert "Lunch is ready" in reply["reason"]
    assert fire(wired, "stop", stop_hook_active=True) is None
    assert fire(wired, "session_end") is None


def test_compaction_brings_a_lesson_back_and_resuming_does_not(wired):
    wired.teach({"id": "rule", "trigger": "Always", "fix": "Use tabs.", "kind": "constraint"})
    replies = [fire(wired, "session_start", source=s) for s in ("startup", "resume", "compact")]
    assert ["(source: rule)" in str(reply) for reply in replies] == [True, False, True]


@pytest.mark.parametrize("value", [None, 7, ["x"], {"command": {}}, "\0"])
def test_fields_of_the_wrong_type_do_no_harm(wired, value):
    fields = ("cwd", "tool_input", "tool_response", "tool_use_id", "transcript_path", "prompt")
    for name in ("user_prompt_submit", "patch_denied.pre", "shell_failure.post", "mcp.post"):
        assert fire(wired, name, **dict.fromkeys(fields, value)) is None
    item = dict.fromkeys(("id", "command", "cwd", "exit_code", "parsed_cmd", "changes"), value)
    kinds = ("CommandExecution", "FileChange", "McpToolCall", "function_call", value)
    rows = ({"type": "item_completed", "item": item | {"type": kind}} for kind in kinds)
    path = wired.write("odd.jsonl", "".join(f"{json.dumps({'payload': r})}\n" for r in rows))
    assert fire(wired, "stop", transcript_path=str(path)) is None
    assert wired.ok("status")["faults"] == 0


def test_an_event_through_both_scopes_counts_once(wired):
    wired.ok("init", "--harness", "codex", "--scope", "user")
    for folder in (Path.home(), wired.root):
        fire(wired, "patch.post", hooks=folder / ".codex/hooks.json")
    assert statuses(wired) == [("call_3", "ok")]


@pytest.mark.parametrize("scope", ["project", "user"])
@pytest.mark.parametrize(
    "toml",
    [
        None,
        "",
        'model = "o"  # mine',
        '# top\r\n[mcp_servers.docs]\r\ncommand = "d"\r\n\r\n# end\r\n',
    ],
)
def test_init_twice_then_uninstall_restores_every_byte(repo, scope, toml):
    folder = (repo.root if scope == "project" else Path.home()) / ".codex"
    if toml is not None:
        folder.mkdir()
        (folder / "config.toml").write_bytes(toml.encode())
        (folder / "hooks.json").write_text(FOREIGN)
    before = tree(repo.root.parent)

    assert "/hooks" in " ".join(repo.ok("init", "--harness", "codex", "--scope", scope)["notes"])
    text = (folder / "config.toml").read_bytes().decode()
    assert text.startswith(toml or "")
    assert tomllib.loads(text)["mcp_servers"]["aurora"]["args"][-1] == "mcp"
    assert not any(word in text for word in ("trusted", "approve"))
    assert ("say done" in (folder / "hooks.json").read_text()) == (toml is not None)
    assert repo.ok("init", "--harness", "codex", "--scope", scope)["changed"] == []
    assert repo.ok("doctor")["ok"]

    repo.ok("uninstall", "--scope", scope)
    assert tree(repo.root.parent) == before


def test_what_was_added_around_the_server_survives_a_move_and_its_removal(repo):
    file = repo.write(".codex/config.toml", 'model = "o"')
    repo.ok("init", "--harness", "codex")
    theirs = '\n# docs\n[mcp_servers.docs]\ncommand = "d"\n'
    added = f'enabled = true\n{theirs}[mcp_servers.aurora.tools.lock]\napproval_mode = "approve"\n'
    current = file.read_text() + added
    file.write_text(current.replace('command = "/', 'command = "/old/'))
    repo.ok("init", "--harness", "codex")
    assert file.read_text() == current
    repo.ok("uninstall")
    assert file.read_text() == f'model = "o"\n{theirs}'


@pytest.mark.parametrize(
    ("name", "content"),
    [("config.toml", "model = "), ("config.toml", "mcp_servers = {}"), ("hooks.json", "{ // no")],
)
def test_a_file_that_cannot_be_edited_is_left_untouched(repo, name, content):
    repo.write(f".codex/{name}", content)
    before, run = tree(repo.root), repo.run("init", "--harness", "codex")
    assert (run.status, tree(repo.root)) == (1, before)
    assert f"{name} was left untouched" in run.err


@pytest.mark.parametrize("content", ["# shared\n", '[mcp_servers.aurora]\ncommand = "mine"\n'])
def test_a_tracked_file_and_the_persons_own_server_are_left_alone(repo, content):
    file = repo.write(".codex/config.toml", content)
    repo.git("add", ".")
    notes = " ".join(repo.ok("init", "--harness", "codex")["notes"])
    assert ("codex mcp add aurora" in notes, file.read_text()) == ("shared" in content, content)
    repo.ok("uninstall")
    assert file.read_text() == content


def test_doctor_names_missing_trust_once_codex_is_in_use(wired):
    (Path.home() / ".codex/sessions").mkdir(parents=True)
    complaint = wired.run("doctor").err
    assert "does not trust" in complaint
    assert "approve them with /hooks" in complaint
    trusted = f'[projects."{wired.root}"]\ntrust_level = "trusted"\n[features]\nhooks = false\n'
    (Path.home() / ".codex/config.toml").write_text(trusted)
    complaint = wired.run("doctor").err
    assert "does not trust" not in complaint
    assert "features.hooks" in complaint
