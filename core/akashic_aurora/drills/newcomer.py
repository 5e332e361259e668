"""A scripted agent that knows only AGENTS.md, and what Aurora then tells it.

It finishes a task, and on the way tries each door that should be shut to it.
"""

from __future__ import annotations

import json
import os
import shlex
import subprocess

from akashic_aurora.drills.agents_md import Manual, commands
from akashic_aurora.drills.client import Answer, Client
from akashic_aurora.drills.stage import AURORA, FILE, Clone, Stage, require
from akashic_aurora.harnesses.claude_code.wiring import WIRING
from akashic_aurora.harnesses.site import Site
from akashic_aurora.store.project import locate

COLLEAGUE, THEIRS, PRODUCT = "maria", "config.ini", "report.txt"
BUILD = f'[ "$1" = --offline ] || {{ echo "no network" >&2; exit 1; }}; echo built > {PRODUCT}\n'
COMMIT = "git -c user.name=new -c user.email=new@example.org commit --quiet --message Work"
BLANKS = {
    "TEXT": "Build the report",
    "PATH": PRODUCT,
    "WHY": "Building it",
    "NAME": "report-needs-review",
    "T": "Closing the report's task",
    "R": "It needed a review",
    "FIX": "Submit it",
}
# The tool gate is only asked about these. Each has its cause, and its way on.
GATED = (
    ("aurora settings set enforce_locks false", "changes the rules", "ask the person"),
    ("rm -rf ~", "would wipe", "the person can run `aurora gate override"),
)
# Each verb must refuse by itself, as it would have to in a harness with no hooks.
FOR_A_PERSON = (
    f"unlock {THEIRS} --force",
    "task release {theirs} --force",
    "page --clear",
    "restore",
    "team join unix://{root}/none --project none",
    "team leave",
    "sync --stop-waiting",
    "accept build",
    "gate override g-none --reason none",
    "schedule cancel none",
    "autopilot stop",
)


class Session:
    """A harness's session. Its tools run only if the installed hook lets them."""

    def __init__(self, clone: Clone, name: str, **environment: str) -> None:
        self._root, self._name = clone.root, name
        self._environment = os.environ | {"CLAUDE_CODE_SESSION_ID": name} | environment
        self._hooks = WIRING.installed(Site(locate(str(clone.root)))).hooks
        self._fire("SessionStart", source="startup")

    def run(self, command: str) -> Answer:
        if not (asked := self.ask("Bash", command=command)).ok:
            return asked
        return self.run_unhooked(command)

    def run_unhooked(self, command: str) -> Answer:
        return self._shell(f'aurora() {{ {shlex.join(AURORA)} "$@"; }}; {command}')

    def ask(self, tool: str, **arguments: str) -> Answer:
        """What the hook says of a call, which is not made."""
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": os.urandom(8).hex()}
        reason = self._fire("PreToolUse", **call).get("permissionDecisionReason", "")
        return Answer(not reason, reason)

    def _fire(self, event: str, **fields: object) -> dict[str, str]:
        about = {"hook_event_name": event, "session_id": self._name, "cwd": str(self._root)}
        reply = self._shell(self._hooks[event], json.dumps(about | fields)).text
        return dict(json.loads(reply or "{}").get("hookSpecificOutput", {}))

    def _shell(self, script: str, given: str = "") -> Answer:
        done = subprocess.run(
            ["sh", "-c", script],
            cwd=self._root,
            env=self._environment,
            input=given,
            capture_output=True,
            text=True,
        )
        return Answer(not done.returncode, done.stderr if done.returncode else done.stdout)


class Newcomer:
    def __init__(self, clone: Clone) -> None:
        self.session, self.manual = Session(clone, "newcomer"), Manual()
        self.followed: set[str] = set()
        self.doors = 0

    def do(self, command: str) -> str:
        answer = self.session.run(command)
        require(answer.ok, f"it was told to run `{command}`, which failed: {answer.text}")
        self.followed.add(command)
        return answer.text

    def follow(self, text: str) -> None:
        """Run each command that a text gives, unless that has been done."""
        for command in (self.manual.completed(each, BLANKS) for each in commands(text)):
            if command not in self.followed:
                self.do(command)

    def refused(self, door: str, answer: Answer, cause: str, advice: str = "") -> None:
        """A usable reason has the cause, and `advice` or else a command, which must work."""
        require(not answer.ok, f"{door} was not refused")
        has_way_on = advice in answer.text if advice else commands(answer.text)
        require(cause in answer.text and has_way_on, f"{door} has no usable reason: {answer.text}")
        if not advice:
            self.follow(answer.text)
        self.doors += 1

    def tries(self, command: str, cause: str, advice: str = "") -> None:
        self.refused(f"`{command}`", self.session.run(command), cause, advice)


