"""Jobs in a store that has joined a team."""

import os

import pytest
from support.piloting import add
from support.team import member

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the autopilot needs Linux or macOS")


def test_no_job_reaches_a_teammate(tmp_path, redis):
    ann, bob = (member(tmp_path / name, redis.url) for name in ("ann", "bob"))
    add(ann, "Nightly", "--daily", "02:00", "--", "backup")
    ann.ok("task", "add", "This is shared")
    for each in (ann, bob):
        each.ok("sync")
    assert (len(bob.ok("task", "list")["tasks"]), bob.ok("schedule", "list")["jobs"]) == (1, [])
