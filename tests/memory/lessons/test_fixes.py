"""A mined fix, applied to the call in hand. Commands here are never run."""

import random

import pytest

from akashic_aurora.memory.lessons import fixes
from akashic_aurora.memory.lessons.lesson import Lesson
from akashic_aurora.store.project import Place

LAUNCHER = fixes.swap("pytest", "uv run pytest")


def corrected(fix, command, cwd="/project"):
    return fixes.corrected(Lesson({"id": "m", "fix": fix}), command, Place("/project", cwd))


@pytest.mark.parametrize(
    ("fix", "command", "line"),
    [
        (LAUNCHER, "CI=1 pytest -k 'a b' 2>&1 | tail", "CI=1 uv run pytest -k 'a b' 2>&1 | tail"),
        (LAUNCHER, "pytest a.py && pytest b.py", "uv run pytest a.py && uv run pytest b.py"),
        (LAUNCHER, "echo pytest", ""),
        (LAUNCHER, "cat > ci.sh <<EOF\npytest\nEOF\npytest", ""),
        (LAUNCHER, "grep -r pytest .", ""),
        (LAUNCHER, "poetry run pytest", ""),
        (LAUNCHER, "pytest && rm -rf data", ""),
        (
            fixes.swap("git checkout", "git checkout -b"),
            "git checkout cart",
            "git checkout -b cart",
        ),
        (fixes.swap("sed -i", "sed -i ''"), "sed -E -i s/a/b/ a", "sed -E -i '' s/a/b/ a"),
        (fixes.swap("sed -i", "sed -i ''"), "sed -n 1p a", ""),
        (fixes.swap("grep -P", "grep -E", whole=False), "grep -P a b", ""),
        (fixes.swap("&&", ";"), "cd web && npm test", ""),
        (fixes.swap("CI=1", "$env:CI=1;"), "CI=1 npm test", ""),
        (fixes.drop("--timeout", "pytest"), "pytest --timeout=5 a.py", "pytest a.py"),
        (fixes.drop("--timeout 30", "pytest"), "pytest a.py --timeout 5 -q", "pytest a.py -q"),
        (fixes.move("my web"), "npm test", "cd 'my web' && npm test"),
        (fixes.move("web"), "cd api && npm test", ""),
        (fixes.first(["make up"]), "npm test", ""),
    ],
)
def test_the_corrected_command(fix, command, line):
    assert corrected(fix, command) == line


def test_a_correction_changes_nothing_else_and_is_made_once():
    chance = random.Random(17)
    words = ["a.py", "-q", "'pytest x'", '"$HOME"', "--k=v", "2>&1", "é", "src/*", "pytest"]
    for _ in range(300):
        before = chance.choice(["", "cd web && ", "ls; ", "echo 'pytest' | ", "A=1 "])
        rest = " ".join(chance.choices(words, k=chance.randrange(4)))
        after = chance.choice(["", " | tail -3", " && git status"])
        line = corrected(LAUNCHER, f"{before}pytest {rest}{after}")
        assert line in ("", f"{before}uv run pytest {rest}{after}")
        assert corrected(LAUNCHER, line) == ""
