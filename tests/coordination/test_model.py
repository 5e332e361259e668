"""Tasks, locks and cursors, checked against a model that is too simple to be wrong."""

import tempfile
from types import SimpleNamespace
from unittest import mock

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from akashic_aurora.coordination import bus, locks, mailbox, seats, tasks, transitions
from akashic_aurora.coordination.identity import Caller
from akashic_aurora.store.project import Project
from akashic_aurora.util import clock
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.verbs.base.context import Context
from akashic_aurora.verbs.task import add, edit

AGENTS = st.sampled_from(["a", "b"])
TASKS = st.integers(0, 2)
# Each scope, and the files that it covers.
COVERS = {"x/1.py": {1}, "x/2.md": {2}, "x/**": {1, 2}, "**/*.py": {1, 3}, "y/3.py": {3}}
TTL = 10 * clock.MINUTE
# From each state, where each action leads. The owner alone may move a claim that has not lapsed.
MOVES = {
    "open": {"claim": "claimed", "block": "blocked", "drop": "dropped"},
    "claimed": {
        "claim": "claimed",
        "release": "open",
        "done": "done",
        "submit": "in-review",
        "block": "blocked",
        "drop": "dropped",
    },
    "in-review": {"approve": "done", "reject": "claimed", "release": "open", "drop": "dropped"},
    "blocked": {"unblock": "open", "drop": "dropped"},
    "done": {"reopen": "open"},
    "dropped": {"reopen": "open"},
}


def succeeds(act):
    try:
        act()
    except AuroraError:
        return False
    return True


class Coordination(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.now = clock.now()
        self.clock = mock.patch.object(clock, "now", lambda: self.now)
        self.clock.start()
        self.context = Context(Project(self.folder.name), print)
        self.store = self.context.store
        self.locks, self.last_token = {}, 0
        self.unread, self.open_box = {"a": [], "b": []}, None

    @initialize()
    def add_tasks(self):
        self.tasks = []
        for review in (False, False, True):
            id = add.add(self.context, "A task", review=review).id
            task = SimpleNamespace(status="open", owner="", expires=0, needs=set(), workers=set())
            self.tasks.append(SimpleNamespace(**vars(task), id=id, review=review))

    def teardown(self):
        self.context.close()
        self.clock.stop()
        self.folder.cleanup()

    def has_lapsed(self, task):
        return task.status == "claimed" and task.expires <= self.now

    def is_unhindered(self, task):
        return all(self.tasks[other].status == "done" for other in task.needs)

    def reaches(self, start, goal):
        return start == goal or any(self.reaches(each, goal) for each in self.tasks[start].needs)

    @rule(minutes=st.sampled_from([3, 11]))
    def time_passes(self, minutes):
        self.now += minutes * clock.MINUTE
        self.locks = {key: lock for key, lock in self.locks.items() if lock.expires > self.now}

    @rule()
    def index_is_lost(self):
        self.store.index.discard()
        self.store.index.catch_up()

    @rule(number=TASKS, other=TASKS)
    def need(self, number, other):
        task, needed = self.tasks[number], self.tasks[other]
        done = succeeds(lambda: edit.edit(self.context, task.id, needs=[needed.id]))
        assert done == (not self.reaches(other, number))
        task.needs |= {other} if done else set()

    @rule(agent=AGENTS, number=TASKS, data=st.data())
    def move(self, agent, number, data):
        task = self.tasks[number]
        action = data.draw(st.sampled_from([*MOVES[task.status], "claim", "done", "approve"]))
        allowed = action in MOVES[task.status] and not (action == "done" and task.review)
        is_owner = task.status in ("claimed", "in-review") and task.owner == agent
        if action in ("approve", "reject"):
            allowed &= agent not in task.workers
        elif task.status in ("claimed", "in-review") and not is_owner:
            allowed &= self.has_lapsed(task) and action not in ("done", "submit")
        if action == "claim" and not is_owner:
            allowed &= self.is_unhindered(task)

        def act():
            with transitions.changing(self.store, Caller(agent), task.id) as change:
                change.claim(TTL) if action == "claim" else change.move(action)

        assert succeeds(act) == allowed
        if allowed:
            task.status, task.expires = MOVES[task.status][action], self.now + TTL
            task.workers |= {agent} if action == "claim" else set()
            task.owner = agent if action == "claim" else task.owner

    @rule(agent=AGENTS, scope=st.sampled_from([*COVERS]))
    def lock(self, agent, scope):
        free = all(owner == agent or not COVERS[scope] & COVERS[held] for owner, held in self.locks)
        assert (
            succeeds(lambda: locks.acquire(self.store, Caller(agent), {scope: scope}, "", TTL))
            == free
        )
        if free:
            self.last_token += (agent, scope) not in self.locks
            lock = self.locks.setdefault((agent, scope), SimpleNamespace(token=self.last_token))
            lock.expires = self.now + TTL

    @rule(agent=AGENTS, scope=st.sampled_from(["x/1.py", "x/2.md", "y/3.py"]))
    def unlock(self, agent, scope):
        succeeds(lambda: locks.release(self.store, Caller(agent), {scope: scope}))
        self.locks.pop((agent, scope), None)

    @rule(to=AGENTS)
    def send(self, to):
        self.store.commit(letter := bus.letter(self.store, "c", to, "Hello"))
        self.unread[to].append(letter.id)

    @rule(agent=AGENTS, limit=st.integers(1, 3), fate=st.sampled_from(["ends", "killed", "ousted"]))
    def read(self, agent, limit, fate):
        self.store.index.catch_up()
        box = mailbox.Mailbox(self.store.index, seats.take(self.store, Caller(agent)))
        batch, _ = box.consume(limit)
        if fate == "ousted":
            seats.take(self.store, Caller(agent, f"session-{self.now}"))
            self.time_passes(6)
        if fate != "killed" and batch:
            assert succeeds(lambda: mailbox.advance(self.store, box)) == (fate == "ends")
        # The task ledger writes to owners too.
        ours = [message.id for message in batch if message.sender == "c"]
        assert ours == self.unread[agent][: len(ours)]
        assert len(batch) == limit or ours == self.unread[agent]
        del self.unread[agent][: len(ours) if fate == "ends" else 0]

    @invariant()
    def the_store_agrees(self):
        index = self.store.index
        assert [tasks.find(index, t.id).status for t in self.tasks] == [
            t.status for t in self.tasks
        ]
        claimable = [t for t in self.tasks if t.status == "open" or self.has_lapsed(t)]
        ready = {task.id for task in claimable if self.is_unhindered(task)}
        assert {task.id for task in tasks.ready(index, 9)[0]} == ready
        tokens = {(lock.agent, lock.scope): lock.token for lock in locks.held(index)}
        assert tokens == {key: lock.token for key, lock in self.locks.items()}


TestCoordination = Coordination.TestCase
TestCoordination.settings = settings(max_examples=60, stateful_step_count=40)
