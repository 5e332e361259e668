"""The drills pass, they fail when the product is broken, and they leave nothing behind."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import zipfile
from functools import partial
from pathlib import Path

import pytest
from support.repo import AURORA, CHECKOUT, copy_source
from support.waiting import eventually

from akashic_aurora.drills import disk
from akashic_aurora.drills.table import DRILLS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and signals")
PATIENT = ("--timeout", "10m", "--seed", "1")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Where the drills put their folders. Every test ends with no trace of them."""
    (folder := tmp_path / "it's scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    yield folder
    assert (processes_in(folder), [*folder.iterdir()]) == ([], [])


def processes_in(folder):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.readlink(process / "cwd").startswith(str(folder)):
                found.append((process / "cmdline").read_bytes())
    return found


def needs(*names):
    for obstacle in filter(None, (DRILLS[name].obstacle() for name in names)):
        pytest.skip(obstacle)


def drill(repo, name, *options):
    needs(name)
    done = repo.spawn("drill", "--only", name, "--json", *(options or PATIENT))
    [row] = json.loads(done.stdout)["drills"]
    assert done.returncode == (row["result"] != "pass")
    return row["result"], row["detail"]


@pytest.fixture
def broken(tmp_path, monkeypatch):
    """Makes one change to a copy of the package, which every verb then runs from."""
    package = copy_source(CHECKOUT / "core/akashic_aurora", tmp_path / "copy/akashic_aurora")
    monkeypatch.setenv("PYTHONPATH", str(package.parent))

    def change(file, old, new):
        text = (package / file).read_text()
        assert old in text
        (package / file).write_text(text.replace(old, new))

    return change


@pytest.mark.server
@pytest.mark.parametrize("name", DRILLS)
def test_each_passes_and_leaves_the_users_store_alone(repo, name, monkeypatch, tmp_path):
    monkeypatch.setenv("AURORA_HOME", str(tmp_path / "mine"))
    result, detail = drill(repo, name, *PATIENT, "--soak", "3s")
    assert result == "pass", detail
    assert not (tmp_path / "mine").exists()
    assert [*Path.home().iterdir()] == []


FAULTS = {
    "a lock that excludes nobody": (
        ("coordination/locks.py", "for lock in (*standing, *elsewhere):", "for lock in ():"),
        ("contention", "both held a lock|two had one lock token"),
    ),
    "a vote that is stored twice": (
        ("verbs/recall_feedback.py", '"vote", vote)', '"vote", vote), store.event("vote", vote)'),
        ("contention", "applied 2 times"),
    ),
    "a vote that is never stored": (
        ("verbs/recall_feedback.py", 'store.commit(store.event("vote", vote))', "pass"),
        ("full-disk", "an acknowledged `recall-feedback` was lost"),
    ),
    "mail that is read before it is printed": (
        ("doors/cli.py", "print(output,", "print(context.until_printed.close() or output,"),
        ("killed-consumer", "was counted as read"),
    ),
    "a grant without the server": (
        ("store/store.py", "(self.backend if binding else self.ledger)", "self.ledger"),
        ("redis-killed", "granted without the server"),
    ),
    "mail that is read on one machine only": (
        ("coordination/mailbox.py", "if mailbox.given and", "if False and"),
        ("differential", "redis differs"),
    ),
    "a manual that names no real verb": (
        ("drills/AGENTS.md", "aurora task next", "aurora task take"),
        ("newcomer", "told to run `aurora task take`"),
    ),
    "a refusal with no way on": (
        ("verbs/base/context.py", ", from a terminal: ask with `aurora page`", ""),
        ("newcomer", "has no usable reason"),
    ),
    "a leaked descriptor": (
        (
            "verbs/base/context.py",
            "self._words = words",
            "self._words = words; __import__('os').pipe()",
        ),
        ("soak", "leaked"),
    ),
}


@pytest.mark.server
@pytest.mark.parametrize(("fault", "finding"), FAULTS.values(), ids=FAULTS)
def test_a_broken_product_fails_its_drill(repo, broken, fault, finding):
    broken(*fault)
    result, detail = drill(repo, finding[0])
    assert (result, bool(re.search(finding[1], detail))) == ("fail", True), detail


@pytest.mark.server
def test_with_no_namespace_the_full_disk_is_a_file_size_limit(repo, broken):
    broken("drills/disk.py", '["unshare",', '["no-such-program",')
    result, detail = drill(repo, "full-disk")
    assert (result, "by RLIMIT_FSIZE" in detail) == ("pass", True), detail


def test_a_disk_that_is_not_the_drills_own_is_never_filled(tmp_path):
    (tmp_path / disk.FOLDER).mkdir()
    assert not disk.is_ours(tmp_path / disk.FOLDER)
    assert not disk.is_ours(Path("/"))


@pytest.mark.server
def test_without_redis_its_rows_say_so_and_are_no_passes(repo, monkeypatch, tmp_path):
    (tmp_path / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path))
    run = repo.run("drill", "--only", "soak,redis-killed")
    assert (run.status, run.out.count("SKIP"), run.out.count("needs redis-server")) == (1, 2, 2)
    assert "0 passed, 0 failed, 2 skipped" in run.out


@pytest.mark.server
def test_a_drill_that_overruns_is_ended_and_fails(repo):
    result, detail = drill(repo, "redis-frozen", "--timeout", "2s")
    assert (result, "raise --timeout" in detail) == ("fail", True)


@pytest.mark.server
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_leaves_nothing(repo, scratch, ending):
    needs("soak")
    command = [*AURORA, "drill", "--only", "soak", "--soak", "1h"]
    hears = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    with subprocess.Popen(command, cwd=repo.root, process_group=0, preexec_fn=hears) as run:
        eventually(lambda: sum(b"\0mcp" in each for each in processes_in(scratch)) == 3)
        os.killpg(run.pid, ending)
    if ending == signal.SIGKILL:
        eventually(lambda: not any(scratch.iterdir()))


def test_an_unknown_drill_is_wrong_usage(repo):
    run = repo.run("drill", "--only", "nonsense")
    assert (run.status, "newcomer" in run.err) == (2, True)


def test_the_wheel_has_the_one_agents_md(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=CHECKOUT, check=True, capture_output=True)
    with zipfile.ZipFile(*tmp_path.glob("*.whl")) as wheel:
        shipped = wheel.read("akashic_aurora/drills/AGENTS.md")
    assert shipped == (CHECKOUT / "AGENTS.md").read_bytes()
