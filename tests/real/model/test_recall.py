"""Search by meaning, with a downloaded model."""

import os
import subprocess
from importlib.util import find_spec

import pytest
from support.repo import AURORA, DB_LESSON
from support.session import sources


@pytest.mark.semantic
@pytest.mark.skipif(not find_spec("sentence_transformers"), reason="needs the [semantic] extra")
def test_the_semantic_extra_finds_a_lesson_by_its_meaning(repo, model_environment):
    login = {
        "id": "login",
        "trigger": "Authentication tokens expire hourly",
        "fix": "Refresh them.",
    }
    repo.teach(login, DB_LESSON)
    query = "login credentials stop being valid after sixty minutes"
    assert repo.ids("recall", query) == []

    def aurora(*arguments, **variables):
        environment = os.environ | model_environment | {"AURORA_SEMANTIC": "1"} | variables
        return subprocess.run(
            [*AURORA, *arguments], cwd=repo.root, env=environment, capture_output=True, text=True
        )

    assert sources(aurora("recall", query).stdout) == ["login"]
    assert sources(aurora("boot", "--task", query).stdout) == ["login"]
    offline = aurora("recall", "clone", HF_HOME=str(repo.root / "empty"), HF_HUB_OFFLINE="1")
    assert sources(offline.stdout) == ["migrate"]
    assert "words only" in offline.stderr
    repo.ok("forget", "login")
    assert not (repo.store / "embeddings.sqlite").exists()
