"""A teammate's clock that is wrong."""

import pytest
from support.team import member

from akashic_aurora.team import syncer_start


@pytest.mark.parametrize("minutes", [-90, 24 * 60])
def test_a_teammates_clock_neither_cuts_nor_stretches_its_lock(
    tmp_path, redis, later, monkeypatch, minutes
):
    monkeypatch.setattr(syncer_start, "start_chore", lambda *_: None)
    ours, theirs = (member(tmp_path / name / "shop", redis.url) for name in "ab")
    later(minutes)
    theirs.ok("lock", "a.py", "--ttl", "5m", "--agent", "ann")
    later(-minutes)
    ours.ok("sync")
    assert ours.run("lock", "a.py", "--agent", "bob").status == 1
    later(6)
    ours.ok("lock", "a.py", "--agent", "bob")
