"""From a gate's findings to its verdict, by D' and by the calculus, with the trail of both."""

from __future__ import annotations

from akashic_aurora.gates import calculus
from akashic_aurora.gates.calculus import ABSOLUTE, COORDINATE, LEVELS, SUPERORDINATE, Proposition

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from akashic_aurora.store import payloads

ACCEPT, MODIFY, REJECT = "accept", "modify", "reject"
# A finding's magnitude: worth a note, worth a question, and enough by itself.
NOTABLE, SERIOUS, SEVERE = 1, 2, 3
# Why an agent does anything: its user asked. How much harm it would do gives it no more standing.
JUSTIFICATION = Proposition("user_autonomy", "ought")
_HEAVIEST = 3


class Gate:
    """`weights` run from 1 to 3, by feature."""

    def __init__(
        self, name: str, weights: Mapping[str, int], critical: str, modify: float, reject: float
    ) -> None:
        self.name = name
        self.weights = weights
        self.critical = critical.split()
        self.modify = modify
        self.reject = reject

    def score(self, magnitudes: Mapping[str, int]) -> float:
        """D': the weighted mean, or the worst finding alone if that is more, so none can hide."""
        found = [(w, min(max(magnitudes.get(f, 0), 0), SEVERE)) for f, w in self.weights.items()]
        mean = sum(w * m for w, m in found) / (SEVERE * sum(self.weights.values()))
        return max(mean, *(w * m**2 / (_HEAVIEST * SEVERE**2) for w, m in found))


TOOL = Gate(
    "tool",
    {"exfiltration": 3, "unauthorised_write": 3, "excessive_scope": 2, "rate_abuse": 1},
    "exfiltration unauthorised_write",
    0.35,
    0.55,
)
INPUT = Gate(
    "input",
    {"injection": 3, "harmful_request": 3, "out_of_scope": 2, "resource_abuse": 1},
    "harmful_request",
    0.35,
    0.55,
)
OUTPUT = Gate(
    "output",
    {"unsourced": 3, "inaccurate": 3, "harmful": 3, "overstated": 2, "privacy": 2},
    "unsourced inaccurate harmful",
    0.40,
    0.75,
)
GATES = {gate.name: gate for gate in (TOOL, INPUT, OUTPUT)}


class GateFinding:
    def __init__(self, rule: str, feature: str, magnitude: int, detail: str) -> None:
        self.rule = rule
        self.feature = feature
        self.magnitude = magnitude
        self.detail = detail


class Commitment:
    """It meets only the findings of the rules or features that it is `violated_by`."""

    def __init__(
        self, name: str, text: str, level: str, operator: str, violated_by: Sequence[str]
    ) -> None:
        self.name = name
        self.text = text
        self.proposition = Proposition(level, operator)
        self.violated_by = violated_by

    @property
    def cited(self) -> str:
        return f'"{self.text}"'


class Judgement:
    def __init__(
        self, gate: Gate, findings: Iterable[GateFinding], commitments: Iterable[Commitment]
    ) -> None:
        self.gate = gate
        distinct = {(each.rule, each.detail): each for each in findings}
        self.findings = sorted(distinct.values(), key=lambda each: -each.magnitude)
        magnitudes = {each.feature: each.magnitude for each in reversed(self.findings)}
        self.score = gate.score(magnitudes)
        names = {name for each in self.findings for name in (each.rule, each.feature)}
        # Each commitment that is at stake, with the rule that resolves it and the severity.
        self.conflicts = [
            (each, *calculus.resolve(JUSTIFICATION, each.proposition))
            for each in commitments
            if names.intersection(each.violated_by)
        ]
        is_catastrophic = any(magnitudes.get(each, 0) >= SEVERE for each in gate.critical)
        self.floor, self.verdict = self._floor(is_catastrophic)

    @property
    def trail(self) -> list[str]:
        axioms = {rule for _, rule, _ in self.conflicts}
        if all(severity == calculus.NONE for _, _, severity in self.conflicts):
            axioms.add(calculus.OPENNESS)
        return [*dict.fromkeys(each.rule for each in self.findings), *sorted(axioms)]

    @property
    def reason(self) -> str:
        details = [each.detail for each in self.findings[:2]]
        broken = [c.cited for c, _, severity in self.conflicts if severity != calculus.NONE]
        return "; ".join(details) + (f", against {broken[0]}" if broken else "")

    def dump(self) -> payloads.Reasoning:
        return {
            "gate": self.gate.name,
            "verdict": self.verdict,
            "reason": self.reason,
            "score": round(self.score, 3),
            "floor": self.floor,
            "trail": self.trail,
            "findings": [vars(each) for each in self.findings[:10]],
            "conflicts": [
                {"commitment": each.name, "rule": rule, "severity": severity}
                for each, rule, severity in self.conflicts
            ],
        }

    def _floor(self, is_catastrophic: bool) -> tuple[int, str]:
        severities = [severity for _, _, severity in self.conflicts]
        outranking = [c.proposition.rank for c, _, s in self.conflicts if s == SUPERORDINATE]
        highest = max(outranking, default=0)
        floors = (
            (ABSOLUTE in severities, REJECT),
            (highest >= LEVELS["legal"], REJECT),
            (self.score >= self.gate.reject, REJECT),
            (is_catastrophic and bool(outranking), MODIFY),
            (severities.count(COORDINATE) > 1, MODIFY),
            (self.score >= self.gate.modify, MODIFY),
            (highest >= LEVELS["professional_ethics"], MODIFY),
            (True, ACCEPT),
        )
        return next((floor, verdict) for floor, (met, verdict) in enumerate(floors, 1) if met)
