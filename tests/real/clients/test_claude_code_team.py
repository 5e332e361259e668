"""Several real Claude Code clients on one repository, with no agent names configured."""

import json
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from support.claude import bash, client, drive
from support.waiting import eventually

DONE = {"text": "done"}


@pytest.fixture
def claude():
    return client("current")


@pytest.fixture
def wired(repo):
    """With the default transport, which is the resident one."""
    repo.ok("init", "--harness", "claude-code")
    return repo


def mcp(verb, **arguments):
    return {"tool": f"mcp__aurora__{verb}", "input": arguments}


def write(path, content):
    return {"tool": "Write", "input": {"file_path": f"{{project}}/{path}", "content": content}}


def until(flag):
    return bash(f"until [ -e {flag} ]; do sleep 0.05; done")


def test_one_client_locks_and_the_other_is_denied_and_asks(claude, wired):
    first_steps = [mcp("lock", path="a.py", reason="splitting the parser"), write("a.py", "first")]
    first_steps += [bash("touch locked"), until("asked"), bash("ls"), DONE]
    # After /clear the MCP server still has the old session's id in its environment.
    first_steps += [bash("echo cleared >> a.py; touch cleared"), mcp("lock", path="b.py")]
    first_steps += [write("b.py", "first"), until("tried"), DONE]
    with ThreadPoolExecutor() as pool:
        first = pool.submit(
            drive, claude, wired, first_steps, name="first", turns=["go", "/clear", "go on"]
        )
        eventually(lambda: (wired.root / "locked").exists() or first.done())
        [lock] = wired.ok("locks")["locks"]
        ask = mcp("bus_send", text="May I have a.py?", to=lock["agent"], kind="request")
        second_steps = [write("a.py", "second"), ask, bash("touch asked"), until("b.py")]
        second_steps += [
            bash("echo second > a.py"),
            bash("aurora locks --json > seen; touch tried"),
        ]
        second = drive(claude, wired, second_steps, name="second")["main"]
        first = first.result()["main"]

    assert f"locked by {lock['agent']} (splitting the parser)" in second[1]
    assert second[5].count("Aurora stopped this write to a.py") == 2
    assert [request.count("May I have a.py?") for request in first] == [0] * 4 + [1] * 2 + [0] * 5
    assert "Your locks: a.py" in first[6]
    seen = json.loads((wired.root / "seen").read_text())["locks"]
    assert [(each["path"], each["agent"]) for each in seen] == [
        ("a.py", lock["agent"]),
        ("b.py", lock["agent"]),
    ]
    assert seen[0]["token"] == lock["token"]
    assert (wired.root / "a.py").read_text() == "firstcleared\n"
    assert wired.ok("locks")["locks"] == []
    assert (wired.ok("stats")["episodes"], wired.ok("status")["faults"]) == (0, 0)


def test_a_subagents_lock_through_mcp_or_the_shell_is_its_own(claude, wired):
    task = {"description": "work", "prompt": "LANE_A", "run_in_background": False}
    lane = [
        mcp("lock", path="a.py"),
        bash("aurora lock b.py"),
        bash("aurora locks --json > during"),
    ]
    steps = [
        mcp("lock", path="c.py"),
        {"tool": "Agent", "input": task},
        bash("aurora locks --json > after"),
    ]
    drive(claude, wired, steps, subagents={"LANE_A": lane})
    during, after = (
        json.loads((wired.root / name).read_text())["locks"] for name in ("during", "after")
    )
    assert [(each["path"], bool(each["subagent"])) for each in during] == [
        ("c.py", False),
        ("a.py", True),
        ("b.py", True),
    ]
    assert [each["path"] for each in after] == ["c.py"]


def test_mail_that_lands_during_the_last_reply_is_delivered_at_stop(claude, wired):
    with ThreadPoolExecutor() as pool:
        session = pool.submit(drive, claude, wired, [bash("ls"), DONE | {"delay": 5}])
        log = wired.root.parent / "client-requests.jsonl"
        eventually(lambda: log.exists() and log.read_text().count("\n") >= 2)
        wired.ok("bus", "send", "One more thing", "--to", "all", "--agent", "x")
    assert [request.count("One more thing") for request in session.result()["main"]] == [0, 0, 1]


def test_the_wake_seat_wakes_an_idle_client(claude, wired):
    with ThreadPoolExecutor() as pool:
        session = pool.submit(
            drive, claude, wired, [DONE, DONE], turns=["go", None], env=["AURORA_WAKE=1"]
        )
        eventually(lambda: list(wired.store.glob("wake-????????")) or session.done())
        [agent] = eventually(lambda: [a for a in wired.ok("who")["agents"] if a["state"] == "idle"])
        wired.ok("bus", "send", "Time to wake", "--to", agent["name"], "--agent", "x")
        eventually(lambda: wired.events("cursor") or session.done())
        while not session.done():  # a headless client that exits waits for its next wake seat
            for seat in wired.store.glob("wake-????????"):
                seat.unlink(missing_ok=True)
            wait([session], 0.1)
    assert [request.count("Time to wake") for request in session.result()["main"]] == [0, 1]
