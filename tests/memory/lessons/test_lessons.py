"""Writing, finding and judging lessons from the command line."""

import json
import os

import pytest
from support.repo import DB_ERROR, DB_LESSON, Repo
from support.session import sources


def test_a_learnt_lesson_is_found_by_its_words_its_command_and_its_error(repo):
    error = "ModuleNotFoundError: No module named 'app'"
    lesson = repo.learn("imports", "pytest tests/", error, "alice", "--recommend", "Set PYTHONPATH")
    found = repo.ok("recall", "pythonpath")["lessons"][0]
    assert (found["tried"], found["result"], found["author"]) == ("pytest tests/", error, "alice")
    assert repo.ids("recall-at", "--command", "pytest tests/") == [lesson["id"]]
    assert repo.ids("recall-at", "--command", "python x.py", "--error", error) == [lesson["id"]]
    assert repo.ids("recall-at", "--command", "ls") == []


def test_learning_under_the_same_name_supersedes(repo):
    repo.learn("port", "serve", "Port is taken", "--recommend", "Use eighty")
    assert repo.learn("Port", "serve", "Port is taken", "--recommend", "Use ninety")["superseded"]
    assert [each["fix"] for each in repo.ok("recall", "port")["lessons"]] == ["Use ninety"]
    assert repo.ids("recall", "eighty") == []
    first, second = repo.events("lesson")
    assert second["supersedes"] == [first["id"]]


def test_learn_warns_of_a_near_duplicate_and_still_stores_it(repo):
    first = repo.learn("a", "npm ci", "The lockfile is out of date", "--recommend", "npm install")
    again = [
        "--tried",
        "npm ci",
        "--result",
        "lockfile was out of date",
        "--recommend",
        "npm install",
    ]
    run = repo.run("learn", "--experiment", "b", *again)
    assert f"near-duplicate of {first['id']}" in run.err
    assert repo.learn("c", "npm ci", "The proxy refused us")["near_duplicates"] == []
    assert repo.ok("stats")["lessons"] == 3


def test_the_author_is_the_option_then_the_variable_then_the_session(repo, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "abcdef-123")
    assert repo.ok("boot")["agent"] == "claude-e5bdb093"
    monkeypatch.setenv("AURORA_AGENT", "from-env")
    assert repo.ok("boot")["agent"] == "from-env"
    assert repo.ok("boot", "--agent", "given")["agent"] == "given"


def test_a_retired_lesson_is_kept_but_not_shown(repo):
    repo.teach(DB_LESSON)
    repo.ok("retire", "migrate", "--reason", "Now automatic")
    assert repo.ids("recall", "tests") == repo.ids("recall-at", "--command", "make test") == []
    assert repo.lesson("migrate")["active"] is False
    repo.ok("edit", "migrate", "--fix", "Run `make db` first.")
    assert repo.ids("recall", "tests") == ["migrate"]


def test_votes_reorder_but_never_lift_a_lesson_over_the_floor(repo):
    other = DB_LESSON | {"id": "other", "error": "OperationalError: the database is locked"}
    repo.teach(DB_LESSON, DB_LESSON | {"id": "twin"}, other)
    query = ("recall-at", "--command", "make test", "--error", DB_ERROR)
    assert repo.ids(*query) == ["twin", "migrate"]
    repo.ok("recall-feedback", "twin", "--noise")
    for _ in range(20):
        repo.ok("recall-feedback", "other", "--useful")
    assert repo.ids(*query) == ["migrate", "twin"]
    assert repo.ok("stats")["votes"] == 21
    explained = {each["id"]: each for each in repo.ok(*query, "--limit", 1, "--explain")["explain"]}
    assert explained["migrate"]["passed"]
    assert explained["twin"]["reason"].startswith("outside the top 1")
    assert explained["other"]["reason"].startswith("below the floor")
    assert 0.5 <= explained["twin"]["track_record"] < 1 < explained["other"]["track_record"] <= 1.5


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ('say "hello" AND NOT (this) OR that*', '"hello" AND NOT (this'),
        ("[bold red]markup[/bold red] <b>", "[/bold red]"),
        ("100% '; DROP TABLE lessons; --", "'; DROP TABLE"),
        ("データベースの移行を先に実行する", "移行"),
        ("数据库迁移必须先运行", "库"),
        ("ต้องย้ายฐานข้อมูลก่อน", "ฐานข้อมูล"),
        ("use ?? for defaults", "??"),
    ],
)
def test_any_query_is_searched_and_printed_as_text(repo, text, query):
    repo.teach({"id": "odd", "trigger": "Odd", "fix": text}, DB_LESSON)
    assert repo.ids("recall", query)[0] == "odd"
    assert text in repo.run("recall", query).out


