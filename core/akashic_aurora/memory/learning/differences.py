"""A retry that differs a little is its own explanation: the difference, stated in general.

This looks at the line as a whole, and at how its program is launched. See `arguments` for the rest.
"""

from __future__ import annotations

import re

from akashic_aurora.memory.episodes.corrections import names
from akashic_aurora.memory.learning import arguments
from akashic_aurora.memory.learning.arguments import swap
from akashic_aurora.memory.learning.attempts import Remedy, head, is_quotable
from akashic_aurora.memory.lessons import fixes
from akashic_aurora.shell.launchers import is_assignment
from akashic_aurora.shell.rewriting import GLOB_MARKS
from akashic_aurora.shell.steps import bare, essential, parse, spelt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.memory.analysis.symptoms import Symptom
    from akashic_aurora.memory.episodes.state import Call
    from akashic_aurora.memory.learning.attempts import Attempt
    from akashic_aurora.shell.steps import Step


def difference(attempt: Attempt, symptom: Symptom) -> Remedy | None:
    """How the call itself was put right, if it was."""
    failure, retry, failed, again = attempt.failure, attempt.retry, attempt.failed, attempt.again
    if not retry:
        return None
    if not failed:
        return _of_parameters(failure, retry)
    if (
        remedy := _of_operator(attempt, retry)
        or _of_variable(failure, retry, symptom)
        or _of_folder(attempt, failed, retry)
    ):
        return remedy
    if not again:
        is_dropped = symptom.subject == f"program:{failed.program}" and failed.inspects
        return Remedy(fixes.drop(failed.program, ""), linked=True) if is_dropped else None
    return (
        _of_quoting(failed, again, symptom)
        or _of_input(attempt, failed, again, retry)
        or _of_launch(attempt, failed, again, symptom)
        or _of_splitting(attempt, retry, symptom)
        or arguments.difference(attempt, failed, again, symptom)
    )


def _of_parameters(failure: Call, retry: Call) -> Remedy | None:
    """For a tool that is no shell, only the names of its parameters are known."""
    old, new = failure.parameters.split(), retry.parameters.split()
    changed = [name for name in (*old, *new) if (name in old) != (name in new)]
    named = [name for name in changed if names(failure.detail, name)]
    dropped = ", ".join(name for name in named or changed if name in old)
    added = ", ".join(name for name in changed if name in new and (dropped or name in named))
    parts = [f"with `{added}`" if added else "", f"without `{dropped}`" if dropped else ""]
    text = f"Call `{failure.tool}` {' and '.join(filter(None, parts))}."
    return Remedy(text, linked=bool(named)) if any(parts) else None


def _of_operator(attempt: Attempt, retry: Call) -> Remedy | None:
    """A shell that does not know `&&` says so."""
    pairs = zip(parse(attempt.failure.command), parse(retry.command), strict=False)
    for old, new in pairs:
        if old.joint and new.joint not in ("", old.joint) and f"'{old.joint}'" in attempt.error:
            return Remedy(fixes.swap(old.joint, new.joint), linked=True)
    return None


def _of_variable(failure: Call, retry: Call, symptom: Symptom) -> Remedy | None:
    """The shell keeps some names for itself, as zsh does `status`."""
    old, new = (re.findall(r"(?<![\w-])([a-z_]+=)", call.command) for call in (failure, retry))
    gone = [name for name in old if name not in new and symptom.line.endswith(f": {name[:-1]}")]
    added = [name for name in new if name not in old]
    if not (gone and added):
        return None
    advice = f"Give the variable another name, as in `{added[0]}`."
    return Remedy(f"The shell keeps `{gone[0][:-1]}` for itself. {advice}", linked=True, key="name")


def _of_folder(attempt: Attempt, failed: Step, retry: Call) -> Remedy | None:
    """The same work from another folder, or with its paths put right for this one."""
    here, again = attempt.failure.folder, attempt.again
    if failed.program == "cd":
        is_relative = not "".join(failed.args).startswith(("/", "~", "$"))
        is_same_place = here.rpartition("/")[2] == retry.folder.rpartition("/")[2]
        return Remedy(fixes.DRIFTED, linked=True) if is_relative and is_same_place else None
    if not again or again.program != failed.program:
        return None
    chose_folder = any(step.program == "cd" for step in parse(attempt.failure.command))
    top = here.partition("/")[0]
    from_root = [path for path in failed.operands if path.removeprefix("./").startswith(f"{top}/")]
    if top and any(path.strip("./") in attempt.error for path in from_root):
        return Remedy(fixes.DRIFTED, linked=not chose_folder)
    paths = [[word for word in step.operands if " " not in word] for step in (failed, again)]
    if here == retry.folder or paths[0] != paths[1]:
        return None
    is_linked = not (attempt.is_about_code or attempt.is_edited or chose_folder)
    if not retry.folder or here.startswith(f"{retry.folder}/"):
        return Remedy(fixes.DRIFTED, linked=is_linked)
    if failed.inspects or retry.folder.startswith("."):
        return None
    return Remedy(fixes.move(retry.folder), linked=is_linked)


def _of_quoting(failed: Step, again: Step, symptom: Symptom) -> Remedy | None:
    """A word that the error shows, and that the retry only spells differently."""
    spellings = {bare(word): word for word in spelt(again)}
    for word in spelt(failed):
        # A pattern may lose its folder as it is handed to the program, as in `--glob '*.go'`.
        pattern = bare(word).rpartition("/")[2] if "*" in word else ""
        respelt = spellings.get(bare(word)) or (pattern and spellings.get(pattern)) or word
        is_shown = bare(word).removeprefix("=") in bare(symptom.line)  # zsh eats the `=` of `=name`
        if respelt in (word, pattern) or not (is_shown and is_quotable(respelt)):
            continue
        if GLOB_MARKS.intersection(word):
            example = f" For example: `{respelt}`." if word.startswith("-") else ""
            return Remedy(fixes.QUOTE + example, linked=True, key=fixes.QUOTE)
        return Remedy(f"Put `{bare(word)}` in quotes.", linked=True, key="quotes")
    return None


