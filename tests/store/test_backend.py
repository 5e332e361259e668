"""The contract that every backend meets. A new backend joins by a parameter of `connect`."""

import gzip
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from akashic_aurora.store.events import Event
from akashic_aurora.store.ledger import FileLedger
from akashic_aurora.store.project import Project
from akashic_aurora.store.store import Store
from akashic_aurora.team.hybrid import HybridLedger
from akashic_aurora.team.membership import Membership
from akashic_aurora.team.policy import Policy
from akashic_aurora.team.replica import Replica
from akashic_aurora.team.server import Server
from akashic_aurora.team.stream import RedisLedger
from akashic_aurora.util.errors import StalePositionError


class Everything(Policy):
    def __init__(self, membership):
        super().__init__(membership)
        self.kinds = {"any"}


ON_REDIS = ("redis", "hybrid", "write-through")


@pytest.fixture(params=["file", *(pytest.param(name, marks=pytest.mark.real) for name in ON_REDIS)])
def connect(request, tmp_path):
    if request.param == "file":
        return lambda: FileLedger(str(tmp_path), segment_bytes=2_000)
    team = Membership(request.getfixturevalue("redis").url, "contract")

    def stream():
        return RedisLedger(Server(team), team.project)

    def hybrid():
        store = Store(Project(str(tmp_path)), ())
        store.create()
        replica = Replica(store, stream(), Everything(team))
        return HybridLedger(replica, write_through=request.param == "write-through")

    hybrid()
    return stream if request.param == "redis" else hybrid


def event(name, text="é\n\u2028"):
    return Event(str(name), "any", 1, "origin", {"text": text}, ["earlier"])


def drain(backend, position="", budget=500):
    events = []
    while True:
        batch, after = backend.read(position, budget)
        events += batch
        if after == position:
            return events, position
        position = after


def ids(backend, position=""):
    return [each.id for each in drain(backend, position)[0]]


def test_an_empty_ledger_has_nothing_to_read(connect):
    assert ids(connect()) == []
    assert connect().backlog("") == 0


def test_events_come_back_whole(connect):
    connect().append([event(1)], durable=True)
    (read,), _ = drain(connect())
    assert read.encode() == event(1).encode()


@pytest.mark.parametrize("seed", range(5))
def test_a_reader_gets_each_event_once_and_in_order_whenever_it_reads(connect, seed):
    dice, backend = random.Random(seed), connect()
    written, read, position = 0, [], ""
    for _ in range(80):
        batch = [event(written + n, "x" * dice.randrange(900)) for n in range(dice.randint(1, 4))]
        written += len(batch)
        dice.choice([backend.append, backend.append, backend.append_whole])(batch)
        assert backend.backlog(position) > 0
        if dice.random() < 0.2:
            backend.rewrite(lambda unchanged: unchanged)
        if dice.random() < 0.5:
            events, position = backend.read(position, dice.randint(1, 3000))
            read += events
    rest, position = drain(backend, position)
    assert [each.id for each in read + rest] == [str(n) for n in range(written)]
    assert backend.backlog(position) == 0


def test_a_rewrite_changes_what_it_is_told_to_and_makes_positions_stale(connect):
    backend = connect()
    backend.append([event(1), event(2), event(3)])
    _, position = drain(backend)
    changes = {"1": None, "2": event(2, "changed")}
    assert backend.rewrite(lambda each: changes.get(each.id, each)) == 2
    assert [(e.id, e.data["text"][0]) for e in drain(backend)[0]] == [("2", "c"), ("3", "é")]
    with pytest.raises(StalePositionError):
        backend.read(position, 100)


def test_appends_during_rewrites_are_kept(connect):
    def append(worker):
        for number in range(60):
            connect().append([event(f"{worker}-{number}")])

    with ThreadPoolExecutor(6) as pool:
        work = [pool.submit(append, worker) for worker in range(6)]
        for _ in range(5):
            connect().append([event("doomed")])
            connect().rewrite(lambda each: None if each.id == "doomed" else each)
        [each.result() for each in work]
    assert sorted(ids(connect())) == sorted(f"{w}-{n}" for w in range(6) for n in range(60))


def test_racing_deciders_have_one_winner(connect):
    def claim(name):
        backend = connect()
        with backend.deciding():
            if not ids(backend):
                backend.append([event(name)], durable=True)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(claim, range(8)))
    assert len(ids(connect())) == 1


def test_the_file_backend_compresses_sealed_segments_under_a_reader(tmp_path):
    ledger = FileLedger(str(tmp_path), segment_bytes=500)
    ledger.append([event(0)])
    _, position = drain(ledger)
    for number in range(1, 20):
        ledger.append([event(number)])
    ledger.pack()
    *sealed, active = sorted((tmp_path / "ledger").iterdir())
    assert active.suffix == ".jsonl"
    assert b'"id":"0"' in gzip.decompress(sealed[0].read_bytes())
    assert ids(ledger, position) == [str(n) for n in range(1, 20)]
