id: lb82b6fef32
name: credit-waits-for-the-batch
kind: worked
trigger: Deciding whether a lesson earns credit for a successful retry
tried: Judging a retry as soon as it succeeds
result: >-
  A call in the same model reply was composed before the lesson could be read. Only the batch
  event says which calls those were.
fix: >-
  Settle verdicts between model replies, and credit only a lesson that preceded the successful
  call.
paths:
  - core/akashic_aurora/memory/learning/credit.py
  - core/akashic_aurora/memory/episodes/state.py
tags:
  - credit
author: a language model
source: learn
learned: '2026-12-25'
