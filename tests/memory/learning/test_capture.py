"""Which episodes make a lesson, and what it says."""

import pytest
from support.session import shell, sources
from support.transcripts import bad, claude_rows, edit, ok, write

from akashic_aurora.memory.analysis.faithfulness import unsupported

NO_PYTEST = "bash: line 1: pytest: command not found"
NO_YAML = "Traceback (most recent call last):\nModuleNotFoundError: No module named 'yaml'"
NO_TABLE = "FAILED test_db.py::test_a\nE   OperationalError: no such table: users"
RED = "FAILED test_sum.py::test_sum - assert 3 == 4\n1 failed, 2 passed in 0.1s"
RUFF = "E722 Do not use bare `except`\n --> app.py:4:1\n  |\n4 | except:\nFound 1 error."
ESLINT = "/p/src/a.js\n  3:7  error  Expected '===' and instead saw '=='  eqeqeq\n\n1 problem"
GO_LINT = "a.go:9:9: Error return value is not checked (errcheck)\n\tf.Close()\n"
GO_LINT_2 = "a.go:4:6: func old is unused (unused)\nfunc old() {}\n"

LESSONS = {
    "a program that became a subcommand": (
        [
            bad("docker-compose up -d", "bash: docker-compose: command not found"),
            ok("docker compose up -d"),
        ],
        ["Run `docker compose up -d` instead."],
    ),
    "another toolchain": (
        [
            bad("cargo test", "error: package `a` cannot be built: it requires rustc 1.74"),
            ok("cargo +stable test"),
        ],
        ["Run `cargo +stable test` instead."],
    ),
    "a corrected command": (
        [bad("pytest -q", NO_PYTEST), ok("ls"), ok("cat README.md"), ok("uv run pytest -q")],
        ["Run `uv run pytest -q` instead."],
    ),
    "a missing step among others": (
        [
            bad("python app.py", NO_YAML),
            *(ok(each) for each in ("pip list", "mkdir out", "pip install pyyaml", "git status")),
            ok("python app.py"),
        ],
        ["Run `pip install pyyaml` first."],
    ),
    "a missing step in the same call": (
        [bad("pytest", NO_TABLE), ok("make migrate && pytest 2>&1 | tail -3", "4 passed")],
        ["Run `make migrate` first."],
    ),
    "a step that is known only by having worked": (
        [bad("./serve", "fatal: the widget cache is cold"), ok("./warm.sh"), ok("./serve")],
        ["Run `./warm.sh` first."],
    ),
    "only the attempt that worked": (
        [
            bad("pytest", NO_TABLE),
            ok("make seed"),
            bad("pytest", NO_TABLE),
            ok("make migrate"),
            ok("pytest"),
        ],
        ["Run `make migrate` first."],
    ),
    "a variable": (
        [bad("cargo build", "error: DB_URL is not set"), ok("DB_URL=sqlite:a.db cargo build")],
        ["Run `DB_URL=sqlite:a.db cargo build` instead."],
    ),
    "a folder": (
        [bad("npm test", "npm error Could not read package.json"), ok("cd web && npm test")],
        ["Run `cd web` first."],
    ),
    "a refused option": (
        [bad("gh pr diff 8 --stat", "unknown flag: --stat"), ok("gh pr diff 8")],
        ["Run `gh pr diff 8` instead."],
    ),
    "a fix that only uncovers the next failure": (
        [bad("python app.py", NO_YAML), ok("pip install pyyaml"), bad("python app.py", RED)],
        ["Run `pip install pyyaml` first."],
    ),
    "a ruff rule": (
        [bad("ruff check", RUFF), edit("app.py", "except:", "except OSError:"), ok("ruff check")],
        ["This edit to `app.py` satisfied it:\n- except:\n+ except OSError:"],
    ),
    "an eslint rule": (
        [bad("npm run lint", ESLINT), edit("src/a.js", "a == b", "a === b"), ok("npm run lint")],
        ["This edit to `src/a.js` satisfied it:\n- a == b\n+ a === b"],
    ),
    "two rules in one file": (
        [
            bad("make lint", GO_LINT + GO_LINT_2),
            edit("a.go", "x := 1\nfunc old() {}", "x := 1"),
            edit("a.go", "f.Close()", "_ = f.Close()"),
            ok("make lint"),
        ],
        [
            "This edit to `a.go` satisfied it:\n- f.Close()\n+ _ = f.Close()",
            "This edit to `a.go` satisfied it:\n- func old() {}",
        ],
    ),
}
NO_LESSONS = {
    "skipping the tests": [
        bad("mvn verify", "[ERROR] There are test failures."),
        ok("mvn verify -DskipTests"),
    ],
    "a deletion that happened to come between": [
        bad("npm run e2e", "Error: connect ECONNREFUSED 127.0.0.1:3000"),
        ok("rm -rf /tmp/shots"),
        ok("npm run e2e"),
    ],
    "red then green": [bad("pytest", RED), edit("sum.py", "a - b", "a + b"), ok("pytest")],
    "red then green by sed": [bad("pytest", RED), ok("sed -i s/-/+/ sum.py"), ok("pytest")],
    "red then green with a build": [
        bad("pytest", RED),
        edit("sum.py", "-", "+"),
        ok("pip install -e ."),
        ok("pytest"),
    ],
    "a compile error": [
        bad("tsc", "a.ts(3,1): error TS2304: Cannot find name 'x'."),
        edit("a.ts", "x", "y"),
        ok("tsc"),
    ],
    "a bare retry": [bad("pytest", RED), ok("pytest")],
    "a retry with more output": [bad("pytest", RED), ok("sleep 5"), ok("pytest -v 2>&1")],
    "a retry after looking around": [
        bad("pytest", RED),
        ok("git status"),
        ok("make lint"),
        ok("pytest"),
    ],
    "a timeout": [bad("npm ci", "error: request timed out"), ok("mkdir tmp"), ok("npm ci")],
    "fewer tests": [bad("pytest", RED), ok("pytest -k other")],
    "a mistyped path": [
        bad("cat src/a.py", "cat: src/a.py: No such file or directory"),
        ok("cat lib/a.py"),
    ],
    "no fix": [bad("pytest", NO_PYTEST), ok("pip install pytest")],
}


