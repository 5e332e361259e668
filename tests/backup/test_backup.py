"""Any point of the ledger comes back, and nothing is lost or un-forgotten on the way."""

import itertools
import json
import os
import shlex
import shutil
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from support.repo import DB_ERROR, DB_LESSON, Repo
from support.resident import ResidentSession, Server

from akashic_aurora.backup import locations, remotes, restoring, saving
from akashic_aurora.backup.repository import BRANCH, MANIFEST, Repository
from akashic_aurora.store.events import Event, decode
from akashic_aurora.store.ledger import FileLedger
from akashic_aurora.store.project import locate
from akashic_aurora.store.store import Store
from akashic_aurora.util import clock

SECRET = "purple-walrus-gate"
posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions and processes")


@pytest.fixture
def taught(repo):
    repo.teach(DB_LESSON)
    return repo


@pytest.fixture
def remote(tmp_path):
    subprocess.run(["git", "init", "-q", "--bare", tmp_path / "remote.git"], check=True)
    return tmp_path / "remote.git"


@pytest.fixture
def new_machine(tmp_path, monkeypatch):
    def move():
        monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "other data"))
        return Repo(tmp_path / "elsewhere" / "project")

    return move


def git(folder, *arguments):
    return subprocess.check_output(["git", f"--git-dir={folder}", *arguments], text=True).strip()


def url_for(repo, remote):
    """A URL that the user's own git configuration leads to a local repository, and nowhere else."""
    url = "https://backups.invalid/project.git"
    repo.git("config", "--global", "protocol.https.allow", "never")
    repo.git("config", "--global", f"url.{remote}.insteadOf", url)
    return url


def learn(repo, name):
    return repo.learn(name, f"make {name}", "It broke")["id"]


def lessons(repo):
    return {json.loads(line)["id"] for line in repo.run("export").out.splitlines()}


def commits(repo, *arguments):
    return [point["commit"] for point in repo.ok("restore", "--list", *arguments)["points"]]


def origin(repo):
    return Store(locate(str(repo.root)), ()).origin


