"""The autopilot of a store that has joined a team."""

import os

import pytest
from support.piloting import (
    autopilot_process,
    listen,
    pages,
    present,
    write_to,
)
from support.team import member
from support.waiting import eventually

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the autopilot needs Linux or macOS")


@pytest.mark.parametrize("backend", ["hybrid", "redis"])
def test_presence_and_waking_last_through_a_redis_outage(tmp_path, redis, backend):
    ann = member(tmp_path / "ann", redis.url, "--backend", backend)
    bob = member(tmp_path / "bob", redis.url)
    listen(ann, "sh", "-c", "echo >> woken")
    woken = ann.write("woken", "")
    with autopilot_process(ann) as process:
        eventually(lambda: "scribe" in present(bob))
        redis.kill()
        listen(ann, "sh", "-c", ":", name="late")
        eventually(lambda: present(ann) >= {"scribe", "late"})
        write_to(bob)
        redis.start()
        bob.ok("sync")
        eventually(woken.read_text)
        eventually(lambda: present(bob) >= {"scribe", "late"})
        assert (process.poll(), pages(ann)) == (None, [])
    assert bob.ok("autopilot", "status")["services"] == []
