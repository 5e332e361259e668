"""What every harness must carry, shown in its real client. Claude Code has tests of its own."""

import pytest
from support import clients
from support.claude import bash, client, drive
from support.failing_check import CHECK, FAIL_FIX_RETRY, LESSON, MARK


@pytest.fixture(params=clients.names())
def name(request):
    return request.param


@pytest.fixture
def project(repo, name):
    repo.ok("init", "--harness", clients.load(name).harness)
    repo.write("check.sh", CHECK).chmod(0o755)
    return repo


def test_a_failure_gets_its_lesson_and_the_retry_credits_it_once(name, project):
    project.teach(LESSON)
    project.ok("note", "We keep the schema out of git.")
    requests = clients.run(name, project, [*FAIL_FIX_RETRY, {"shell": "./check.sh"}])

    assert "We keep the schema out of git." in requests[0]
    assert [request.count(MARK) for request in requests] == [0, 1, 1, 1, 1]
    assert "all checks passed" in requests[3]
    assert project.ok("stats")["helped"] == 1
    lesson = project.lesson("schema")
    assert (lesson["surfaced"], lesson["followed"], lesson["helped"]) == (1, 1, 1)
    assert project.ok("status")["faults"] == 0
    [row] = [each for each in project.ok("harnesses")["harnesses"] if each["last_fired"]]
    assert (row["name"], row["wired"], row["verified"]) == (
        clients.load(name).harness,
        True,
        "client",
    )


def test_anothers_lock_denies_a_write_and_ones_own_does_not_and_mail_arrives(name, project):
    project.ok("lock", "theirs.py", "--agent", "rival", "--reason", "splitting the parser")
    steps = [
        {"write": "theirs.py", "content": "mine"},
        {"shell": "echo mine > theirs.py"},
        {"mcp": "lock", "arguments": {"path": "own.py"}},
        {"write": "own.py", "content": "mine"},
        {"mcp": "bus_send", "arguments": {"text": "Lunch is ready", "to": "all", "agent": "cook"}},
        {"shell": "aurora locks > seen"},
    ]
    requests = clients.run(name, project, steps)

    assert "locked by rival (splitting the parser)" in requests[1]
    assert requests[2].count("Aurora stopped this write to theirs.py") == 2
    assert not (project.root / "theirs.py").exists()
    assert (project.root / "own.py").read_text().strip() == "mine"
    assert f"{clients.load(name).harness}-" in (project.root / "seen").read_text()
    assert requests[-1].count("from cook") == 1
    assert "holds own.py (token" in requests[3]  # the tool's text, and not its JSON
    assert "expires" not in requests[3].partition("holds own.py (token")[2]
    assert (project.ok("stats")["episodes"], project.ok("status")["faults"]) == (0, 0)


def test_a_lesson_captured_here_reaches_the_model_in_claude_code(name, project):
    clients.run(name, project, FAIL_FIX_RETRY)
    assert project.ok("stats")["lessons"] == 1
    assert project.ok("mine")["lessons"] == 0
    (project.root / "schema.db").unlink()
    project.ok("init", "--harness", "claude-code")
    requests = drive(client("current"), project, [bash("./check.sh")])["main"]
    assert "`touch schema.db`" in requests[1].partition("<aurora-notes>")[2]


def test_a_vanished_installation_blocks_nothing_and_its_session_can_be_mined(name, project):
    for file in project.root.rglob("*"):
        if file.is_file() and ".git" not in file.parts and b"/launcher.py" in file.read_bytes():
            file.write_text(file.read_text().replace("/launcher.py", "/gone.py"))
    assert "all checks passed" in clients.run(name, project, FAIL_FIX_RETRY)[3]
    assert project.events("outcome") == []
    mined = project.ok("mine")
    assert (mined["sessions"], mined["failures"], mined["lessons"]) == (1, 1, 1)
    assert project.ok("mine")["failures"] == 0
