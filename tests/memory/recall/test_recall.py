"""When a lesson applies, when another disputes it, and when it has gone stale."""

import random

import pytest
from support.repo import DB_ERROR, DB_LESSON
from support.session import sources

ERRORS = [
    (
        "ModuleNotFoundError: No module named 'yaml'",
        "E   ModuleNotFoundError: No module named 'yaml'",
        True,
    ),
    (
        "ModuleNotFoundError: No module named 'yaml'",
        "ModuleNotFoundError: No module named 'toml'",
        False,
    ),
    ("bash: line 1: jq: command not found", "zsh:1: command not found: jq", True),
    ("bash: line 1: jq: command not found", "bash: line 1: yq: command not found", False),
    (
        "fatal: no upstream configured for branch 'a'",
        "fatal: no upstream configured for branch 'b'",
        True,
    ),
    (
        "a.py:3:1: E501 Line too long (99 > 88)",
        "E501 Line too long (120 > 88)\n --> b.py:9:89",
        True,
    ),
    ("a.py:3:1: E501 Line too long (99 > 88)", "a.py:3:1: F401 `os` imported but unused", False),
    ("Error: listen EADDRINUSE :::3000", "OSError: [Errno 98] Address already in use", True),
    (
        "FAILED a.py::test_a - assert 1 == 2\n1 failed",
        "FAILED b.py::test_b - assert 5 == 6\n1 failed",
        False,
    ),
    (
        "error: linker cc exited\nmake: *** [all] Error 1",
        "error: disk quota\nmake: *** [all] Error 1",
        False,
    ),
    (
        "\x1b[31mERROR\x1b[0m peer dependency conflict in tree",
        "ERROR peer dependency conflict in tree",
        True,
    ),
    ("错误: 数据库连接被拒绝", "错误: 数据库连接被拒绝 (3)", True),
    (DB_ERROR, "", False),
]
COMMANDS = [
    ("pytest tests/a.py", "", "cd api && python -m pytest tests/b.py | tail", True),
    ("git push --force", "", "git push --force origin main", True),
    ("git push --force", "", "git push origin main", False),
    ("git push --force", "", "echo 'git push --force'", False),
    ("gh pr diff 8 --stat", "unknown flag: --stat", "gh pr diff 9 --stat", True),
    ("gh pr diff 8 --stat", "unknown flag: --stat", "gh pr diff 9", False),
    ("GOOS=windows go test ./a", "exec format error", "go test ./a", False),
    ("python a.py", "", "python b.py", False),
    ("make lint", "a.go:1:1: x is unused (unused)", "make lint", False),
]
FORCE = {
    "id": "force",
    "trigger": "npm install fails",
    "error": "npm error ERESOLVE unable to resolve",
}
FORCE |= {"fix": "Run `npm install --force`."}
AT_FAILURE = ("recall-at", "--command", "npm install", "--error", FORCE["error"])


@pytest.mark.parametrize(("known", "seen", "expected"), ERRORS)
def test_errors_match_on_what_recurs(repo, known, seen, expected):
    repo.teach({"trigger": "It fails", "fix": "Mend it.", "command": "make a", "error": known})
    assert bool(repo.ids("recall-at", "--command", "make b", "--error", seen)) is expected


@pytest.mark.parametrize(("example", "error", "command", "expected"), COMMANDS)
def test_commands_match_on_their_structure(repo, example, error, command, expected):
    repo.teach({"trigger": "It fails", "fix": "Mend it.", "command": example, "error": error})
    assert bool(repo.ids("recall-at", "--command", command)) is expected


def test_a_command_that_already_has_the_fix_is_not_warned(repo):
    repo.teach({"trigger": "t", "fix": "Use `PYTHONPATH=. pytest`.", "command": "pytest"})
    assert repo.ids("recall-at", "--command", "PYTHONPATH=. pytest") == []


def test_an_exact_key_finds_its_lesson_among_thousands_with_the_same_words(repo):
    dice, words = (
        random.Random(1),
        ["git", "push", "pull", "remote", "branch", "failed", "rejected"],
    )
    crowd = (
        {"trigger": " ".join(dice.choices(words, k=6)), "fix": f"Step {n}."} for n in range(3000)
    )
    repo.teach(
        {"id": "it", "trigger": "t", "fix": "f", "error": "remote rejected branch push"}, *crowd
    )
    assert repo.ids("recall-at", "--error", "remote rejected branch push")[0] == "it"


