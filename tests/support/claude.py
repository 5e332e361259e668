"""The real Claude Code client, offline, against a scripted model."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from support.clients import executable

ALLOWED = "Bash,Read,Edit,Write,Agent,mcp__aurora"


def client(version):
    return executable(f"claude-{version}/node_modules/.bin/claude")


def bash(command, **more):
    return {"tool": "Bash", "input": {"command": command, **more}}


def drive(path, repo, steps, *, name="client", allow=ALLOWED, env=(), flags=(), **script):
    """Run a session, and return the messages of each request that the model got, by lane.

    `script` may hold the driver's `prompt`, `turns` and `subagents`.
    """
    scratch = repo.root.parent
    file, log = scratch / f"{name}-script.json", scratch / f"{name}-requests.jsonl"
    file.write_text(json.dumps({"steps": steps} | script))
    driver = Path(__file__).with_name("drive_claude.py")
    node = Path(shutil.which("node")).resolve().parent
    options = ["--requests", log, "--allow", allow, "--home", scratch / f"{name}-home"]
    options += [f"--env={pair}" for pair in (f"PATH={node}:/usr/bin:/bin", *env)]
    options += ["--", *flags]
    done = subprocess.run(
        [sys.executable, driver, path, repo.root, file, *options], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    lanes = {}
    for request in map(json.loads, log.read_text().splitlines()):
        lanes.setdefault(request["lane"], []).append(json.dumps(request["body"]["messages"]))
    return lanes
