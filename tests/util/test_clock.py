"""A clock that jumps, here or at a teammate's, changes no lease, episode or deadline."""

import time
from contextlib import closing, contextmanager

import pytest

from akashic_aurora.coordination import presence, schedule, tasks
from akashic_aurora.loop.projections import PROJECTIONS
from akashic_aurora.memory.episodes.state import RECOVERED, Actor
from akashic_aurora.store.events import Event
from akashic_aurora.store.project import locate
from akashic_aurora.store.store import Store
from akashic_aurora.util import clock


@contextmanager
def opened(repo):
    with closing(Store(locate(str(repo.root)), PROJECTIONS)) as store:
        store.index.catch_up()
        yield store


def plant(repo, ahead, kind="filler", **data):
    """An event as 0.2.0 wrote it, with no wall time."""
    with opened(repo) as store:
        store.create()
        store.observe(Event(f"{kind}{time.time_ns()}", kind, clock.now() + ahead, "0", data))


@pytest.mark.parametrize("ahead", [2 * clock.HOUR, 9000 * clock.DAY, 1 << 70])
def test_capture_goes_on_after_an_event_from_the_future(wired, ahead):
    plant(wired, ahead)
    agent = wired.session()
    agent.begin()
    agent.fail("python app.py", "ModuleNotFoundError: No module named 'yaml'")
    agent.edit("notes.md")
    agent.succeed("pip install pyyaml")
    agent.succeed("python app.py")
    agent.fire("Stop")
    assert wired.events("sighting")


@pytest.mark.parametrize("when", ["during the jump", "after it"])
@pytest.mark.parametrize("rebuilt", [False, True])
def test_leases_and_deadlines_last_as_long_as_was_asked(repo, later, when, rebuilt):
    task = repo.ok("task", "add", "Work")["id"]
    later(24 * 60)
    repo.ok("settings", "set", "gate", "false")
    if when == "after it":
        later(-24 * 60)
    repo.ok("lock", "a.py", "--ttl", "2m", "--agent", "ann")
    repo.ok("task", "claim", task, "--agent", "ann")
    repo.ok("bus", "send", "Well?", "--to", "bob", "--kind", "request", "--agent", "ann")
    repo.ok("schedule", "add", "Stretch", "--in", "5m")
    if when == "during the jump":
        later(-24 * 60)
    repo.ok("settings", "set", "gate", "true")
    if rebuilt:
        repo.ok("rebuild")
    assert repo.run("lock", "a.py", "--agent", "bob").status == 1
    assert repo.ok("verify")["ok"]
    later(3)
    repo.ok("lock", "a.py", "--agent", "bob")
    later(240)
    with opened(repo) as store:
        assert store.index.rows("SELECT value FROM settings") == [("True",)]
        assert tasks.select(store.index, "WHERE expires <= ?", clock.now())
        assert not store.index.rows("SELECT 1 FROM messages WHERE due > ?", clock.now())
        assert not presence.live(store.index)
        assert schedule.due(store.index, clock.now())


@pytest.mark.parametrize("source", [{}, {"via": "team shop"}])
def test_a_lock_from_the_future_ends_no_other_and_lasts_its_own_term(repo, later, source):
    repo.ok("lock", "mine.py", "--ttl", "30m", "--agent", "ann")
    grant = {"token": 9, "path": "a.py", "scope": "a.py", "ttl": clock.MINUTE, "reason": ""}
    plant(repo, clock.DAY, "lock", **grant, agent="cy", subagent="", session="", **source)
    assert [each["path"] for each in repo.ok("locks")["locks"]] == ["mine.py", "a.py"]
    later(2)
    assert [each["path"] for each in repo.ok("locks")["locks"]] == ["mine.py"]


def test_an_episode_survives_a_clock_that_is_set_back():
    actor, call = Actor("s"), {"tool": "shell", "command": "make test"}
    for status, moment in (("failed", 9 * clock.DAY), ("ok", 8 * clock.DAY)):
        actor.apply(Event(status, "outcome", moment, "", call | {"call": status, "status": status}))
    assert [episode.state for episode in actor.episodes] == [RECOVERED]
