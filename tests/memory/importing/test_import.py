import json

import pytest
from support.repo import DB_LESSON, Repo

from akashic_aurora.memory.importing import formats

LESSONS = [DB_LESSON, {"id": "b", "trigger": "Café\u2028", "fix": "Naïve", "paths": ["*.py"]}]
LINES = "\n".join(json.dumps(each, ensure_ascii=False) for each in LESSONS) + "\n"


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(LINES.encode("utf-8-sig"), id="bom"),
        pytest.param(LINES.replace("\n", "\r\n").encode(), id="crlf"),
        pytest.param(LINES.replace("\n", "\r").encode(), id="cr"),
        pytest.param(LINES.encode("utf-16"), id="utf-16"),
        pytest.param(LINES.encode("utf-16-be"), id="utf-16 with no mark"),
        pytest.param(("\n \n" + LINES.replace("\n", "\n\n")).encode(), id="blank lines"),
        pytest.param(json.dumps(LESSONS, indent=2).encode(), id="array"),
        pytest.param(json.dumps({"lessons": LESSONS}).encode(), id="export --json"),
        pytest.param("".join(json.dumps(e, indent=1) for e in LESSONS).encode(), id="pretty"),
    ],
)
def test_files_are_read_as_people_save_them(repo, content):
    assert repo.ok("import", repo.write("in.jsonl", content))["imported"] == 2
    assert repo.lesson("b")["fix"] == "Naïve"


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        (b'{"trigger": "t", "fix": ', "not valid JSON"),
        (b'{"trigger": "t"}', "`fix` is missing"),
        (b'{"fix": "f", "trigger": " "}', "`trigger` is missing"),
        (b'{"trigger": "t", "fix": ["f"]}', "`fix`"),
        (b'{"trigger": "t", "fix": "f", "id": "a b)"}', "`id`"),
        (b'{"trigger": "t", "fix": "f", "id": "b"}', "in.jsonl: line 2"),
        (b'{"trigger": "t", "fix": "%s"}' % (b"x" * 8001), "8000 characters"),
        (b'"text"', "expected an object"),
        (b'{"trigger": "caf\xe9", "fix": "f"}', "UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_is_named_and_nothing_is_stored(repo, line, complaint):
    run = repo.run("import", repo.write("in.jsonl", LINES.encode() + b"\n" + line + b"\n"))
    assert (run.status, run.out, run.err.count("\n")) == (1, "", 1)
    assert "line 4" in run.err
    assert complaint in run.err
    assert not repo.store.exists()


def test_an_array_that_was_cut_short_is_refused(repo):
    assert "never closed" in repo.run("import", repo.write("a", json.dumps(LESSONS)[:-1])).err


def test_a_file_over_the_limit_is_refused(repo):
    with (repo.root / "huge.jsonl").open("wb") as file:
        file.truncate(formats.MAX_BYTES + 1)
    assert "128 MB" in repo.run("import", "huge.jsonl").err


def test_a_missing_file_is_named(repo):
    run = repo.run("import", "nope.jsonl")
    assert (run.status, run.err) == (
        1,
        "aurora: cannot use nope.jsonl: No such file or directory\n",
    )


def test_importing_twice_changes_nothing_and_unused_fields_are_reported(repo):
    lessons = [*LESSONS, {"trigger": "No id", "fix": "Derived", "comand": "typo", "error": None}]
    assert repo.teach(*lessons)["ignored_fields"] == ["comand"]
    again = repo.teach(*lessons)
    assert (again["imported"], again["unchanged"], len(repo.events())) == (0, 3, 3)


def test_export_round_trips_through_standard_input(repo, tmp_path):
    repo.teach(*LESSONS)
    repo.learn("no fix", "make", "It broke", "--tag", "build")
    repo.ok("note", "We use make.")
    exported, other = repo.run("export").out, Repo(tmp_path / "other")
    assert other.spawn("import", "-", input=exported.encode()).returncode == 0
    assert other.run("export").out == exported
    assert len(exported.splitlines()) == 4


@pytest.mark.parametrize("name", ["lessons.jsonl", "lessons.yaml"])
def test_importing_again_keeps_edits_and_retirements_until_the_file_changes(repo, name):
    def bring(fix):
        records = [{"id": each, "trigger": each, "fix": fix} for each in ("edited", "gone", "same")]
        text = "\n".join(map(json.dumps, records)) if "json" in name else json.dumps(records)
        return repo.ok("import", repo.write(name, text))

    bring("First")
    repo.ok("edit", "edited", "--fix", "Mine")
    repo.ok("retire", "gone")
    again = bring("First")
    assert (again["imported"], again["unchanged"], again["kept"]) == (0, 1, ["edited", "gone"])
    assert "edited or retired here: edited, gone" in repo.run("import", name).out
    assert (repo.lesson("edited")["fix"], repo.lesson("gone")["active"]) == ("Mine", False)
    for fix in ("Second", "First"):
        assert bring(fix)["imported"] == 3
        assert repo.lesson("edited")["fix"] == fix


def test_an_old_export_undoes_no_edit(repo):
    repo.learn("mine", "make", "It broke", "--recommend", "First")
    repo.write("old.jsonl", repo.run("export").out)
    repo.ok("edit", "mine", "--fix", "Second")
    assert len(repo.ok("import", "old.jsonl")["kept"]) == 1
    assert repo.lesson("mine")["fix"] == "Second"