def filler(name, size=200):
    return Event(name, "filler", clock.now(), "test", {"text": os.urandom(size // 2).hex()})


def disk(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def refusal(repo, *arguments, status=1):
    run = repo.run(*arguments)
    assert (run.status, run.err.count("\n")) == (status, 1), run
    return run.err


@pytest.mark.parametrize("named", [False, True])
def test_a_backup_outlives_its_project(taught, tmp_path, named):
    events = taught.events()
    folder = taught.ok("backup", *["--to", tmp_path / "my backups"] * named)["folder"]
    shutil.rmtree(taught.root)
    again = Repo(taught.root)
    restored = again.ok("restore")
    assert (restored["source"], restored["kept"]) == (folder, "")
    assert again.events() == events
    assert again.ids("recall", "tests") == ["migrate"]


@posix
def test_backups_are_private_and_apart_for_namesakes_and_copies(taught, tmp_path, remote):
    first = taught.ok("backup", "--remote", remote)["folder"]
    shutil.copytree(taught.root, tmp_path / "copy" / "project")
    copy = Repo(tmp_path / "copy" / "project", init=False)
    second = copy.ok("backup")
    assert (second["folder"] != first, second["remote"]) == (True, "")
    assert not any(each.stat().st_mode & 0o077 for each in (Path(first), *disk(first)))
    assert "is the backup of" in refusal(copy, "backup", "--to", first)


def test_a_moved_project_keeps_its_backup(taught, tmp_path):
    folder = taught.ok("backup")["folder"]
    moved = Repo(taught.root.rename(tmp_path / "renamed"), init=False)
    assert moved.ok("backup")["folder"] == folder


def test_an_unchanged_ledger_makes_no_commit_even_once_sealed_and_packed(taught):
    first = taught.ok("backup")
    ledger = FileLedger(str(taught.store))
    ledger.rewrite(lambda event: event)
    ledger.pack()
    again = taught.ok("backup")
    assert (first["changed"], again["changed"], again["commit"]) == (True, False, first["commit"])


def test_an_emptied_ledger_does_not_become_the_latest_point(taught):
    taught.ok("backup")
    shutil.rmtree(taught.store / "ledger")
    assert not taught.ok("backup")["changed"]
    learn(taught, "a")
    taught.ok("restore")
    assert lessons(taught) == {"migrate"}


def test_a_grown_segment_costs_only_its_end(taught):
    ledger = FileLedger(str(taught.store))
    ledger.append([filler(f"e{number}", 1000) for number in range(3000)])
    folder = taught.ok("backup")["folder"]
    before = sum(map(len, disk(folder).values()))
    ledger.append([filler("more")])
    taught.ok("backup")
    assert 0 < sum(map(len, disk(folder).values())) - before < before / 10
    events = taught.events()
    taught.ok("restore")
    assert taught.events() == events


def test_it_refuses_places_that_are_not_its_own(taught, tmp_path, remote):
    other = Repo(tmp_path / "other")
    other.git("commit", "--allow-empty", "-m", "Work")
    papers = Repo(tmp_path / "papers", init=False)
    letter = papers.write("letter.txt", "Dear all")
    before = disk(other.root), disk(papers.root), disk(remote)
    for folder in (".", ".git", "backups", taught.store):
        assert "project's own" in refusal(taught, "backup", "--to", folder)
    for folder in (other.root, other.root / ".git", papers.root, letter, remote):
        assert "not a backup" in refusal(taught, "backup", "--to", folder)
        assert "no backup" in refusal(taught, "restore", "--source", folder)
    taught.git("remote", "add", "origin", remote.as_uri())
    for own in (".", remote):
        assert "project's own" in refusal(taught, "backup", "--remote", own)
    assert "not a backup" in refusal(taught, "backup", "--remote", other.root)
    assert taught.ok("backup")["remote"] == ""
    assert (disk(other.root), disk(papers.root), disk(remote)) == before


def test_looking_or_failing_leaves_no_store(repo):
    assert "no store" in refusal(repo, "backup")
    assert "no backup" in refusal(repo, "restore")
    assert commits(repo) == []
    assert not repo.store.exists()


@posix
@pytest.mark.parametrize("by_url", [False, True])
def test_git_heeds_none_of_the_users_hooks_filters_or_variables(
    taught, tmp_path, remote, monkeypatch, by_url
):
    home, ran = Repo(Path.home(), init=False), tmp_path / "ran"
    for name in ("pre-commit", "pre-push", "pre-receive", "reference-transaction", "program"):
        home.write(f"hooks/{name}", f"#!/bin/sh\necho {name} >> {ran}\nexit 1\n").chmod(0o755)
    hooks = home.root / "hooks"
    home.write(".config/git/attributes", "* filter=mine text eol=crlf\n")
    home.write(
        ".gitconfig",
        f"[core]\nhooksPath={hooks}\n[commit]\ngpgSign=true\n[push]\ngpgSign=true\n[gpg]\n"
        f'program={hooks}/program\n[filter "mine"]\nclean={hooks}/program\nrequired=true\n',
    )
    if by_url:  # a server has hooks of its own, and not the user's
        git(remote, "config", "core.hooksPath", "hooks")
        remote = url_for(taught, remote)
    for name in ("GIT_DIR", "GIT_OBJECT_DIRECTORY", "GIT_INDEX_FILE", "GIT_WORK_TREE"):
        monkeypatch.setenv(name, str(tmp_path / "astray"))
    events = taught.events()
    assert taught.ok("backup", "--remote", remote)["pushed"]
    taught.ok("restore", "--source", remote)
    assert taught.events() == events
    assert not ran.exists()
    assert not (tmp_path / "astray").exists()


def test_a_failed_push_keeps_the_commit_and_the_next_backup_pushes_it(taught, remote, tmp_path):
    remote.rename(tmp_path / "unplugged")
    assert "kept here, but not pushed" in refusal(taught, "backup", "--remote", remote)
    (tmp_path / "unplugged").rename(remote)
    assert taught.ok("backup")["pushed"]
    assert [git(remote, "rev-parse", "HEAD")] == commits(taught)
    assert taught.ok("backup", "--no-remote")["remote"] == taught.ok("backup")["remote"] == ""


def test_a_lost_folder_is_made_good_from_the_remote(taught, remote):
    first = taught.ok("backup", "--remote", remote)
    shutil.rmtree(first["folder"])
    assert commits(taught) == [first["commit"]]
    learn(taught, "a")
    second = taught.ok("backup")
    assert commits(taught, "--source", remote) == [second["commit"], first["commit"]]


def test_a_remote_that_is_ahead_is_never_forced_and_can_be_taken_in(taught, remote, new_machine):
    theirs = taught.ok("backup", "--remote", remote)["commit"]
    other = new_machine()
    learn(other, "a")
    assert "has points that this backup lacks" in refusal(other, "backup", "--remote", remote)
    assert git(remote, "rev-parse", BRANCH) == theirs
    (ours,) = commits(other)
    other.ok("restore", "--source", remote)
    assert lessons(other) == {"migrate"}
    assert other.ok("backup")["pushed"]
    assert {ours, theirs} < set(commits(other, "--source", remote))


@pytest.mark.parametrize("source", ["folder", "remote", "url", "clone"])
def test_a_new_machine_restores_with_no_store(taught, remote, new_machine, tmp_path, source):
    folder = taught.ok("backup", "--remote", remote)["folder"]
    taught.git("clone", "-q", remote, tmp_path / "clone")
    url = url_for(taught, remote)
    events = taught.events()
    shutil.rmtree(taught.root)
    other = new_machine()
    given = {"folder": folder, "remote": remote, "url": url, "clone": tmp_path / "clone"}[source]
    other.ok("restore", "--source", given)
    assert other.events() == events
    learn(other, "a")
    assert other.ok("backup")["pushed"] == (source in ("remote", "url"))
    assert len(commits(other)) == (1 if source == "clone" else 2)


@pytest.mark.server
@pytest.mark.parametrize("login", [f"me:{SECRET}@", f"{SECRET}@"])
def test_credentials_are_used_but_reach_no_file_and_no_output(taught, tmp_path, login):
    offered = []

    class Doorman(BaseHTTPRequestHandler):
        def do_GET(self):
            offered.append(self.headers["Authorization"])
            self.send_response(401)
            self.send_header("WWW-Authenticate", "Basic")
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Doorman) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://{login}127.0.0.1:{server.server_port}/backup.git"
        runs = [
            taught.run("backup", "--remote", url, "--json"),
            taught.run("backup"),
            taught.run("restore", "--source", url),
            taught.run("backup", "--to", url),
            taught.run("backup", "--remote", url.replace(SECRET, f"a/{SECRET}")),
        ]
        server.shutdown()
    assert [run.status for run in runs] == [1, 1, 1, 2, 2]
    assert any(offered)
    assert SECRET not in str(runs)
    assert not any(SECRET.encode() in content for content in disk(tmp_path).values())


def test_a_server_that_never_answers_is_given_up(taught, monkeypatch):
    monkeypatch.setattr(remotes, "ANSWER_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/backup.git"
        assert "no answer" in refusal(taught, "backup", "--remote", url)
    assert len(commits(taught)) == 1


def test_each_point_is_a_prefix_while_the_ledger_is_appended_to_sealed_and_rewritten(taught):
    ledger, done = FileLedger(str(taught.store), segment_bytes=2000), threading.Event()

    def churn():
        for number in itertools.takewhile(lambda _: not done.wait(0.002), itertools.count()):
            ledger.append([filler(str(number))])
            ledger.pack()
            if number % 20 == 19:
                ledger.rewrite(lambda e: Event(e.id, e.kind, e.time, str(number), e.data))  # noqa: B023

    with ThreadPoolExecutor() as pool:
        churning = pool.submit(churn)
        try:
            saved = [saving.back_up(locate(str(taught.root))) for _ in range(12)]
        finally:
            done.set()
        churning.result()
    for each in saved:
        content = b"".join(c for _, c in Repository(Path(each.folder)).segments(each.commit))
        events = [decode(line) for line in content.split(b"\n") if line]
        assert [e.id for e in events[1:]] == [*map(str, range(len(events) - 1))]
        assert len({e.origin for e in events[1:]} - {"test"}) <= 1
    assert saved[-1].events > saved[0].events


def test_a_point_is_a_commit_or_a_time(taught, later):
    first = taught.ok("backup")["commit"]
    later(3 * 24 * 60)
    added = learn(taught, "a")
    taught.ok("backup")
    then = taught.ok("restore", "--list")["points"][1]["time"]
    for point in (first[:8], then, then[:10], "2h ago"):
        assert taught.ok("restore", point)["point"]["commit"] == first
        assert lessons(taught) == {"migrate"}
    taught.ok("restore")
    assert lessons(taught) == {"migrate", added}
    assert "as old as" in refusal(taught, "restore", "2001-01-01")
    assert "no single point" in refusal(taught, "restore", "abcdef123")
    assert "a commit, or a time" in refusal(taught, "restore", "whenever", status=2)


def test_the_present_is_kept_and_one_command_brings_it_back(wired):
    wired.teach(DB_LESSON)
    wired.ok("backup")
    learn(wired, "a")
    events, before, wiring = (
        wired.events(),
        origin(wired),
        (wired.store / "wiring.json").read_text(),
    )
    undo = wired.run("restore").out.partition("To bring it back: aurora ")[2]
    assert lessons(wired) == {"migrate"}
    assert origin(wired) != before
    assert wired.ok("restore", "--list")["kept"] == shlex.split(undo)[-1:]
    wired.ok(*shlex.split(undo))
    assert wired.events() == events
    assert (wired.store / "wiring.json").read_text() == wiring
    assert wired.ok("verify")["ok"]


def test_it_restores_over_a_damaged_store_and_keeps_the_damage(taught):
    taught.ok("rebuild")
    taught.ok("backup")
    (packed,) = taught.store.glob("ledger/*.gz")
    for path in (packed, taught.store / "index.sqlite", taught.store / "format"):
        path.write_bytes(b"garbage" * 9)
    kept = taught.ok("restore")["kept"]
    assert Path(kept, packed.name).read_bytes() == b"garbage" * 9
    assert lessons(taught) == {"migrate"}


@pytest.mark.parametrize(
    ("name", "old", "new", "says"),
    [
        (MANIFEST, '"format": 1', '"format": 2', "newer format"),
        (MANIFEST, '"layout": 1', '"layout": 2', "newer format"),
        (MANIFEST, "{", "[", "unreadable"),
        ("ledger/*/*", "migrate", "mangled", "checksum"),
    ],
)
def test_a_newer_or_damaged_backup_changes_nothing(taught, tmp_path, name, old, new, says):
    taught.git("clone", "-q", taught.ok("backup")["folder"], tmp_path / "clone")
    clone = Repo(tmp_path / "clone", init=False)
    (path,) = clone.root.glob(name)
    path.write_text(path.read_text().replace(old, new))
    clone.git("commit", "-am", "Change")
    before = disk(taught.store / "ledger"), origin(taught)
    assert says in refusal(taught, "restore", "--source", clone.root)
    assert (disk(taught.store / "ledger"), origin(taught)) == before
    assert not (taught.store / "kept").exists()


@pytest.mark.parametrize("known_to", ["the store", "a later backup"])
def test_what_was_forgotten_does_not_come_back(taught, known_to):
    leak = taught.learn("leak", "open sesame 12345", "It opened")["id"]
    stays = taught.learn("stays", f"knock on {SECRET}", "Say orange-badger-door")["id"]
    first = taught.ok("backup")["commit"]
    taught.ok("forget", leak)
    taught.ok("forget", "--text", SECRET)
    if known_to == "a later backup":
        taught.ok("backup")
    taught.ok("forget", "--text", "orange-badger-door")
    if known_to == "a later backup":
        taught.ok("backup")
        shutil.rmtree(taught.store)
        learn(taught, "afresh")
        taught.ok("backup")
    assert taught.ok("restore", first)["forgets"] == 3
    assert lessons(taught) == {"migrate", stays}
    for text in (b"sesame", SECRET.encode(), b"badger"):
        assert text not in taught.stored_bytes()


def test_a_text_stays_forgotten_on_going_back_past_its_record_and_forward_again(taught):
    first = taught.ok("backup")["commit"]
    stays = taught.learn("stays", f"knock on {SECRET}", "It opened")["id"]
    second = taught.ok("backup")["commit"]
    taught.ok("forget", "--text", SECRET)
    taught.ok("restore", first)
    taught.ok("restore", second)
    assert taught.lesson(stays)["tried"] == "knock on [forgotten]"


def test_a_forget_during_a_restore_or_before_its_undoing_holds(taught, monkeypatch):
    stays = taught.learn("stays", f"knock on {SECRET}", "It opened")["id"]
    taught.ok("backup")
    segments, meanwhile = Repository.segments, [["forget", "--text", SECRET]]

    def interrupted(*arguments):
        yield from segments(*arguments)
        while meanwhile:
            taught.ok(*meanwhile.pop())

    monkeypatch.setattr(Repository, "segments", interrupted)
    kept = taught.ok("restore")["kept"]
    assert SECRET not in json.dumps(taught.events())
    taught.ok("forget", "migrate")
    taught.ok("restore", "--source", kept)
    assert lessons(taught) == {stays}
    assert str(taught.store / "kept") in locations.copies(locate(str(taught.root)))


def test_locks_stay_as_they_are_and_tokens_never_run_backwards(taught):
    def held():
        return {lock["path"]: lock["token"] for lock in taught.ok("locks")["locks"]}

    taught.ok("lock", "old.py")
    first = taught.ok("backup")["commit"]
    taught.ok("unlock", "old.py")
    taught.ok("lock", "new.py")
    taught.ok("restore", first)
    assert held() == {"new.py": 2}
    taught.ok("unlock", "new.py")
    taught.ok("backup")
    shutil.rmtree(taught.store)
    taught.ok("restore", first)
    taught.ok("lock", "next.py")
    assert held()["next.py"] == 3


KILLED_AT_A_RENAME = """
import os, sys
from akashic_aurora.backup.restoring import restore
from akashic_aurora.store.project import locate
left = int(sys.argv[1])
def die(event, _):
    global left
    if event == "os.rename" and (left := left - 1) < 0:
        os._exit(9)
sys.addaudithook(die)
restore(locate("."), print)
"""


def test_a_kill_at_any_step_leaves_one_ledger_or_the_other(taught):
    taught.ok("backup")
    outcomes = set()
    for step in itertools.count():
        added = learn(taught, f"step{step}")
        present, before = lessons(taught), origin(taught)
        command = [sys.executable, "-c", KILLED_AT_A_RENAME, str(step)]
        status = subprocess.run(command, cwd=taught.root).returncode
        assert status in (0, 9)
        if restored := lessons(taught) != present:
            assert lessons(taught) == {"migrate"}
            assert origin(taught) != before
            taught.ok("restore", "--source", taught.ok("restore", "--list")["kept"][0])
        assert added in lessons(taught)
        outcomes.add((status, restored))
        if not status:
            break
    assert outcomes == {(9, False), (9, True), (0, True)}


def test_no_append_is_lost_to_a_restore(taught):
    taught.ok("backup")
    ledger, done, project = (
        FileLedger(str(taught.store)),
        threading.Event(),
        locate(str(taught.root)),
    )

    def append():
        for number in itertools.count():
            if done.wait(0.001):
                return number
            ledger.append([filler(f"e{number}")])
        return None

    with ThreadPoolExecutor() as pool:
        appending = pool.submit(append)
        try:
            for _ in range(5):
                restoring.restore(project, pytest.fail)
        finally:
            done.set()
    assert taught.stored_bytes().count(b'"kind":"filler"') == appending.result() > 0


@pytest.mark.server
def test_a_resident_server_moves_to_the_restored_ledger(taught):
    taught.ok("init", "--harness", "claude-code", "--transport", "resident")
    taught.ok("settings", "set", "holdout", "0")
    taught.ok("backup")
    taught.ok("retire", "migrate")
    with closing(Server(taught)) as server:
        assert "migrate" not in ResidentSession(taught, server).fail("make test", DB_ERROR)
        taught.ok("restore")
        assert "make migrate" in ResidentSession(taught, server, "s2").fail("make test", DB_ERROR)
    assert {event["origin"] for event in taught.events("outcome")} == {origin(taught)}


def test_only_a_person_restores(taught):
    taught.ok("backup")
    assert "only a person" in refusal(taught.session(), "restore")


@pytest.mark.parametrize("password", ["Mapleotter42", "$PASSWORD"])
def test_points_from_before_an_upgrade_are_pushed_only_if_they_hold_no_secret(
    taught, remote, tmp_path, monkeypatch, password
):
    command = f"rabbitmqctl add_user app {password}"
    FileLedger(str(taught.store)).append([Event("old", "filler", 1, "test", {"command": command})])
    with monkeypatch.context() as weaker:
        weaker.setattr(saving.remask, "masked_lines", lambda content: content)
        weaker.setattr("akashic_aurora.backup.repository.RULES", 1)
        old = taught.ok("backup")
    learn(taught, "later")
    first = taught.run("backup", "--remote", remote)
    if password == "$PASSWORD":
        assert (first.status, git(remote, "rev-list", "--count", BRANCH)) == (0, "2")
        return
    assert first.status == 1
    assert "--to FOLDER" in first.err
    assert git(remote, "for-each-ref") == ""
    assert taught.ok("backup", "--to", tmp_path / "anew")["pushed"]
    assert "add_user app [masked]" in (pushed := git(remote, "log", "-p", BRANCH))
    assert password not in pushed
    assert old["commit"] in commits(taught, "--source", old["folder"])
