"""Plays a harness's captured payloads against the hooks that `aurora init` installed for it."""

import json
from pathlib import Path

from akashic_aurora.harnesses import probing
from akashic_aurora.harnesses.site import Site
from akashic_aurora.store.project import locate

CAPTURES = Path(__file__).parents[1] / "captures"
WRONG_VALUES = (7, ["\0", {"text": 1}], {"path": [], "error": {"type": []}}, "\0")


class Player:
    def __init__(self, repo, wiring, scope="project", captures=None):
        self.repo = repo
        self.captures = CAPTURES / (captures or wiring.name)
        self.hooks = wiring.installed(Site(locate(str(repo.root)), scope)).hooks

    def payload(self, name, **changes):
        text = (self.captures / "payloads" / f"{name}.json").read_text()
        root = json.dumps(str(self.repo.root))[1:-1]
        return json.loads(text.replace("/home/user/project", root)) | changes

    def lines(self, event, payload):
        """What the hook printed. It must not complain."""
        answer = probing.fire(self.hooks[event], payload, str(self.repo.root), str(self.repo.store))
        assert answer.fault == "", answer.fault
        return [*map(json.loads, answer.output.splitlines())]

    def send(self, event, payload):
        [answer] = self.lines(event, payload) or [{}]
        return answer


def outcomes(repo):
    return [event["data"] for event in repo.events("outcome")]


def files_of(folder):
    inside = (path for path in folder.rglob("*") if ".git" not in path.parts)
    return {path: path.is_file() and path.read_bytes() for path in inside}
