"""The ledger is the truth, and nothing that it acknowledged is lost."""

import json
import os
import random
import shlex
import shutil
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from support.repo import DB_ERROR, DB_LESSON, Repo
from support.session import shell


@pytest.fixture
def used(wired):
    wired.teach(DB_LESSON)
    wired.learn("old", "make all", "It is slow")
    wired.ok("retire", "old")
    wired.ok("recall-feedback", "migrate", "--useful")
    wired.ok("settings", "set", "max_lessons", "2")
    agent = wired.session()
    agent.fail("make test", DB_ERROR)
    agent.succeed("make migrate && make test")
    return wired


def snapshot(repo):
    return [repo.ok(*verb) for verb in (["stats"], ["recall", "tests"], ["export"], ["settings"])]


def append_line(repo, line):
    with max((repo.store / "ledger").glob("*.jsonl")).open("ab") as segment:
        segment.write(line)


def test_32_hooks_at_once_with_random_kills_lose_no_acknowledged_event(wired):
    wired.teach(DB_LESSON)
    command = shlex.split(wired.session().command())[:-2]  # with no shell, so the kill hits Python

    def worker(number):
        dice, agent = random.Random(number), wired.session(f"s{number}")
        acknowledged, killed = [], 0
        for step in range(8):
            call = shell("make test")
            event = "PostToolUse" if step % 2 else "PostToolUseFailure"
            payload = json.dumps(agent.payload(event, **call, error=DB_ERROR)).encode()
            pipe = subprocess.PIPE
            with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as hook:
                hook.stdin.write(payload)
                hook.stdin.close()
                if dice.random() < 0.4:
                    time.sleep(dice.random() ** 2)
                    hook.kill()
                if hook.wait() == 0:
                    acknowledged.append(call["tool_use_id"])
                else:
                    killed += 1
        return acknowledged, killed

    with ThreadPoolExecutor(32) as pool:
        results = list(pool.map(worker, range(32)))
    acknowledged = {call for calls, _ in results for call in calls}
    assert len(acknowledged) > 100
    assert sum(killed for _, killed in results) > 0
    assert acknowledged <= {event["data"]["call"] for event in wired.events("outcome")}
    before = wired.ok("stats")
    assert before["helped"] <= before["surfaced"] <= 32
    assert wired.ok("verify")["ok"]
    wired.ok("rebuild")
    assert wired.ok("stats") == before


@pytest.mark.parametrize("harm", ["delete", "overwrite", "truncate", "scramble", "outdate", "drop"])
def test_harm_to_the_index_loses_nothing(used, harm):
    before, index = snapshot(used), used.store / "index.sqlite"
    content = index.read_bytes()
    if harm == "delete":
        index.unlink()
    elif harm in ("outdate", "drop"):
        with closing(sqlite3.connect(index)) as db, db:
            db.execute("DROP TABLE records")
            db.execute("UPDATE progress SET version = 0" if harm == "outdate" else "SELECT 1")
    else:
        noise = random.Random(1).randbytes(len(content))
        damaged = {"overwrite": noise, "truncate": content[:6000]}
        index.write_bytes(damaged.get(harm, content[:8192] + noise[8192:]))
    assert snapshot(used) == before


def test_the_hook_mends_a_small_index_itself(used):
    (used.store / "index.sqlite").write_bytes(b"garbage" * 999)
    assert "helped 1 of 1" in used.session("s2").fail("make test", DB_ERROR)


def test_verify_notices_an_index_that_lies_and_rebuild_mends_it(used):
    before = snapshot(used)
    with closing(sqlite3.connect(used.store / "index.sqlite")) as db, db:
        db.execute("UPDATE records SET helped = 9")
    assert "aurora rebuild" in used.run("verify").err
    used.ok("rebuild")
    assert snapshot(used) == before


def test_a_torn_record_costs_only_itself(used):
    append_line(used, b'\n{"v":1,"id":"torn","kind":"les')
    assert used.ids("recall", "clone") == ["migrate"]
    note = used.ok("note", "Written after the tear.")["id"]
    assert used.ids("recall", "tear") == [note]
    assert len(used.ok("verify")["torn"]) == 1


def test_unknown_kinds_are_kept_and_mangled_events_jam_nothing(used):
    before = snapshot(used)
    base = {"v": 1, "time": 1, "origin": "x", "supersedes": [], "data": {}}
    for kind in ("from-the-future", "lesson", "verdict", "outcome"):
        append_line(used, json.dumps(base | {"id": kind, "kind": kind}).encode() + b"\n")
    assert snapshot(used) == before
    used.ok("forget", "old")
    assert len(used.events("from-the-future")) == 1


def test_a_verdict_that_was_appended_twice_counts_once(used):
    append_line(used, json.dumps(used.events("verdict")[0]).encode() + b"\n")
    assert used.lesson("migrate")["helped"] == 1


def test_a_newer_store_is_refused_with_nothing_changed(used):
    (used.store / "format").write_text("2\n")
    before, agent = used.events(), used.session()
    run = used.run("note", "Hello")
    assert run.status == 1
    assert "upgrade" in run.err
    agent.raw(json.dumps(agent.payload("PostToolUse", **shell("ls"))).encode())
    assert used.events() == before


def test_a_ledger_restored_under_a_newer_index_wins(used, tmp_path):
    shutil.copytree(used.store / "ledger", tmp_path / "backup")
    before = snapshot(used)
    used.ok("note", "After the backup.")
    shutil.rmtree(used.store / "ledger")
    shutil.copytree(tmp_path / "backup", used.store / "ledger")
    assert snapshot(used) == before


def test_a_copied_store_takes_a_new_origin(used, tmp_path):
    shutil.copytree(used.root, tmp_path / "copy")
    copy = Repo(tmp_path / "copy", init=False)
    copy.ok("note", "From the copy.")
    *original, added = copy.events()
    assert len({event["origin"] for event in original}) == 1
    assert added["origin"] != original[0]["origin"]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions")
def test_the_store_is_private_and_unseen_by_git(used):
    assert [p for p in (used.store, *used.store.rglob("*")) if p.stat().st_mode & 0o077] == []
    assert used.git("status", "--porcelain") == ""
