"""Races, kills and torn writes."""

import json
import os
import signal
import subprocess
import sys

import pytest
from support.dying import DYING
from support.repo import AURORA
from support.spaces import COUNT, mail, read, run, state, write

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs signals")

TELL = COUNT.replace("    return", "    send('boss', 'One')\n    send('boss', 'Two')\n    return")
# The command line, which has run its script and waits for a line before it first tries to commit.
HELD = """
import sys
from akashic_aurora.doors import cli
from akashic_aurora.space.spaces import Space
real = Space._commit
def held(*arguments):
    Space._commit = real
    print(flush=True)
    sys.stdin.readline()
    return real(*arguments)
Space._commit = held
cli.run(sys.argv[1:])
"""


def race(repo, runners, *more):
    command = [sys.executable, "-c", HELD, "space", "exec", "--source", TELL, "--json", *more]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    racers = [subprocess.Popen(command, cwd=repo.root, **pipes) for _ in range(runners)]
    for racer in racers:
        racer.stdout.readline()
    for racer in racers:
        racer.stdin.write(b"\n")
        racer.stdin.flush()
    return [json.loads(racer.communicate()[0]) for racer in racers]


def test_of_16_racing_activations_on_one_version_one_commits(repo):
    write(repo, "/memory/count", 0)
    outcomes = sorted((each["status"], each["version"]) for each in race(repo, 16, "--expect", "1"))
    assert outcomes == [("committed", 2)] + [("conflict", 2)] * 15
    assert (read(repo, "/memory/count"), len(repo.events("message"))) == (1, 2)


def test_racers_that_name_no_version_lose_no_update(repo):
    assert sorted(each["output"] for each in race(repo, 4)) == [1, 2, 3, 4]
    assert len(mail(repo, "boss")) == 8


def test_racing_retries_commit_once(repo):
    assert sorted(e["replayed"] for e in race(repo, 3, "--request", "r")) == [False, True, True]
    assert state(repo) == {"value": {"count": 1}, "version": 1}


@pytest.mark.parametrize(
    ("owner", "name", "when", "survives"),
    [
        ("space.transaction:Transaction", "write", "after", False),
        ("space.transaction:Transaction", "send", "after", False),
        ("space.transaction:Transaction", "validate", "after", False),
        ("space.outbox", "event", "after", False),
        ("store.ledger:FileLedger", "append", "before", False),
        ("store.ledger:FileLedger", "append", "after", True),
        ("space.tables", "_log", "after", True),
        ("space.spaces:Space", "_commit", "after", True),
    ],
)
def test_a_kill_at_any_step_leaves_one_whole_version(repo, owner, name, when, survives):
    write(repo, "/memory/count", 0)
    dying = [sys.executable, "-c", DYING, f"akashic_aurora.{owner}", name, when]
    command = [*dying, "space", "exec", "--source", TELL, "--request", "r"]
    assert subprocess.run(command, cwd=repo.root).returncode == -signal.SIGKILL
    assert len(repo.events("message")) == 2 * survives
    assert state(repo) == {"value": {"count": int(survives)}, "version": 1 + survives}
    assert run(repo, TELL, "--request", "r")["replayed"] is survives
    assert (read(repo, "/memory/count"), len(repo.events("message"))) == (1, 2)


def test_a_write_torn_anywhere_is_nothing_or_all_with_its_mail_once(repo):
    write(repo, "/memory/count", 0)
    [segment] = (repo.store / "ledger").glob("*.jsonl")
    start = segment.stat().st_size
    ids = run(repo, TELL)["messages"]
    whole, seen = segment.read_bytes(), set()
    for end in range(start, len(whole), 41):
        segment.write_bytes(whole[:end])
        seen.add(count := read(repo, "/memory/count"))
        assert read(repo, "/system/identity/version") == 1 + count
        assert [each["id"] for each in repo.events("message")] == ids * count
    assert seen == {0, 1}


def test_rebuild_and_backup_cover_it_and_no_hook_builds_it(wired):
    run(wired, TELL)
    wired.ok("backup")
    write(wired, "/memory/count", 7)
    wired.ok("restore")
    wired.ok("rebuild")
    assert not wired.session().is_denied("ls")
    assert b"space_nodes" not in (wired.store / "index.sqlite").read_bytes()
    done = subprocess.check_output([*AURORA, "space", "read", "/memory/count"], cwd=wired.root)
    assert (done, len(wired.events("message"))) == (b"1\n", 2)
