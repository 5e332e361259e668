"""Lessons and their evidence travel through git."""

import os
import shutil
import subprocess

import pytest
from support.clones import (
    FOLDER,
    clone,
    commit,
    edit,
    file_of,
    publish,
    pull,
    replicate,
    snapshot,
    wire,
)
from support.repo import AURORA, DB_ERROR, DB_LESSON, Repo
from support.transcripts import bad, claude_rows, ok, write
from support.waiting import eventually

FIX = DB_LESSON["fix"]
OTHER = {"id": "lint-first", "trigger": "CI rejects the style", "fix": "Run `make lint`."}


@pytest.fixture
def ann(repo):
    repo.teach(DB_LESSON, OTHER)
    publish(repo, "--all")
    return repo


@pytest.fixture
def bob(ann):
    return clone(ann)


def fix(repo):
    return repo.lesson("migrate")["fix"]


def helps(repo, session):
    agent = repo.session(session)
    agent.fail("make test", DB_ERROR)
    agent.succeed("make migrate && make test")


def mine(repo, session, file):
    error = f"{repo.root}/.venv/bin/python3: No module named pytest"
    calls = [bad(f"python3 -m pytest {file}", error), ok(f"uv run pytest {file}", "PRIVATE")]
    write(path := repo.root.parent / f"{session}.jsonl", claude_rows(calls, session))
    return repo.ok("mine", path)["most_repeated"][0]["id"]


def test_a_bare_share_refreshes_and_says_how_to_choose(repo):
    repo.teach(DB_LESSON, OTHER)
    assert "Not shared: 2 lessons. Choose with `aurora share ID" in repo.run("share").out
    assert repo.ok("share", "migrate")["written"] == [f"{FOLDER}/lessons/migrate.yaml"]
    repo.teach(DB_LESSON | {"fix": "Run `make db`."})
    shared = repo.ok("share")
    assert (shared["lessons"], shared["unshared"]) == (1, 1)
    assert "fix: Run `make db`.\n" in file_of(repo, "migrate").read_text()


def test_a_clone_picks_lessons_up_and_an_unchanged_share_rewrites_nothing(ann, bob):
    assert bob.ids("recall-at", "--command", "make test", "--error", DB_ERROR) == ["migrate"]
    assert [each.lesson("migrate")["origin"] for each in (ann, bob)] == ["", "shared"]
    for each in (ann, bob):
        before = snapshot(each), len(each.events())
        assert each.ok("share", "--all")["written"] == []
        assert (snapshot(each), len(each.events())) == before


def test_a_hook_hands_the_pick_up_to_the_background(ann, bob):
    wire(bob)
    edit(bob, "migrate", "make migrate", "make schema")
    bob.session().begin()
    eventually(lambda: "make schema" in str(bob.events("lesson")))
    assert "make schema" in bob.session("s2").fail("make test", DB_ERROR)


def test_concurrent_pick_ups_store_everything_once(ann):
    ann.ok("task", "add", "Ship it")
    ann.ok("recall-feedback", "migrate", "--useful")
    publish(ann)
    bob = clone(ann)
    runs = [subprocess.Popen([*AURORA, "stats"], cwd=bob.root) for _ in range(4)]
    assert [run.wait() for run in runs] == [0] * 4
    assert (len(bob.events("lesson")), bob.lesson("migrate")["useful"]) == (2, 1)
    assert bob.ok("task", "list")["total"] == 1


def test_evidence_pools_without_conflict_or_double_counting(ann, bob):
    for number, each in enumerate((ann, bob)):
        helps(wire(each), f"s{number}")
        each.ok("recall-feedback", "migrate", "--useful")
        publish(each)
    for _ in range(2):
        pull(ann, bob), pull(bob, ann)
        assert publish(ann)["written"] == publish(bob)["written"] == []
    for each in (ann, bob, clone(bob, "again")):
        lesson = each.lesson("migrate")
        assert (lesson["surfaced"], lesson["helped"], lesson["useful"]) == (2, 2, 2)
        assert each.ok("verify")["ok"]


