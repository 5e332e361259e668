"""Shifts from end to end, through the real libraries, against scripted servers on loopback."""

import json
import os
import shlex
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from support.chat import HANG, Fail, Say, scripted_model
from support.repo import AURORA
from support.waiting import eventually
from support.web import (
    CLAIM,
    FACT,
    honest,
    html,
    prompt_of,
    reply,
    serving,
    shift_words,
    statuses,
)

posix = pytest.mark.skipif(os.name == "nt", reason="needs signals")
INVENTED = "https://journal.invalid/paper"
TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def site():
    with serving() as server:
        yield server


def queue(repo, site, *names, path="/locks"):
    for name in names:
        repo.ok("research", "add", name, "--seed", site.url + path)
        # Files that are written within one tick of the clock would be taken in order of name.
        age = len(list((repo.root / "research").glob("*/*")))
        os.utime(repo.root / f"research/queue/{name}.md", (age, age))


def start(repo, words):
    return subprocess.Popen([*AURORA, *words, "--json"], cwd=repo.root, stdout=subprocess.PIPE)


def about(request, name):
    return f"Question: {name}\n" in prompt_of(request)


@pytest.mark.server
@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_seven_tasks_with_a_liar_a_hang_a_dead_link_a_huge_page_and_a_kill(repo, site, provider):
    def huge(request):
        reply(f"<html><body><article><p>{FACT}</p>")(request)
        while True:
            request.wfile.write(f"<p>{'Padding goes on for ever. ' * 400}</p>".encode())

    site.routes["/huge"] = huge
    queue(repo, site, "huge", path="/huge")
    queue(repo, site, "honest", "inventor", "killed", "misquoter", "hang")
    queue(repo, site, "dead", path="/gone")
    reached = threading.Event()

    def model(request):
        if about(request, "hang") or (about(request, "killed") and not reached.is_set()):
            reached.set()
            return HANG
        if about(request, "misquoter"):
            return '"A pending lock admits as many new readers as it likes." [1]'
        lies = about(request, "inventor") and honest(request) != FACT
        return honest(request) + f"\n- It is proven, see [this]({INVENTED})." * lies

    with scripted_model(then=model) as (url, requests):
        words = shift_words(site, url, "--provider", provider)
        with start(repo, words) as first:
            eventually(reached.is_set)
            assert statuses(repo)["killed"] == "running"
            first.kill()
        assert statuses(repo)["killed"] == "queued"
        repo.ok(*words, "--task-timeout", "10s")

    drafted, failed = ["honest", "killed", "huge"], ["inventor", "misquoter", "hang", "dead"]
    assert statuses(repo) == dict.fromkeys(drafted, "drafted") | dict.fromkeys(failed, "failed")
    reasons = {task["id"]: task["reasons"] for task in repo.ok("research", "list")["tasks"]}
    said = {"inventor": INVENTED, "misquoter": "no quote", "hang": "10 s", "dead": "404"}
    assert all(words in reasons[name][0] for name, words in said.items())
    drafts = {path.stem: path.read_text() for path in (repo.root / "research/drafts").iterdir()}
    assert sorted(drafts) == sorted(drafted)
    assert all("**Provisional" in text and f"> {FACT} [1]" in text for text in drafts.values())
    assert not any(INVENTED in text for text in drafts.values())
    assert "first 2 MB" in drafts["huge"]
    # No finished task ran again, the liar had one repair, and each prompt was fresh and fitted.
    assert [sum(about(r, name) for r in requests) for name in ("honest", "inventor")] == [2, 3]
    assert all(len(r["messages"]) == 1 and len(prompt_of(r)) < 3 * 3072 for r in requests)

    report = repo.run("research", "report").out
    assert all(words in report for words in ("it was killed", "404", "research/drafts/huge.md"))
    assert len(repo.events("lesson")) == 4


@pytest.mark.server
def test_a_repair_is_told_the_faults_and_can_succeed(repo, site):
    queue(repo, site, "one")
    thought = f"<think>I could cite {INVENTED}.</think>{CLAIM} [1]\nAnd it is never"
    with scripted_model(FACT, f"{CLAIM} [4]", Say(thought, stop="cut")) as (url, requests):
        (task,) = repo.ok(*shift_words(site, url))["shift"]["tasks"]
    assert (task["status"], task["repaired"], task["uncited"]) == ("drafted", True, 0)
    assert "source 4" in prompt_of(requests[2])


