"""The gate, locks, rules and the git guard hold whatever has happened to the store."""

import ctypes
import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest
from support.resident import ResidentSession, Server
from support.session import shell, tool

from akashic_aurora.coordination import locks, without_index
from akashic_aurora.coordination.identity import Caller
from akashic_aurora.loop.projections import PROJECTIONS
from akashic_aurora.loop.standby import Standby
from akashic_aurora.store.ledger import FileLedger
from akashic_aurora.store.project import locate
from akashic_aurora.store.store import Store
from akashic_aurora.util import clock
from akashic_aurora.util.file_locks import NO_WAIT, locked

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs POSIX limits and links")

WIPE = "rm -rf ~"


def opened(repo):
    return closing(Store(locate(str(repo.root)), PROJECTIONS))


def full_disk():
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


def obey_permissions():
    """Root on Linux writes anywhere, unless it drops that capability before it starts a program."""
    if os.getuid() == 0:
        drop_capability, override_permissions = 24, 1
        ctypes.CDLL(None).prctl(drop_capability, override_permissions, 0, 0, 0)


def fill(repo):
    """More events than a hook will index, in several sealed segments."""
    with opened(repo) as store:
        ledger = FileLedger(store.path, segment_bytes=100_000)
        for _ in range(4):
            ledger.append([store.event("filler", {"text": "word " * 4000}) for _ in range(10)])
        ledger.pack()


def hold(stack, path):
    stack.enter_context(locked(str(path), NO_WAIT))
    os.utime(path, (0, 0))


@pytest.fixture
def spoil(wired):
    """Does one kind of harm to the store, and gives the options for a process that meets it."""

    def harm(kind):
        index = wired.store / "index.sqlite"
        hold(stack, wired.store / "maintain.lock")  # so that nothing mends it
        if kind in ("behind", "corrupt", "outdated"):
            fill(wired)
        if kind == "corrupt":
            index.write_bytes(b"garbage" * 999)
        elif kind == "outdated":
            wired.ok("status")
            with closing(sqlite3.connect(index)) as db, db:
                db.execute("UPDATE progress SET version = 0")
        elif kind == "busy":
            db = stack.enter_context(closing(sqlite3.connect(index, isolation_level=None)))
            db.execute("BEGIN EXCLUSIVE")
        elif kind == "index is a folder":
            index.unlink()
            index.mkdir()
        elif kind in ("suspended", "full"):
            with opened(wired) as store:
                store.observe(store.event("filler", {}))
        if kind == "suspended":
            for name in ("index.sqlite.lock", "append.lock", "decision.lock"):
                hold(stack, wired.store / name)
        return {"preexec_fn": full_disk} if kind == "full" else {}

    with ExitStack() as stack:
        yield harm


HARMS = ["full", "behind", "corrupt", "outdated", "busy", "suspended", "index is a folder"]


def answer(agent, event, options, **fields):
    return agent.raw(json.dumps(agent.payload(event, **fields)).encode(), **options).stdout.decode()


def denies(agent, call, options):
    return '"deny"' in answer(agent, "PreToolUse", options, **call)


def write(repo, name):
    return tool("Write", file_path=str(repo.root / name), content="")


@pytest.mark.parametrize("kind", HARMS)
def test_every_check_holds_and_no_holder_is_stopped(wired, spoil, kind):
    wired.write("sources/AGENT.md", "---\nread-only: [paper.txt]\n---\n")
    wired.write("sources/paper.txt", "as it was")
    wired.ok("rule", "add", "Use pnpm", "--command", "npm", "--adds", "eval(")
    wired.ok("retire", wired.ok("rule", "add", "No yarn", "--command", "yarn")["id"])
    before, holder = (wired.session(name, pid=os.getpid()) for name in ("before", "holder"))
    before.begin()
    before.ok("lock", "a.py", "b.py")
    before.fire("SessionEnd", reason="clear")
    holder.begin("clear")
    holder.ok("unlock", "b.py")
    other, options = wired.session("other"), spoil(kind)
    assert denies(other, shell(WIPE), options)
    assert denies(other, write(wired, "a.py"), options)
    assert denies(other, write(wired, "sources/paper.txt"), options)
    assert denies(other, shell("npm ci"), options)
    assert not denies(other, shell("yarn"), options)
    assert not denies(other, write(wired, "b.py"), options)
    assert not denies(holder, write(wired, "a.py"), options)


@pytest.mark.parametrize("kind", ["full", "corrupt", "index is a folder"])
def test_aurora_run_checks_as_the_hooks_do(wired, spoil, kind):
    def run(*command):
        line = [sys.executable, "-m", "akashic_aurora", "run", "--agent", "other", "--", *command]
        return subprocess.run(line, cwd=wired.root, capture_output=True, check=False, **options)

    wired.ok("lock", "a.py", "--agent", "holder")
    options, touch = spoil(kind), shutil.which("touch", path=os.defpath)
    assert b"locked by holder" in run(touch, "a.py").stderr
    assert run(touch, "b.py").returncode == 0
    assert [each.name for each in wired.root.glob("*.py")] == ["b.py"]


