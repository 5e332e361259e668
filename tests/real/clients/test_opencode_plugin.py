"""The installed plugin, run by Node on OpenCode's captured payloads."""

import json
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from support.repo import CHECKOUT, Repo

from akashic_aurora.harnesses import launching
from akashic_aurora.harnesses.opencode.events import READERS

PAYLOADS = CHECKOUT / "tests/captures/opencode/payloads"
SESSION = "ses_d54b89149ffei1vpbiGxb9925W"
PLUGIN = ".opencode/plugins/aurora.js"
MISSING = {
    "id": "missing",
    "trigger": "A file is missing",
    "fix": "Run `touch missing.txt` first.",
    "error": "cat: missing.txt: No such file or directory",
}
NO_MATCH = {
    "id": "tabs",
    "trigger": "An edit finds no match",
    "fix": "The notes are indented with tabs.",
    "error": "Could not find oldString in the file. It must match exactly",
}


class Host:
    """One session of a client that has loaded the plugin."""

    def __init__(self, repo, process):
        self.repo, self.process, self.messages = repo, process, []

    def fire(self, hook, input=None, output=None):
        print(json.dumps({"hook": hook, "input": input, "output": output}), file=self.process.stdin)
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())

    def captured(self, name):
        text = (PAYLOADS / f"{name}.json").read_text()
        return json.loads(text.replace("/home/user/project", str(self.repo.root)))

    def play(self, name):
        return self.fire(**self.captured(name))

    def event(self, kind, session=SESSION):
        return self.fire("event", {"type": kind, "properties": {"sessionID": session}})

    def begin(self, session=SESSION):
        self.event("session.created", session)
        prompt = self.captured("chat_message") | {"input": {"sessionID": session}}
        return self.fire(**prompt)["output"]["parts"]

    def before(self, tool, session=SESSION, call="call_0", **arguments):
        who = {"tool": tool, "sessionID": session, "callID": call}
        return self.fire("tool.execute.before", who, {"args": arguments})["thrown"]

    def shell(self, command, output="", status=0, session=SESSION, call="call_0"):
        self.before("bash", session, call, command=command)
        who = {"tool": "bash", "sessionID": session, "callID": call, "args": {"command": command}}
        result = {"output": output, "metadata": {"exit": status}}
        return self.fire("tool.execute.after", who, result)["output"]["output"]

    def request(self, *parts, session=SESSION):
        """What the model is sent after a reply with these parts."""
        info = {"id": f"msg_{len(self.messages)}", "role": "assistant", "sessionID": session}
        finished = {"status": "completed", "output": "", "time": {"end": 1}}
        self.messages.append(
            {"info": info, "parts": parts or [{"type": "tool", "state": finished}]}
        )
        sent = self.fire("experimental.chat.messages.transform", {}, {"messages": self.messages})
        return json.dumps(sent["output"])

    def failed(self, name, error=None):
        part = self.captured(f"{name}.event")["input"]["properties"]["part"]
        part["state"]["error"] = error or part["state"]["error"]
        self.before(part["tool"], call=part["callID"], **part["state"]["input"])
        return self.request(part)


@pytest.fixture
def project(tmp_path):
    repo = Repo(tmp_path / "it's my $project")
    repo.ok("init", "--harness", "opencode")
    return repo


@pytest.fixture
def start(project):
    if not shutil.which("node"):
        pytest.skip("the plugin is run by Node")

    def start(*arguments):
        command = ["node", CHECKOUT / "tests/support/opencode_host.mjs", *arguments, PLUGIN]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        return Host(
            project, hosts.enter_context(subprocess.Popen(command, cwd=project.root, **pipes))
        )

    with ExitStack() as hosts:
        yield start


@pytest.fixture
def host(start):
    return start()


def outcomes(repo, *fields):
    return [tuple(event["data"].get(name) for name in fields) for event in repo.events("outcome")]


