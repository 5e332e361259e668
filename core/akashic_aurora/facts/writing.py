"""Setting and clearing facts: what may be stored, and which versions a new one supersedes."""

from __future__ import annotations

import re
from itertools import accumulate

from akashic_aurora.facts.provenance import Provenance
from akashic_aurora.facts.versions import STATED, Facts, Version, id_of
from akashic_aurora.store.events import Event
from akashic_aurora.store.masking import mask
from akashic_aurora.store.secrets.values import names_a_secret
from akashic_aurora.util import clock
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.util.text import last

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store import payloads

MAX_KEY = 100
MAX_VALUE = 1_000
_VARIABLE = re.compile(r"\$\{?[A-Z][A-Z_\d]*\}?")
# A number, a path or a sentence, as in `password.min_length` or `token.file`.
_ABOUT_A_SECRET = re.compile(r"\d{1,5}[a-z]?|[~./]\S*/\S*|.* .*|true|false", re.DOTALL)
# Last words of a key that describe a secret, as in `token.limit`, whatever the value.
_ASPECTS = ("expiry", "format", "header", "length", "limit", "policy", "ttl")


def checked_key(given: str) -> str:
    key = given.strip()
    if not re.fullmatch(rf"\w[\w./:@-]{{0,{MAX_KEY - 1}}}", key):
        raise UsageError(f"a key is one word of up to {MAX_KEY} characters, such as staging.port")
    if mask(key) != key:
        raise UsageError("that key seems to be a secret itself: name the fact, as in staging.port")
    return key


def refuse_secret(key: str, value: str) -> None:
    """Masking knows a secret by the name beside it, and a fact keeps the two apart."""
    parts = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key).lower())
    secret = [*map(names_a_secret, accumulate(f"_{part}" for part in parts))]
    describes = last(parts) in _ASPECTS or _ABOUT_A_SECRET.fullmatch(value)
    is_secret = any(secret[-1:]) or (any(secret) and not describes)
    if is_secret and not _VARIABLE.fullmatch(value):
        raise UsageError(
            f"{key} names a secret, which is never stored: give the variable that holds it,"
            " as in '$DB_PASSWORD'"
        )


def write(
    facts: Facts, key: str, value: str, scope: str, confidence: float, source: str, by: Provenance
) -> Event:
    """A new value replaces the writer's own and any that is no more confident.

    Only a person replaces what a person stated. What is not replaced stays live, as a rival.
    """
    confidence, now = by.allows(confidence), clock.now()

    def yields(old: Version) -> bool:
        if STATED in (by.derivation, old.derivation):
            return by.derivation == STATED
        return old.agent == by.agent or old.confidence_at(now) <= confidence

    with facts.store.deciding():
        facts.index.catch_up()
        replaced = [e for e in facts.live(id_of(key)) if e.scope == scope and yields(e)]
        return _append(facts, key, value, scope, confidence, source, by, replaced)


def clear(facts: Facts, key: str, scope: str | None, reason: str, by: Provenance) -> list[Version]:
    """End the live values of one scope, by default the narrowest that has any."""
    with facts.store.deciding():
        facts.index.catch_up()
        live = [each for each in facts.live(id_of(key)) if scope in (None, each.scope)]
        if not live:
            raise AuroraError(f"there is no fact {key} to clear: `aurora fact list` shows them")
        scope = live[0].scope
        ended = [
            each
            for each in live
            if each.scope == scope and (by.derivation == STATED or each.derivation != STATED)
        ]
        if not ended:
            raise AuroraError(
                f"a person stated {key}, and only a person may clear it: set the value that you"
                " found, which disputes it"
            )
        _append(facts, key, "", scope, 0, reason, by, ended)
    return ended


def _append(
    facts: Facts,
    key: str,
    value: str,
    scope: str,
    confidence: float,
    source: str,
    by: Provenance,
    replaced: list[Version],
) -> Event:
    # Free text goes under the names that `forget` scrubs, and the scope under one that it spares.
    data: payloads.Fact = {
        "id": id_of(key),
        "name": key,
        "text": value,
        "reason": source,
        "lasting": scope,
        "confidence": confidence,
        "derivation": by.derivation,
        "agent": by.agent,
        "session": by.session,
        "cycle": by.cycle,
        "tool": by.tool,
        "call": by.call,
    }
    event = facts.store.event("fact", data, supersedes=[e.event for e in replaced])
    facts.store.commit(event)
    facts.index.catch_up()
    return event
