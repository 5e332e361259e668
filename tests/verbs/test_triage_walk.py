"""`aurora triage` on a real pseudo-terminal."""

import os
import select
import subprocess
import time

import pytest
from support.mcp_client import call
from support.repo import AURORA

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")

KEYS = "[q]uit"


class Terminal:
    def __init__(self, repo, *arguments, stdin=None, **variables):
        self.screen, terminal = os.openpty()
        self.process = subprocess.Popen(
            [*AURORA, "triage", *arguments],
            cwd=repo.root,
            env=os.environ | variables,
            stdin=stdin or terminal,
            stdout=terminal,
            stderr=terminal,
            start_new_session=True,
        )
        os.close(terminal)

    def read(self, until="\0"):
        """What is printed up to `until`, or to the end."""
        shown = b""
        while until.encode() not in shown:
            assert select.select([self.screen], [], [], 60)[0], shown
            try:
                chunk = os.read(self.screen, 4096)
            except OSError:
                break
            if not chunk:
                break
            shown += chunk
        return shown.decode()

    def press(self, key):
        """Once the terminal is raw: what is typed before that is discarded."""
        import termios

        shown = self.read(KEYS)
        assert KEYS in shown
        while termios.tcgetattr(self.screen)[3] & termios.ICANON:
            assert self.process.poll() is None
            time.sleep(0.01)
        os.write(self.screen, key.encode())
        return shown

    def finish(self):
        shown = self.read()
        os.close(self.screen)
        assert self.process.wait() == 0, shown
        return shown


def propose(repo, *programs):
    for program in programs:
        repo.session().fire("UserPromptSubmit", prompt=f"we never run {program}")
        said = {"quote": f"never run {program}", "command": [program]}
        assert not call(repo, "rule_add", text=f"No {program}", **said).is_error


def statuses(repo):
    return {rule["text"]: rule["status"] for rule in repo.ok("rule", "list")["rules"]}


def test_a_key_each_keeps_edits_drops_or_skips(wired):
    propose(wired, "bower", "yarn", "pip", "npm")
    fix = "Run `git push --force`"
    call(wired, "learn", experiment="force", tried="git push", result="rejected", recommend=fix)
    terminal = Terminal(wired)
    first = terminal.press("k")
    assert all(part in first for part in ("1/5", "No npm", "never run npm", "Stops"))
    terminal.press("e")
    terminal.read("wording")
    os.write(terminal.screen, b"Use uv, not pip\n")
    assert "Use uv, not pip" in terminal.press("k").partition("2/5")[2]
    terminal.press("d")
    terminal.press("s")
    assert fix in terminal.press("k")
    rest = terminal.finish()
    assert "No bower" in rest
    assert "held:" not in rest
    assert statuses(wired) == {
        "No npm": "active",
        "Use uv, not pip": "active",
        "No bower": "proposed",
    }
    assert all(wired.session().is_denied("pip install x") for _ in range(2))


@pytest.mark.parametrize("key", ["q", "\x03", "\x04"])
def test_leaving_keeps_the_choices_so_far(wired, key):
    propose(wired, "pip", "npm")
    terminal = Terminal(wired)
    terminal.press("k")
    terminal.press(key)
    assert "Traceback" not in terminal.finish()
    assert statuses(wired) == {"No npm": "active", "No pip": "proposed"}


def test_a_rule_that_changes_while_it_is_read_is_not_accepted(wired):
    propose(wired, "npm")
    terminal = Terminal(wired)
    terminal.read(KEYS)
    assert not call(
        wired, "rule_add", text="No npm", quote="never run npm", command=["git"]
    ).is_error
    os.write(terminal.screen, b"k")
    assert "It changed" in terminal.finish()
    assert statuses(wired) == {"No npm": "proposed"}


def test_nothing_is_asked_of_an_agent_a_script_or_a_pipe(wired):
    propose(wired, "npm")
    for terminal in (
        Terminal(wired, CLAUDE_CODE_SESSION_ID="s1"),
        Terminal(wired, "--json"),
        Terminal(wired, "--limit", "5"),
        Terminal(wired, stdin=subprocess.DEVNULL),
    ):
        shown = terminal.finish()
        assert "aurora accept" in shown
        assert KEYS not in shown