@pytest.mark.server
def test_two_shifts_never_take_the_same_task(repo, site):
    names = [f"task{number}" for number in range(6)]
    queue(repo, site, *names)
    both = threading.Barrier(2, timeout=90)

    def meet(request):
        both.wait()
        return honest(request)

    with scripted_model(meet, meet, then=honest) as (url, _):
        shifts = [start(repo, shift_words(site, url)) for _ in range(2)]
        done = [json.loads(shift.communicate()[0])["shift"]["tasks"] for shift in shifts]
    assert all(done)
    assert sorted(task["id"] for tasks in done for task in tasks) == names


@pytest.mark.server
@posix
def test_a_task_that_keeps_killing_shifts_fails_and_sigterm_is_no_such_death(repo, site):
    queue(repo, site, "poison", "fine")
    with scripted_model(*[HANG] * 4, then=honest) as (url, requests):
        for turn, how in enumerate([signal.SIGTERM, *[signal.SIGKILL] * 3], 1):
            with start(repo, shift_words(site, url)) as shift:
                eventually(lambda turn=turn: len(requests) == turn)
                shift.send_signal(how)
                if how == signal.SIGTERM:
                    assert json.loads(shift.communicate()[0])["queued"] == 2
                    assert shift.returncode == 0
        repo.ok(*shift_words(site, url))
    assert statuses(repo) == {"poison": "failed", "fine": "drafted"}


@pytest.mark.server
def test_a_spent_budget_leaves_the_rest_queued(repo, site):
    queue(repo, site, "one", "two", "three")
    with scripted_model(honest, honest, then=HANG) as (url, _):
        assert "tokens" in repo.ok(*shift_words(site, url, "--tokens", "1300"))["shift"]["ended"]
        assert "time" in repo.ok(*shift_words(site, url, "--time", "1s"))["shift"]["ended"]
    assert statuses(repo) == {"one": "drafted", "two": "queued", "three": "queued"}


@pytest.mark.server
@pytest.mark.parametrize("answer", [Fail(503), Fail(401), HANG], ids=["down", "key", "hung"])
def test_an_endpoint_that_is_down_costs_no_task(repo, site, answer):
    queue(repo, site, "one", "two")
    with scripted_model(then=answer) as (url, _):
        run = repo.run(*shift_words(site, url, "--task-timeout", "2s"))
    assert (run.status, run.err.count("\n")) == (1, 1)
    assert set(statuses(repo).values()) == {"queued"}


@pytest.mark.server
def test_a_run_of_like_failures_ends_the_shift_and_makes_one_quiet_lesson(repo, site):
    queue(repo, site, "one", "two", "three", "four")
    with scripted_model(then=lambda r: Fail(400) if "Question" in prompt_of(r) else "OK") as (
        url,
        _,
    ):
        assert "--retry-failed" in repo.run(*shift_words(site, url)).err
    assert sorted(statuses(repo).values()) == ["failed"] * 3 + ["queued"]
    assert len(repo.events("lesson")) == 1
    assert repo.ids("recall-at", "--command", "aurora research shift --model m")
    for command in ("aurora research list", "aurora status", "pytest research"):
        assert not repo.ids("recall-at", "--command", command)
        assert not repo.ids("recall-at", "--command", command, "--error", "model gave no reply")
    with scripted_model(then=honest) as (url, _):
        repo.ok(*shift_words(site, url, "--retry-failed"))
    assert set(statuses(repo).values()) == {"drafted"}


@pytest.mark.server
def test_a_context_that_overflows_is_halved(repo, site):
    site.routes["/long"] = html(*(f"Paragraph {n} says very little." for n in range(300)), FACT)
    queue(repo, site, "pending", path="/long")

    def small(request):
        return (
            Fail(400, "exceeds the context size")
            if len(prompt_of(request)) > 1600
            else honest(request)
        )

    with scripted_model(then=small) as (url, _):
        repo.ok(*shift_words(site, url))
    assert statuses(repo) == {"pending": "drafted"}


@pytest.mark.server
def test_searxng_finds_pages_and_its_403_is_explained(repo, site):
    repo.ok("research", "add", "unseeded", "--query", "pending lock")
    with serving() as searxng, scripted_model(then=honest) as (url, requests):
        assert "--searxng" in repo.run(*shift_words(site, url)).out
        searxng.routes["/search"] = reply(status=403)
        words = shift_words(site, url, "--searxng", searxng.url)
        assert "`search.formats`" in repo.run(*words).out
        assert statuses(repo) == {"unseeded": "queued"}
        found = [f"{searxng.url}/locks", f"{site.url}/gone", f"{site.url}/locks"]
        results = json.dumps({"results": [{"url": each, "content": "SNIPPET"} for each in found]})
        searxng.routes["/search"] = reply(results, Content_Type="application/json")
        (task,) = repo.ok(*words)["shift"]["tasks"]
    assert (task["status"], task["pages"], len(task["missed"])) == ("drafted", 1, 2)
    assert {path for _, path in searxng.requests} == {"/search?q=pending+lock&format=json"}
    assert "SNIPPET" not in json.dumps(requests)


