"""How a call really went, where its exit status misleads, and what is kept of it."""

from __future__ import annotations

import re

from akashic_aurora.shell.steps import essential, hides_status, parse
from akashic_aurora.store.actions import FAILED, OK, UNKNOWN, Outcome
from akashic_aurora.util.text import clean

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store import payloads

_SILENT = ("", "Exit code 1", "Error")
# Both match lower-cased output. They hold the forms in which tools give their verdict, and not
# words such as "error" alone, which also turn up in the names of passing tests.
_FAILURE = (
    r"(?m)^(?:\[[^]\n]*\] *)?(?:fail(?:ed|ure)?\b|--- fail|fatal[: ]|panic:|error[ :\[]|npm err"
    r"|traceback \(|[\w.]*(?:error|exception): |make.*\*\*\*|exit status [1-9]|build fail"
    r"|\S+[:(]\d+[:,]\d+\)?: (?!warning|note))"
    r"|\b[1-9]\d* (?:failed|failing|failures?|errors?|issues?:)|exit\w*(?: code)?[=:] ?[1-9]"
    r"|command not found|: not found$|no module named|: no such file or dir|: permission denied"
)
_SUCCESS = (
    r"(?m)^(?:\[[^]\n]*\] *)?(?:ok\b|pass(?:ed)?\b|done\b|finished|success)"
    r"|\b[1-9]\d* pass(?:ed|ing)"
    r"|\b0 (?:issues|errors|failures|problems)|checks passed|successful|succeeded|result: ok"
    r"|exit\w*(?: code)?[=:] ?0|built in |^#\d+ done"
)


def judged(outcome: Outcome) -> Outcome:
    """The outcome, put right where a filter hid a failure or a search merely found nothing."""
    command = outcome.action.command
    if outcome.status == OK and command and hides_status(command):
        status = _status(command, clean(outcome.output).strip().lower())
        return Outcome(outcome.action, status, outcome.output if status == FAILED else "")
    if outcome.status == FAILED and outcome.output in _SILENT and _answers_no(command):
        return Outcome(outcome.action, UNKNOWN)
    return outcome


def outcome_data(outcome: Outcome, suspects: str) -> payloads.Result:
    """What the ledger keeps of an outcome.

    The output of a success is never kept, nor the text of an edit unless `suspects`, the errors
    that the actor is working on, name its file.
    """
    action = outcome.action
    data: payloads.Result = {
        "call": action.call,
        "tool": action.tool,
        "command": action.command,
        "path": action.path,
        "folder": action.folder,
        "parameters": action.parameters,
        "status": outcome.status,
        "change": action.change if action.path.rpartition("/")[2] in suspects else "",
        "pending": outcome.pending,
    }
    if outcome.status == FAILED:
        from akashic_aurora.memory.analysis.symptoms import excerpt

        data["error"] = excerpt(outcome.output)
    return {name: value for name, value in data.items() if value}  # type: ignore[return-value]


def _answers_no(command: str) -> bool:
    """Whether a silent exit 1 is this command's way of answering no."""
    return any(step.inspects or step.program == "cmp" for step in parse(command)[-1:])


def _status(command: str, output: str) -> str:
    work = essential(command)
    if all(step.inspects for step in work):
        # Their output is some file's text, so only a complaint in their own name counts.
        own = ("fatal: ", "(eval):", "zsh:", *(f"{step.program}: " for step in work))
        return FAILED if output.startswith(own) else OK if output else UNKNOWN
    if not output:
        return UNKNOWN
    if re.search(_FAILURE, output):
        return FAILED
    return OK if re.search(_SUCCESS, output) else UNKNOWN
