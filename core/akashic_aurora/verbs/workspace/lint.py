"""The `aurora workspace lint` verb."""

from __future__ import annotations

from dataclasses import dataclass, replace

from akashic_aurora.store.masking import mask
from akashic_aurora.util.text import clean, count
from akashic_aurora.verbs.base.context import Context, Result
from akashic_aurora.workspace.file_tree import FileTree
from akashic_aurora.workspace.findings import ERROR, LintFinding


@dataclass
class Linted(Result):
    errors: int
    warnings: int
    findings: list[LintFinding]

    def text(self) -> str:
        lines = (
            f"{each.path}{f':{each.line}' if each.line else ''}: {each.severity}: {each.message}"
            f" [{each.rule}]\n  {each.remedy}"
            for each in self.findings
        )
        return clean("\n".join(lines)) or "The workspace is in order."

    def failure(self) -> str:
        return f"{count(self.errors, 'error')}: each has its remedy below it" if self.errors else ""


def lint(context: Context) -> Linted:
    """Check the layout, routes, rules and length of the workspace. It exits 1 on an error."""
    from akashic_aurora.workspace.lint import check  # its parsers are slow to load

    findings = [
        replace(each, message=mask(each.message), remedy=mask(each.remedy))
        for each in check(FileTree(context.project.root))
    ]
    errors = sum(each.severity == ERROR for each in findings)
    return Linted(errors, len(findings) - errors, findings)
