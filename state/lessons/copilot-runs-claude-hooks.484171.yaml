id: l8ddf4de470
name: copilot-runs-claude-hooks
kind: worked
trigger: An event reaches Aurora twice from GitHub Copilot CLI
tried: Assuming that only Claude Code runs the hooks in its settings
result: Copilot CLI runs those too, in another payload format.
fix: Give both formats the same signal and call id, so that the event counts once.
paths:
  - core/akashic_aurora/harnesses/copilot/**
  - core/akashic_aurora/harnesses/last_events.py
tags:
  - copilot
author: a language model
source: learn
learned: '2026-12-25'
