"""Each agent's one seat at its mailbox. Its generation rises with every change of occupant."""

from __future__ import annotations

from akashic_aurora.coordination import presence
from akashic_aurora.util import clock
from akashic_aurora.util.errors import AuroraError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.coordination.identity import Caller
    from akashic_aurora.store import payloads
    from akashic_aurora.store.events import Event
    from akashic_aurora.store.index import Index
    from akashic_aurora.store.store import Store

# A session that reads under a name other than its own keeps that seat this long after each use.
BORROWED = 5 * clock.MINUTE


class SeatTakenError(AuroraError):
    """Another session consumes this agent's mail."""


class Seat:
    """Deliveries up to `read` are consumed, and up to `told` announced. Broadcasts up to `floor`
    came before the agent did."""

    def __init__(
        self, agent: str, session: str, generation: int, used: int, read: int, told: int, floor: int
    ) -> None:
        self.agent = agent
        self.session = session
        self.generation = generation
        self.used = used
        self.read = read
        self.told = told
        self.floor = floor


def of(index: Index, agent: str) -> Seat | None:
    return next(
        (Seat(*row) for row in index.rows("SELECT * FROM seats WHERE agent = ?", agent)), None
    )


def take(store: Store, caller: Caller) -> Seat:
    """The caller's seat, taken if no live session has it. Raises SeatTakenError if one does."""
    if (seat := checked(store.index, caller)) and seat.session == caller.session:
        return seat
    with store.deciding():
        store.commit(*claim(store, caller))
        store.index.catch_up()
        seat = of(store.index, caller.agent)
    assert seat
    return seat


def claim(store: Store, caller: Caller) -> list[Event]:
    """The event that takes the seat, if the caller is not in it. It needs the decision lock."""
    seat = checked(store.index, caller)
    if seat and seat.session == caller.session:
        return []
    generation = seat.generation + 1 if seat else 1
    taken: payloads.Seat = {
        "agent": caller.agent,
        "session": caller.session,
        "generation": generation,
    }
    return [store.event("seat", taken)]


def checked(index: Index, caller: Caller) -> Seat | None:
    """The agent's seat as it is. Raises SeatTakenError if it is another session's by right."""
    seat, rivals = of(index, caller.agent), []
    # After /clear the seat is the successor's, whether or not it has sat down yet.
    occupant = presence.current(index, seat.session) if seat else ""
    if seat and occupant and occupant == caller.session:
        return seat
    if seat and occupant and _is_kept(index, seat, occupant):
        rivals = [occupant]
    elif not caller.state:  # a session needs no seat to have first call on its own name's mail
        rivals = [each.session for each in presence.named(index, caller.agent) if each.is_session]
    if rivals:
        raise SeatTakenError(
            f"session {rivals[0][:8]} is live as {caller.agent} and gets that name's mail,"
            " so this one stands down: end that one, or give this one its own AURORA_AGENT"
        )
    return seat


def _is_kept(index: Index, seat: Seat, session: str) -> bool:
    occupant = presence.of(index, session)
    if occupant and (occupant.agent == seat.agent or not occupant.is_live):
        return occupant.is_live
    return clock.now() - seat.used < BORROWED
