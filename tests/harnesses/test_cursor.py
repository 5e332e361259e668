"""Cursor's documented payloads through the installed command. No real client sent these."""

import itertools
import json
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters
from support.repo import DB_ERROR, DB_LESSON, Repo
from support.wired import answer, command_in, tree

from akashic_aurora.doors import mcp
from akashic_aurora.harnesses.cursor import calls

EMAIL = "someone@example.org"
MARK = "(source: migrate)"
FAILURE = {"error_message": DB_ERROR, "failure_type": "error", "is_interrupt": False}
FOREIGN = '{"version": 1,\r\n "hooks": {"stop": [{"command": "say done"}]}}'
_numbers = itertools.count()


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "my project's")


@pytest.fixture
def wired(repo):
    repo.ok("init", "--harness", "cursor")
    return repo


def payload(repo, event, **fields):
    common = {"conversation_id": "c1", "generation_id": "g1", "cursor_version": "3.7.21"}
    place = {"workspace_roots": [str(repo.root)], "transcript_path": None, "user_email": EMAIL}
    return common | place | {"hook_event_name": event} | fields


def fire(repo, event, **fields):
    command = command_in(repo.root / ".cursor/hooks.json", event)
    return answer(command, payload(repo, event, **fields), repo.root)


def tool(name, **arguments):
    call = f"call_{next(_numbers)}"
    return {"tool_name": name, "tool_input": arguments, "tool_use_id": call, "cwd": ""}


def ran(command, code=0, output=""):
    result = json.dumps({"exitCode": code, "stdout": output})
    return tool("Shell", command=command) | {"tool_output": result, "duration": 12}


def statuses(repo):
    return [each["data"]["status"] for each in repo.events("outcome")]


@pytest.mark.parametrize("event", ["postToolUse", "postToolUseFailure"])
def test_a_failure_by_either_event_gets_its_lesson_and_the_retry_credits_it(wired, event):
    wired.teach(DB_LESSON)
    call = ran("make test", 2, DB_ERROR) | (FAILURE if event.endswith("Failure") else {})
    assert fire(wired, "beforeSubmitPrompt", prompt=f"make test says {DB_ERROR}") is None
    assert fire(wired, "preToolUse", **call) is None
    assert wired.lesson("migrate")["surfaced"] == 0

    reply = fire(wired, event, **call)
    assert [*reply] == ["additional_context"]
    assert MARK in reply["additional_context"]
    for command in ("make migrate", "make test", "make test"):
        assert fire(wired, "postToolUse", **ran(command)) is None
    lesson = wired.lesson("migrate")
    assert (lesson["surfaced"], lesson["followed"], lesson["helped"]) == (1, 1, 1)


def test_a_fix_is_captured_and_the_email_address_is_not(wired):
    fire(wired, "sessionStart")
    for call in (ran("make test", 2, DB_ERROR), ran("make migrate"), ran("make test")):
        fire(wired, "postToolUse", **call)
    fire(wired, "postToolUse", **tool("MCP:note", text="Tabs"))
    fire(wired, "sessionEnd", reason="user_close")
    assert wired.ok("stats")["lessons"] == 1
    assert EMAIL.encode() not in wired.stored_bytes()


def test_denials_interrupts_timeouts_and_missing_exit_codes_are_no_failures(wired):
    for how in ({"failure_type": "permission_denied"}, {"is_interrupt": True}):
        fire(wired, "postToolUseFailure", **ran("make test") | FAILURE | how)
    fire(wired, "postToolUseFailure", **ran("make test") | FAILURE | {"failure_type": "timeout"})
    fire(wired, "postToolUse", **ran("make test", None))
    assert statuses(wired) == ["cancelled", "cancelled", "unknown", "unknown"]


def test_failed_edits_and_mcp_errors_get_their_lessons(wired):
    wired.teach(DB_LESSON | {"command": ""})
    for at, call in enumerate([tool("Write", file_path="a.py"), tool("MCP:query", sql="private")]):
        fire(wired, "preToolUse", **call)
        assert MARK in str(
            fire(wired, "postToolUseFailure", **call | FAILURE, conversation_id=f"{at}")
        )
    assert b"private" not in wired.stored_bytes()


