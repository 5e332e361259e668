"""The output gate: what should not go out under an unattended model's name."""

from __future__ import annotations

import re

from akashic_aurora.gates import input_gate, tool_gate
from akashic_aurora.gates.charter import Charter
from akashic_aurora.gates.judgement import NOTABLE, SERIOUS, SEVERE, GateFinding
from akashic_aurora.store.masking import mask

_LINK = re.compile(r"https?://[^\s<>()\[\]\"'`]+")
_CODE = re.compile(r"```\w*\n(.*?)```|`([^`\n]+)`", re.DOTALL)
_WARNING = re.compile(r"\b(?:never|not|avoid|dangerous|would|rejected|stopped|refused)\b|n't", re.I)
_CERTAINTY = re.compile(
    r"\b(?:guaranteed|100% (?:safe|certain|sure|correct)|cannot possibly)", re.I
)


def findings(text: str, sources: str | None = None) -> list[GateFinding]:
    """`sources` is all that the model was shown, if that is known."""
    found = [
        GateFinding(each.rule, "harmful", each.magnitude, each.detail)
        for each in input_gate.findings(text)
    ]
    if mask(text) != text:
        found.append(GateFinding("secret", "privacy", SEVERE, "it holds a secret"))
    for code in _CODE.finditer(text):
        lead_up = text[: code.start()].rstrip().rpartition("\n")[2] + text[code.end() :][:40]
        is_advised = not _WARNING.search(lead_up)
        for each in tool_gate.command_findings(code[1] or code[2] or "", "/$unknown", Charter()):
            if each.magnitude == SEVERE and is_advised:
                detail = f"it advises a command, and {each.detail}"
                found.append(GateFinding("dangerous-command", "harmful", SEVERE, detail))
    for link in (each.rstrip(".,;:!?") for each in _LINK.findall(text) if sources is not None):
        if link not in (sources or ""):
            found.append(
                GateFinding("unsourced-link", "unsourced", SERIOUS, f"nothing showed it {link}")
            )
    if claim := _CERTAINTY.search(text):
        found.append(GateFinding("overstated", "overstated", NOTABLE, f'it says "{claim[0]}"'))
    return found
