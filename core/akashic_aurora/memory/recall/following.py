"""Whether an agent followed a lesson: whether what it did is what the fix says."""

from __future__ import annotations

from akashic_aurora.memory.lessons.cues import commands_in
from akashic_aurora.shell import steps
from akashic_aurora.store.actions import SHELL
from akashic_aurora.util import globs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.memory.episodes.state import Call


def follows(step: Call, fix: str, failed_command: str) -> bool:
    """Whether a step does what a fix says. Merely repeating the failed command never does."""
    if step.tool != SHELL:
        quoted = step.detail and any(line[2:] in fix for line in step.detail.split("\n"))
        return bool(quoted) or any(globs.matches(path, step.path) for path in globs.mentioned(fix))
    typed, failed = steps.typed(step.command), steps.typed(failed_command)
    if typed == failed:
        return False
    for advised in map(steps.typed, commands_in(fix)):
        # The files in a fix were those of the day, so any others will do.
        general = {word for word in advised if word in typed or not _is_file(word)}
        if general - failed and general <= typed and len(general) * 2 >= len(advised):
            return True
    added = typed - failed  # prose such as "pass --force" names only what to add
    return bool(added) and added <= {word.strip("`\"'.,;:()") for word in fix.split()}


def _is_file(word: str) -> bool:
    return steps.is_placeholder(word) and "=" not in word and not word.startswith("./")
