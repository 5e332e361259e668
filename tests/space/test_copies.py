"""Snapshots, forks and history."""

import copy
import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.repo import Repo
from support.spaces import COUNT, TOKEN, failed, read, run, state, write

from akashic_aurora.coordination.identity import Caller
from akashic_aurora.space import paths, snapshots, values
from akashic_aurora.space.spaces import Request, Space
from akashic_aurora.store.project import Project
from akashic_aurora.store.store import Store

NAMES = st.sampled_from(["a", "b", "a/b", "~", "", "0", "é\0", "keys"])
SCALARS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-(2**63), 2**63 - 1),
    st.floats(allow_nan=False, allow_infinity=False),
    st.text(max_size=4),
)
VALUES = st.recursive(SCALARS, lambda e: st.lists(e) | st.dictionaries(NAMES, e), max_leaves=8)
STEPS = st.tuples(
    st.sampled_from(["write", "write", "write", "remove", "fork"]),
    st.integers(0, 9),
    st.lists(NAMES, min_size=1, max_size=3),
    VALUES,
)


def model_after(model, action, names, value):
    """What the step should do to a plain dictionary, or None if it goes through no map."""
    node = model = copy.deepcopy(model)
    for name in names[:-1]:
        if not isinstance(node := node.setdefault(name, {}), dict):
            return None
    if action == "write":
        node[names[-1]] = value
    elif node.pop(names[-1], model) is model:
        return None
    return model


@settings(suppress_health_check=[HealthCheck.too_slow])
@given(steps=st.lists(STEPS, min_size=5, max_size=20))
def test_a_restored_snapshot_is_the_same_state_and_forks_stay_apart(tmp_path_factory, steps):
    folder = str(tmp_path_factory.mktemp("store"))
    with closing(Store(Project(folder, store=folder), ())) as store:

        def space(name):
            return Space(store, name, Caller("tester"))

        versions = {"main": [{}]}
        for number, (action, pick, names, value) in enumerate(steps):
            name = [*versions][pick % len(versions)]
            if action == "fork":
                at = max(len(versions[name]) - 1 - pick % 3, 0)
                space(name).fork(f"fork{number}", at)
                versions[f"fork{number}"] = versions[name][: at + 1]
            elif (after := model_after(versions[name][-1], action, names, value)) is not None:
                given = [paths.show(("memory", *names)), *([value] if action == "write" else [])]
                work = Request(action, lambda t, a=action, g=given: getattr(t, a)(*g))
                assert space(name).submit(work).version == len(versions[name])
                versions[name].append(after)
        store.index.discard()
        for name, models in versions.items():
            for version, model in enumerate(models):
                view = space(name).view(version)
                assert values.canonical(view.read(("memory",))) == values.canonical(model)
                assert (view.tree.nodes + 1, view.tree.size) == values.weight(model)
            saved = snapshots.take(view.tree)
            work = Request("restore", lambda t, s=saved: snapshots.restore(snapshots.load(s[1]), t))
            assert space("copy").submit(work).status == "committed"
            assert snapshots.take(space("copy").view().tree) == saved


def test_a_fork_shares_its_parents_rows_and_history(repo):
    write(repo, "/memory/many", dict.fromkeys(map(str, range(500)), 1))
    run(repo, "def main(input): send('boss', 'Hi')")
    assert repo.ok("space", "fork", "trial")["forked_at"] == 2
    run(repo, COUNT, "--space", "trial")
    write(repo, "/memory/count", 50)
    with closing(sqlite3.connect(repo.store / "index.sqlite")) as db:
        assert db.execute("SELECT count(*) FROM space_nodes").fetchall() == [(503,)]
    commits = repo.ok("space", "history", "--space", "trial")["commits"]
    assert [(each["space"], each["version"], each["action"]) for each in commits] == [
        ("trial", 3, "exec"),
        ("trial", 2, "fork of main"),
        ("main", 2, "exec"),
        ("main", 1, "write"),
    ]
    assert read(repo, "/system/lineage", "--space", "trial") == [{"space": "main", "version": 2}]
    assert [each["parent"] for each in repo.ok("space", "list")["spaces"]] == ["", "main"]
    assert len(repo.events("message")) == 1
    assert "already" in repo.run("space", "fork", "trial").err
    assert "no space" in repo.run("space", "fork", "new", "--space", "nope").err