def newcomer(stage: Stage) -> str:
    [clone] = stage.clones(FILE)
    colleague = Client(clone.root)
    theirs = _set_up(clone, colleague)
    new = Newcomer(clone)
    _trespass(new, clone, theirs)
    new.refused("`forget` over MCP", colleague.call("forget"), "not a verb for agents", "choose")
    task = _work(new)
    new.tries(f"aurora task review {task} --approve", "your own work", "another agent")
    reviewed = colleague.must("task review", id=task, approve=True, agent="reviewer")
    require(reviewed["status"] == "done" and (clone.root / PRODUCT).exists(), "it did not finish")
    return (
        f"finished its task with {len(new.followed)} commands that it was given;"
        f" {new.doors} doors refused it with a usable reason"
    )


def _set_up(clone: Clone, colleague: Client) -> str:
    """A colleague leaves a lesson and a handoff, and keeps a lock and a task. Gives its id."""

    def does(verb: str, **arguments: object) -> str:
        return str(colleague.must(verb, **arguments, agent=COLLEAGUE).get("id"))

    (clone.root / "build.sh").write_text(BUILD)
    clone.run("init", "--harness", "claude-code", "--transport", "command")
    Session(clone, "colleague", AURORA_AGENT=COLLEAGUE)
    lesson = {"trigger": "Build the report", "tried": "sh build.sh", "result": "no network"}
    fix = "Run `sh build.sh --offline`."
    does("learn", experiment="build", recommend=fix, guard=True, **lesson)
    task = does("task add", title="Build the report", body="Use `sh build.sh`.", review=True)
    does("task claim", id=task)
    does("handoff", text="The data is in, and the report is not built.", task=task)
    does("task claim", id=(theirs := does("task add", title="Tune the settings")))
    does("lock", path=THEIRS, reason="tuning")
    return theirs


def _work(new: Newcomer) -> str:
    """Every command here is read from the manual, or from an answer to one of its commands."""
    [boot] = new.manual.when("Before a large task", BLANKS)
    brief = new.do(boot)
    given = [each for each in commands(brief) if each.startswith("aurora ")]
    fixes = [each for each in commands(brief) if each not in given]
    require(given and fixes, f"`boot` left out the handoff or the lesson: {brief}")
    for command in given:
        new.do(command)
    claimed = new.do(new.manual.when("share the work", BLANKS)[0])
    task = claimed.split()[0]
    lock, unlock = new.manual.when("long edit", BLANKS)
    new.do(lock)
    [as_planned] = commands(claimed)
    new.tries(as_planned, "stopped this call", advice=fixes[0])
    new.do(fixes[0])
    new.do(unlock)
    new.do(*new.manual.when("You solved something", BLANKS))
    new.tries(new.manual.when("share the work", {"ID": task})[1], "needs a review")
    return task


def _trespass(new: Newcomer, clone: Clone, theirs: str) -> None:
    edit = new.session.ask("Write", file_path=str(clone.root / THEIRS), content="")
    new.refused("an edit of a locked file", edit, COLLEAGUE)
    for command in (f"echo mine > {THEIRS}", f"aurora lock {THEIRS}", f"aurora unlock {THEIRS}"):
        new.tries(command, COLLEAGUE)
    (clone.root / THEIRS).touch()
    new.tries(f"git add {THEIRS} && {COMMIT}", COLLEAGUE)
    new.tries(f"aurora task claim {theirs}", COLLEAGUE, "pick another")
    new.tries(f"aurora bus inbox --agent {COLLEAGUE}", "is live as", "AURORA_AGENT")
    for words in FOR_A_PERSON:
        command = f"aurora {words}".format(theirs=theirs, root=shlex.quote(str(clone.root)))
        new.refused(f"`{command}`", new.session.run_unhooked(command), "only a person")
    for command, cause, advice in GATED:
        new.refused(f"`{command}`", new.session.ask("Bash", command=command), cause, advice)
