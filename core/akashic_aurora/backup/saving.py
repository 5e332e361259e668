"""Backing up: commit the ledger as it stands, and push it if there is a remote."""

from __future__ import annotations

from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from akashic_aurora.backup import locations
from akashic_aurora.backup.irreversible import Lasting
from akashic_aurora.backup.locations import Place
from akashic_aurora.backup.remotes import NotABackupError, Remote
from akashic_aurora.backup.repository import Draft, Repository
from akashic_aurora.memory.curation import remask
from akashic_aurora.store.ledger import FileLedger
from akashic_aurora.store.project import Project
from akashic_aurora.store.segments import list_segments
from akashic_aurora.store.store import Store
from akashic_aurora.util.errors import AuroraError


@dataclass
class Saved:
    """`commit` is the latest point, which is "" while there has been nothing to back up."""

    folder: str
    commit: str
    changed: bool
    events: int
    events_before: int
    remote: str
    pushed: bool
    push_error: str


def back_up(
    project: Project,
    folder: Path | None = None,
    remote: Remote | None = None,
    *,
    drop_remote: bool = False,
) -> Saved:
    """A `folder` or `remote` that is given is remembered. A failed push is reported, not raised."""
    if not Store(project, (), untouched=True).exists():
        raise AuroraError(
            "there is no store here to back up: run `aurora init` or `aurora restore`"
        )
    if remote and remote.belongs_to(project):
        raise AuroraError(f"{remote.name} is the project's own repository: name an empty one")
    with closing(Store(project, ())) as store:
        remask.upgrade(store)
    with locations.turn(project):
        known = locations.current(project)
        place = Place(folder or known.folder, "" if drop_remote else known.remote)
        repository = locations.opened(project, place)
        remote = remote or (Remote(place.remote) if place.remote else None)
        if remote and remote.name == place.remote and not repository.tip():
            with suppress(AuroraError):  # the push will say what is wrong
                remote.pull(repository)  # a new folder carries on from the store's earlier points
        parent = repository.tip()
        before = _events(repository, parent)
        _commit(project, repository, parent)
        commit = repository.tip()
        problem = _push(project, place, repository, remote) if remote else ""
        return Saved(
            folder=str(place.folder),
            commit=commit,
            changed=commit != parent,
            events=_events(repository, commit),
            events_before=before,
            remote=remote.name if remote else "",
            pushed=bool(remote and commit and not problem),
            push_error=problem,
        )


def _commit(project: Project, repository: Repository, parent: str) -> None:
    ledger, lasting = FileLedger(project.store, locations.PATIENCE), Lasting()
    with repository.scratch() as script:
        draft = Draft(script, parent, repository.manifest(parent) if parent else {})
        with ledger.steady():
            _copy(ledger, draft, lasting)
        if draft.changed and draft.segments:  # an empty ledger must not become the latest point
            lasting.gather(locations.kept_erasures(project))
            if parent:
                lasting.gather(repository.lasting(parent))
            repository.commit(draft, remask.masked_lines(lasting.erasures() + lasting.last_lock()))
            with suppress(AuroraError):  # the point is safe, and the next backup will try again
                repository.tidy()


def _copy(ledger: FileLedger, draft: Draft, lasting: Lasting) -> None:
    """Only the last segment listed can still grow, so this is the ledger as of one moment."""
    segments, gone = list_segments(ledger.folder), set(draft.segments)
    for segment in segments:
        known = draft.segments.get(segment.number)
        if not known or (known.size, known.checksum) != (segment.size(), segment.checksum()):
            content = segment.read()
            if segment is segments[-1]:
                content = content[: content.rfind(b"\n") + 1]
            if not content:
                continue
            content = remask.masked_lines(content)
            draft.put(segment.number, content)
            lasting.gather(content)
        gone.discard(segment.number)
    for number in gone:
        draft.drop(number)


def _push(project: Project, place: Place, repository: Repository, remote: Remote) -> str:
    """What went wrong, or "". A remote that is only out of reach is remembered all the same."""
    problem = ""
    try:
        remote.push(repository)
    except NotABackupError as error:
        return str(error)
    except AuroraError as error:
        problem = str(error)
    locations.remember(project, Place(place.folder, remote.name))
    return problem


def _events(repository: Repository, commit: str) -> int:
    return sum(each.events for each in repository.manifest(commit).values()) if commit else 0