@pytest.mark.parametrize("files_first", [True, False])
def test_evidence_that_also_comes_as_events_counts_once(ann, bob, files_first):
    helps(wire(ann), "s1")
    ann.ok("recall-feedback", "migrate", "--noise")
    mined = mine(ann, "past", "a.py")
    publish(ann, "--all")

    kinds = ("impression", "verdict", "vote", "sighting")
    steps = [lambda: pull(bob, ann), lambda: replicate(ann, bob, kinds)]
    for step in steps if files_first else reversed(steps):
        step()
        bob.ok("stats")
    for lesson in ("migrate", mined):
        for name in ("sightings", "surfaced", "followed", "helped", "noise"):
            assert bob.lesson(lesson)[name] == ann.lesson(lesson)[name]
    assert (bob.lesson(mined)["sightings"], bob.ok("stats")["helped"]) == (1, 1)


def test_two_clones_that_mine_one_failure_pool_it_and_leak_nothing(ann):
    mined = mine(ann, "session-of-ann", "a.py")
    publish(ann, "--all")
    bob = clone(ann)
    mine(ann, "session-of-ann-2", "b.py"), mine(bob, "session-of-bob", "c.py")
    publish(ann), publish(bob, "--all")
    pull(ann, bob), pull(bob, ann)
    assert [each.lesson(mined)["sightings"] for each in (ann, bob)] == [3, 3]
    assert ann.lesson(mined)["origin"] == ""
    everything = b"".join(data for data, _ in snapshot(ann).values()).decode()
    assert not [e for e in (str(ann.root.parent), "session-of", "PRIVATE") if e in everything]
    edit(ann, mined, "uv run pytest", "uv run --frozen pytest")
    assert "--frozen" in ann.lesson(mined)["fix"]


def test_a_merged_lesson_is_shared_in_the_place_of_its_members(ann):
    ann.teach(DB_LESSON | {"id": "migrate-too"})
    for lesson in ("migrate", "migrate-too"):
        ann.ok("recall-feedback", lesson, "--useful")
    publish(ann, "--all")
    [merged] = [each["id"] for each in ann.ok("curate", "--apply")["merges"]]
    publish(ann)
    for each in (ann, clone(ann)):
        assert each.ids("recall", "migrate") == [merged]
        assert each.lesson(merged)["useful"] == 2


def test_hand_edits_and_comments_survive_a_round_trip(ann, bob):
    path = edit(bob, "migrate", f"fix: {FIX}", "# Agreed in review\nfix: Run `make db`.  # fast")
    commit(bob)
    pull(ann, bob)
    assert (fix(ann), ann.lesson("migrate")["origin"]) == ("Run `make db`.", "shared")
    assert publish(ann)["written"] == []
    ann.ok("retire", "migrate")
    publish(ann)
    pull(bob, ann)
    assert "# Agreed in review\nfix: Run `make db`.  # fast\n" in path.read_text()
    assert not bob.lesson("migrate")["active"]


def test_an_edit_that_is_taken_back_leaves_the_lesson_our_own(ann):
    edit(ann, "migrate", "make migrate", "make db")
    assert ann.lesson("migrate")["origin"] == "shared"
    ann.git("checkout", "--", ".")
    assert (fix(ann), ann.lesson("migrate")["origin"]) == (FIX, "")


def test_changes_to_different_fields_merge(ann, bob):
    bob.ok("stats")
    ann.teach(DB_LESSON | {"fix": "Run `make db`."})
    edit(bob, "migrate", "author:", "tags: [db]\nauthor:")
    commit(bob)
    pull(ann, bob)
    publish(ann)
    pull(bob, ann)
    for each in (ann, bob):
        assert (fix(each), each.lesson("migrate")["tags"]) == ("Run `make db`.", ["db"])


@pytest.mark.parametrize(("side", "kept"), [("file", "make theirs"), ("store", "make ours")])
def test_where_both_changed_a_field_a_person_chooses(ann, side, kept):
    ann.teach(DB_LESSON | {"fix": "Run `make ours` first."})
    path = edit(ann, "migrate", "make migrate", "make theirs")
    [problem] = ann.ok("share", "--all")["problems"]
    assert "migrate.yaml and this store differ in fix" in problem
    assert "make theirs" in path.read_text() and "make ours" in fix(ann)
    ann.ok("share", "migrate", "--prefer", side)
    assert kept in path.read_text() and kept in fix(ann)
    assert ann.ok("share")["problems"] == []


