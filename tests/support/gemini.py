"""Plays Gemini CLI's captured payloads against the installed hooks."""

from support.captured import Player

INIT = ("init", "--harness", "gemini")
SETTINGS = ".gemini/settings.json"
NO_MATCH = {
    "id": "reread",
    "trigger": "An edit finds no match",
    "fix": "Read the file again first.",
    "error": "Could not find an exact match for 'old_string' in 'notes.txt'.",
}


class Gemini(Player):
    def fire(self, name, **changes):
        payload = self.payload(name, **changes)
        return self.send(payload["hook_event_name"], payload)
