"""Verbs that connect Aurora to a harness, or disconnect it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from akashic_aurora.harnesses import git_guard, launching, registry, survey
from akashic_aurora.harnesses.site import Scope, Site
from akashic_aurora.harnesses.wiring import Request, Transport, Wiring
from akashic_aurora.memory.effect.holdout import WARM_UP
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.verbs.base.context import Context, Result
from akashic_aurora.verbs.mine import Mined, mine

NAMES = ", ".join(registry.NAMES)


@dataclass
class WiredHarness:
    harness: str
    title: str
    client: str | None
    transport: str
    events: list[str]
    changed: list[str]
    notes: list[str]

    def lines(self) -> list[str]:
        client = " ".join(filter(None, [self.title, self.client]))
        heading = f"{'Wired' if self.changed else 'Already wired'} into {client}"
        return [
            heading + ", with resident hooks" * (self.transport == "resident") + ".",
            *(f"  wrote {path}" for path in self.changed),
            *(f"  {note}" for note in self.notes),
        ]


@dataclass
class Wired(Result):
    """`harness`, `client` and `events` are those of the first of `harnesses`."""

    harness: str
    client: str | None
    events: list[str]
    store: str
    changed: list[str]
    notes: list[str]
    holdout: float
    mined: Mined | None
    scope: str
    harnesses: list[WiredHarness]
    refused: list[str]

    def text(self) -> str:
        lines = [line for each in self.harnesses for line in each.lines()]
        told = {item for each in self.harnesses for item in (*each.changed, *each.notes)}
        lines += [f"Wrote {path}" for path in self.changed if path not in told]
        lines += [note for note in self.notes if note not in told]
        everywhere = self.scope == "user"
        lines.append(
            "Each git repository gets its own store."
            if everywhere
            else f"The store is {self.store}"
        )
        if self.holdout:
            lines.append(
                f"Holdout: after the first {WARM_UP} sessions, {self.holdout * 100:g}% go without"
                " lessons, so that `aurora effect` can tell whether they help."
                " AURORA_HOLDOUT=0 turns that off."
            )
        undo = "aurora uninstall" + " --scope user" * everywhere
        lines.append(f"Hooks start with the next session. `{undo}` undoes this.")
        return "\n".join([*lines, "", self.mined.text()] if self.mined else lines)

    def failure(self) -> str:
        return "; ".join(self.refused)


def init(
    context: Context,
    *,
    harness: Annotated[
        list[str] | None, f"Wire this harness, even if it is not found: {NAMES}. Repeatable."
    ] = None,
    scope: Annotated[Scope, "Wire this project, or all of the user's repositories."] = "project",
    transport: Annotated[
        Transport | None, "How events reach Aurora. Default: resident where the client has it."
    ] = None,
    no_mcp: Annotated[bool, "Install the hooks without the MCP server."] = False,
    no_git_guard: Annotated[bool, "Do not check commits for other agents' locks."] = False,
    no_mine: Annotated[bool, "Do not learn from this project's past sessions."] = False,
) -> Wired:
    """Wire Aurora's hooks and MCP server into the harnesses that are installed.

    It merges into their settings, names any trust step that is left for you, and mines past
    sessions. Run it again after upgrading a client or moving Aurora, and in each new worktree.
    """
    project = context.project
    chosen = _named(harness) or [each for each in registry.wirings() if each.is_detected(project)]
    if not chosen:
        raise AuroraError(
            f"no harness was found: run `aurora init --harness claude-code`, or another of {NAMES}"
        )
    if transport == "resident" and (no_mcp or all("resident" in each.lacks for each in chosen)):
        raise UsageError(
            "resident hooks need Claude Code and the MCP server: leave out --transport"
        )
    at_home = scope == "project" and Path(project.root) == Path.home().resolve()
    if at_home and [each.name for each in chosen] != [registry.CLAUDE_CODE]:
        # The others would take a project's files here for the user's, and run them everywhere.
        raise AuroraError("this is your home folder: run this in a project, or add `--scope user`")
    # A store in a folder such as the home would take in every session below it.
    if in_project := scope == "project" or bool(project.git) or context.store.exists():
        context.store.create()
    launching.precompile()
    wired, refused = [], list[str]()
    for wiring in chosen:
        with _noting(refused, wiring):
            wired.append(_install(wiring, Site(project, scope), Request(not no_mcp, transport)))
    if not wired:
        raise AuroraError("; ".join(refused))
    guarded, advice = ([], []) if no_git_guard or scope == "user" else git_guard.install(project)
    context.store.index.catch_up()
    return Wired(
        harness=wired[0].harness,
        client=wired[0].client,
        events=wired[0].events,
        store=context.store.path,
        changed=[path for each in wired for path in each.changed] + guarded,
        notes=[note for each in wired for note in each.notes] + advice,
        holdout=context.settings.holdout,
        mined=mine(context) if in_project and not no_mine else None,
        scope=scope,
        harnesses=wired,
        refused=refused,
    )


@contextmanager
def _noting(refused: list[str], wiring: Wiring) -> Iterator[None]:
    """One harness's trouble must not hold up the others."""
    try:
        yield
    except AuroraError as refusal:
        refused.append(str(refusal))
    except OSError as error:
        cause = f"cannot use {error.filename or 'its settings'} ({error.strerror})"
        refused.append(f"{wiring.title} was skipped, as Aurora {cause}: fix it and run this again")


