"""The sensorium in the real Claude Code."""

import pytest
from support.claude import bash, client, drive
from support.signals import STUCK


@pytest.mark.parametrize("transport", ["command", "resident"])
def test_the_sensorium_reaches_the_model_in_the_real_client(repo, transport):
    repo.ok("init", "--harness", "claude-code", "--transport", transport)
    repo.ok("task", "claim", repo.ok("task", "add", "Split the parser")["id"], "--agent", "ann")
    steps = [*[bash("echo 'error: no such table'; false")] * 4, {"text": "done"}, {"text": "bye"}]
    requests = drive(
        client("current"), repo, steps, env=["AURORA_AGENT=ann"], turns=["go", "thanks"]
    )["main"]
    assert "You are ann. It is " in requests[0]
    assert "Split the parser" in requests[0]
    assert [each.count("<aurora-sensorium>") for each in requests] == [1, 1, 1, 2, 2, 2]
    assert STUCK in requests[3]
