id: l340e5bb8c9
name: hook-imports
kind: constraint
trigger: Adding an import to a module that hooks load
tried: Importing typing, dataclasses, pathlib or hashlib on the hook path
result: >-
  Each costs more than the hook's own work, and a third-party import fails, because the
  launcher runs as `python -I -S`.
fix: >-
  On the hook path, import only a little of the standard library. Use plain classes and
  `TYPE_CHECKING = False`, and import rarely needed code where it is used.
paths:
  - core/akashic_aurora/doors/hook.py
  - core/akashic_aurora/store/**
  - core/akashic_aurora/shell/**
  - core/akashic_aurora/util/**
  - core/akashic_aurora/loop/**
tags:
  - hooks
author: a language model
source: learn
learned: '2026-12-25'