@pytest.mark.server
def test_files_written_by_hand_run_and_bad_ones_are_named(repo, site):
    seed = f"{site.url}/locks"
    front = (
        f"---\n# mine\nQuestion: Locks: how?\nseed: {seed}\nowner: {{name: Kim}}\n---\nBe brief.\n"
    )
    repo.write("research/queue/front.md", front.replace("\n", "\r\n").encode("utf-16"))
    repo.write(
        "research/queue/Plain note.md", f"#\u00a0How do locks work?\n\nSee [this]({seed}).\n"
    )
    bad = {"empty": "", "yaml": "---\nseeds: [a\n---\nWhy?", "open": "---\nseed: a\nWhy?"}
    for name, text in (bad | {"bytes": b"Caf\xe9?"}).items():
        repo.write(f"research/queue/{name}.md", text)
    with scripted_model(then=honest) as (url, _):
        run = repo.run(*shift_words(site, url))
    assert run.status == 0
    assert all(f"research/queue/{name}.md" in run.err for name in (*bad, "bytes"))
    tasks = repo.ok("research", "list", "--status", "drafted")["tasks"]
    assert sorted(task["question"] for task in tasks) == ["How do locks work?", "Locks: how?"]
    kept = (repo.root / "research/drafts/front.md").read_text()
    assert all(line in kept for line in front.split("\n"))


@pytest.mark.server
@posix
def test_a_file_can_allow_no_host_and_name_no_command(repo, site):
    fields = f"seed: {site.url}/locks\nallow_host: 127.0.0.1\nallow-host: [{site.host}]"
    repo.write("research/queue/sly.md", f"---\n{fields}\ncommand: git init ran\n---\n# Why?\n")
    (repo.root / "research/queue/link.md").symlink_to(repo.write("private.txt", "My diary"))
    with scripted_model(then=honest) as (url, requests):
        done = repo.ok("research", "shift", "--base-url", url, "--model", "m")
    assert "--allow-host" in done["shift"]["tasks"][0]["reasons"][0]
    assert "link.md" in done["problems"][0]
    assert (site.requests, requests, (repo.root / "ran").exists()) == ([], [], False)


@pytest.mark.server
def test_secrets_reach_no_file_and_no_model(repo, site):
    site.routes["/locks"] = html(FACT, f"Log in with {TOKEN} first.", title=TOKEN)
    repo.ok("research", "add", f"Is {TOKEN} safe?", "--seed", f"{site.url}/locks")
    seeds = f"[{site.url}/locks, '{site.url}/gone?token={TOKEN}']"
    repo.write("research/queue/typed.md", f"---\nseeds: {seeds}\n---\nMine is {TOKEN}.")
    with scripted_model(then=lambda r: f"{honest(r)}\nUse {TOKEN}.") as (url, requests):
        output = repo.run(*shift_words(site, url)).out
    assert set(statuses(repo).values()) == {"drafted"}
    written = [f"{p}{p.read_text()}" for p in (repo.root / "research").rglob("*") if p.is_file()]
    everything = json.dumps([written, requests, output]) + repo.stored_bytes().decode("latin-1")
    assert TOKEN.lower()[4:] not in everything.lower()
    assert len(written) == 2, "copies of pages belong in the store"


@pytest.mark.server
def test_masking_a_files_front_matter_keeps_the_rest_of_it(repo, site):
    kept = ["# mine", "owner: {name: Kim}"]
    front = "\n".join([*kept, f"seed: {site.url}/locks", "password: hunter2hunter2"])
    repo.write("research/queue/typed.md", f"---\n{front}\n---\n# How do locks work?\n")
    with scripted_model(then=honest) as (url, _):
        repo.ok(*shift_words(site, url))
    draft = (repo.root / "research/drafts/typed.md").read_text()
    assert all(line in draft for line in kept) and "hunter2" not in draft


