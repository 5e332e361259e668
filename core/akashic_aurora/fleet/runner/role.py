"""Roles: Markdown files whose front matter sets a runner's model, tools and budget.

The project is never searched for one, so a role that came with a clone counts only by its path.
"""

from __future__ import annotations

import difflib
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from akashic_aurora.fleet.models import Provider, usual_provider
from akashic_aurora.fleet.runner import commands
from akashic_aurora.util import homes
from akashic_aurora.util.encodings import decode_text
from akashic_aurora.util.errors import UsageError
from akashic_aurora.util.front_matter import split_front_matter

STOCK = Path(__file__).parent / "stock"
MAX_BYTES = 100_000


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            raise ValueError("write it as lines of `key: value`")
        for key in given:
            if key not in cls.model_fields:
                hint = suggestion(str(key), cls.model_fields)
                keys = ", ".join(cls.model_fields)
                raise ValueError(f"there is no key {key!r}: {hint or f'choose from {keys}'}")
        return {key: value for key, value in given.items() if value is not None}


class Limits(_Strict):
    """A cycle is the work on one message, or one round of a task. A step is one model call."""

    tokens_per_cycle: int = Field(default=100_000, gt=0)
    tokens_per_hour: int = Field(default=500_000, gt=0)
    steps_per_cycle: int = Field(default=12, gt=0)
    tokens_per_step: int = Field(default=2_048, gt=0)
    seconds_per_command: int = Field(default=60, gt=0, le=3_600)

    @model_validator(mode="after")
    def _nested(self) -> Self:
        if self.tokens_per_cycle > self.tokens_per_hour:
            raise ValueError(f"tokens_per_cycle, {self.tokens_per_cycle}, is over tokens_per_hour")
        if self.tokens_per_step >= self.tokens_per_cycle:
            raise ValueError(f"tokens_per_step, {self.tokens_per_step}, fills tokens_per_cycle")
        return self


class Role(_Strict):
    prompt: str
    description: str = ""
    provider: Provider | None = None
    model: str = ""
    base_url: str = ""
    tools: list[str] = []
    commands: list[str] = []
    takes_tasks: bool = False
    budget: Limits = Limits()

    @field_validator("tools", mode="before")
    @classmethod
    def _tool_names(cls, given: Any) -> Any:
        """As the command line or MCP spells them, in a list or between commas."""
        names = given.split(",") if isinstance(given, str) else given
        if not isinstance(names, list):
            return given
        return [*dict.fromkeys(re.sub(r"[ -]", "_", str(each).strip()) for each in names if each)]

    @field_validator("commands")
    @classmethod
    def _patterns(cls, given: list[str]) -> list[str]:
        for pattern in given:
            commands.check(pattern)
        return given

    def played_by(self, provider: Provider | None, model: str, base_url: str) -> Role:
        """The role with the command line's choices, and its provider settled."""
        model, base_url = model.strip() or self.model, base_url.strip() or self.base_url
        if not model:
            raise UsageError("this role names no model: give --model, and --base-url if local")
        usual = usual_provider(model, base_url)
        chosen = {"provider": provider or self.provider or usual, "model": model}
        return self.model_copy(update=chosen | {"base_url": base_url})


def own_folder() -> Path:
    return Path(homes.config("roles"))


def known() -> dict[str, Path]:
    """The user's own take the place of stock ones of the same name."""
    paths = (path for folder in (STOCK, own_folder()) for path in sorted(folder.glob("[!.]*")))
    return {path.stem: path for path in paths if path.suffix.lower() == ".md"}


def locate(given: str) -> tuple[str, Path]:
    """A role's name and file."""
    if os.path.dirname(given) or given.lower().endswith(".md"):
        return Path(given).stem, Path(given).expanduser()
    if given not in (found := known()):
        raise UsageError(f"there is no role {given!r}: give a path, or one of {', '.join(found)}")
    return given, found[given]


def read(path: Path) -> Role:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise ValueError(f"it is over {MAX_BYTES:,} bytes: shorten it")
        return Role.model_validate(_fields(decode_text(data)))
    except OSError as error:
        raise UsageError(f"cannot read the role {path}: {error.strerror}") from None
    except ValidationError as error:
        first = error.errors()[0]
        place = [str(path), ".".join(map(str, first["loc"]))]
        problem = first["msg"].removeprefix("Value error, ")
        raise UsageError(": ".join([*filter(None, place), problem])) from None
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None


def suggestion(given: str, names: Iterable[str]) -> str:
    close = difflib.get_close_matches(given.lower(), [*names], 1)
    return f"did you mean {close[0]}?" if close else ""


def _fields(text: str) -> dict[str, Any]:
    # Without front matter, settings that lost their fence would pass for a part of the prompt.
    if not (found := split_front_matter(text)):
        raise ValueError("it must begin with front matter, between two lines of ---")
    above, source, body = found
    try:
        fields = YAML(typ="safe", pure=True).load(source) or {}
    except (YAMLError, RecursionError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        line = above + (mark.line if mark else 0) + 1
        raise ValueError(f"line {line} is not valid YAML ({problem})") from None
    if not isinstance(fields, dict):
        raise ValueError("write its front matter as lines of `key: value`")
    prompt = f"{fields.get('prompt') or ''}\n\n{body.strip()}".strip()
    if not prompt:
        raise ValueError("it has no prompt: write one below the front matter")
    return fields | {"prompt": prompt}
