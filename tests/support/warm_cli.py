"""The CLI in the test's process, with its parsers built and its source compiled only once."""

import threading
from functools import cache

import typer

from akashic_aurora.doors import cli
from akashic_aurora.harnesses import launching

_build = cli.build
_get_command = cache(typer.main.get_command)
_precompile = cache(launching.precompile)
_parsers = {}


def reuse_startup(monkeypatch):
    monkeypatch.setattr(cli, "build", _parser)
    monkeypatch.setattr(typer.main, "get_command", _get_command)
    monkeypatch.setattr(launching, "precompile", _precompile)


def _parser(verbs, words):
    """A parser keeps the list of typed words, so each thread has its own, and refills that list."""
    verbs = [*verbs]
    key = threading.get_ident(), *(verb.name for verb in verbs)
    if key not in _parsers:
        kept = []
        _parsers[key] = _build(verbs, kept), kept
    app, kept = _parsers[key]
    kept[:] = words
    return app
