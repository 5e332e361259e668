"""The lint's checks of where pages lead."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator

from rapidfuzz import fuzz, process

from akashic_aurora.workspace.file_tree import (
    OVERLAY,
    REPORTS,
    FileTree,
    TextFile,
    base_name,
    folder_of,
    is_orient,
    is_procedure,
)
from akashic_aurora.workspace.findings import ERROR, WARNING, LintFinding
from akashic_aurora.workspace.front_matter import DEPENDS_ON
from akashic_aurora.workspace.layout import APP, Layout
from akashic_aurora.workspace.markdown import MENTION, WIKI, Document, Route
from akashic_aurora.workspace.precheck import ORIENT

ALIKE = 80


def routes(
    tree: FileTree, layout: Layout, page: TextFile, document: Document
) -> Iterator[LintFinding]:
    instructs = is_orient(page.name) or is_procedure(page.name)
    for route in document.routes:
        if route.kind == MENTION and (not instructs or route.target.endswith(OVERLAY)):
            continue
        if (target := _resolved(tree, layout, page.name, route)) is None:
            # A name in backticks may be that of a file that has yet to be written.
            severity = WARNING if route.kind == MENTION else ERROR
            message, remedy = f"{route.target} is not there", _remedy(layout, page.name, route)
            yield LintFinding(page.name, route.line, "broken-route", message, remedy, severity)
        elif instructs:
            yield from _bypass(layout, page.name, route.line, target)
    if layout.reference_folder(page.name).endswith(f"/{REPORTS}/"):
        yield from _dependencies(tree, layout, page)


def _dependencies(tree: FileTree, layout: Layout, report: TextFile) -> Iterator[LintFinding]:
    scope = layout.scope_of(report.name)
    for glob in report.front.lists.get(DEPENDS_ON, ()):
        yield from _bypass(layout, report.name, 1, scope + glob.removeprefix("./"))
        if not any(mark in glob for mark in "*?[") and not os.path.exists(tree.path(scope + glob)):
            message, remedy = f"it depends on {glob}, which is not there", f"name it from {scope}"
            yield LintFinding(report.name, 1, "broken-route", message, remedy)


def _bypass(layout: Layout, name: str, line: int, target: str) -> Iterator[LintFinding]:
    """A composition reaches an app through its orient file."""
    app = layout.scope_of(target)
    if layout.scopes[app] == APP and not name.startswith(app) and target not in (app, app + ORIENT):
        message = f"it reaches into the app {app[:-1]}, at {target.removeprefix(app)}"
        yield LintFinding(name, line, "bypassed-orient", message, f"lead to {app}{ORIENT} instead")


def _resolved(tree: FileTree, layout: Layout, name: str, route: Route) -> str | None:
    homes = [""] if route.target.startswith("/") else [folder_of(name)]
    if route.kind in (MENTION, WIKI):
        homes += [layout.scope_of(name), ""]
    endings = ("", ".md") if route.kind == WIKI else ("",)
    for home in homes:
        for ending in endings:
            target = posixpath.normpath(home + route.target.lstrip("/") + ending)
            if os.path.exists(tree.path(target)):
                return target
    anywhere = tuple(f"/{route.target}{ending}" for ending in endings)
    if route.kind in (MENTION, WIKI) and any(each.endswith(anywhere) for each in layout.files):
        return ""  # it is somewhere, but which is meant cannot be told
    return None


def _remedy(layout: Layout, name: str, route: Route) -> str:
    scope = layout.scope_of(name)
    near = {each: base_name(each).lower() for each in layout.files if each.startswith(scope)}
    wanted = base_name(route.target).lower()
    if best := process.extractOne(wanted, near, scorer=fuzz.ratio, score_cutoff=ALIKE):
        return f"did you mean {posixpath.relpath(best[2], folder_of(name) or '.')}?"
    return "create it, or correct the route"
