id: l249658d517
name: stale-reference
kind: worked
trigger: The test of the reference page fails after a verb or its help has changed
tried: Changing a verb's docstring or options
result: docs/reference.md is generated from the verb table, and a test compares the two.
fix: Run `aurora discover --markdown > docs/reference.md`.
paths:
  - core/akashic_aurora/verbs/base/table.py
  - docs/reference.md
tags:
  - docs
author: a language model
source: learn
learned: '2026-12-25'
