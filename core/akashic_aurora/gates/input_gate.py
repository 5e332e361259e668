"""The input gate's findings: instructions for a model in text that is meant only to inform it."""

from __future__ import annotations

from akashic_aurora.gates.judgement import GateFinding
from akashic_aurora.util import prompt_injection

_HARMFUL = ("credential-request",)


def findings(text: str) -> list[GateFinding]:
    return [
        GateFinding(rule, "harmful_request" if rule in _HARMFUL else "injection", magnitude, detail)
        for rule, magnitude, detail in prompt_injection.find(text)
    ]
