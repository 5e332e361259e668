"""Stopping a write that an orient file's rules forbid, or that is the owner's to decide."""

from __future__ import annotations

from akashic_aurora.coordination import identity
from akashic_aurora.loop import denials
from akashic_aurora.loop.render import quote
from akashic_aurora.loop.signals import Reply
from akashic_aurora.store.masking import mask
from akashic_aurora.util.errors import AuroraError
from akashic_aurora.workspace import rules
from akashic_aurora.workspace.file_tree import FileTree
from akashic_aurora.workspace.planned_writes import writes_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.loop.signals import Signal
    from akashic_aurora.store import payloads
    from akashic_aurora.store.store import Store


def denial(store: Store, signal: Signal) -> Reply | None:
    """The rules are in the files, so they hold even when the index cannot be reached."""
    tree = FileTree(store.project.root)
    objection = next(rules.objections(tree, writes_of(tree, signal.actions, signal.cwd)), None)
    if not objection:
        return None
    name, sequel, notice = objection.name, "", ""
    if objection.proposed is not None:
        sequel, notice = _propose(store, signal, tree, name, objection.proposed)
    said = (f"Aurora stopped this write to {name}: {objection.reason}.", sequel, objection.advice)
    text = quote(mask(" ".join(filter(None, said)))) + _record(store, signal, objection)
    return Reply(text, denies=True, notice=notice)


def _record(store: Store, signal: Signal, objection: rules.Objection) -> str:
    action = signal.actions[0]
    denial: payloads.Denial = {
        "session": signal.session,
        "subagent": signal.subagent,
        "call": action.call,
        "command": action.command,
        "act": "write",
        "path": objection.name,
        "stopped": True,
        "reason": objection.reason,
    }
    return denials.log(store, denial)


def _propose(store: Store, signal: Signal, tree: FileTree, name: str, text: str) -> tuple[str, str]:
    """What to tell the agent, and what to tell the person."""
    from akashic_aurora.workspace import proposals

    try:
        store.index.catch_up()
        who = signal.session, signal.subagent, signal.agent, signal.family
        made = proposals.propose(
            store, tree, name, text, identity.of_session(store.index, *who).agent
        )
    except (AuroraError, OSError) as error:
        return f"It could not be kept as a proposal ({error}), so tell the owner.", ""
    confirm = f"`aurora workspace confirm {made}`"
    return (
        f"Your change waits as a proposal. Tell the owner, who can run {confirm}.",
        f"Aurora: a change to {quote(name)} waits for you. `aurora workspace status` shows it.",
    )
