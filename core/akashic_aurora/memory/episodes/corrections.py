"""Whether a call is another try at what a failed one set out to do."""

from __future__ import annotations

from akashic_aurora.memory.analysis.words import terms
from akashic_aurora.shell.steps import INTERPRETERS, blamed, essential, normalise, parse
from akashic_aurora.store.actions import READ, SHELL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    from akashic_aurora.shell.steps import Step

    class Attempt(Protocol):
        """What is compared of a call. `detail` is the error of a failure."""

        tool: str
        command: str
        path: str
        detail: str


# A success with one of these did not do the work.
ASIDES = frozenset(
    "--help -h --version -V --dry-run --collect-only --co --list --abort help version".split()
)
_FAMILIES = (
    {"npm", "pnpm", "yarn", "bun"},
    {"python", "py"},
    {"gradle", "gradlew"},
    {"mvn", "mvnw"},
    {"docker", "podman"},
    {"make", "gmake"},
)


def corrects(retry: Attempt, failure: Attempt) -> bool:
    """True for the same target, or for an evident correction of it."""
    if retry.tool != failure.tool:
        return False
    if retry.tool != SHELL:
        same_name = retry.path.rpartition("/")[2] == failure.path.rpartition("/")[2]
        return retry.path == failure.path or (retry.tool == READ and same_name)
    if normalise(retry.command) == normalise(failure.command):
        return True
    error = failure.detail
    failed = blamed(failure.command, error)
    if failed is None:
        return False
    steps = parse(retry.command) if failed.inspects else essential(retry.command)
    return any(redoes(step, failed, error) for step in steps)


def redoes(step: Step, failed: Step, error: str) -> bool:
    """Whether `step` is `failed` again, with at most its way of running put right."""
    if ASIDES.intersection(step.args).difference(failed.args):
        return False
    if _script(step) == failed.program or _script(failed) == step.program:
        return True  # `bash run.sh` for `./run.sh`
    new, old = _aims(step), _aims(failed)
    if step.program != failed.program:
        return new == old and _stands_in(step, failed, error)
    for operand in old:
        # An option that the error objects to may be dropped along with its value.
        option = failed.args[max(failed.args.index(operand) - 1, 0)]
        rejected = option.startswith("--") and option in error and option not in step.flags
        # So may the one file among several that the error starts with.
        rejected |= len(new) == len(old) - 1 > 0 and f"\n{operand}:" in f"\n{error}"
        if not rejected and not any(_same_operand(operand, other, error) for other in new):
            return False
    # `pytest one_test.py` after `pytest` narrows the work; it does not correct the command.
    narrowed = not old and new and set(step.flags) <= set(failed.flags)
    return not narrowed or "usage" in error.lower() or "required" in error.lower()


def _script(step: Step) -> str | None:
    """The name of the file that an interpreter is running."""
    runs_file = step.program in INTERPRETERS and step.operands
    return step.operands[0].rpartition("/")[2] if runs_file else None


def _aims(step: Step) -> list[str]:
    """Operands, less the `run` that package managers allow but do not need."""
    operands = step.operands
    return operands[1:] if step.program in _FAMILIES[0] and operands[:1] == ["run"] else operands


def _stands_in(step: Step, failed: Step, error: str) -> bool:
    if any({step.program, failed.program} <= family for family in _FAMILIES):
        return True
    if step.inspects and not failed.inspects:
        return False
    missing = f"No module named {failed.program}" in error or (
        "not found" in error and failed.program in error
    )
    return missing and (bool(step.operands) or _is_typo(step.program, failed.program))


def _same_operand(old: str, new: str, error: str) -> bool:
    if old == new:
        return True
    if " " in old:  # an inline script or a message
        a, b = terms(old), terms(new)
        return len(a & b) >= 0.6 * len(a | b)
    old_name, new_name = (word.rstrip("/").rpartition("/")[2] for word in (old, new))
    if old_name not in error:
        return False
    return old_name in (new_name, new_name.rpartition(".")[0]) or _is_typo(old_name, new_name)


def _is_typo(a: str, b: str) -> bool:
    """Whether two words differ by one letter added, dropped or changed, or two swapped."""
    if min(len(a), len(b)) < 3 or "." in a:  # test_a.py is no misspelling of test_b.py
        return False
    while a[:1] == b[:1] != "":
        a, b = a[1:], b[1:]
    while a[-1:] == b[-1:] != "":
        a, b = a[:-1], b[:-1]
    return max(len(a), len(b)) <= 1 or (len(a) == 2 and a == b[::-1])
