"""Steps that set a machine up, such as an install or a migration."""

from __future__ import annotations

from akashic_aurora.memory.analysis.words import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.shell.steps import Step

# Words of steps that prepare a machine, as opposed to changing or testing the code.
_PREPARES = terms(
    "activate auth bootstrap chmod codegen configure createdb deps download fetch format fmt gen"
    " generate gofmt goimports init install login migrate mkdir prepare prettier black pull restart"
    " restore seed setup start submodule sync tidy trust up ci export source"
) | {"up"}


def prepares(step: Step) -> bool:
    leading = [step.words[0], step.program, *(arg for arg in step.operands[:3] if " " not in arg)]
    return bool(terms(" ".join(word.rpartition("/")[2] for word in leading)) & _PREPARES)