def mined(repo, *sessions):
    for number, calls in enumerate(sessions):
        write(repo.root.parent / "past" / f"{number}.jsonl", claude_rows(calls, f"s{number}"))
    repo.ok("mine", repo.root.parent / "past")
    return repo.ok("export")["lessons"]


@pytest.mark.parametrize(("calls", "fixes"), LESSONS.values(), ids=LESSONS)
def test_a_lesson_is_the_smallest_verified_fix(repo, calls, fixes):
    assert sorted(lesson["fix"] for lesson in mined(repo, calls)) == fixes
    failure = ["--command", calls[0]["tool_input"]["command"], "--error", calls[0]["failure"]]
    assert len(repo.ids("recall-at", *failure)) == len(fixes)


@pytest.mark.parametrize("calls", NO_LESSONS.values(), ids=NO_LESSONS)
def test_what_makes_no_lesson(repo, calls):
    assert mined(repo, calls) == []


def test_a_cancelled_call_makes_no_lesson(repo):
    refused = shell("pytest") | {"refusal": "The user doesn't want to proceed with this tool use."}
    assert mined(repo, [refused, ok("uv run pytest")]) == []


def test_doing_as_aurora_said_makes_no_lesson_and_no_credit(repo):
    note = "<aurora-notes>\n- Fix: Use `uv run pytest`. (source: x)\n</aurora-notes>"
    injected = {"type": "attachment", "attachment": {"content": [note]}}
    for _ in range(2):
        assert mined(repo, [bad("pytest", NO_PYTEST), injected, ok("uv run pytest")]) == []
    assert repo.ok("stats")["helped"] == 0


def test_sightings_merge_and_the_most_verified_fix_leads(repo):
    fixes = ["uv run pytest a.py", "uv run pytest b.py", "poetry run pytest c.py"]
    sessions = [[bad(f"pytest {fix[-4:]}", NO_PYTEST), ok(fix)] for fix in fixes]
    (lesson,) = mined(repo, *sessions)
    assert "uv run" in lesson["fix"]
    explained = repo.ok("recall-at", "--command", "pytest", "--error", NO_PYTEST, "--explain")
    assert explained["lessons"][0]["sightings"] == 3
    assert explained["explain"][0]["track_record"] > 1


def test_a_failure_that_has_a_lesson_gets_no_second_one(repo):
    repo.teach({"id": "mine", "trigger": "No pytest", "fix": "Ask Bob.", "error": NO_PYTEST})
    (lesson,) = mined(repo, [bad("pytest", NO_PYTEST), ok("uv run pytest")])
    assert (lesson["fix"], repo.lesson("mine")["sightings"]) == ("Ask Bob.", 1)


@pytest.mark.parametrize("verb", ["retire", "forget"])
def test_a_lesson_that_was_ended_is_not_mined_again(repo, verb):
    (lesson,) = mined(repo, [bad("pytest", NO_PYTEST), ok("uv run pytest")])
    repo.ok(verb, lesson["id"])
    assert mined(repo, [], [bad("pytest", NO_PYTEST), ok("uv run pytest")]) == []
    assert (b"uv run" in repo.stored_bytes()) == (verb == "retire")


def test_a_secret_in_a_transcript_is_masked(repo):
    (lesson,) = mined(
        repo, [bad("deploy", "error: API_TOKEN is not set"), ok("API_TOKEN=q7Zr deploy")]
    )
    assert lesson["fix"] == "Run `API_TOKEN=[masked] deploy` instead."
    assert b"q7Zr" not in repo.stored_bytes()


@pytest.mark.parametrize("case", ["a missing step among others", "a ruff rule"])
def test_the_hooks_capture_what_mining_would_and_the_two_count_once(wired, case):
    calls, fixes = LESSONS[case]
    wired.session("s0").play(calls)
    (live,) = wired.ok("export")["lessons"]
    assert [live["fix"]] == fixes
    assert mined(wired, calls) == [live]
    assert len(wired.events("sighting")) == 1
    again = wired.session("later").fail(calls[0]["tool_input"]["command"], calls[0]["failure"])
    assert sources(again) == [live["id"]]


def test_capture_can_be_turned_off(wired):
    wired.ok("settings", "set", "capture", "false")
    wired.session().play(LESSONS["a corrected command"][0])
    assert wired.ok("stats")["lessons"] == 0


def test_an_edit_is_only_kept_while_an_error_names_its_file(wired):
    wired.session().play([edit("private.txt", "a", "confidential")])
    assert b"confidential" not in wired.stored_bytes()


def test_the_faithfulness_gate_names_what_no_source_holds():
    seen = ["make  migrate", "error in db/schema.sql after 30 s"]
    assert unsupported("Run `make migrate` for db/schema.sql within 30 s.", seen) == []
    assert unsupported("Run `make seed` for db/seed.sql in 45 s:\n+ x = y", seen) == [
        *("make seed", "db/seed.sql", "45", "x = y")
    ]
