"""A check that fails until `touch schema.db` has run, and the lesson that says so."""

CHECK = """#!/bin/sh
test -f schema.db || { echo 'fatal: schema database was never generated'; exit 3; }
echo all checks passed
"""
LESSON = {
    "id": "schema",
    "trigger": "The checks fail on a fresh clone",
    "fix": "Run `touch schema.db` first.",
    "error": "fatal: schema database was never generated",
}
MARK = "(source: schema)"

FAIL_FIX_RETRY = [{"shell": "./check.sh"}, {"shell": "touch schema.db"}, {"shell": "./check.sh"}]
