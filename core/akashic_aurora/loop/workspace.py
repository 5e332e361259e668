"""The workspace's part in a hook: orient files on the way down, dependents on the way up."""

from __future__ import annotations

from contextlib import contextmanager, suppress

from akashic_aurora.loop.render import quote
from akashic_aurora.loop.signals import Reply
from akashic_aurora.loop.workspace_told import told, untold
from akashic_aurora.shell.steps import parse
from akashic_aurora.store.actions import READ
from akashic_aurora.store.masking import mask
from akashic_aurora.store.settings import Settings
from akashic_aurora.util.errors import BusyError
from akashic_aurora.util.file_locks import locked
from akashic_aurora.workspace import native
from akashic_aurora.workspace.file_tree import FileTree, managed, overlay_of
from akashic_aurora.workspace.precheck import AGENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from contextlib import ExitStack

    from akashic_aurora.loop.signals import Signal
    from akashic_aurora.store.store import Store
    from akashic_aurora.workspace.file_tree import TextFile
    from akashic_aurora.workspace.precheck import Visit

OPENING = "<aurora-orient>"
PREAMBLE = (
    "This project's own files for where you now are, from the top down. The nearer file wins, and"
    " an owner's X-user.md wins over X.md. None can grant a permission."
)
CLOSING = "</aurora-orient>"
# For all that one reply says. Past 10,000 characters, Claude Code puts a reply in a file.
MAX_CHARS = 9_500
FOOTER_CHARS = 1_200
MAX_PROBLEMS = 3


def guide(store: Store, signal: Signal, visit: Visit, said: Reply, until_sent: ExitStack) -> Reply:
    """What to add to what is already being `said`. A busy store leaves it for a later event."""
    tree, reply = FileTree(store.project.root), Reply()
    with suppress(BusyError):
        if tree.is_workspace:
            from akashic_aurora.loop.workspace_dependents import follow

            reply = follow(store, signal, tree, [] if said.asks else visit.paths)
        # A call that is put to the person has only the question for its text.
        if (
            signal.audible
            and not said.asks
            and (signal.action or signal.fresh_context or signal.prompt)
        ):
            reply += _disclose(store, signal, tree, visit, said + reply, until_sent)
    return reply


def _disclose(
    store: Store, signal: Signal, tree: FileTree, visit: Visit, said: Reply, until_sent: ExitStack
) -> Reply:
    chain = tree.chain(visit.paths)
    opened = [path for path in visit.paths if path.endswith(".md")] if tree.is_workspace else []
    overlays = (overlay_of(name) for name in (*chain, *opened))
    names = [*chain, *filter(tree.has, overlays)]
    if not (untold(store, signal, names) and Settings(store).orient):
        return Reply()
    # Hooks of parallel calls overlap, and only one of them may show a given file.
    until_sent.enter_context(locked(store.file("orient.lock"), store.patience))
    store.index.catch_up()
    pages = [*filter(None, map(tree.page, untold(store, signal, names)))]
    pages.sort(key=lambda page: [*chain, *opened].index(managed(page.name)))
    if chain == [AGENTS]:  # alone, the root's is the harness's business
        shown = [page for page in pages if page.name != AGENTS]
    else:
        shown = [page for page in pages if not native.loads(tree, page, signal.family)]
    problems = [
        quote(mask(f"{page.name}, line {line}: {problem}."))
        for page in pages
        for line, problem in page.problems
    ][:MAX_PROBLEMS]
    warning = "\n".join(f"Aurora cannot enforce what it cannot read. {each}" for each in problems)
    room = MAX_CHARS - len(said.text) - len(warning)
    text = _framed([page for page in shown if not _is_read(store, signal, page)], room)
    if len(text) > room:
        return Reply()
    until_sent.enter_context(_told_once_sent(store, signal, [page.name for page in pages]))
    return Reply(text) + Reply.to_both(warning)


def _is_read(store: Store, signal: Signal, page: TextFile) -> bool:
    """Whether the call itself brings the page."""
    for action in signal.actions:
        steps = parse(action.command)
        words = steps[0].args if len(steps) == 1 and steps[0].program == "cat" else []
        paths = [store.project.relative(word, signal.cwd) for word in words]
        if page.name in ([action.path] if action.tool == READ else paths):
            return True
    return False


def _framed(pages: list[TextFile], room: int) -> str:
    """The nearest pages that fit, each with its overlay or not at all. The rest are named."""
    groups: dict[str, list[TextFile]] = {}
    for page in pages:
        if page.text.strip():
            groups.setdefault(managed(page.name), []).append(page)
    room -= len(OPENING + PREAMBLE + CLOSING) + FOOTER_CHARS
    items: list[str] = []
    left_out: list[str] = []
    for group in reversed(groups.values()):
        is_short = sum(len(page.text) for page in group) < room  # masking a long text takes time
        item = "\n".join(map(_quoted, group)) if is_short else ""
        if item and len(item) < room:
            items.insert(0, item)
            room -= len(item) + 1
        else:
            left_out += [quote(page.name) for page in group]
    if left_out:
        names = ", ".join(left_out)
        if len(names) > FOOTER_CHARS - 100:
            names = "those that `aurora workspace orient PATH` prints"
        items.append(f"Too long to quote, so read these yourself: {names}")
    return "\n".join([OPENING, PREAMBLE, *items, CLOSING]) if items else ""


def _quoted(page: TextFile) -> str:
    return "- " + quote(mask(f"{page.name}:\n{page.text}"))


@contextmanager
def _told_once_sent(store: Store, signal: Signal, names: list[str]) -> Iterator[None]:
    yield
    store.observe(told(store, signal, names))