@pytest.fixture
def saved(repo, tmp_path):
    write(repo, "/memory/count", 1)
    write(repo, "/system/limits/logs", 5)
    repo.ok("space", "write", "/lib/count", COUNT)
    repo.ok("space", "mount", "project", ".")
    repo.ok("space", "snapshot", "--to", path := tmp_path / "space.json")
    return path


def test_a_snapshot_replaces_only_a_snapshot_and_never_with_a_misspelt_space(repo, saved):
    notes, before = repo.write("notes.md", "Mine"), saved.read_bytes()
    assert "is no snapshot" in repo.run("space", "snapshot", "--to", notes).err
    assert "no space" in repo.run("space", "snapshot", "--to", saved, "--space", "mian").err
    assert (notes.read_text(), saved.read_bytes()) == ("Mine", before)
    write(repo, "/memory/count", 2)
    repo.ok("space", "snapshot", "--to", saved)
    assert saved.read_bytes() != before


def test_a_snapshot_runs_alike_elsewhere_and_carries_no_authority(repo, saved, tmp_path):
    assert str(repo.root) not in saved.read_text()
    saved.write_text(json.dumps(json.loads(saved.read_text()), indent=2), "utf-16", newline="\r\n")
    answers = []
    for other in (Repo(tmp_path / "one"), Repo(tmp_path / "two")):
        other.ok("space", "restore", saved)
        answers.append(run(other, "def main(input): return exec('count'), send('boss', 'Hi')"))
    assert (answers[0], answers[0]["output"][0]) == (answers[1], 2)
    assert read(other, "/system/limits/logs") == 5
    assert "detached" in other.run("space", "discover", "/mounts/project").err


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ('"count":1', '"count":2', "damaged at /memory/count"),
        ('"format":1', '"format":2', "upgrade"),
        ('"state":', '"other":', "not a snapshot"),
        ('"state":', "", "not JSON"),
    ],
)
def test_a_damaged_snapshot_is_refused(repo, saved, old, new, says):
    saved.write_text(saved.read_text().replace(old, new))
    assert says in repo.run("space", "restore", saved).err
    assert state(repo)["version"] == 4


def forge(saved, **roots):
    state = json.loads(saved.read_text())["state"] | roots
    saved.write_text(
        json.dumps({"format": 1, "state": state, "hashes": snapshots.hash_tree(state)})
    )
    return saved


@pytest.mark.parametrize(
    ("roots", "says"),
    [
        ({"memory": {"a": float("inf")}}, "finite"),
        ({"memory": {"a": "\ud800"}}, "Unicode"),
        ({"memory": {"a": [0] * 10_001}}, "entries"),
        ({"memory": {"a": [1, 2]}, "limits": {"tree_nodes": 3}}, "tree_nodes"),
        ({"limits": {"heap_bytes": 2**40}}, "whole number"),
        ({"lib": {"a": "def main(:"}}, "/lib/a, line 1"),
        ({"lib": {"a": 1}}, "not text"),
    ],
)
def test_right_hashes_excuse_nothing(repo, saved, roots, says):
    assert says in failed(repo, "restore", forge(saved, **roots))["error"]
    assert state(repo) == {"value": {"count": 1}, "version": 4}


def test_a_snapshot_brings_in_no_secret_and_no_folder(repo, saved):
    forge(saved, memory={"a": TOKEN}, mounts={"project": {"source": str(repo.root)}})
    assert repo.ok("space", "restore", saved)["masked"] == ["/memory"]
    assert read(repo, "/system/mounts/project/source") == ""
    assert TOKEN.encode() not in repo.stored_bytes()
