"""A research shift that drafts with the real Claude Code."""

import json
import subprocess
import sys
from pathlib import Path

from support.claude import client
from support.repo import CHECKOUT
from support.web import (
    CLAIM,
    FACT,
    statuses,
)


def test_the_real_claude_code_drafts_with_no_tools(repo):
    driver = ["unshare", "-rn", sys.executable, "-m", "support.harness_shift"]
    words = [client("current"), repo.root, f'- {CLAIM} "{FACT}" [1]']
    subprocess.run([*driver, *words], cwd=CHECKOUT / "tests", check=True)
    assert statuses(repo) == {"locks": "drafted"}
    requests = (Path.home() / "requests.jsonl").read_text()
    assert FACT in requests
    assert not any(json.loads(line)["body"].get("tools") for line in requests.splitlines())
