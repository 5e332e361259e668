id: l56456d2141
name: no-wal
kind: anti-pattern
trigger: Changing the journal mode of the SQLite index
tried: WAL mode for the index
result: >-
  In the SQLite versions that most Pythons ship, WAL can lose commits, and cannot be read from
  a full or read-only disk.
fix: >-
  Keep the rollback journal. To discard the index, truncate the file: an unlinked file and its
  successor would share one journal.
paths:
  - core/akashic_aurora/store/index.py
tags:
  - storage
author: a language model
source: learn
learned: '2026-12-25'
