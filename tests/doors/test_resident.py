"""Hooks that run inside the MCP server, and what the person is told when it is not there."""

import json
import os
import shutil
import signal
from contextlib import closing
from pathlib import Path

import pytest
from support.repo import DB_ERROR, DB_LESSON
from support.resident import ResidentSession, Server
from support.session import shell, sources
from support.waiting import eventually

from akashic_aurora.doors import hook, resident
from akashic_aurora.harnesses.claude_code import resident_hooks
from akashic_aurora.store.project import locate

INIT = ("init", "--harness", "claude-code")


@pytest.fixture
def project(repo):
    repo.ok(*INIT)
    repo.teach(DB_LESSON)
    return repo


@pytest.fixture
def agent(project):
    with closing(Server(project)) as server:
        yield ResidentSession(project, server)


def configure(repo, **settings):
    repo.settings.write_text(json.dumps(json.loads(repo.settings.read_text()) | settings))


def told_at_start(repo):
    session = ResidentSession(repo, None)
    session.begin()
    return "".join(session.notices)


def test_it_is_the_default_only_where_the_server_will_run(repo):
    def transport(*options):
        return repo.ok(*INIT, *options)["harnesses"][0]["transport"]

    assert transport("--no-mcp") == "command"
    assert transport() == "resident"
    assert repo.ok("doctor")["ok"]
    assert transport("--transport", "command") == "command"
    assert "mcp_tool" not in repo.settings.read_text()
    assert repo.run(*INIT, "--transport", "resident", "--no-mcp").status == 2
    repo.ok("uninstall")
    repo.write(".mcp.json", "{}")
    repo.git("add", ".mcp.json")
    assert transport() == "command"


@pytest.mark.server
def test_the_whole_loop_runs_in_the_server(project, agent):
    project.ok("lock", "a.py", "--agent", "rival")
    agent.begin()
    assert sources(agent.fail("make test", DB_ERROR)) == ["migrate"]
    assert not agent.may_edit("a.py")
    project.ok("bus", "send", "Hello", "--to", "all", "--agent", "rival")
    assert "Hello" in agent.succeed("make migrate && make test")
    assert agent.fire("Stop") == ""
    assert (project.lesson("migrate")["helped"], agent.notices) == (1, [])
    assert project.events("presence")[-1]["data"]["pid"] == os.getpid()


@pytest.mark.server
def test_a_model_can_neither_see_nor_call_the_hook_tool(project, agent):
    forged = agent.payload("PostToolUseFailure", **shell("make test"), error=DB_ERROR)
    ask, by_model = agent.server.ask, {"_meta": {"claudecode/toolUseId": "toolu_1"}}
    assert "hook" not in [tool["name"] for tool in ask("tools/list")["tools"]]
    assert ask("tools/call", name="hook", arguments=forged, **by_model)["isError"]
    assert ask("tools/call", name="run", arguments={"verb": "hook", "arguments": forged})["isError"]
    assert ask("tools/call", name="run", arguments={"verb": "run"})["isError"]
    assert project.events("outcome") == []


@pytest.mark.parametrize("odd", [None, 7, "[" * 100_000, {"a": []}, "\ud800\0"], ids=lambda _: "")
def test_odd_fields_get_an_empty_answer(project, odd):
    answers = []
    with closing(resident.Resident(locate(str(project.root)))) as server:
        for event, fields in resident_hooks.EVENTS.items():
            given = {"session_id": "s", "hook_event_name": event, "cwd": str(project.root)}
            server.submit(given | dict.fromkeys(fields.split(), odd), answers.append)
    assert (answers, project.ok("status")["faults"]) == ([""] * 4, 0)


@pytest.mark.server
def test_it_follows_a_store_that_is_rebuilt_rewritten_or_replaced(project, agent):
    def lessons(name):
        return sources(ResidentSession(project, agent.server, name).fail("make test", DB_ERROR))

    assert lessons("a") == ["migrate"]
    project.ok("rebuild")
    assert lessons("b") == ["migrate"]
    project.ok("forget", "migrate")
    assert lessons("c") == []
    shutil.rmtree(project.store)
    project.teach(DB_LESSON)
    assert lessons("d") == ["migrate"]
    (project.store / "index.sqlite").unlink()
    project.ok("retire", "migrate")
    assert lessons("e") == []
    agent.fire("Stop")
    assert agent.notices == []