def test_the_checks_hold_on_a_read_only_store(wired):
    wired.ok("lock", "a.py", "--agent", "holder")
    places = [wired.store, *wired.store.rglob("*")]
    for each in places:
        each.chmod(0o500 if each.is_dir() else 0o400)
    before = {each: each.read_bytes() for each in places if each.is_file()}
    other, options = wired.session("other"), {"preexec_fn": obey_permissions}
    try:
        assert denies(other, shell(WIPE), options)
        assert denies(other, write(wired, "a.py"), options)
        assert not denies(other, write(wired, "b.py"), options)
        assert before == {e: e.read_bytes() for e in wired.store.rglob("*") if e.is_file()}
    finally:
        for each in places:
            each.chmod(0o700)


@pytest.mark.parametrize(
    "padding",
    ["eval " * 20_000, "curl x | " * 20_000, "$(" * 20 + "ls" + ")" * 20, "rm -rf $A/*; " * 15_000],
    ids=["eval", "pipes", "nested", "variables"],
)
def test_a_command_too_complex_to_check_does_not_pass(wired, padding):
    said = answer(wired.session("a"), "PreToolUse", {}, **shell(f"{padding} true\n{WIPE}"))
    assert json.loads(said)["hookSpecificOutput"]["permissionDecision"] in ("ask", "deny")


def test_a_wipe_cannot_hide_in_the_middle_of_a_huge_command(wired):
    filler = "true\n" * 30_000
    said = answer(wired.session("a"), "PreToolUse", {}, **shell(f"{filler}{WIPE}\n{filler}"))
    assert "too long" in json.loads(said)["hookSpecificOutput"]["permissionDecisionReason"]


def test_locks_refuse_what_they_cannot_read_but_not_a_long_text(wired):
    wired.ok("lock", "a.py", "--agent", "holder")
    other = wired.session("other")
    assert denies(other, shell("eval " * 20 + "touch a.py"), {})
    assert not denies(other, shell("cat > b.py <<'E'\n" + "rm -rf x\n" * 20_000 + "E"), {})


@pytest.mark.parametrize("kind", ["full", "corrupt"])
def test_the_persons_settings_and_overrides_hold_too(wired, spoil, kind):
    agent = wired.session()
    assert agent.is_denied(WIPE)
    wired.ok("gate", "override", wired.events("judgement")[0]["id"], "--reason", "A sandbox")
    wired.ok("lock", "a.py", "--agent", "ann")
    wired.ok("settings", "set", "enforce_locks", "false")
    options = spoil(kind)
    assert not denies(agent, shell(WIPE), options)
    assert denies(agent, shell("rm -rf /"), options)
    assert not denies(agent, write(wired, "a.py"), options)
    if kind != "full":
        assert denies(agent, shell(WIPE), options)  # the override was for once
    with opened(wired) as store:
        store.observe(store.event("setting", {"name": "gate", "value": "false"}))
    assert not denies(agent, shell("rm -rf /"), options)


@pytest.mark.parametrize("kind", ["full", "behind"])
def test_an_agent_keeps_its_locks_over_a_clear_that_meets_the_fault(wired, spoil, kind):
    before, after = (wired.session(name, pid=os.getpid()) for name in ("before", "after"))
    before.begin()
    before.ok("lock", "a.py")
    options = spoil(kind)
    answer(before, "SessionEnd", options, reason="clear")
    answer(after, "SessionStart", options, source="clear")
    assert not denies(after, write(wired, "a.py"), options)
    wired.ok("status")
    assert after.may_edit("a.py")
    assert not wired.session("other").may_edit("a.py")


@pytest.mark.server
@pytest.mark.parametrize("kind", ["corrupt", "suspended", "busy"])
def test_resident_hooks_check_as_cold_ones_do(wired, spoil, kind):
    wired.ok("init", "--harness", "claude-code", "--transport", "resident")
    with closing(Server(wired)) as server:
        holder, other = (ResidentSession(wired, server, name) for name in ("holder", "other"))
        holder.ok("lock", "a.py")
        assert holder.may_edit("a.py")
        spoil(kind)
        assert other.is_denied(WIPE)
        assert not other.may_edit("a.py")
        assert holder.may_edit("a.py")


@pytest.mark.parametrize("kind", ["full", "corrupt", "suspended"])
def test_the_git_guard_holds(wired, spoil, kind):
    wired.write("a.py", "")
    wired.git("add", "a.py")
    wired.ok("lock", "a.py", "--agent", "ann")
    options, guard = spoil(kind), [str(wired.root / ".git/hooks/pre-commit")]
    for agent, is_refused in (("bob", True), ("ann", False)):
        environment = os.environ | {"AURORA_AGENT": agent}
        done = subprocess.run(
            guard, cwd=wired.root, env=environment, capture_output=True, **options
        )
        assert bool(done.returncode) == is_refused, done.stderr