def test_the_captured_calls_are_recorded_and_their_results_left_alone(project, host):
    for name in ("shell_success", "shell_failure", "edit", "write", "patch"):
        assert host.play(f"{name}.before")["thrown"] == ""
        assert host.play(f"{name}.after")["output"] == host.captured(f"{name}.after")["output"]
    host.failed("edit_failure")
    host.failed("mcp_failure")
    assert outcomes(project, "tool", "path", "status") == [
        ("shell", None, "ok"),
        ("shell", None, "failed"),
        ("edit", "notes.txt", "ok"),
        ("edit", "new.txt", "ok"),
        ("edit", "notes.txt", "ok"),
        ("edit", "notes.txt", "failed"),
        ("lessons_recall", None, "failed"),
    ]


def test_the_brief_comes_with_a_new_session_and_after_compaction_but_not_on_resume(project, start):
    project.ok("note", "We keep the schema out of git.")
    host = start()
    _, brief = host.begin()
    assert brief["synthetic"] and "We keep the schema" in brief["text"]
    assert len(start().play("chat_message")["output"]["parts"]) == 1
    assert "We keep the schema" not in host.request()
    host.event("session.compacted")
    assert "We keep the schema" in host.request()


def test_a_failed_edits_lesson_is_in_every_later_request_but_not_spent_on_a_summary(project, host):
    project.teach(NO_MATCH)
    host.fire("experimental.session.compacting", {"sessionID": SESSION})
    assert "(source: tabs)" not in host.failed("edit_failure")
    assert project.lesson("tabs")["surfaced"] == 0
    assert host.failed("edit_failure").count("(source: tabs)") == 1
    assert host.request().count("(source: tabs)") == 1
    assert project.lesson("tabs")["surfaced"] == 1


@pytest.mark.parametrize(("same_reply", "helped"), [(True, 0), (False, 1)])
def test_only_a_retry_in_a_later_reply_earns_credit_even_under_the_same_id(
    project, host, same_reply, helped
):
    project.teach(MISSING)
    assert "(source: missing)" in host.shell("cat missing.txt", MISSING["error"], 1)
    if not same_reply:
        host.request()
    host.shell("touch missing.txt && cat missing.txt", call="call_1" if same_reply else "call_0")
    host.request()
    assert len(project.events("verdict")) == 1
    assert project.lesson("missing")["helped"] == helped


def test_what_was_stopped_or_timed_out_is_no_failure_and_wrappers_are_not_kept(project, host):
    def remark(text):
        return f"(no output)\n\n<shell_metadata>\n{text}\n</shell_metadata>"

    host.shell("make a", remark("User aborted the command"), None, call="a")
    host.shell("make b", remark("terminated command after exceeding timeout 9 ms."), None, call="b")
    cut = "...output truncated...\n\nFull output saved to: /x\n\nerror: no rule"
    host.shell("make c", cut, 2, call="c")
    host.failed("edit_failure", "The user rejected permission to use this specific tool call.")
    host.failed("edit_failure", "Tool execution aborted")
    host.failed("mcp_failure", "MCP error -32001: Request timed out")
    statuses = "cancelled unknown failed cancelled cancelled unknown".split()
    assert outcomes(project, "status") == [(status,) for status in statuses]
    assert outcomes(project, "error")[2] == ("error: no rule",)


def test_a_lock_stops_every_tool_that_writes(project, host):
    project.ok("lock", "src/theirs.py", "--agent", "rival")
    patch = (
        "*** Begin Patch\n*** Add File: free.py\n+x\n*** Delete File: src/theirs.py\n*** End Patch"
    )
    for denial in (
        host.before("edit", filePath=str(project.root / "src/theirs.py")),
        host.before("write", filePath="src/theirs.py"),
        host.before("apply_patch", patchText=patch),
        host.before("bash", command="echo > theirs.py", workdir="src"),
    ):
        assert denial.startswith("Aurora stopped this write to src/theirs.py")
    assert host.before("read", filePath="src/theirs.py") == ""
    project.ok("settings", "set", "enforce_locks", "false")
    assert "you wrote to src/theirs.py" in host.shell("echo > src/theirs.py")


