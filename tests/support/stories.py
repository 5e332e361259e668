"""Sessions' work put on record, and the chapters that `story` makes of it."""

from contextlib import closing

from akashic_aurora.store.project import locate
from akashic_aurora.store.store import Store
from akashic_aurora.util import clock


def edited(path):
    return {"tool": "edit", "path": path, "status": "ok"}


def work(repo, session, *calls, at=None, ends=True):
    """A session's calls, as its hooks would record them."""
    facts = [("outcome", each) for each in calls] + [("end", {})] * ends
    with closing(Store(locate(str(repo.root)), ())) as store:
        events = [store.event(kind, {"session": session} | data) for kind, data in facts]
        for number, event in enumerate(events if at else ()):
            event.time = int(at.timestamp() + number) * clock.SECOND
        store.observe(*events)


def chapters(repo, *arguments):
    return repo.ok("story", *arguments)["chapters"]
