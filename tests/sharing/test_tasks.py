"""The task ledger travels through git."""

from contextlib import closing

import pytest
from support.clones import FOLDER, clone, commit, edit, file_of, publish, pull, replicate
from support.repo import DB_LESSON

from akashic_aurora.doors import hook
from akashic_aurora.loop.projections import PROJECTIONS
from akashic_aurora.sharing.changes import have_arrived
from akashic_aurora.sharing.pickup import pick_up
from akashic_aurora.store.project import locate
from akashic_aurora.store.store import TEAM_FILE, Store


@pytest.fixture
def task(repo):
    task = repo.ok("task", "add", "Fix the login", "--body", "It loops.\nSee the log.")["id"]
    publish(repo)
    return task


def show(repo, task):
    return repo.ok("task", "show", task)


def finish(repo, task):
    repo.ok("task", "claim", task)
    repo.ok("task", "done", task)


def chore(repo, question):
    """Pick up as the background does, which reaches no server, and then ask the store."""
    with closing(Store(locate(str(repo.root)), PROJECTIONS)) as store:
        pick_up(store, pytest.fail)
        return question(store)


def test_two_clones_add_tasks_and_merge(repo, task):
    bob = clone(repo)
    ours = repo.ok("task", "add", "Document it", "--needs", task)["id"]
    theirs = bob.ok("task", "add", "Test it", "--parent", task, "--priority", "0")["id"]
    publish(repo), publish(bob)
    pull(repo, bob), pull(bob, repo)
    for each in (repo, bob):
        assert (show(each, ours)["needs"], show(each, theirs)["parent"]) == ([task], task)
        assert [ready["id"] for ready in each.ok("task", "ready")["tasks"]] == [theirs]
        assert each.ok("share")["written"] == []
    assert f"from {FOLDER}/" in bob.run("task", "show", task).out


def test_state_notes_and_comments_make_the_round_trip(repo, task):
    bob = clone(repo)
    path = edit(bob, task, "priority: 2", "priority: 0  # the release waits for it")
    bob.ok("task", "note", task, "Only behind the proxy", "--agent", "bob")
    finish(bob, task)
    publish(bob)
    pull(repo, bob)
    shown = show(repo, task)
    assert (shown["status"], shown["priority"], shown["body"]) == (
        "done",
        0,
        "It loops.\nSee the log.",
    )
    assert [e["action"] for e in shown["history"]] == ["add", "note", "claim", "done", "pick up"]
    repo.ok("task", "reopen", task)
    publish(repo)
    pull(bob, repo)
    assert show(bob, task)["status"] == "open"
    assert "priority: 0  # the release waits for it" in path.read_text()


def test_a_stale_file_undoes_nothing(repo, task):
    bob = clone(repo)
    bob.ok("task", "edit", task, "--priority", "1")
    finish(repo, task)
    publish(repo)
    bob.ok("task", "note", task, "Later, and without the news")
    publish(bob)
    repo.git("fetch", "-q", str(bob.root), "HEAD:bobs")
    repo.git("checkout", "-q", "bobs")
    assert (show(repo, task)["status"], show(repo, task)["priority"]) == ("done", 1)


def test_a_claim_that_was_never_shared_outlasts_an_older_file(repo, task):
    bob = clone(repo)
    bob.ok("task", "block", task, "--reason", "Staging is down")
    publish(bob)
    repo.ok("task", "claim", task)
    pull(repo, bob)
    assert "differ in status" in repo.run("task", "list").err
    assert show(repo, task)["status"] == "claimed"


def test_tasks_can_be_written_or_copied_by_hand_but_make_no_cycle(repo, task):
    text = file_of(repo, task).read_text()
    repo.write(f"{FOLDER}/tasks/copy.yaml", text.replace(f"id: {task}", "id: copy"))
    repo.write(f"{FOLDER}/tasks/a.yml", "title: 1.10\nneeds: b")
    repo.write(f"{FOLDER}/tasks/b.yml", "title: no\nneeds: [a]")
    assert "b.yml was skipped: that would make a cycle" in repo.run("task", "list").err
    assert {each["id"] for each in repo.ok("task", "list")["tasks"]} == {task, "copy", "a"}
    assert show(repo, "a")["title"] == "1.10"
    assert repo.ok("share")["written"] == []


def test_a_forgotten_task_stays_forgotten(repo, task):
    repo.ok("forget", task)
    edit(repo, task, "priority: 2", "priority: 1")
    assert repo.ok("task", "list")["total"] == 0


def test_steps_that_also_come_from_a_server_count_once(repo, task):
    bob = clone(repo)
    bob.ok("task", "list")
    finish(repo, task)
    replicate(bob, repo, ["task"]), replicate(repo, bob, ["task"])
    for each in (repo, bob):
        assert show(each, task)["status"] == "done"
        assert [step["action"] for step in show(each, task)["history"]].count("add") == 1


def test_without_its_server_a_team_gets_lessons_and_leaves_tasks_for_later(repo, task):
    repo.teach(DB_LESSON)
    publish(repo, "--all")
    bob = clone(repo)
    bob.write(f".git/aurora/{TEAM_FILE}", "{}")
    assert chore(bob, have_arrived)
    assert (len(bob.events("lesson")), bob.events("task")) == (1, [])
    with closing(hook.open_store(locate(str(bob.root)))) as store:
        store.index.catch_up()
        assert not have_arrived(store)
    (bob.store / TEAM_FILE).unlink()
    assert show(bob, task)["title"] == "Fix the login"


def test_no_file_changes_a_task_that_a_team_knows(repo, task):
    bob = clone(repo)
    finish(bob, task)
    publish(bob)
    commit(repo)
    pull(repo, bob)
    repo.write(f".git/aurora/{TEAM_FILE}", "{}")
    assert chore(repo, lambda store: store.index.rows("SELECT status FROM tasks")) == [("open",)]