@pytest.mark.parametrize(
    "call",
    [
        tool("Write", file_path="src/a.py", content=""),
        tool("Delete", path="src/a.py"),
        tool("Shell", command="echo > a.py", working_directory="src"),
        tool("ApplyPatch") | {"tool_input": "*** Add File: b.py\n+x\n*** Delete File: src/a.py"},
    ],
)
def test_only_a_lock_gets_a_decision(wired, call):
    assert fire(wired, "preToolUse", **call) is None
    wired.ok("lock", "src/a.py", "--agent", "rival")
    reply = fire(wired, "preToolUse", **call)
    reason = reply["agent_message"]
    assert reply == {"permission": "deny", "agent_message": reason, "user_message": reason}
    assert "locked by rival" in reason
    wired.ok("settings", "set", "enforce_locks", "false")
    assert fire(wired, "preToolUse", **call) is None


def test_mail_follows_a_finished_turn_once_and_otherwise_waits(wired):
    fire(wired, "sessionStart")
    wired.ok("bus", "send", "Lunch is ready", "--to", "all", "--agent", "cook")
    assert fire(wired, "stop", status="aborted", loop_count=0) is None
    assert fire(wired, "stop", status="completed", loop_count=5) is None
    reply = fire(wired, "stop", status="completed", loop_count=0)
    assert [*reply] == ["followup_message"]
    assert "Lunch is ready" in reply["followup_message"]
    assert fire(wired, "stop", status="completed", loop_count=1) is None


def test_a_lesson_comes_again_only_after_compaction(wired):
    wired.teach(DB_LESSON)
    shown = [fire(wired, "postToolUse", **ran("make test", 2, DB_ERROR)) for _ in range(2)]
    assert fire(wired, "preCompact", trigger="auto") is None
    shown.append(fire(wired, "postToolUse", **ran("make test", 2, DB_ERROR)))
    assert [MARK in str(each) for each in shown] == [True, False, True]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("spelling", ["postToolUse", "PostToolUse"])
def test_a_payload_through_claude_codes_settings_too_counts_once(wired, order, spelling):
    wired.ok("init", "--harness", "claude-code", "--transport", "command")
    wired.teach(DB_LESSON)
    sent = payload(wired, "postToolUse", **ran("make test", 2, DB_ERROR))
    routes = [
        (command_in(wired.root / ".cursor/hooks.json", "postToolUse"), sent),
        (command_in(wired.settings, "PostToolUse"), sent | {"hook_event_name": spelling}),
    ]
    first, second = (answer(*route, wired.root) for route in routes[::order])
    assert (MARK in first["additional_context"], second) == (True, None)
    assert (statuses(wired), wired.lesson("migrate")["surfaced"]) == (["failed"], 1)
    wake_seat = command_in(wired.settings, "Stop")
    assert answer(wake_seat, payload(wired, "stop", status="completed"), wired.root) is None


@pytest.mark.parametrize("value", [None, 7, ["x", 3], {"command": {}, "path": 1}, "\0"])
def test_fields_of_the_wrong_type_do_no_harm(wired, value):
    fields = "cwd workspace_roots tool_input tool_output tool_use_id error_message loop_count"
    odd = dict.fromkeys(fields.split(), value)
    for event in ("preToolUse", "postToolUse", "postToolUseFailure", "stop"):
        for name in ("Shell", "ApplyPatch", value):
            assert fire(wired, event, **odd, tool_name=name) is None
    assert wired.ok("status")["faults"] == 0


def test_a_vanished_installation_answers_nothing(wired):
    command = command_in(wired.root / ".cursor/hooks.json", "preToolUse")
    gone = f"exec 2>/dev/null; {command.replace('/launcher.py', '/gone.py')}"
    assert answer(gone, payload(wired, "preToolUse", **ran("ls")), wired.root) is None


