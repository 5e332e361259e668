id: l21fd7d1a73
name: typer-vendors-click
kind: worked
trigger: Raising or catching a usage error in the CLI
tried: Using Click's exceptions with Typer
result: Typer has its own private copy of Click, so a `click.ClickException` goes unhandled.
fix: >-
  Raise `UsageError` from util/errors.py in a verb, and catch `typer.TyperException` in
  the door.
paths:
  - core/akashic_aurora/doors/cli.py
tags:
  - libraries
author: a language model
source: learn
learned: '2026-12-25'