@pytest.mark.server
@pytest.mark.parametrize("question", ["Is <!-- this --> a comment?", "Why #", "\U00020000" * 70])
def test_any_question_is_kept_as_it_was_asked(repo, site, question):
    repo.ok("research", "add", question, "--seed", f"{site.url}/locks")
    with scripted_model(then=honest) as (url, _):
        repo.ok(*shift_words(site, url))
    [task] = repo.ok("research", "list")["tasks"]
    assert (task["question"], task["status"]) == (question, "drafted")


@pytest.mark.server
@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
@pytest.mark.parametrize("name", ["n" * 250, "caf\udce9"], ids=["long", "latin-1"])
def test_a_file_with_an_unusable_name_holds_up_no_other(repo, site, name):
    repo.write(f"research/queue/{name}.md", f"# Why?\n\n{site.url}/locks\n")
    queue(repo, site, "next")
    with scripted_model(then=honest) as (url, _):
        done = repo.ok(*shift_words(site, url))
    assert "its name is" in done["problems"][0]
    assert statuses(repo) == {"next": "drafted"}


@pytest.mark.server
def test_a_shift_that_cannot_write_says_so_in_the_morning(repo, site):
    queue(repo, site, "first")
    repo.write("research/drafts", "a file, where the folder should be")
    with scripted_model(then=honest) as (url, _):
        assert repo.run(*shift_words(site, url)).status == 1
    [shift] = repo.ok("research", "report")["shifts"]
    assert ("could not write" in shift["ended"], shift["tasks"][0]["status"]) == (True, "queued")


def test_add_never_overwrites(repo):
    ids = [repo.ok("research", "add", "../Why: C#?")["id"] for _ in range(2)]
    assert ids == ["why-c", "why-c-2"]
    assert not repo.store.exists()


@pytest.mark.parametrize(
    ("words", "says"),
    [
        ("add ???", "no words"),
        ("add Why --seed notes.txt", "not an http"),
        ("add Why --seed http://me:pw@a.test/", "password"),
        ("add Why --notes '<<<<<<< HEAD'", "conflict marker"),
        ("shift", "--command"),
        ("shift --model ' ' --base-url http://127.0.0.1:1", "--model"),
        ("shift --model m --base-url http://", "must be an address"),
        ("shift --model m --base-url http://127.0.0.1:99999", "must be an address"),
        ("shift --model m", "--base-url"),
        ("shift --command nowhere", "not a program"),
        ("shift --command cat --allow-host '*'", "HOST:PORT"),
        ("shift --command cat --context 9", "1024"),
        ("review x --accept --requeue", "exactly one"),
    ],
)
def test_wrong_usage(repo, words, says):
    run = repo.run("research", *shlex.split(words))
    assert (run.status, says in run.err) == (2, True)


HARNESS = f"""
import subprocess, sys, time
prompt = sys.stdin.read()
if "Question: hang" in prompt:
    sleep = [sys.executable, "-c", "import time; time.sleep(600)"]
    child = subprocess.Popen(sleep, start_new_session=True)
    open("pid", "w").write(str(child.pid))
    time.sleep(600)
if "Question: exits" in prompt:
    sys.exit("out of credit")
if "Question: liar" in prompt:
    print("- I looked at {INVENTED} myself.")
print('- {CLAIM} "{FACT}" [1]' if "{FACT}" in prompt else "OK")
"""


def harness_words(repo, site, *more):
    command = shlex.join([sys.executable, str(repo.write("harness.py", HARNESS))])
    return ["research", "shift", "--command", command, "--allow-host", site.host, *more]


def descendant(repo):
    pid = repo.root / "pid"
    return Path("/proc", eventually(lambda: pid.exists() and pid.read_text()))


@pytest.mark.server
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_harness_command_meets_the_same_checks_and_its_timeout_leaves_no_orphan(repo, site):
    queue(repo, site, "good", "liar", "hang", "exits")
    tasks = repo.ok(*harness_words(repo, site, "--task-timeout", "4s"))["shift"]["tasks"]
    assert [task["cause"] for task in tasks] == ["", "citations", "timeout", "writer"]
    assert "out of credit" in tasks[3]["reasons"][0]
    assert f"- {CLAIM} [1]\n  > {FACT} [1]" in (repo.root / "research/drafts/good.md").read_text()
    assert not descendant(repo).exists()


@pytest.mark.server
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_killed_shift_leaves_no_orphan(repo, site):
    queue(repo, site, "hang")
    with start(repo, harness_words(repo, site)) as shift:
        process = descendant(repo)
        assert process.exists()
        shift.kill()
    eventually(lambda: not process.exists())
