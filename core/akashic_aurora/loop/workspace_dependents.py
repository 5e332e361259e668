"""Telling an agent what depends on the files that it has changed.

A file's digest is noted before a call that would write it, and compared afterwards. So a call that
failed, or that changed only spacing, is no change.
"""

from __future__ import annotations

from akashic_aurora.loop.render import quote
from akashic_aurora.loop.signals import Reply
from akashic_aurora.loop.workspace_told import actor_of, told, untold
from akashic_aurora.store.masking import mask
from akashic_aurora.util.text import first_few
from akashic_aurora.workspace import propagation
from akashic_aurora.workspace.planned_writes import writes_of
from akashic_aurora.workspace.propagation import Dependents
from akashic_aurora.workspace.tables import watched_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.loop.signals import Signal
    from akashic_aurora.store.events import Event
    from akashic_aurora.store.store import Store
    from akashic_aurora.workspace.file_tree import FileTree

OPENING = "<aurora-propagate>"
CLOSING = "</aurora-propagate>"
LISTED = 6
MAX_WATCHED = 40


def follow(store: Store, signal: Signal, tree: FileTree, paths: list[str]) -> Reply:
    """`paths` are those that the call names."""
    if signal.moment != "before_call":
        is_over = signal.moment in ("stop", "end")
        return _after(store, signal, tree, is_over) if signal.audible or is_over else Reply()
    written = dict.fromkeys(each.name for each in writes_of(tree, signal.actions, signal.cwd))
    names = [name for name in [*written][:MAX_WATCHED] if propagation.can_matter(tree, name)]
    store.observe(*(_watch(store, signal, name, propagation.digest(tree, name)) for name in names))
    return _of_stale(store, signal, tree, [path for path in paths if path not in written])


def _after(store: Store, signal: Signal, tree: FileTree, is_over: bool) -> Reply:
    if not watched_files(store.index, signal.session, signal.subagent):
        return _of_stale(store, signal, tree, [each.path for each in signal.actions])
    with store.deciding():
        watched = watched_files(store.index, signal.session, signal.subagent)
        changed = [name for name in watched if propagation.digest(tree, name) != watched[name]]
        # A parallel call may not have written its file yet, so the rest stay until the turn ends.
        events = [_watch(store, signal, name, None) for name in (watched if is_over else changed)]
        stale, news = propagation.stale(store, tree), {}
        for name in changed:
            dependents = Dependents(tree, name)
            reports = [each for each in dependents.reports if each not in changed]
            events += propagation.outdate(store, tree, name, reports)
            is_new = untold(store, signal, [f"changed {name}"]) or set(reports) - set(stale)
            if dependents and is_new and signal.audible:
                news[name] = dependents
        if news:
            events.append(told(store, signal, [f"changed {name}" for name in news]))
        store.observe(*events)
    return _of_changes(news, changed)


def _of_changes(news: dict[str, Dependents], changed: list[str]) -> Reply:
    summaries = [name for each in news.values() for name in each.summaries if name not in changed]
    reports = [name for each in news.values() for name in each.reports if name not in changed]
    if not (summaries or reports):
        return Reply()
    lines = [f"You changed {_some([*news])}."]
    if summaries:
        lines.append(f"If it bears on them, update these, in this order: {_some(summaries)}.")
    if reports:
        lines.append(f"These reports are stale until they are rewritten: {_some(reports)}.")
    return _framed(lines)


def _of_stale(store: Store, signal: Signal, tree: FileTree, paths: list[str]) -> Reply:
    """A warning, once, to whoever opens a stale report."""
    stale = propagation.stale(store, tree) if signal.audible and paths else {}
    due = [name for name in paths if name in stale and untold(store, signal, [f"stale {name}"])]
    if not due:
        return Reply()
    store.observe(told(store, signal, [f"stale {name}" for name in due]))
    sources = [source for name in due for source in stale[name]]
    return _framed([f"Stale: {_some(due)}. Changed since: {_some(sources)}."])


def _framed(lines: list[str]) -> Reply:
    return Reply("\n".join([OPENING, *(quote(mask(line)) for line in lines), CLOSING]))


def _some(names: list[str]) -> str:
    """Each whole, as the agent will open it."""
    return first_few([*dict.fromkeys(names)], LISTED)


def _watch(store: Store, signal: Signal, name: str, digest: int | None) -> Event:
    return store.event("watch", {**actor_of(signal), "path": name, "digest": digest})
