id: l3e833f30fc
name: ruamel-fold-marks
kind: worked
trigger: Reading YAML nodes with ruamel.yaml
tried: Composing nodes with the round-trip reader
result: It leaves a BEL character at each fold of a `>` text, which only its constructor removes.
fix: Compose with `YAML(typ="safe", pure=True)`, and keep the round-trip reader for edits.
paths:
  - core/akashic_aurora/memory/importing/records.py
  - core/akashic_aurora/sharing/documents.py
tags:
  - libraries
author: a language model
source: learn
learned: '2026-12-25'
