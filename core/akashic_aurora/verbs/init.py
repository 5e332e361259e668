"""`aurora init`: wire Aurora's hooks and MCP server into the harnesses that are installed."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from akashic_aurora.harnesses import git_guard, launching, registry
from akashic_aurora.harnesses.site import Scope, Site
from akashic_aurora.harnesses.wiring import Request, Transport, Wiring
from akashic_aurora.memory.effect.holdout import WARM_UP
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.verbs.base.context import Context, Result
from akashic_aurora.verbs.base.rule_offer import OfferedRule, offer_rules, summary
from akashic_aurora.verbs.base.wiring import NAMES, named_wirings, noting_refusal
from akashic_aurora.verbs.mine import Mined, mine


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
            heading + (", with resident hooks" if self.transport == "resident" else "") + ".",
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
    rules: list[OfferedRule]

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
        lines += summary(self.rules)
        undo = "aurora uninstall" + (" --scope user" if everywhere else "")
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
    no_rules: Annotated[bool, "Do not take rules from CLAUDE.md and files like it."] = False,
) -> Wired:
    """Wire Aurora's hooks and MCP server into the harnesses that are installed.

    It merges into their settings, names any trust step that is left for you, mines past sessions,
    and offers the rules in instruction files that it can check. Run it again after upgrading a
    client or moving Aurora, and in each new worktree.
    """
    project, context.follows_files = context.project, False
    chosen = named_wirings(harness) or [
        each for each in registry.wirings() if each.is_detected(project)
    ]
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
        with noting_refusal(refused, wiring):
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
        rules=offer_rules(context) if in_project and not no_rules else [],
    )


def _install(wiring: Wiring, site: Site, request: Request) -> WiredHarness:
    wiring.install(site, request)
    now = wiring.installed(site)
    about = wiring.name, wiring.title, wiring.client()
    return WiredHarness(*about, now.transport, [*now.hooks], site.changed, site.notes)
