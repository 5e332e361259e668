"""A script that runs a verb, and gets SIGKILL before or after it calls a given function."""

# The command line, which kills itself on entering or leaving one function.
DYING = """
import os, pkgutil, signal, sys
from akashic_aurora.doors import cli
owner, name, when = sys.argv[1:4]
owner = pkgutil.resolve_name(owner)
real = getattr(owner, name)
def dying(*arguments, **options):
    if when == "after":
        real(*arguments, **options)
    os.kill(os.getpid(), signal.SIGKILL)
setattr(owner, name, dying)
cli.run(sys.argv[4:])
"""
