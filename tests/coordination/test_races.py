"""Coordination among real processes, racing and being killed."""

import json
import multiprocessing
import random
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack, closing, contextmanager

import pytest

from akashic_aurora.coordination import bus
from akashic_aurora.store.project import locate
from akashic_aurora.verbs.base.context import Context

CONSUMER = """
from akashic_aurora.doors import cli
print(flush=True)
while True:
    cli.run(["bus", "inbox", "--agent", "bob", "--limit", "250", "--json"])
"""


def spawn(repo, script):
    command, pipe = [sys.executable, "-c", script], subprocess.PIPE
    streams = {"stdin": pipe, "stdout": pipe, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(command, cwd=repo.root, text=True, **streams)


@contextmanager
def racer(repo, name):
    """A pipe to a process that runs each command it is sent. Forked, it has the CLI loaded."""

    def serve():
        for command in iter(theirs.recv, None):
            theirs.send(repo.run(*command.split(), "--agent", name, "--json"))

    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(target=serve)
    with theirs:
        process.start()
    try:
        yield ours
    finally:
        ours.send(None)
        process.join()


def race(racers, commands):
    """The results of those that succeeded. Every other must have been refused."""
    for each, command in zip(racers, commands, strict=True):
        each.send(command)
    runs = [each.recv() for each in racers]
    assert {run.status for run in runs} <= {0, 1}
    return [json.loads(run.out) for run in runs if run.out]


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_with_32_processes_racing_each_claim_and_lock_has_one_winner(repo):
    tasks = [repo.ok("task", "add", f"Task {number}")["id"] for number in range(23)]
    with ExitStack() as stack:
        racers = [stack.enter_context(racer(repo, f"agent-{number}")) for number in range(32)]
        for task in tasks[:3]:
            [winner] = race(racers, [f"task claim {task}"] * 32)
            assert repo.ok("task", "show", task)["owner"] == winner["owner"]
        assert sorted(each["id"] for each in race(racers, ["task next"] * 32)) == sorted(tasks[3:])
        tokens = []
        for folder in "abc":
            overlapping = [
                f"lock {folder}/x.py",
                f"lock {folder}/*.py",
                f"lock {folder}",
                f"lock {folder}/x.*",
            ]
            [winner] = race(racers, overlapping * 8)
            tokens.append(winner["token"])
        assert tokens == [1, 2, 3]
    assert repo.ok("verify")["ok"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs kill -9")
def test_10000_messages_with_consumers_killed_mid_batch_are_each_applied_once(repo):
    with closing(Context(locate(str(repo.root)), print)) as context:
        store = context.store
        store.commit(
            *(bus.letter(store, "alice", "bob", f"{n} {'x' * 200}") for n in range(10_000))
        )
    dice, applied, delivered, kills = random.Random(5), Counter(), Counter(), 0

    def apply(line):
        messages = {each["id"]: each["text"] for each in json.loads(line)["messages"]}
        delivered.update([*messages])
        if messages:
            applied.update(
                messages[id] for id in repo.ok("bus", "ack", *messages, "--agent", "bob")["first"]
            )
        return bool(messages)

    more = True
    while more:
        with spawn(repo, CONSUMER) as consumer:
            consumer.stdout.readline()
            lines = [consumer.stdout.readline() for _ in range(dice.randrange(1, 6))]
            # A batch is larger than the pipe, so the consumer is killed in the middle of one.
            start = consumer.stdout.read(dice.randrange(1, 100))
            consumer.kill()
            lines += (start + consumer.stdout.read()).splitlines(keepends=True)
        kills += 1
        more = min(apply(line) for line in lines if line.endswith("\n"))

    assert kills >= 8
    assert len(delivered) == len(applied) == 10_000
    assert set(applied.values()) == {1}
