"""A secret that got into a store without being masked."""

from contextlib import closing

from akashic_aurora.store.events import Event
from akashic_aurora.store.project import locate
from akashic_aurora.store.store import Store

SECRET = b"hunter2Blue"


def slip_in(repo):
    """A lesson that no masking saw, as a server that has run since before an upgrade writes it."""
    fields = {"id": "slipped", "trigger": "No login", "fix": f"Set DBPASS={SECRET.decode()}"}
    with closing(Store(locate(str(repo.root)), ())) as store:
        stamped = store.event("lesson", {})
        store.observe(Event(stamped.id, "lesson", stamped.time, stamped.origin, fields))