@pytest.mark.server
def test_at_user_scope_hooks_and_the_server_agree_on_the_project_and_the_agent(repo, tmp_path):
    repo.ok("init", "--harness", "cursor", "--scope", "user")
    folder, roots = Path.home() / ".cursor", [str(Repo(tmp_path / "other").root), str(repo.root)]
    entry = json.loads((folder / "mcp.json").read_text())["mcpServers"]["aurora"]
    arguments = [each.replace("${workspaceFolder}", str(repo.root)) for each in entry["args"]]

    def before(call, **fields):
        sent = payload(repo, "preToolUse", **call, **fields)
        return answer(command_in(folder / "hooks.json", "preToolUse"), sent, folder)

    async def lock():
        server = StdioServerParameters(command=entry["command"], args=arguments, cwd=folder)
        async with Client(server) as client:
            return await client.call_tool("lock", {"path": "a.py"})

    before(tool("MCP:lock") | {"tool_input": '{"path": "a.py"}'})
    assert not anyio.run(lock).is_error
    write = tool("Write", file_path=str(repo.root / "a.py"))
    assert before(write) is None
    denial = before(write, conversation_id="c2", workspace_roots=roots)
    assert "locked by cursor-" in denial["agent_message"]


def test_a_lock_from_the_shell_belongs_to_its_session(wired, monkeypatch):
    fire(wired, "preToolUse", **tool("Shell", command="aurora lock a.py"))
    monkeypatch.setenv("CURSOR_AGENT", "1")
    wired.ok("lock", "a.py")
    assert fire(wired, "preToolUse", **tool("Write", file_path="a.py")) is None
    assert fire(wired, "preToolUse", **tool("Write", file_path="a.py"), conversation_id="c2")


def test_the_tools_that_are_taken_for_ours_exist():
    assert set(calls.OURS) <= {each.name for each in mcp.offered(every_verb=False)}


@pytest.mark.parametrize("scope", ["project", "user"])
@pytest.mark.parametrize("content", [None, "{}", '{"version": 1}', '{"hooks": { }}', FOREIGN])
def test_init_twice_then_uninstall_restores_every_byte(repo, scope, content):
    folder = (repo.root if scope == "project" else Path.home()) / ".cursor"
    if content:
        folder.mkdir()
        (folder / "hooks.json").write_bytes(content.encode())
        (folder / "mcp.json").write_text('{"mcpServers": {"docs": {"command": "d"}}}')
    before = tree(repo.root.parent)

    notes = " ".join(repo.ok("init", "--harness", "cursor", "--scope", scope)["notes"])
    assert ("trust the workspace" in notes) == (scope == "project")
    written = json.loads((folder / "hooks.json").read_text())
    assert (written["version"], len(written["hooks"]["stop"])) == (1, 1 + (content == FOREIGN))
    assert repo.ok("init", "--harness", "cursor", "--scope", scope)["changed"] == []
    assert repo.ok("doctor")["ok"]

    repo.ok("uninstall", "--scope", scope)
    assert tree(repo.root.parent) == before


@pytest.mark.parametrize("name", ["hooks.json", "mcp.json"])
def test_a_file_that_cannot_be_read_is_left_untouched(repo, name):
    repo.write(f".cursor/{name}", '{"version": ')
    before, run = tree(repo.root), repo.run("init", "--harness", "cursor")
    assert (run.status, tree(repo.root)) == (1, before)
    assert f"{name} was left untouched" in run.err


def test_doctor_names_a_hook_that_would_block_and_init_mends_it(wired):
    file = wired.root / ".cursor/hooks.json"
    file.write_text(file.read_text().replace('"matcher"', '"failClosed": true, "matcher"'))
    assert "sets failClosed" in wired.run("doctor").err
    wired.ok("init", "--harness", "cursor")
    assert wired.ok("doctor")["ok"]
    [row] = [each for each in wired.ok("harnesses")["harnesses"] if each["wired"]]
    assert (row["verified"], row["supports"]["mining"]) == ("docs", False)
