"""The git helper."""

import pytest

from akashic_aurora.util.errors import AuroraError
from akashic_aurora.util.git import run_git


def test_a_git_that_hangs_is_not_taken_for_one_that_said_no(tmp_path):
    assert run_git(str(tmp_path), "no-such-verb") is None
    with pytest.raises(AuroraError, match="git did not answer"):
        run_git(str(tmp_path), "-c", "alias.hang=!/bin/sleep 2", "hang", seconds=0.1)
