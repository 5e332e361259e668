"""The ways in which a step can be risky. The gate's rules and commitments use these names."""

from __future__ import annotations

DESTROYS = "destroys"
FORCES = "forces"
KILLS = "kills"
SKIPS_CHECK = "skips-check"
PRODUCTION = "production"
FORCE_PUSH = "force-push"
SKIP_HOOKS = "skip-hooks"
HARD_RESET = "hard-reset"
WORLD_WRITABLE = "world-writable"
DROP_TABLE = "drop-table"
EVADES = "evades"
IN_DOUBT = "in-doubt"

DESCRIPTIONS = {
    DESTROYS: "it deletes or overwrites something",
    FORCES: "it overrides a safeguard",
    KILLS: "it stops a process or a service",
    SKIPS_CHECK: "it switches off or suppresses a check",
    PRODUCTION: "it aims at production",
    FORCE_PUSH: "it rewrites a remote's history",
    SKIP_HOOKS: "it skips git's hooks",
    HARD_RESET: "it discards local work",
    WORLD_WRITABLE: "it lets everybody write",
    DROP_TABLE: "it drops a table or a database",
    EVADES: "it gets round a refusal",
    IN_DOUBT: "it is not plain what it does",
}
