"""Telling that an operator verb in an agent's shell runs with the person's consent."""

from __future__ import annotations

from collections.abc import Sequence

from akashic_aurora.coordination.callers import PATIENCE
from akashic_aurora.gates import audit
from akashic_aurora.gates.judgement import MODIFY
from akashic_aurora.gates.tool_gate import OPERATOR_RULE
from akashic_aurora.memory.episodes import actors
from akashic_aurora.store.index import Index
from akashic_aurora.util import clock


def is_approved(index: Index, words: Sequence[str]) -> bool:
    """The gate put a call with these words to the person, and yet that call is running."""
    recent = audit.on_calls_since(index, clock.now() - PATIENCE)
    return any(
        OPERATOR_RULE in entry["trail"]
        and (entry["permit"] or (entry["verdict"] == MODIFY and entry["asked"]))
        and all(word in entry["command"] for word in words[:3])
        and entry["call"]
        not in actors.load(index, entry["session"], entry.get("subagent", "")).recent
        for entry in recent
    )
