"""The process keeper."""

import os
import signal
import subprocess
import sys

import pytest

from akashic_aurora.util.process.keeper import CANNOT_RUN, kept


@pytest.mark.parametrize(
    ("command", "status"),
    [
        (["sh", "-c", "read n; exit $n"], 3),
        (["sh", "-c", "kill -TERM $$"], -signal.SIGTERM),
        (["sh", "-c", "kill -KILL $$"], -signal.SIGKILL),
        (["no-such-program"], CANNOT_RUN),
    ],
)
def test_a_keeper_exits_as_its_command_did(command, status):
    with kept(command, "3\n") as keeper:
        assert keeper.wait() == status


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands orphans to the keeper")
def test_a_daemon_that_left_the_process_group_is_killed_too():
    command = ["sh", "-c", "(setsid sh -c 'echo $$; exec sleep 60' &); sleep 60"]
    with kept(command, stdout=subprocess.PIPE, env={"PATH": os.defpath}) as keeper, keeper.stdout:
        daemon = int(keeper.stdout.readline())
    with pytest.raises(ProcessLookupError):
        os.kill(daemon, 0)