def test_a_console_that_is_not_utf8(repo):
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert repo.spawn("note", "naïve 数据库", env=ascii_only).returncode == 0
    assert b"na\\xefve" in repo.spawn("recall", "数据库", env=ascii_only).stdout
    assert json.loads(repo.spawn("export", env=ascii_only).stdout)["fix"] == "naïve 数据库"
    assert b"recall" in repo.spawn("--help", env=ascii_only).stdout


def test_boot_ranks_task_then_constraint_then_path_then_category(repo):
    base = {"trigger": "When working", "fix": "Mind this."}
    repo.teach(
        base | {"id": "task", "task": "PROJ-12"},
        base | {"id": "constraint", "kind": "constraint"},
        base | {"id": "path", "paths": ["src/auth/**"]},
        base | {"id": "category", "tags": ["security"]},
        base | {"id": "unrelated", "task": "PROJ-13"},
    )
    brief = repo.run("boot", "bob", "--task", "PROJ-12: security of src/auth/login.py").out
    assert sources(brief) == ["task", "constraint", "path", "category"]


def test_a_full_brief_drops_whole_items_and_keeps_a_correction(repo):
    rule = {"kind": "constraint", "trigger": "Always", "fix": "Keep to the rule. " * 10}
    repo.teach(*(rule | {"id": f"r{n}"} for n in range(30)))
    repo.learn("deploy", "deploy", "It broke", "--recommend", "Old advice", "--task", "T-1")
    repo.learn("deploy", "deploy", "It broke", "--recommend", "New advice", "--task", "T-1")
    brief = repo.ok("boot", "--task", "T-1")
    assert len(brief["brief"]) <= 2000
    assert brief["brief"].count("- When:") == len(sources(brief["brief"])) == 31 - brief["omitted"]
    assert "New advice" in brief["brief"]
    assert "Old advice" not in brief["brief"]


def test_looking_creates_no_store(repo):
    for verb in (["recall", "x"], ["boot"], ["stats"], ["status"], ["export"], ["verify"]):
        repo.ok(*verb)
    assert not repo.store.exists()


def test_repositories_that_share_a_name_have_their_own_stores(tmp_path):
    one, two = Repo(tmp_path / "a" / "app"), Repo(tmp_path / "b" / "app")
    one.teach(DB_LESSON)
    assert (one.ok("stats")["lessons"], two.ok("stats")["lessons"]) == (1, 0)


def test_worktrees_and_subfolders_share_one_store(repo, tmp_path):
    repo.teach({"id": "a", "trigger": "t", "fix": "f", "paths": ["src/a.py"]})
    repo.git("commit", "--allow-empty", "-m", "one")
    repo.git("worktree", "add", tmp_path / "tree")
    for folder in (repo.root / "src", tmp_path / "tree" / "src"):
        assert Repo(folder, init=False).ids("recall-at", "--path", "a.py") == ["a"]


def test_outside_git_the_store_is_local_and_aurora_home_moves_it(tmp_path, monkeypatch):
    plain = Repo(tmp_path / "plain", init=False)
    plain.ok("note", "Here.")
    below = Repo(plain.root / "below", init=False)
    assert below.ok("status")["store"] == str(plain.root / ".aurora" / "store")
    monkeypatch.setenv("AURORA_HOME", str(tmp_path / "elsewhere"))
    assert plain.ok("stats")["notes"] == 0
