"""Running the hooks that a harness's hooks.json names, and seeing what `init` left behind."""

import json
import os

from support.warm_hooks import HOOKS


def command_in(file, event):
    entry = json.loads(file.read_bytes())["hooks"][event][-1]
    return entry.get("hooks", [entry])[0]["command"]


def answer(command, payload, cwd):
    """The hook's reply. Whatever the payload, it must exit 0 with no complaint."""
    done = HOOKS.run(command, json.dumps(payload).encode(), cwd, os.environ)
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout) if done.stdout else None


def tree(folder):
    """Every file's bytes and every folder, but for git's own."""
    paths = (path for path in folder.rglob("*") if ".git" not in path.parts)
    return {path: path.is_file() and path.read_bytes() for path in paths}