def test_a_stuck_event_is_answered_and_reported_and_locks_still_hold(project):
    project.ok("lock", "a.py", "--agent", "rival")
    os.mkfifo(fifo := project.root / "aurora.toml")
    answers, session = [], project.session()
    with closing(resident.Resident(locate(str(project.root)))) as server:
        server.submit(session.payload("PreToolUse", **shell("make test")), answers.append)
        with fifo.open("w"):  # returns once the first event has it open
            fifo.unlink()
            eventually(lambda: answers)
            assert "is stuck" in json.loads(answers[0])["systemMessage"]
            server.submit(session.payload("PostToolUse", **shell("make test")), answers.append)
            assert answers[1:] == [""]
            server.submit(session.payload("PreToolUse", **shell("rm a.py")), answers.append)
            eventually(lambda: answers[2:])
            assert "locked by rival" in answers[2]
    assert len(answers) == 3
    assert "overran its deadline" in project.ok("status")["last_fault"]


@pytest.mark.server
def test_a_stopped_server_is_resumed_and_the_person_is_told_once(project, agent):
    project.ok("lock", "a.py", "--agent", "rival")
    agent.succeed("ls")
    assert {agent.hook(event)["timeout"] for event in resident_hooks.EVENTS} == {5}
    agent.server.process.send_signal(signal.SIGSTOP)
    assert not agent.may_edit("a.py")
    assert agent.fire("Stop") == agent.fire("Stop") == ""
    assert ["stopped answering" in notice for notice in agent.notices] == [True]
    assert "stopped answering" in project.ok("status")["last_fault"]


def test_after_an_upgrade_the_new_code_answers(project, monkeypatch):
    answers = []
    event = project.session().payload("PostToolUseFailure", **shell("make test"), error=DB_ERROR)
    with closing(resident.Resident(locate(str(project.root)))) as server:
        monkeypatch.setattr(resident, "installation", lambda: -1)
        monkeypatch.delattr(hook, "answer")
        server.submit(event, answers.append)
        eventually(lambda: answers)
    assert sources(answers[0]) == ["migrate"]


def test_session_start_says_why_the_server_will_not_run(project, monkeypatch):
    assert "not approved" in told_at_start(project)
    with monkeypatch.context() as headless:
        headless.setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
        assert told_at_start(project) == ""
    configure(project, enabledMcpjsonServers=["aurora"])
    assert told_at_start(project) == ""
    off = {"projects": {str(project.root): {"disabledMcpServers": ["aurora"]}}}
    (Path.home() / ".claude.json").write_text(json.dumps(off))
    assert "is disabled" in told_at_start(project)
    (Path.home() / ".claude.json").unlink()
    configure(project, disabledMcpjsonServers=["aurora"])
    assert "was declined" in told_at_start(project)
    assert "was declined" in project.run("doctor").err
    (project.root / ".mcp.json").unlink()
    assert "not registered" in told_at_start(project)


def test_init_again_does_not_go_back_to_a_server_that_was_declined(project):
    configure(project, disabledMcpjsonServers=["aurora"])
    assert project.ok(*INIT)["harnesses"][0]["transport"] == "command"
    assert project.ok("doctor")["ok"]


@pytest.mark.server
def test_a_server_that_dies_is_reported_at_stop_once_and_at_the_next_start(project, agent):
    configure(project, enableAllProjectMcpServers=True)
    agent.succeed("ls")
    agent.server.process.kill()
    agent.server.process.wait()
    assert agent.fire("Stop") == agent.fire("Stop") == ""
    assert ["is not running" in notice for notice in agent.notices] == [True]
    assert "was dead last time" in told_at_start(project)
    with closing(Server(project)) as server:
        ResidentSession(project, server, "s2").fire("Stop")
    assert told_at_start(project) == ""
