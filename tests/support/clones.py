"""Clones of one repository, which pass shared files through real git."""

import json
from contextlib import closing

from akashic_aurora.store.events import decode
from akashic_aurora.store.project import locate
from akashic_aurora.store.store import Store
from support.repo import Repo

FOLDER = ".aurora/shared"


def commit(repo):
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Share", "--allow-empty")


def publish(repo, *arguments):
    shared = repo.ok("share", *arguments)
    commit(repo)
    return shared


def clone(repo, name="clone"):
    repo.git("clone", "-q", ".", str(repo.root.parent / name))
    return Repo(repo.root.parent / name, init=False)


def pull(repo, other):
    """Raises if git meets a conflict."""
    repo.git("pull", "-q", "--no-rebase", "--no-edit", str(other.root), "HEAD")


def file_of(repo, item_id):
    [path] = [p for p in (repo.root / FOLDER).glob("*/*") if f"id: {item_id}\n" in p.read_text()]
    return path


def edit(repo, item_id, old, new):
    path = file_of(repo, item_id)
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    return path


def snapshot(repo):
    paths = (repo.root / FOLDER).glob("*/*")
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}


def wire(repo):
    repo.ok("init", "--harness", "claude-code", "--transport", "command", "--no-git-guard")
    return repo


def replicate(source, target, kinds):
    """Copy events with their ids, as a team's server does."""
    with closing(Store(locate(str(target.root)), ())) as store:
        store.create()
        events = (event for event in source.events() if event["kind"] in kinds)
        store.observe(*(decode(json.dumps(event).encode()) for event in events))
