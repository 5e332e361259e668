"""`aurora run`: the loop around one command, for agents, scripts and people with no hooks."""

import json
import os
import shutil
import signal
import subprocess
import sys

import pytest
from support.failing_check import CHECK, LESSON
from support.repo import AURORA
from support.session import sources
from support.waiting import eventually

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
FIX = ("sh", "-c", "echo > schema.db")


@pytest.fixture
def project(repo):
    repo.write("check.sh", CHECK).chmod(0o755)
    return repo


def run(repo, *command, agent="me", **options):
    return repo.spawn("run", "--agent", agent, "--", *command, **options)


def test_input_output_and_status_pass_through_untouched(repo):
    data = bytes(range(256)) * 4000
    done = run(repo, "sh", "-c", "cat; echo oops >&2; exit 42", input=data)
    assert (done.stdout, done.stderr, done.returncode) == (data, b"oops\n", 42)
    assert repo.spawn("run", "sh", "-c", 'echo "$@"', "-", "--json", "-h").stdout == b"--json -h\n"
    missing = run(repo, "no-such-program")
    assert (missing.returncode, missing.stderr) == (127, b"no-such-program: command not found\n")
    assert repo.run("run").status == 2


def test_a_failure_gets_its_lesson_and_the_retry_credits_it(project):
    project.teach(LESSON | {"fix": "Run `echo > schema.db` first."})
    failed = run(project, "./check.sh")
    assert (failed.returncode, sources(failed.stderr.decode())) == (3, ["schema"])
    assert b"aurora" not in failed.stdout
    run(project, *FIX)
    assert run(project, "./check.sh").stderr == b""
    assert project.lesson("schema")["helped"] == 1


def test_a_fix_is_captured_for_the_next_agent(project):
    for command in (["./check.sh"], ["sh", "-c", "/bin/touch schema.db"], ["./check.sh"]):
        run(project, *command)
    (project.root / "schema.db").unlink()
    assert b"schema.db" in run(project, "./check.sh", agent="next").stderr


def test_a_lock_stops_the_command_of_another_and_mail_arrives_once(repo):
    repo.ok("lock", "a.py", "--agent", "me")
    repo.ok("bus", "send", "Hello there", "--to", "me", "--agent", "x")
    write = ("sh", "-c", "echo x > a.py")
    denied = run(repo, *write, agent="other")
    assert (denied.returncode, (repo.root / "a.py").exists()) == (1, False)
    assert b"locked by me" in denied.stderr
    assert [b"Hello there" in run(repo, *write).stderr for _ in range(2)] == [True, False]
    assert (repo.root / "a.py").exists()
    repo.ok("bus", "send", "Again", "--to", "me", "--agent", "x")
    assert "Again" in repo.run("bus", "inbox", "--agent", "me").out


def test_the_feed_names_the_agent_that_ran_a_command(repo):
    run(repo, "git", "status", agent="ci")
    assert [each["agent"] for each in repo.ok("watch", "--once")["happenings"]] == ["ci"]
    assert repo.ok("events", "--agent", "ci", "--kind", "outcome")["events"]


def test_with_json_standard_output_holds_only_the_result(repo):
    done = repo.spawn("run", "--json", "--", "sh", "-c", "echo hi; exit 3")
    assert (json.loads(done.stdout)["status"], done.stderr, done.returncode) == (3, b"hi\n", 3)


def test_a_broken_store_does_not_stop_the_command(repo):
    repo.store.write_text("garbage")
    done = run(repo, "sh", "-c", "echo ran")
    assert (done.stdout, done.returncode) == (b"ran\n", 0)
    assert b"the loop was skipped" in done.stderr


def test_a_signal_reaches_the_command_and_is_no_failure(repo):
    script = "import pathlib, time; pathlib.Path('up').touch(); time.sleep(60)"
    with subprocess.Popen([*AURORA, "run", sys.executable, "-c", script], cwd=repo.root) as process:
        eventually((repo.root / "up").exists)
        process.send_signal(signal.SIGTERM)
    assert process.returncode == 128 + signal.SIGTERM
    assert [event["data"]["status"] for event in repo.events("outcome")] == ["cancelled"]


def test_a_terminal_stays_a_terminal(repo):
    screen, terminal = os.openpty()
    subprocess.run(
        [*AURORA, "run", "sh", "-c", "test -t 1 && echo yes"], stdout=terminal, cwd=repo.root
    )
    assert os.read(screen, 100) == b"yes\r\n"


def test_inside_a_hooked_session_the_command_counts_once(wired):
    agent = wired.session()
    agent.begin()
    wired.spawn("run", shutil.which("git"), "nonsense", env=os.environ | agent.environment)
    assert wired.events("outcome") == []
