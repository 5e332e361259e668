"""Tags label the story, survive a rebuild, and converge however their events are merged."""

import tempfile
from contextlib import ExitStack, closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.repo import DB_LESSON
from support.stories import chapters, edited, work

from akashic_aurora.store.project import Project
from akashic_aurora.store.store import Store
from akashic_aurora.story import tags


def test_tags_go_on_chapters_tracks_tasks_and_lessons_and_survive_a_rebuild(repo):
    work(repo, "s", edited("a.py"))
    [chapter] = chapters(repo)
    repo.teach(DB_LESSON)
    ids = [chapter["id"], chapter["track"], repo.ok("task", "add", "Ship")["id"], "migrate"]
    for number, id in enumerate(ids):
        repo.ok("tag", id, "--add", f"Own-{number}", "--add", "draft")
        assert repo.ok("tag", id, "--remove", "draft") == {"id": id, "tags": [f"own-{number}"]}
    repo.ok("rebuild")
    for number, (id, kind) in enumerate(
        zip(ids, ("edited", "edited", "task", "lesson"), strict=True)
    ):
        assert repo.ok("tag", id)["tags"] == [f"own-{number}"]
        [found] = chapters(repo, "--tag", f"own-{number}")
        assert [beat["kind"] for beat in found["beats"]] == [kind]
    assert chapters(repo, "--tag", "draft") == []
    assert "#own-0" in repo.run("story").out
    assert repo.ok("verify")["ok"]


def test_a_tag_follows_a_track_that_joins_another(repo):
    work(repo, "one", edited("login.py"))
    work(repo, "two", edited("billing.py"), ends=False)
    older, newer = (each["track"] for each in chapters(repo))
    repo.ok("tag", newer, "--add", "release")
    work(repo, "two", edited("login.py"))
    assert repo.ok("tag", newer) == repo.ok("tag", older) == {"id": older, "tags": ["release"]}
    assert repo.ok("tag", older, "--remove", "release")["tags"] == []


def test_a_tag_can_be_forgotten(repo):
    task = repo.ok("task", "add", "Ship")["id"]
    repo.ok("tag", task, "--add", "codename", "--add", "kept")
    repo.ok("forget", "--text", "codename")
    assert repo.ok("tag", task)["tags"] == ["kept"]
    assert b"codename" not in repo.stored_bytes()


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["nothing", "--add", "x"], 1),
        (["ch-00000000", "--add", "x"], 1),
        (["migrate", "--add", "two words"], 2),
        (["migrate", "--add", ""], 2),
        (["migrate", "--add", "x", "--remove", "X"], 2),
    ],
)
def test_a_bad_request_gets_one_line_and_changes_nothing(repo, arguments, status):
    repo.teach(DB_LESSON)
    run = repo.run("tag", *arguments)
    assert (run.status, run.err.count("\n"), repo.events("tag")) == (status, 1, [])


REPLICAS = st.integers(0, 2)
STEPS = st.tuples(
    st.sampled_from(["add", "remove", "pull"]),
    REPLICAS,
    REPLICAS,
    st.sampled_from(["t1", "t2"]),
    st.sampled_from("ab"),
)


@given(st.lists(STEPS, max_size=30), st.randoms(use_true_random=False))
def test_replicas_converge_under_any_merge_order_and_an_unseen_addition_wins(steps, random):
    with ExitStack() as stack:
        homes = (stack.enter_context(tempfile.TemporaryDirectory()) for _ in range(4))
        stores = [stack.enter_context(closing(Store(Project(home), [tags.TAGS]))) for home in homes]
        everything, standing = [], {}

        def receive(store, events):
            store.create()
            store.observe(*events)
            store.index.catch_up()

        for action, here, there, target, name in steps:
            store = stores[here]
            receive(store, [])
            if action == "pull":  # any part of another's events, in any order
                events = [*stores[there].events()]
                receive(store, random.sample(events, random.randint(0, len(events))))
                continue
            if action == "add":
                events = [tags.addition(store, target, name, "ada")]
                standing[events[0].id] = target, name
            else:
                events = tags.removals(store, store.index, target, name, "ada", str)
                seen = {event.id for event in store.events()}
                standing = {
                    id: tag
                    for id, tag in standing.items()
                    if id not in seen or tag != (target, name)
                }
            receive(store, events)
            everything += events
        for store in stores:
            for event in random.sample(everything * 2, 2 * len(everything)):
                receive(store, [event])
            receive(store, [])
            found = tags.by_target(store.index, str)
            assert {(on, name) for on in found for name in found[on]} == {*standing.values()}
