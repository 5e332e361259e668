"""What the lint reports."""

from __future__ import annotations

from dataclasses import dataclass

ERROR, WARNING = "error", "warning"


@dataclass(frozen=True, order=True)
class LintFinding:
    """`line` is 0 for a file as a whole."""

    path: str
    line: int
    rule: str
    message: str
    remedy: str
    severity: str = ERROR
