"""Secrets are masked on the way in, and `forget` erases what masking missed."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.repo import DB_LESSON

from akashic_aurora.store.actions import admit
from akashic_aurora.store.masking import mask

# Assembled here, so that no scanner takes this file for a leak.
BODY = "q7Zr" * 9
LEAKS = [
    *(prefix + BODY for prefix in ("ghp_", "github_pat_", "glpat-", "sk-ant-api03-", "sk_live_")),
    *(prefix + BODY for prefix in ("xoxb-", "npm_", "hf_", "AIza")),
    f"eyJ{BODY}.eyJ{BODY}.{BODY}",
    f"-----BEGIN RSA PRIVATE KEY-----\n{BODY}\n-----END RSA PRIVATE KEY-----",
    f"{BODY}\n-----END OPENSSH PRIVATE KEY-----",
    "psql postgres://admin:q7Zr@db.internal/app",
    "redis://:q7Zr@cache:6379",
    "https://me:p@q7Zr@host/x",
    "https://me:a/q7Zr@host",
    f"git clone https://{BODY}@example.org/a.git",
    "curl 'https://x.test/a?access_token=q7Zr&b=1'",
    f"curl https://x.test/a?key={BODY}",
    f"https://hooks.slack.com/services/T0/B0/{BODY}",
    "curl -H 'Authorization: Bearer q7Zrq7Zr'",
    'curl -H "Authorization: Basic q7Zrq7Zr=="',
    "curl -H 'X-Api-Key: q7Zrq7Zr'",
    "curl -H 'Cookie: session=q7Zr; other=q7Zr'",
    "curl -u me:q7Zr https://x.test",
    "PGPASSWORD=q7Zr psql",
    "export AWS_SECRET_ACCESS_KEY='a q7Zr'",
    "STRIPE_KEY=q7Zr",
    "DB_PASS=q7Zr",
    "login --password q7Zr",
    "login --api-token=q7Zr",
    '{"password": "q7Zr", "user": "me"}',
    '{\\"client_secret\\":\\"q7Zr\\"}',
    "password: q7Zr",
    "token: q7Zrq7Zr",
    "the password is q7Zrq7Zr",
    "mysql -u root -pq7Zr app",
    "sshpass -p q7Zr ssh host",
    "docker login -u me -p q7Zr",
    "redis-cli -h cache -a q7Zr",
    "echo q7Zr | docker login --password-stdin",
    "aws configure set aws_secret_access_key q7Zrq7Zr",
    "ALTER USER me WITH PASSWORD 'q7Zr'",
    *(prefix + BODY for prefix in ("dckr_pat_", "rubygems_", "-Dsonar.login=sqp_", "hvs.")),
    "keytool -list -storepass q7Zr -keypass q7Zr",
    "<password>q7Zr</password>",
    "cargo login cioq7Zr",
    "bundle config gems.example.org me:q7Zr",
    "openssl rsa -passin pass:q7Zr",
    "sqlcmd -S db -U sa -P q7Zr",
    "sqlplus scott/q7Zr@db",
    'curl -H "X-Api-Key:q7Zr"',
]
HARMLESS = [
    "git checkout 4f2c9d1e8a7b6c5d4e3f2a1b0c9d8e7f6a5b4c3d",
    "SyntaxError: Unexpected token: }",
    "FATAL: password authentication failed for user",
    "curl -H 'Authorization: Bearer $TOKEN' https://example.org:8080/a@b",
    "export GITHUB_TOKEN=$(gh auth token)",
    "run --max_tokens=100 --sort-key name",
    "mkdir -p build && ssh -p 22 git@example.org",
    "pip install scikit-learn task-runner-for-everything",
    "def login(password: str, token=None):",
    "KeyError: 'name'",
    "--- PASS: TestToken (0.01s)",
]


@pytest.mark.parametrize("leak", LEAKS, ids=range(len(LEAKS)))
def test_a_secret_is_masked(leak):
    masked = mask(leak)
    assert "q7Zr" not in masked
    assert mask(masked) == masked


@pytest.mark.parametrize("text", HARMLESS)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text


@given(st.sampled_from(LEAKS[:12]), st.integers(0, 300), st.integers(0, 300))
def test_clipping_never_leaves_part_of_a_secret(leak, before, after):
    assert "q7Zr" not in admit(f"{'x' * before} {leak} {'y' * after}", 300)


def test_no_secret_reaches_a_file_or_an_export(wired, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", "q7Zr-of-no-known-shape")
    token, url = LEAKS[0], "postgres://admin:q7Zr@db/app"
    agent = wired.session()
    agent.fail(f"deploy {token} q7Zr-of-no-known-shape", f"error: cannot reach {url}")
    agent.fire("UserPromptSubmit", prompt=f"use {token}")
    wired.learn(
        f"name {token}", f"psql {url}", f"Refused {token}", "--tag", token, "--agent", token
    )
    wired.ok("note", f"The key is {token}")
    wired.teach(DB_LESSON | {"fix": f"Use {url}", "paths": [token]})
    wired.ok("retire", "migrate", "--reason", token)
    assert b"q7zr" not in wired.stored_bytes().lower()
    assert "q7Zr" not in wired.run("export").out + wired.run("recall", "--full", token).err
    assert "postgres://admin:[masked]@db/app" in wired.run("export").out


def test_forget_erases_every_version_and_every_trace_and_says_that_it_did(wired):
    leaky = DB_LESSON | {"id": "leaky", "fix": "Unlock it with zebra4711horse"}
    wired.teach(leaky, DB_LESSON)
    wired.teach(leaky | {"trigger": "A second version"})
    agent = wired.session()
    agent.fail("make test", DB_LESSON["error"])
    agent.succeed("unlock zebra4711horse && make migrate && make test")

    assert "transcripts" in wired.run("forget", "leaky").out
    assert b"zebra" not in wired.stored_bytes()
    assert wired.run("recall", "--full", "leaky").status == 1
    assert [event["data"]["id"] for event in wired.events("forget")] == ["leaky"]
    kept = wired.lesson("migrate")
    assert (kept["error"], kept["helped"]) == (DB_LESSON["error"], 1)
    assert wired.ok("verify")["ok"]
    assert wired.teach(leaky)["forgotten"] == ["leaky"]
    assert wired.ok("forget", "leaky")["records"] == 0


def test_forget_names_other_lessons_with_the_text_and_can_erase_it_there_too(repo):
    for name in ("one", "two"):
        repo.learn(name, "unlock zebra4711horse", f"It opened door {name}")
    assert repo.ok("forget", "one")["similar"] == [repo.lesson("two")["id"]]
    repo.ok("forget", "--text", "zebra4711horse")
    assert b"zebra" not in repo.stored_bytes()
    assert repo.lesson("two")["tried"] == "unlock [forgotten]"


def test_a_forgotten_name_can_be_learnt_again(repo):
    lesson = repo.learn("door", "unlock zebra4711horse", "It opened")["id"]
    repo.ok("forget", lesson)
    repo.learn("door", "unlock $CODE", "It opened")
    assert repo.ids("recall", "unlock") == [lesson]


def test_forget_takes_an_event_and_sweeps_up_torn_and_leftover_copies(wired):
    wired.session().succeed("unlock plainword")
    (wired.store / "ledger" / "batch.1234.tmp").write_text("plainword")
    with (wired.store / "ledger" / "000001.0.jsonl").open("a") as segment:
        segment.write('{"v":1,"data":"plainword')
    wired.ok("forget", wired.events("outcome")[0]["id"])
    assert b"plainword" not in wired.stored_bytes()


def test_forgetting_what_is_not_there_changes_nothing(repo):
    repo.teach(DB_LESSON)
    assert (repo.run("forget", "nope").status, repo.run("forget", "--text", "a").status) == (1, 2)
    assert len(repo.events()) == 1