@pytest.mark.parametrize(
    "counter",
    [
        {
            "trigger": "npm install",
            "fix": "Never run `npm install --force`: it breaks the lockfile.",
        },
        {
            "trigger": "Always",
            "fix": "Do not use --force, it hides conflicts.",
            "kind": "constraint",
        },
        {
            "trigger": "t",
            "fix": "Pin it.",
            "kind": "anti-pattern",
            "command": "npm install --force",
        },
    ],
)
def test_a_real_contradiction_is_shown_beside_its_lesson(wired, counter):
    wired.teach(FORCE, counter | {"id": "counter"})
    lessons = wired.ok(*AT_FAILURE)["lessons"]
    assert [(each["id"], each["contradicts"]) for each in lessons] == [
        ("force", ""),
        ("counter", "force"),
    ]
    agent = wired.session()
    assert "This contradicts force" in agent.fail("npm i", FORCE["error"])
    agent.succeed("npm i --force")
    assert (wired.lesson("force")["helped"], wired.lesson("counter")["helped"]) == (1, 0)


@pytest.mark.parametrize(
    "fix",
    [
        "Run `npm install --legacy-peer-deps`.",
        "Never run `npm install --global`.",
        "Never run `npm install --force` without asking first.",
        "Don't forget `npm install --force`.",
    ],
)
def test_sharing_a_topic_is_no_contradiction(repo, fix):
    repo.teach(FORCE, FORCE | {"id": "other", "fix": fix})
    assert [each["contradicts"] for each in repo.ok(*AT_FAILURE)["lessons"]] == ["", ""]


def test_only_the_strongest_counter_lesson_is_shown(repo):
    warning = {"trigger": "Always", "fix": "Avoid `npm install --force`.", "kind": "constraint"}
    repo.teach(FORCE, warning | {"id": "trusted"}, warning | {"id": "untested"})
    repo.ok("recall-feedback", "trusted", "--useful")
    assert repo.ids(*AT_FAILURE) == ["force", "trusted"]


def test_a_lesson_is_labelled_and_demoted_when_its_file_is_rewritten_or_gone(repo):
    original = "".join(f"line number {n}\n" for n in range(50))
    file = repo.write("src/db.py", original)
    repo.teach(DB_LESSON | {"id": "plain"}, DB_LESSON | {"paths": ["src/db.py"]})

    def state():
        found = repo.ok("recall-at", "--error", DB_ERROR)["lessons"]
        return [(each["id"], each["stale"]) for each in found]

    file.write_text(original.replace("number 7", "seven") + "more\n" * 99)
    assert state() == [("migrate", ""), ("plain", "")]
    file.write_text(original.replace("number", "NUMBER"))
    assert state() == [("plain", ""), ("migrate", "src/db.py has changed much")]
    file.unlink()
    assert "May be stale: src/db.py is gone." in repo.run("recall", "clone").out
    assert "anchors" not in repo.run("export").out


def test_a_path_that_was_never_seen_is_not_gone(repo):
    repo.teach(DB_LESSON | {"paths": ["never/here.py", "build/**"]})
    assert repo.lesson("migrate")["stale"] == ""


def test_a_fix_that_has_stopped_working_is_stale_until_it_works_again(wired):
    wired.teach(DB_LESSON)
    wired.ok("settings", "set", "guards", "off")
    for name in ("s1", "s2"):
        assert wired.lesson("migrate")["stale"] == ""
        agent = wired.session(name)
        agent.fail("make test", DB_ERROR)
        agent.succeed("make migrate")
        agent.fail("make test", DB_ERROR)
        agent.fire("SessionEnd")
    agent = wired.session("s3")
    context = agent.fail("make test", DB_ERROR)
    assert sources(context) == ["migrate"]
    assert "its fix failed the last 2 times" in context
    agent.succeed("make migrate && make test")
    assert wired.lesson("migrate")["stale"] == ""
