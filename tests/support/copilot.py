"""Plays Copilot CLI's captured payloads against the installed hooks."""

from akashic_aurora.harnesses.claude_code.wiring import WIRING as CLAUDE_CODE
from support.captured import Player

INIT = ("init", "--harness", "copilot")
KEYS = {
    "id": "keys",
    "trigger": "rotate the signing keys of the release pipeline",
    "fix": "Use the vault.",
}


class Copilot(Player):
    def fire(self, name, **changes):
        """All in one session, though the captures are from several."""
        session = "session_id" if "session_id" in self.payload(name) else "sessionId"
        return self.send(name.partition(".")[0], self.payload(name, **{session: "s1"} | changes))


def wire_claude_code(repo):
    repo.ok("init", "--harness", "claude-code", "--transport", "command")
    return Copilot(repo, CLAUDE_CODE, captures="copilot")
