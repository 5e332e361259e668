"""Putting a judgement on record, where a person's override can meet it."""

from __future__ import annotations

from akashic_aurora.gates import audit, detectors
from akashic_aurora.gates.judgement import ACCEPT
from akashic_aurora.util.ids import short_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.gates.judgement import Judgement
    from akashic_aurora.store import payloads
    from akashic_aurora.store.store import Store

PAGER = "the gate"


class Ruling:
    """A judgement's verdict once any override is counted, and the id under which it is logged."""

    def __init__(self, id: str, verdict: str) -> None:
        self.id = id
        self.verdict = verdict


def record(
    store: Store, judgement: Judgement, subject: str, about: payloads.Judged, id: str = ""
) -> Ruling:
    """`subject` is what was judged, of which only a digest is kept. `about` names it for people."""
    digest, permit = _digest(judgement, subject), permit_for(store, judgement, subject)
    ruling = Ruling(id or short_id("g"), ACCEPT if permit else judgement.verdict)
    if not store.index.rows("SELECT 1 FROM judgements WHERE id = ?", ruling.id):
        data: payloads.Judgement = {
            "session": "",
            **judgement.dump(),
            **about,
            "verdict": ruling.verdict,
            "digest": digest,
            "permit": permit,
        }
        store.observe(store.event("judgement", data, id=ruling.id))
    return ruling


def permit_for(store: Store, judgement: Judgement, subject: str) -> str:
    """The id of an override that lets through what was judged, or ""."""
    is_stopped = judgement.verdict != ACCEPT
    return audit.permission(store.index, _digest(judgement, subject)) if is_stopped else ""


def _digest(judgement: Judgement, subject: str) -> str:
    return audit.digest(f"{judgement.gate.name} {subject}")


def watch(store: Store, session: str) -> None:
    """Page the person, once for each detector that a session's tool calls set off."""
    store.index.catch_up()
    recorded = audit.latest_on_calls(store.index, session, detectors.BURST)[::-1]
    if recorded and (found := detectors.detect(recorded)):
        name, seen = found
        # The entries before this one would have raised the same page, or none.
        if not any(
            (detectors.detect(recorded[:n]) or [""])[0] == name for n in range(1, len(recorded))
        ):
            page(store, f"{name} in session {session[:8]}: {seen}. See `aurora gate log`.")


def page(store: Store, text: str) -> None:
    store.observe(store.event("page", {"agent": PAGER, "text": text}))
