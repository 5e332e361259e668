import pytest
from support.repo import DB_ERROR, DB_LESSON
from support.session import DENIED, shell, sources
from support.transcripts import bad, claude_rows, ok, write

MISSING = "/usr/bin/python3: No module named pytest"


def history(repo, *sessions):
    for number, calls in enumerate(sessions):
        rows = claude_rows(calls, f"past{number}", timestamp=f"2026-01-0{number + 1}T00:00:00Z")
        write(repo.root.parent / "past" / f"{number}.jsonl", rows)
    repo.ok("mine", repo.root.parent / "past")


def corrected(file):
    return [bad(f"python3 -m pytest {file}", MISSING), ok(f"uv run pytest {file}")]


@pytest.fixture
def armed(wired):
    history(wired, corrected("a.py"), corrected("b.py"), corrected("c.py"))
    return wired


def test_a_proven_repeat_is_denied_once_with_the_fix_as_the_reason(armed):
    agent = armed.session()
    reason = agent.fire("PreToolUse", **shell("python3 -m pytest new.py 2>&1 | tail"))
    assert "failed the same way in 3 sessions" in reason
    assert "uv run pytest" in reason
    assert not agent.is_denied("python3 -m pytest new.py 2>&1 | tail")
    assert armed.session(subagent="a1").is_denied("python3 -m pytest new.py")
    assert not armed.session("s2").is_denied("uv run pytest new.py")


@pytest.mark.parametrize(
    ("command", "error", "retry", "later", "corrected_line", "good"),
    [
        (
            "python a.py",
            "(eval):1: command not found: python",
            "python3 a.py",
            "cd web && python -m json.tool b.json | head",
            "cd web && python3 -m json.tool b.json | head",
            "uv run python a.py",
        ),
        (
            "gh pr diff 8 --stat",
            "unknown flag: --stat",
            "gh pr diff 8 --name-only",
            "gh pr diff 9 --repo a/b --stat",
            "gh pr diff 9 --repo a/b --name-only",
            "git diff --stat",
        ),
        (
            "timeout 60 npm test",
            "(eval):1: command not found: timeout",
            "npm test",
            "timeout 5 go vet ./...",
            "go vet ./...",
            "go test -timeout 5s ./...",
        ),
        (
            "grep -rn tax --include=*.ts .",
            "(eval):1: no matches found: --include=*.ts",
            "grep -rn tax --include='*.ts' .",
            "grep -rl Cart src/*/ --include=*.go",
            "grep -rl Cart src/*/ --include='*.go'",
            "grep Cart src/*.go",
        ),
    ],
)
def test_two_sessions_hold_a_command_that_shows_its_fault_whatever_its_operands(
    wired, command, error, retry, later, corrected_line, good
):
    history(wired, *([bad(command, error), ok(retry)] for _ in "ab"))
    assert not wired.session("a").is_denied(good)
    assert not wired.session("b").is_denied(corrected_line)
    reason = wired.session("c").fire("PreToolUse", **shell(later))
    assert reason.startswith(DENIED)
    assert f"`{corrected_line}`" in reason


def test_a_path_from_the_root_is_held_below_the_root(wired):
    error = "(eval):cd:1: no such file or directory: web"
    drifted = ([bad("cd web && npm test", error), ok("npm test")] for _ in "ab")
    history(
        wired, *([ok("cd web"), *(c | {"cwd": "/project/web"} for c in each)] for each in drifted)
    )
    wired.write("api/a.py", "")
    wired.write("web/src/a.ts", "")

    def before(name, folder, command):
        return wired.session(name).fire(
            "PreToolUse", **shell(command), cwd=str(wired.root / folder)
        )

    assert f"`cd {wired.root} && git add api/a.py`" in before("a", "web", "git add api/a.py")
    assert before("b", "web", "git add src/a.ts") == ""
    assert before("c", "", "git add api/a.py") == ""
    red = {"error": "Exit code 1\n1 test failed", "cwd": str(wired.root / "web")}
    agent, call = wired.session("e"), shell("cd web && npm test")
    told = agent.fire("PostToolUseFailure", **call, **red)
    told += agent.fire("PostToolBatch", tool_calls=[call], cwd=red["cwd"])
    assert told == ""
    # At the root, the same error has another cause.
    assert wired.session("d").fail("cd web && npm test", error) == ""


