"""Provenance: how a fact came to be known, read from the record and not taken on trust."""

from __future__ import annotations

import re
from dataclasses import dataclass

from akashic_aurora.coordination.identity import Caller
from akashic_aurora.facts.versions import STATED, UNKNOWN, Facts
from akashic_aurora.shell.steps import parse
from akashic_aurora.store import scan
from akashic_aurora.store.actions import CANCELLED
from akashic_aurora.util import clock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store import payloads

# The most confidence that a fact can have if nothing was looked at.
UNSUPPORTED = 0.5
# How far back evidence counts, where a cycle is longer or its start is not on record.
LONGEST_CYCLE = 6 * clock.HOUR
_LOOKING = re.compile(r"(?i)(?<!th)read|fetch|search|grep|glob|query|view|list")
_OURS = re.compile(r"\baurora\b(?![/.])|agent_cli\.py|_aurora\b|aurora_")


@dataclass
class Provenance:
    derivation: str
    agent: str
    session: str = ""
    cycle: int = 0
    tool: str = ""
    call: str = ""

    def allows(self, confidence: float) -> float:
        return min(confidence, UNSUPPORTED) if self.derivation == UNKNOWN else confidence


def of_person(caller: Caller) -> Provenance:
    return Provenance(STATED, caller.agent)


def of_agent(facts: Facts, caller: Caller, claimed: str) -> Provenance:
    """What it claims holds only if it read, fetched, searched or ran something in this cycle."""
    if not caller.session:
        return Provenance(UNKNOWN, caller.agent)
    cycle = facts.cycle_start(caller.session)
    since = max(cycle, clock.now() - LONGEST_CYCLE)
    for _, content in scan.backwards(facts.store, since):
        for event in scan.events_with(content, [scan.pair("session", caller.session)]):
            if event.kind == "outcome" and event.wall > since and _is_evidence(event.data):
                evidence = event.data["tool"], event.data.get("call", "")
                return Provenance(claimed, caller.agent, caller.session, cycle, *evidence)
    return Provenance(UNKNOWN, caller.agent, caller.session, cycle)


def _is_evidence(data: payloads.Outcome) -> bool:
    """Aurora's own answers are none, or one guess could vouch for the next."""
    if data.get("status") == CANCELLED or data.get("pending"):
        return False
    if command := data.get("command"):
        steps = (step for step in parse(command) if not step.is_noise)
        return any(not _OURS.search(" ".join(step.words[:3])) for step in steps)
    tool = data.get("tool", "")
    return bool(_LOOKING.search(tool)) and not re.search("aurora|^(?:fact|task)", tool.lower())