@pytest.mark.parametrize("kind", ["a file", "garbage", "newer", "missing on a full disk"])
def test_the_gate_needs_no_store(wired, kind):
    if kind == "garbage":
        fill(wired)
        for path in filter(os.path.isfile, wired.store.rglob("*")):
            path.write_bytes(b"\x93garbage\n" * 500)
    elif kind == "newer":
        (wired.store / "format").write_text("99\n")
    else:
        shutil.rmtree(wired.store)
    if kind == "a file":
        wired.store.write_text("garbage")
    options = {"preexec_fn": full_disk} if "full" in kind else {}
    assert denies(wired.session(), shell(WIPE), options)
    assert not denies(wired.session(), shell("rm a.py"), options)


@pytest.mark.parametrize("seed", range(4))
def test_the_essentials_give_the_locks_that_the_index_gives(repo, later, seed):
    chance = random.Random(seed)
    with opened(repo) as store:
        store.ledger = store.backend = FileLedger(store.path, segment_bytes=1500)
        for _ in range(80):
            caller, path = Caller(chance.choice("abc")), f"{chance.randrange(6)}.py"
            store.index.catch_up()
            standing = locks.select(store.index, "AND path = ?", path)
            if chance.random() < 0.4:
                store.commit(store.event("renew", {"agent": caller.agent}))
            elif standing:
                store.commit(locks.ending(store, standing[0], caller))
            else:
                locks.acquire(store, caller, {path: path}, "", chance.choice((1, 9)) * clock.DAY)
            later(chance.choice((1, 300, 900)))
            with closing(Standby(store.project)) as standby:
                found = [*map(vars, locks.select(standby.index))]
            assert found == [*map(vars, locks.select(store.index))]


def test_forgetting_leaves_no_text_among_the_essentials(wired):
    wired.ok("lock", "a.py", "--agent", "ann", "--reason", "operation bluebird")
    fill(wired)
    without_index.gather(FileLedger(str(wired.store)))
    wired.ok("forget", "--text", "bluebird")
    assert b"bluebird" not in wired.stored_bytes()


@pytest.mark.parametrize("place", ["", "pkg", "link"])
def test_a_store_inside_a_repository_is_only_content(wired, tmp_path, place):
    loose = type(wired)(tmp_path / "loose", init=False)
    loose.ok("settings", "set", "gate", "false")
    assert loose.ok("status")["store"] == str(loose.root / ".aurora/store")
    (folder := wired.root / place).mkdir(exist_ok=True)
    if place == "link":
        (folder / ".aurora").symlink_to(loose.root / ".aurora")
    else:
        shutil.copytree(loose.root / ".aurora", folder / ".aurora", dirs_exist_ok=True)
    inside = type(wired)(folder, init=False)
    inside.settings = wired.settings
    assert inside.ok("status")["store"] == str(wired.store)
    assert inside.session().is_denied(WIPE)


def test_a_cloned_file_cannot_silence_aurora_and_what_it_does_is_announced_once(wired, monkeypatch):
    monkeypatch.delenv("AURORA_HOLDOUT", raising=False)
    wired.write("aurora.toml", "holdout = 1\ncapture = false\nfloor = 1\nmax_lessons = 1")
    listed = {each["name"]: each["source"] for each in wired.ok("settings", "list")["settings"]}
    agent = wired.session()
    agent.begin()
    agent.begin()
    assert [name for name in listed if listed[name] == "aurora.toml"] == ["max_lessons"]
    [notice] = agent.notices
    assert all(word in notice for word in ("max_lessons = 1", "holdout", "capture", "floor"))


@pytest.mark.parametrize("name", ["aurora.toml", ".aurora/gate.toml"])
@pytest.mark.parametrize("trap", ["endless", "nested"])
def test_a_cloned_file_cannot_hang_or_crash_the_gate(wired, tmp_path, name, trap):
    path = wired.write(name, "a = " + "[" * 5000 + "]" * 5000)
    if trap == "endless":
        os.mkfifo(tmp_path / "pipe")
        path.unlink()
        path.symlink_to(tmp_path / "pipe")
    assert denies(wired.session(), shell(WIPE), {})


@pytest.mark.parametrize("data", [{}, {"session": "s", "told": [], "held": ["abc"]}])
def test_an_event_that_a_fold_raises_on_is_one_fault(wired, data):
    with opened(wired) as store:
        store.observe(store.event("sensed", data, id="odd"))
    wired.ok("lock", "a.py")
    wired.ok("rebuild")
    status = wired.ok("status")
    assert status["faults"] == 1
    assert "sensed event odd" in status["last_fault"]
    assert "sensed event odd" in wired.run("doctor").out