def test_a_guard_holds_only_where_and_while_its_evidence_does(wired):
    test = "cd /project/web && npm test"
    runs = [[bad(test, "sh: 1: vitest: not found"), ok("npm ci"), ok(test)]]
    history(wired, *runs, *([bad(test, "sh: 1: vitest: not found")] for _ in range(2)))
    here = f"cd {wired.root}/web && npm test"
    assert wired.session("a").is_denied(here)
    assert wired.session("b").is_denied("cd web && npm test")
    assert not wired.session("c").is_denied(here.replace("/web", "/api"))
    wired.session("d").succeed("npm install")
    assert not wired.session("d").is_denied(here)
    assert not wired.session("d", subagent="a1").is_denied(here)
    wired.session("e").fail(here, "AssertionError: expected 1 to be 2")
    assert not wired.session("f").is_denied(here)


def test_a_guard_set_by_hand_needs_each_option_of_its_example(wired):
    guard = ["--guard", "--kind", "constraint", "--recommend", "Keep the volume."]
    wired.learn("wipe", "docker compose down -v", "It wiped the database", *guard)
    commands = ["docker compose down", "docker compose down -v --help", "docker compose down -v"]
    assert [wired.session().is_denied(command) for command in commands] == [False, False, True]


def test_a_success_lifts_it(armed):
    agent = armed.session()
    assert agent.is_denied("python3 -m pytest a.py")
    agent.succeed("python3 -m pytest a.py")
    assert armed.session("s2").fire("PreToolUse", **shell("python3 -m pytest a.py")) == ""


def test_a_setting_turns_guards_off_but_a_cloned_file_cannot(armed):
    armed.write("aurora.toml", "guards = false")
    assert armed.session().is_denied("python3 -m pytest a.py")
    armed.ok("settings", "set", "guards", "off")
    assert not armed.session("s2").is_denied("python3 -m pytest a.py")


@pytest.mark.parametrize(
    "sessions",
    [
        pytest.param([[c for f in "abc" for c in corrected(f"{f}.py")]], id="one session"),
        pytest.param([corrected(f"{f}.py")[:1] for f in "abc"], id="no verified fix"),
        pytest.param(
            [
                corrected("a.py"),
                [bad("python3 -m pytest c.py", "Killed: no memory")],
            ],
            id="another failure",
        ),
    ],
)
def test_what_is_not_proof_enough(wired, sessions):
    history(wired, *sessions)
    assert not wired.session().is_denied("python3 -m pytest a.py")


def test_live_sessions_arm_a_guard_that_spares_whoever_has_applied_the_fix(wired):
    wired.teach(DB_LESSON)
    first = wired.session("s0")
    first.fail("make test", DB_ERROR)
    first.succeed("make migrate && make test")
    for name in ("s1", "s2", "s3"):
        wired.session(name).fail("make test", DB_ERROR)
    assert wired.session("s4").is_denied("make test")
    assert not wired.session("s2").is_denied("make test")
    assert not wired.session("s5").is_denied("make migrate && make test")
    prepared = wired.session("s6")
    prepared.succeed("make migrate")
    assert not prepared.is_denied("make test")


def test_a_success_lifts_a_models_guard_but_no_rule_and_no_persons(wired):
    fix = ("--recommend", "Use `pnpm install`.", "--guard")
    story = (
        "--experiment",
        "pnpm",
        "--tried",
        "npm install",
        "--result",
        "It corrupts the lockfile",
    )
    lesson = wired.session("author").ok("learn", *story, *fix)["id"]
    wired.learn("yarn", "yarn add", "It corrupts the lockfile", *fix)
    rule = ("--recommend", "Open a pull request.", "--guard", "--kind", "constraint")
    wired.learn("force", "git push --force", "It lost work", *rule)
    agent = wired.session()
    assert sources(agent.fire("PreToolUse", **shell("npm install left-pad"))) == [lesson]
    assert not agent.is_denied("git push")
    assert agent.is_denied("git push --force origin main")
    agent.succeed("npm install")
    agent.succeed("yarn add left-pad")
    agent.succeed("git push --force origin main")
    later = wired.session("s2")
    assert not later.is_denied("npm install")
    assert later.is_denied("yarn add left-pad")
    assert later.is_denied("git push --force origin main")


def test_a_guard_needs_a_command_and_a_fix(repo):
    run = repo.run("learn", "--experiment", "a", "--tried", "ls", "--result", "No", "--guard")
    assert run.status == 2
