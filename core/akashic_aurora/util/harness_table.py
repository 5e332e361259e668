"""One row for each harness: what the layers below its adapter in `harnesses/` must know of it."""

from __future__ import annotations

# Which AGENTS.md files a harness reads by itself, as its real client was seen to.
NEVER = "never"
EVERY = "every"
IN_PLACE_OF_ITS_OWN = "only in a project that has no instruction file of its own"
DOWN_TO_START = "from the root down to where the session began"


class Harness:
    def __init__(
        self,
        name: str,
        *,
        family: str = "",
        session_variables: tuple[str, ...] = (),
        shell_variable: str = "",
        variable_prefix: str = "",
        instruction_files: tuple[str, ...] = (),
        rule_files: tuple[str, ...] = (),
        reads_agents_md: str = NEVER,
    ) -> None:
        # What `--harness` takes, and the name of its folder in `harnesses/`.
        self.name = name
        # What its agents' derived names start with.
        self.family = family or name
        # The environment variables by which it tells a process its session.
        self.session_variables = session_variables
        # One that it sets in its shells even when it does not say which session it is.
        self.shell_variable = shell_variable
        # What the variables start with that could change how its hooks answer.
        self.variable_prefix = variable_prefix
        # The files that it loads by itself, which may import others with `@path`.
        self.instruction_files = instruction_files
        # How the names start of the other files that it loads, unless they have a scope.
        self.rule_files = rule_files
        self.reads_agents_md = reads_agents_md


HARNESSES = (
    Harness(
        "claude-code",
        family="claude",
        session_variables=("CLAUDE_CODE_SESSION_ID",),
        variable_prefix="CLAUDE_",
        instruction_files=("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"),
        rule_files=(".claude/rules/",),
        reads_agents_md=IN_PLACE_OF_ITS_OWN,
    ),
    Harness(
        "codex",
        session_variables=("CODEX_SESSION_ID", "CODEX_THREAD_ID"),
        reads_agents_md=DOWN_TO_START,
    ),
    Harness(
        "gemini",
        shell_variable="GEMINI_CLI",
        variable_prefix="GEMINI_",
        instruction_files=("GEMINI.md",),
    ),
    Harness("opencode", shell_variable="OPENCODE", reads_agents_md=EVERY),
    Harness(
        "cursor",
        shell_variable="CURSOR_AGENT",
        variable_prefix="CURSOR_",
        rule_files=(".cursor/rules/", ".cursorrules"),
        reads_agents_md=EVERY,
    ),
    Harness(
        "copilot",
        session_variables=("COPILOT_AGENT_SESSION_ID",),
        shell_variable="COPILOT_CLI",
        variable_prefix="COPILOT_",
        instruction_files=("CLAUDE.md", "GEMINI.md"),
        rule_files=(".github/copilot-instructions.md", ".github/instructions/"),
        reads_agents_md=EVERY,
    ),
)
NAMES = tuple(each.name for each in HARNESSES)
BY_FAMILY = {each.family: each for each in HARNESSES}
