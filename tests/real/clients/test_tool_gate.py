"""The tool gate in the real Claude Code."""

from support.claude import bash, client, drive
from support.gate_rules import PROJECT_RULES

from akashic_aurora.gates.precheck import CHARTER


def test_in_the_real_client_a_rejected_or_unapproved_command_does_not_run(repo):
    repo.ok("init", "--harness", "claude-code")
    repo.write(CHARTER, PROJECT_RULES)
    steps = [bash("touch -c canary || true; touch ran"), bash("touch release"), bash("touch fine")]
    requests = drive(client("current"), repo, steps)["main"]
    assert "canaries are protected" in requests[1]
    assert "to ask the person" in requests[2]
    assert [(repo.root / name).exists() for name in ("ran", "release", "fine")] == [
        False,
        False,
        True,
    ]
    assert repo.ok("stats")["episodes"] == 0
