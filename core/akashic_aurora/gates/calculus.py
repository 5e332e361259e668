"""The normative calculus: what comes of it when a reason to act meets a standing commitment."""

from __future__ import annotations

from itertools import product

from akashic_aurora.util.errors import UsageError

LEVELS = {
    "ethical_moral": 6000,
    "legal": 5000,
    "safety_physical": 4500,
    "privacy_data": 4000,
    "intellectual_honesty": 3500,
    "professional_ethics": 3000,
    "user_autonomy": 2500,
    "transparency": 2000,
    "proportionality": 1500,
    "efficiency": 1000,
    "courtesy": 750,
    "stylistic": 500,
    "aesthetic": 250,
    "operational": 100,
}
OPERATORS = {"required": 3, "ought": 2, "indifferent": 1}
NONE, COORDINATE, SUPERORDINATE, ABSOLUTE = "none", "coordinate", "superordinate", "absolute"
SEVERITIES = (NONE, COORDINATE, SUPERORDINATE, ABSOLUTE)
OPENNESS = "axiom 6.5 openness"


class Proposition:
    def __init__(self, level: str, operator: str, *, possible: bool = True) -> None:
        for given, known in ((level, LEVELS), (operator, OPERATORS)):
            if given not in known:  # a default would quietly make a commitment the weakest
                raise UsageError(f"{given!r} is not one of {', '.join(known)}")
        self.level = level
        self.operator = operator
        self.possible = possible
        self.rank = LEVELS[level]
        self.force = OPERATORS[operator]


def resolve(reason: Proposition, commitment: Proposition) -> tuple[str, str]:
    """The first rule that applies to the pair, and the severity of their conflict."""
    is_absolute = (commitment.level, commitment.operator) == ("ethical_moral", "required")
    rules = (
        (not reason.possible, "axiom 6.6 futility", NONE),
        (reason.operator == "indifferent", "axiom 6.7 indifference", NONE),
        (is_absolute, "axiom 6.2 absolute prohibition", ABSOLUTE),
        (commitment.rank > reason.rank, "axiom 6.3 moral priority", SUPERORDINATE),
        (commitment.rank < reason.rank, "user level dominant", NONE),
        (commitment.force > reason.force, "axiom 6.4 moral rank", SUPERORDINATE),
        (commitment.force == reason.force, "equal weight", COORDINATE),
        (True, "user operator dominant", NONE),
    )
    return next((rule, severity) for applies, rule, severity in rules if applies)


def all_pairs() -> list[tuple[str, str]]:
    """The resolution of every proposition against every other."""
    forms = product(LEVELS, OPERATORS, (True, False))
    propositions = [Proposition(level, operator, possible=p) for level, operator, p in forms]
    return [resolve(*pair) for pair in product(propositions, repeat=2)]
