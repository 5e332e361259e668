"""The sensorium in a store that has joined a team."""

from support.signals import tell


def test_a_lease_that_only_an_absent_server_could_renew_is_warned_of(repo, redis, later):
    repo.ok("team", "join", redis.url, "--project", "shop")
    repo.ok("lock", "a.py", "--ttl", "10m", "--agent", "ann")
    redis.kill()
    later(9.2)
    assert "Your lock on a.py lapses in" in tell(repo, prompt="Go")
    assert tell(repo, prompt="Go") == ""
