"""What weaker rules let into a store does not stay with a team."""

import os

import pytest
from support.team import member
from support.unmasked import SECRET, slip_in

from akashic_aurora.store import masking


@pytest.mark.skipif(os.name == "nt", reason="needs redis-server")
def test_a_team_is_sent_no_secret_and_loses_those_that_it_was_sent(tmp_path, redis, monkeypatch):
    from redis import Redis

    def on_server():
        with Redis.from_url(redis.url) as server:
            return repr([server.xrange(key) for key in server.scan_iter(_type="stream")]).encode()

    monkeypatch.setattr("akashic_aurora.team.syncer_start.start_chore", lambda *_: None)
    a = member(tmp_path / "a" / "shop", redis.url)
    a.ok("sync")
    slip_in(a)
    a.ok("sync")
    assert b"DBPASS=[masked]" in on_server()
    with monkeypatch.context() as patch:
        patch.setattr("akashic_aurora.team.policy.mask_fields", dict)
        slip_in(a)
        a.ok("sync")
    assert SECRET in on_server()
    (a.store / masking.RULES_FILE).unlink()
    a.ok("sync")
    assert SECRET not in on_server() + a.stored_bytes()
    assert "[masked]" in member(tmp_path / "b" / "shop", redis.url).lesson("slipped")["fix"]