def test_a_subagent_has_its_own_context_and_its_parents_session(project, host):
    project.teach(MISSING)
    for session in ("top", "top.child", "top.child.grandchild"):
        assert "(source: missing)" in host.shell("cat missing.txt", MISSING["error"], 1, session)
        shell = host.fire("shell.env", {"sessionID": session}, {"env": {}})
        assert shell["output"]["env"] == {"AURORA_SESSION": "top"}
    subagents = [None, "top.child", "top.child.grandchild"]
    assert outcomes(project, "session", "subagent") == [("top", each) for each in subagents]


def test_mail_starts_a_turn_once_and_never_after_an_interrupt(project, host):
    host.begin()
    project.ok("bus", "send", "Lunch is ready", "--to", "all", "--agent", "cook")
    host.event("session.error")
    assert host.play("session_idle.event")["requests"] == []
    host.request()
    [turn] = host.play("session_idle.event")["requests"]
    assert turn["agent"] == "build" and "Lunch is ready" in turn["parts"][0]["text"]
    assert host.play("session_idle.event")["requests"] == []


def test_a_client_that_exits_when_idle_leaves_mail_unread(project, start):
    host = start("run")
    host.begin()
    project.ok("bus", "send", "Lunch is ready", "--to", "all", "--agent", "cook")
    assert host.play("session_idle.event")["requests"] == []
    host.fire("dispose")
    assert "Lunch is ready" in json.dumps(start().play("chat_message"))


def test_a_new_session_takes_over_the_mail_of_a_given_name(project, start, monkeypatch):
    monkeypatch.setenv("AURORA_AGENT", "ada")
    host = start()
    host.begin("old")
    assert "stands down" not in json.dumps(host.begin("new"))
    project.ok("bus", "send", "Lunch is ready", "--to", "ada", "--agent", "cook")
    assert "Lunch is ready" in host.shell("ls", session="new")


def test_the_plugin_at_both_scopes_counts_once(project, start):
    project.ok("init", "--harness", "opencode", "--scope", "user")
    project.teach(MISSING)
    host = start(Path.home() / ".config/opencode/plugins/aurora.js")
    assert host.shell("cat missing.txt", MISSING["error"], 1).count("(source: missing)") == 1
    host.failed("edit_failure")
    assert outcomes(project, "tool") == [("shell",), ("edit",)]


@pytest.mark.parametrize(
    "command",
    [
        ["/gone/python"],
        [],
        ["sh", "-c", "echo not json"],
        ["sh", "-c", "echo null"],
        ["sh", "-c", """echo '{"deny": "no"}'; exit 1"""],
        ["node", "-e", "setInterval(() => {}, 1000)"],
    ],
)
def test_a_launcher_that_is_gone_broken_or_stuck_changes_nothing(project, start, command):
    plugin = project.root / PLUGIN
    source = plugin.read_text().replace('"timeout": 10000', '"timeout": 200')
    plugin.write_text(source.replace(json.dumps(launching.words("opencode")), json.dumps(command)))
    host = start()
    assert host.before("write", filePath="a", content="x" * 1_000_000) == ""
    assert host.shell("make", "built") == "built"
    assert project.events("outcome") == []


@pytest.mark.parametrize("junk", [None, 7, "text", [[], {"state": 1}], {"tool": [], "args": 1}])
def test_arguments_of_the_wrong_type_raise_nothing_on_either_side(project, host, junk):
    for hook in READERS:
        fields = "input output parts calls step root pid cwd".split()
        payload = dict.fromkeys(fields, junk) | {"hook": hook, "session": "s"}
        done = subprocess.run(
            launching.words("opencode"),
            input=json.dumps(payload).encode(),
            capture_output=True,
            cwd=project.root,
        )
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
        assert host.fire(hook.replace("session.idle", "event"), junk, junk)["thrown"] == ""
