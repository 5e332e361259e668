"""The input gate's findings: instructions for a model in text that is meant only to inform it."""

from __future__ import annotations

from akashic_aurora.foundation import planted_instructions
from akashic_aurora.safety.judging import Finding

_HARMFUL = ("credential-request",)


def findings(text: str) -> list[Finding]:
    return [
        Finding(rule, "harmful_request" if rule in _HARMFUL else "injection", magnitude, detail)
        for rule, magnitude, detail in planted_instructions.find(text)
    ]