def test_a_conflicted_file_is_named_and_left_alone_and_the_rest_load(ann, bob):
    for each, target in ((ann, "db"), (bob, "schema")):
        each.teach(DB_LESSON | {"fix": f"Run `make {target}`."})
        publish(each)
    edit(bob, "lint-first", "make lint", "make format")
    commit(bob)
    with pytest.raises(subprocess.CalledProcessError):
        pull(ann, bob)
    before = snapshot(ann)
    run = ann.run("recall", "style")
    assert "lessons/migrate.yaml was skipped: line 4 has a conflict marker" in run.err
    assert "make format" in run.out
    assert len(ann.ok("share", "--all")["problems"]) == 1
    assert (snapshot(ann), fix(ann)) == (before, "Run `make db`.")
    ann.git("checkout", "--theirs", ".")
    assert fix(ann) == "Run `make schema`."


@pytest.mark.parametrize("by_hand", [False, True])
@pytest.mark.parametrize("fresh", [False, True])
def test_an_old_branch_or_worktree_undoes_nothing(ann, by_hand, fresh):
    if by_hand:
        edit(ann, "migrate", "make migrate", "make db")
    else:
        ann.teach(DB_LESSON | {"fix": "Run `make db` first."})
    publish(ann)
    repo = clone(ann) if fresh else ann
    assert "make db" in fix(repo)
    repo.git("worktree", "add", "-q", "--detach", "../tree", "HEAD~")
    assert "make db" in fix(Repo(repo.root.parent / "tree", init=False))
    repo.git("checkout", "-qb", "old", "HEAD~")
    assert "make db" in fix(repo)
    publish(repo)
    repo.git("checkout", "-q", "-")
    assert "make db" in fix(repo)
    repo.git("merge", "-q", "--no-edit", "old")


def test_a_lesson_that_is_no_longer_shared_leaves_clones_and_stays_with_its_author(ann, bob):
    bob.ok("stats")
    assert publish(ann, "migrate", "--stop")["removed"] == [f"{FOLDER}/lessons/migrate.yaml"]
    assert publish(ann)["written"] == []
    pull(bob, ann)
    assert [each.lesson("migrate")["active"] for each in (ann, bob)] == [True, False]
    bob.git("checkout", "-qb", "old", "HEAD~2")
    assert bob.ok("share")["written"] == [] and not bob.lesson("migrate")["active"]
    bob.git("checkout", "-q", "-")
    assert ann.run("share", "migrate", "--stop").status == 1
    publish(ann, "migrate")
    pull(bob, ann)
    assert bob.lesson("migrate")["active"]


def test_what_was_forgotten_does_not_come_back(bob):
    bob.ok("forget", "migrate")
    edit(bob, "migrate", "make migrate", "make migrate again")
    assert "migrate was forgotten here" in bob.run("share").err
    assert bob.run("recall", "--full", "migrate").status == 1
    assert b"make migrate" not in bob.stored_bytes()


def test_a_text_that_was_forgotten_leaves_the_file(ann):
    ann.ok("forget", "--text", "make migrate")
    ann.ok("share")
    assert "make migrate" not in file_of(ann, "migrate").read_text() + fix(ann)


def test_a_store_that_is_deleted_starts_again_from_the_files(ann):
    shutil.rmtree(ann.store)
    assert fix(ann) == FIX


@pytest.mark.skipif(
    os.name == "nt" or (os.geteuid() == 0 and not shutil.which("setpriv")),
    reason="needs POSIX permissions, which root ignores without setpriv",
)
def test_a_read_only_store_picks_nothing_up(ann):
    edit(ann, "migrate", "make migrate", "make db")
    ann.store.chmod(0o500)
    unprivileged = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"]
    command = [*(unprivileged if os.geteuid() == 0 else ()), *AURORA, "recall", "migrate"]
    done = subprocess.run(command, cwd=ann.root, capture_output=True, text=True)
    ann.store.chmod(0o700)
    assert FIX in done.stdout and done.stderr == ""
