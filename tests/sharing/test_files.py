"""Shared files as people save them, and the places where they may be."""

import os
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.clones import FOLDER, clone, publish, snapshot
from support.repo import CHECKOUT, DB_LESSON

from akashic_aurora.sharing.documents import MAX_BYTES, Document
from akashic_aurora.util.text import clean

PATH = f"{FOLDER}/lessons/python.yml"
TEXT = """\
# Ask before changing this.
trigger: no
fix: 1.10
error: True
tags:
  - 007  # the agent
  # and one more
  - on
"""


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        f"---\n{TEXT}...\n".replace("fix:", "Fix:").encode(),
        TEXT.replace("fix: ", "fix:\t").replace("  - ", "\t- ").encode(),
    ],
    ids=["plain", "windows", "utf-16", "markers", "tabs"],
)
def test_values_stay_the_text_that_was_typed_through_a_rewrite(repo, data):
    path = repo.write(PATH, data)
    assert repo.ok("share")["written"] == []
    repo.ok("retire", "python")
    assert publish(repo)["written"] == [PATH]
    lesson = clone(repo).lesson("python")
    expected = {"trigger": "no", "fix": "1.10", "error": "True", "tags": ["007", "on"]}
    assert {name: lesson[name] for name in expected} == expected
    assert all(e in path.read_text() for e in ("# Ask before", "# the agent", "# and one more"))
    assert (b"\r\n" in path.read_bytes()) == (b"\r\n" in data)


def test_a_comment_outlives_the_value_that_it_was_in():
    edited = Document(TEXT.encode()).edited({"tags": ["new"], "fix": "Two\nlines"}, {})
    assert edited.fields()["tags"] == ["new"]
    assert all(each in edited.text for each in ("# Ask before", "# the agent", "# and one more"))


@given(st.lists(st.text() | st.sampled_from([" ", "\n", "# ", ": ", "null", "word " * 30])))
def test_any_text_is_read_back_as_it_was_written(parts):
    text = clean("".join(parts)).strip() or "~"
    document = Document().edited({"fix": text, "tags": [text]}, {})
    assert document.edited({"id": "x"}, {}).fields() == {"fix": text, "tags": [text], "id": "x"}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "expected one list"),
        ("- trigger: a", "expected one list"),
        ("trigger: a", "`fix` is missing"),
        ("trigger: a\nfix: `make`", "line 2: not valid YAML"),
        ("trigger: a\nfix: b\nfix: c", "line 3 repeats a key"),
        ("trigger: a\nfix: b\nguard: maybe", "`guard`"),
        ("trigger: a\nfix: b\nfix_changed: 9999-01-01", "far from now"),
        ("trigger: a\nfix: b\nid: ../x y", "`id`"),
        ("trigger: a\nfix: b\ntags: &t [x]\npaths: [*t, *t]", "alias"),
        ("trigger: a\nfix: b\nid: migrate", "has the id migrate too"),
        pytest.param("#" * (MAX_BYTES + 1), "over the limit", id="huge"),
        (b"trigger: caf\xe9\nfix: b", "save the file as UTF-8"),
    ],
)
def test_a_faulty_file_is_named_and_the_rest_load(repo, text, reason):
    repo.write(f"{FOLDER}/lessons/migrate.yaml", "trigger: Tests fail\nfix: Migrate")
    repo.write(PATH, text)
    run = repo.run("recall", "--full", "migrate")
    assert run.status == 0
    assert f"{PATH} was skipped" in run.err and reason in run.err


def test_any_id_gets_a_file_of_its_own(repo):
    ids = ["a/../../b", "db:Reset", "db:reset", "Lint-first", "lint-first", "con", "数据库", ".."]
    repo.teach(*(DB_LESSON | {"id": each} for each in ids))
    publish(repo, "--all")
    assert len({path.name.lower() for path in snapshot(repo)}) == len(ids)
    assert sorted(clone(repo).ids("export")) == sorted(ids)