def _of_input(attempt: Attempt, failed: Step, again: Step, retry: Call) -> Remedy | None:
    """The program wanted its input from a pipe."""
    old, new = parse(attempt.failure.command), parse(retry.command)
    was_fed, is_fed = _feed(old, failed), _feed(new, again)
    if is_fed and not was_fed and "stdin" in attempt.error.lower():
        command = " ".join([*head(again), *again.flags[:1]])
        return Remedy(
            f"Pipe its input to it: `{is_fed.program} {fixes.TEXT} | {command}`.", linked=True
        )
    return None


def _feed(steps: list[Step], step: Step) -> Step | None:
    before = steps[: [each.text for each in steps].index(step.text)]
    return before[-1] if before and before[-1].joint == "|" else None


def _of_splitting(attempt: Attempt, retry: Call, symptom: Symptom) -> Remedy | None:
    """The shell itself failed on a long line, whose steps then worked as they were."""
    old, new = ({s.text for s in parse(call.command)} for call in (attempt.failure, retry))
    is_the_shells = symptom.line.startswith(("(eval):", "zsh:", "bash: -c", "bash: eval"))
    if is_the_shells and new < old and not symptom.subject and not attempt.is_edited:
        return Remedy(fixes.SPLIT, linked=True)
    return None


def _of_launch(attempt: Attempt, failed: Step, again: Step, symptom: Symptom) -> Remedy | None:
    """A wrapper, a variable or another program, ahead of the same arguments."""
    old, new = spelt(failed), spelt(again)
    old_end, new_end = _launch_ends(failed, again)
    before, after = old[:old_end], new[:new_end]
    if symptom.subject.startswith("program:") and symptom.name in " ".join(before).lower():
        if before[-1:] == after[-1:] and symptom.name != failed.program.lower():
            return _of_wrapper(before, after, attempt.prelude())
        if failed.program != again.program and old[old_end:] != new[new_end:]:
            is_a_filter = failed not in essential(attempt.failure.command)
            before, after = (old, new) if is_a_filter else (head(failed), head(again))
        return swap(before, after, linked=True, key=" ".join(after[:3]))
    before, after = _without_habits(before, after), _without_habits(after, before)
    if before == after:
        return None
    gone = [word for word in before if word not in after]
    if all(map(is_assignment, gone)) and {*after} < {*before}:
        name, _, value = gone[0].partition("=")
        is_named = names(attempt.error, name) or (len(value) > 4 and value in attempt.error)
        return Remedy(
            fixes.drop(" ".join(gone), ""), linked=is_named and not attempt.is_about_code, key=name
        )
    # A variable or an environment is for the program, unless it was only the tests that needed it.
    is_general = symptom.subject.startswith("module:") or (
        again.variables and not attempt.is_about_code
    )
    if failed.subcommands == again.subcommands and not is_general:
        before, after = ([*words, *head(failed)[len(failed.launch) :]] for words in (before, after))
    is_same_work = old[old_end:] == new[new_end:]
    if not is_same_work and (
        attempt.is_loose or (gone and not symptom.subject.startswith("module:"))
    ):
        return None
    added = [word.partition("=")[0] for word in after if word not in before]
    is_added = added and not (attempt.is_edited or attempt.is_busy)
    is_named = any(names(symptom.line, word.partition("=")[0]) for word in {*before} ^ {*after})
    is_linked = symptom.is_setup or is_named or bool(is_same_work and is_added)
    return swap(before, after, linked=is_linked, key=" ".join(added))


def _without_habits(launch: list[str], other: list[str]) -> list[str]:
    """Variables that both have, a limit on time and git's `-C` are how agents run things."""
    words = [word for word in launch if not (is_assignment(word) and word in other)]
    for habit in ("timeout", "gtimeout", "-C"):
        if habit in words[:-1]:
            del words[words.index(habit) : words.index(habit) + 2]
    return [word for word in words if word not in ("env", "--no-pager")]


def _of_wrapper(before: list[str], after: list[str], prelude: list[Step]) -> Remedy | None:
    """A wrapper or a variable was taken for a program, and not found."""
    gone = [word for word in before if word not in after]
    added = [word for word in after if word not in before]
    # PowerShell sets a variable in a statement of its own.
    added += [
        f"{step.text};" for step in prelude if gone and gone[0].partition("=")[0] in step.text
    ]
    if gone and not added:
        return Remedy(fixes.drop(" ".join(gone), ""), linked=True, key=gone[0])
    return swap(gone, added, linked=True)


def _launch_ends(failed: Step, again: Step) -> tuple[int, int]:
    """How many words of each stand before the arguments that they share."""
    old, new = spelt(failed), spelt(again)
    old_end, new_end = len(old) - len(failed.args), len(new) - len(again.args)
    if failed.program == again.program:
        unspelt = 1 - min(old_end, 1)  # `docker-compose` is read as two words
        return old_end + unspelt, new_end + unspelt
    old_names, new_names = ([word.rpartition("/")[2] for word in each] for each in (old, new))
    if failed.program in new_names[new_end:]:
        return old_end, new_names.index(failed.program, new_end) + 1
    if again.program in old_names[old_end:]:
        return old_names.index(again.program, old_end) + 1, new_end
    return old_end + failed.args[:1].count("run"), new_end + again.args[:1].count("run")
