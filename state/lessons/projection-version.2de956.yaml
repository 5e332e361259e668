id: l62bd7d3c72
name: projection-version
kind: worked
trigger: Changing the tables or the fold of a projection
tried: Changing a projection and leaving its version
result: An existing index keeps its old tables and rows, since it is rebuilt only for a new version.
fix: Raise the projection's `version` in the same commit.
paths:
  - core/akashic_aurora/memory/lessons/catalog.py
  - core/akashic_aurora/memory/lessons/counters.py
  - core/akashic_aurora/memory/effect/trials.py
  - core/akashic_aurora/coordination/tables.py
tags:
  - storage
author: a language model
source: learn
learned: '2026-12-25'
