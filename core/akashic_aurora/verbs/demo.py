"""`aurora demo`: show the loop at work in a scratch repository."""

from __future__ import annotations

import os
import shlex
import subprocess
import tempfile
import textwrap
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from akashic_aurora.harnesses.claude_code import versions, wiring
from akashic_aurora.harnesses.claude_code.demo_client import Rehearsal
from akashic_aurora.harnesses.site import Site, set_hooks
from akashic_aurora.loop.projections import PROJECTIONS
from akashic_aurora.store.project import Project
from akashic_aurora.store.store import Store
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.verbs.base.context import Context, Result
from akashic_aurora.verbs.stats import stats

FIX = "git push --set-upstream origin HEAD"


@dataclass
class Demo(Result):
    steps: list[str] = field(default_factory=list)
    surfaced: int = 0
    helped: int = 0

    def text(self) -> str:
        return "\n".join(self.steps).strip()

    def failure(self) -> str:
        return "" if self.helped == 1 else "the lesson was not credited: please report this"


class _Stage:
    """A scratch repository with a remote, in which commands really run."""

    def __init__(self, folder: Path, shown: Demo) -> None:
        self.shown = shown
        self.root = folder / "shop"
        self.root.mkdir()
        git = self.root / ".git"
        self.project = Project(str(self.root), str(git), store=str(git / "aurora"))
        self.run("git init -q --bare ../origin.git")
        self.run("git init -q")
        self.run("git remote add origin ../origin.git")
        self.run("git -c user.name=demo -c user.email=demo@example.org commit --allow-empty -m one")
        with (site := Site(self.project)).editing(self.root / wiring.SETTINGS) as settings:
            set_hooks(settings, wiring.hook_groups(site, versions.CURRENT))

    def run(self, command: str) -> tuple[int, str]:
        inherited = {name: value for name, value in os.environ.items() if name[:4] != "GIT_"}
        done = subprocess.run(
            shlex.split(command),
            cwd=self.root,
            env=inherited
            | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "LC_ALL": "C"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        return done.returncode, done.stdout.decode(errors="replace").strip()

    def session(self, name: str, *commands: str) -> None:
        """An agent runs these commands on a new branch, and the real hook hears of each."""
        self.run(f"git checkout -q -b {name}")
        client = Rehearsal(self.project, name)
        for command in commands:
            status, output = self.run(command)
            first_line = output.partition("\n")[0]
            self.say(f"   $ {command}\n     {first_line}\n     [exit {status}]")
            if context := client.report(command, status, output):
                self.say(f"\n   The hook puts this beside the result:\n{_quoted(context)}\n")
        client.fire("SessionEnd")

    def say(self, line: str) -> None:
        self.shown.steps.append(line)


def demo(context: Context) -> Demo:
    """Watch a failure get fixed and a lesson get credit, through the real hook.

    It works in a scratch repository, which it removes, and needs no agent or model.
    """
    shown = Demo()
    with tempfile.TemporaryDirectory(prefix="aurora-demo-") as folder:
        try:
            stage = _Stage(Path(folder).resolve(), shown)
        except FileNotFoundError:
            raise AuroraError("the demo needs git: install it and try again") from None
        with closing(Context(stage.project, context.warn)) as scratch:
            # Opened here, so that it does not pick up the user's own lessons.
            scratch.store = Store(stage.project, PROJECTIONS, untouched=True)
            _play(stage, scratch)
    return shown


def _play(stage: _Stage, scratch: Context) -> None:
    stage.say("1. In a scratch repository, an agent hits a failure and works out the fix.")
    stage.session("cart", "git push", FIX)
    stage.say("   The hooks saw the failure and its fix, and made a lesson of them.")
    stage.say("\n2. Later, another agent makes the same mistake on another branch.")
    stage.session("checkout", "git push", FIX)
    stage.say("\n3. The retry came after the lesson and succeeded, so the lesson gets the credit.")
    scratch.store.index.catch_up()
    funnel = stats(scratch)
    stage.say(f"   $ aurora stats\n{textwrap.indent(funnel.text(), ' ' * 5)}")
    stage.say("\nTo use it on a project of yours, run `aurora init` there.")
    stage.shown.surfaced, stage.shown.helped = funnel.surfaced, funnel.helped


def _quoted(text: str) -> str:
    return textwrap.indent(text, "   | ")
