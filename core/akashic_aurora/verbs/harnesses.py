"""`aurora harnesses`: show what each harness can carry, and how it stands here."""

from __future__ import annotations

from dataclasses import dataclass

from akashic_aurora.harnesses import last_events, registry, wiring_status
from akashic_aurora.harnesses.wiring import FEATURES, Wiring
from akashic_aurora.harnesses.wiring_status import Connection
from akashic_aurora.util import clock
from akashic_aurora.util.text import table
from akashic_aurora.verbs.base.context import Context, Result


@dataclass
class Harness:
    name: str
    title: str
    installed: bool
    supports: dict[str, bool]
    wired: bool
    scopes: list[str]
    transport: str | None
    mcp: bool
    last_fired: str | None
    age: str | None
    verified: str
    version: str | None
    limits: list[str]

    def row(self) -> list[str]:
        wired = "+".join(self.scopes) + (", resident" if self.transport == "resident" else "")
        return [
            self.name,
            *("yes" if supported else "-" for supported in self.supports.values()),
            wired or ("no" if self.installed else "not found"),
            self.age or "never",
            f"client {self.version}" if self.version else "docs only",
        ]


@dataclass
class Matrix(Result):
    harnesses: list[Harness]

    def text(self) -> str:
        heading = ["", *FEATURES, "wired", "last fired", "verified against"]
        here = [each for each in self.harnesses if each.installed or each.wired]
        limits = [f"{each.title}: {limit}" for each in here for limit in each.limits]
        rows = table([heading, *(each.row() for each in self.harnesses)])
        return "\n".join([rows, "", *limits, "For anything else: `aurora run -- COMMAND`."])


def harnesses(context: Context) -> Matrix:
    """Show what each harness supports, whether it is wired here, and when it last fired."""
    wired = [*wiring_status.connections(context.project, context.warn)]
    return Matrix(
        [
            _describe(context, wiring, [each for each in wired if each.wiring is wiring])
            for wiring in registry.wirings()
        ]
    )


def _describe(context: Context, wiring: Wiring, wired: list[Connection]) -> Harness:
    fired = last_events.last(context.project.store, wiring.name)
    return Harness(
        name=wiring.name,
        title=wiring.title,
        installed=wiring.is_on_path(),
        supports={feature: feature not in wiring.lacks for feature in FEATURES},
        wired=bool(wired),
        scopes=[each.scope for each in wired],
        transport=wired[0].installed.transport if wired else None,
        mcp=any(each.installed.server for each in wired),
        last_fired=clock.iso(fired) if fired else None,
        age=clock.age(fired, clock.now()) if fired else None,
        verified="client" if wiring.verified else "docs",
        version=wiring.verified or None,
        limits=[*wiring.limits],
    )