@pytest.mark.parametrize("folder", ["..", "a/../b", "/tmp/x", ".git/hooks", "a/.GIT", ".", "out/x"])
def test_the_folder_stays_inside_the_project(repo, tmp_path, folder):
    (tmp_path / "outside").mkdir()
    (repo.root / "out").symlink_to(tmp_path / "outside")
    repo.write("aurora.toml", f"shared_folder = '{folder}'")
    repo.teach(DB_LESSON)
    assert "must be a folder inside the project" in repo.run("share", "--all").err
    assert not [*tmp_path.rglob("*.yaml")]


def test_links_are_neither_read_nor_written_through(repo, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "private.yaml").write_text("trigger: Private\nfix: Private")
    (repo.root / FOLDER / "lessons").mkdir(parents=True)
    (repo.root / FOLDER / "lessons/migrate.yaml").symlink_to(outside / "private.yaml")
    (repo.root / FOLDER / "tasks").symlink_to(outside)
    repo.teach(DB_LESSON)
    repo.ok("task", "add", "Ship it")
    shared = repo.ok("share", "--all")
    assert (shared["written"], len(shared["problems"])) == ([], 2)
    assert os.listdir(outside) == ["private.yaml"] and b"Private" not in repo.stored_bytes()


def test_a_folder_that_git_ignores_is_pointed_out(repo):
    repo.write(".gitignore", ".aurora/")
    repo.teach(DB_LESSON)
    assert "git ignores" in repo.run("share", "--all").err


def test_looking_at_a_project_that_shares_nothing_leaves_no_store(repo):
    repo.ok("recall", "anything")
    assert not repo.store.exists()


def test_this_projects_own_lessons_load_and_name_files_that_exist(repo):
    shutil.copytree(CHECKOUT / "state", repo.root / "state")
    shutil.copy(CHECKOUT / "aurora.toml", repo.root)
    run = repo.run("share")
    assert run.err == "" and run.out.startswith("No file needed a change.")
    lessons = repo.ok("export")["lessons"]
    assert len(lessons) == len([*(CHECKOUT / "state/lessons").iterdir()])
    for glob in (each for lesson in lessons for each in lesson.get("paths", ())):
        assert [*CHECKOUT.glob(glob)], glob


def test_evidence_under_a_name_that_is_no_text_is_skipped_and_the_rest_load(repo):
    repo.write(f"{FOLDER}/evidence/odd.yaml", 'evidence:\n  "\\ud800": {helped: a}\n')
    repo.write(f"{FOLDER}/tasks/tidy.yaml", "title: Tidy up\n")
    run = repo.run("task", "list")
    assert (run.status, "Tidy up" in run.out) == (0, True)
    assert "odd.yaml was skipped" in run.err


def test_an_unforeseen_fault_in_reading_the_files_stops_no_verb(repo, monkeypatch):
    monkeypatch.setattr(Document, "fields", lambda _: 1 / 0)
    repo.write(PATH, TEXT)
    run = repo.run("task", "add", "Carry on")
    assert (run.status, "shared files were not read" in run.err) == (0, True)


@pytest.mark.parametrize("part", ["lessons", "tasks"])
def test_a_secret_in_the_place_of_an_id_is_not_stored(repo, part):
    token = "ghp_" + "a1B2" * 9
    repo.write(f"{FOLDER}/{part}/a.yaml", f"id: {token}\ntitle: A\ntrigger: A\nfix: B\n")
    run = repo.run("task", "list")
    assert "a.yaml was skipped" in run.err
    assert token not in run.out + run.err + repo.stored_bytes().decode("latin-1")


def test_a_task_cannot_stop_being_shared(repo):
    task = repo.ok("task", "add", "Tidy up")["id"]
    repo.ok("share")
    run = repo.run("share", task, "--stop")
    assert (run.status, "task drop" in run.err) == (1, True)