def _install(wiring: Wiring, site: Site, request: Request) -> WiredHarness:
    wiring.install(site, request)
    now = wiring.installed(site)
    about = wiring.name, wiring.title, wiring.client()
    return WiredHarness(*about, now.transport, [*now.hooks], site.changed, site.notes)


def _named(names: list[str] | None) -> list[Wiring]:
    known = {each.name: each for each in registry.wirings()}
    wanted = dict.fromkeys(part.strip() for name in names or () for part in name.split(","))
    if unknown := [name for name in wanted if name not in known]:
        raise UsageError(f"there is no harness {unknown[0]!r}: choose from {NAMES}")
    return [known[name] for name in wanted]


@dataclass
class Unwired(Result):
    changed: list[str]
    store: str
    refused: list[str]

    def text(self) -> str:
        lines = [f"Restored {path}" for path in self.changed] or ["Nothing was wired here."]
        return "\n".join([*lines, f"The data is kept in {self.store}"])

    def failure(self) -> str:
        return "; ".join(self.refused)


def uninstall(
    context: Context,
    *,
    harness: Annotated[list[str] | None, "Only this harness. Repeatable."] = None,
    scope: Annotated[Scope, "From this project's settings, or from the user's."] = "project",
) -> Unwired:
    """Take out what `init` added, and keep the data."""
    project, chosen = context.project, _named(harness) or registry.wirings()
    site, refused = Site(project, scope), list[str]()
    for wiring in chosen:
        with _noting(refused, wiring):
            wiring.uninstall(site)
    for wiring, other, installed in survey.connections(project):
        if wiring in chosen and installed.is_plugin:
            context.warn(f"{wiring.title} still has the plugin: `claude plugin uninstall aurora`")
        elif wiring in chosen and other.scope != scope:
            context.warn(
                f"{wiring.title} is still wired at {other.scope} scope:"
                f" `aurora uninstall --scope {other.scope}` takes that out"
            )
    # All worktrees run one git guard, so the last to be unwired takes it along.
    scopes = {each.site.scope for wired in survey.elsewhere(project).values() for each in wired}
    guard = (
        [] if harness or scope == "user" or "project" in scopes else git_guard.uninstall(project)
    )
    return Unwired(site.changed + guard, project.store, refused)


def mcp(
    context: Context,
    *,
    all: Annotated[bool, "List one tool for every agent verb."] = False,
) -> Result:
    """Serve the agent verbs over MCP on standard input and output.

    Replies are text for a model. With `--json` they also carry the verb's JSON fields as
    `structuredContent`, for a program.
    """
    context.serve(context.project, all)
    return Result()
