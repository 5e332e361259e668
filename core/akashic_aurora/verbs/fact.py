"""`aurora fact`: keep small facts."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from akashic_aurora.coordination import callers
from akashic_aurora.coordination.identity import Caller
from akashic_aurora.facts import brief, provenance, versions, writing
from akashic_aurora.facts.provenance import Provenance
from akashic_aurora.facts.versions import CLEARING, STATED, Facts, Version
from akashic_aurora.gates.judgement import ACCEPT
from akashic_aurora.util import clock
from akashic_aurora.util.errors import AuroraError, UsageError
from akashic_aurora.util.text import count
from akashic_aurora.verbs.base import arguments
from akashic_aurora.verbs.base.context import Agent, Context, Result, Worded
from akashic_aurora.verbs.base.readers import fitting, is_person

Scope = Literal["persistent", "session", "ephemeral"]
Key = Annotated[str, "The fact's name, such as staging.port."]
AGENT_CONFIDENCE = 0.8
MAX_SOURCE = 300


@dataclass
class Fact:
    """`confidence` is as of now. `tool` and `call` are the evidence from its writer's `cycle`."""

    id: str
    event: str
    key: str
    value: str
    scope: str
    state: str
    confidence: float
    stored_confidence: float
    derivation: str
    source: str
    agent: str
    session: str
    cycle: str | None
    tool: str
    call: str
    via: str
    time: str

    @classmethod
    def of(cls, version: Version) -> Fact:
        shown: dict[str, Any] = {
            "confidence": round(version.confidence_at(clock.now()), 4),
            "stored_confidence": version.confidence,
            "cycle": clock.iso(version.cycle) if version.cycle else None,
            "time": clock.iso(version.time),
        }
        return cls(**vars(version) | shown)


@dataclass
class Standing(Fact, Worded):
    """`rivals` are other live values of its scope, and `history` its records, the latest first."""

    version: int
    rivals: list[Fact]
    history: list[Fact]


def set_(
    context: Context,
    key: Key,
    value: Annotated[str, "Its value. Never a secret."],
    *,
    scope: Annotated[Scope, "For good, for this session, or for this turn."] = "persistent",
    confidence: Annotated[float | None, "From 0 to 1. Default: 0.8, and 1 for a person."] = None,
    source: Annotated[str, "Where it came from, such as a file or a command."] = "",
    observed: Annotated[bool, "You saw it in a tool's output, and did not infer it."] = False,
    agent: Agent = "",
) -> Standing:
    """Set a fact, as a new version of it.

    An agent's fact is capped at 0.5 unless it read, fetched, searched or ran something this turn.
    """
    key = writing.checked_key(key)
    writing.refuse_secret(key, value.strip())
    value = arguments.text(value, "the value", writing.MAX_VALUE, required=True)
    source = arguments.text(source, "--source", MAX_SOURCE)
    if confidence is not None and not 0 < confidence <= 1:
        raise UsageError("--confidence must be above 0 and at most 1")
    caller = _writer(context, agent, key)
    if scope != versions.PERSISTENT and not caller.session:
        raise UsageError(f"--scope {scope} needs an agent's session: leave it out in a terminal")
    context.store.create()
    with versions.opened(context.store, caller.agent) as facts:
        by = _provenance(context, facts, caller, observed)
        wanted = confidence or (1 if by.derivation == STATED else AGENT_CONFIDENCE)
        event = writing.write(facts, key, value, scope, wanted, source, by)
        standing = _standing(context, facts, versions.id_of(key), with_history=False)
    if (allowed := by.allows(wanted)) < wanted:
        context.warn(f"no read, search or run of this turn is on record, so {allowed} is the cap")
    if standing.event != event.id:
        context.warn("your value is kept, but one that is more confident or narrower stands")
    return standing


def get(
    context: Context,
    key: Key,
    *,
    history: Annotated[bool, "Also list its versions, even if it has been cleared."] = False,
    agent: Agent = "",
) -> Standing:
    """Read a fact, with where it came from and how far to trust it now."""
    fact = versions.id_of(writing.checked_key(key))
    with versions.opened(context.store, context.agent(agent)) as facts:
        if not (facts.history(fact) if history else facts.live(fact)):
            raise AuroraError(f"there is no fact {key.strip()}: `aurora fact list` shows them")
        return _standing(context, facts, fact, with_history=history)


@dataclass
class Listed(Worded):
    """`more` counts those that did not fit."""

    facts: list[Fact]
    more: int


def list_(
    context: Context,
    prefix: Annotated[str, "Only keys that start with this."] = "",
    *,
    scope: Annotated[Scope | None, "Only facts of this scope."] = None,
    limit: Annotated[int, "The most facts to list."] = 50,
    agent: Agent = "",
) -> Listed:
    """List the facts that stand, by key."""
    with versions.opened(context.store, context.agent(agent)) as facts:
        standing = [
            chosen
            for live in facts.standing()
            if live[0].key.casefold().startswith(prefix.strip().casefold())
            and (chosen := [each for each in live if scope in (None, each.scope)])
        ]
    readable = (_readable(context, live) for live in standing[: arguments.limit(limit)])
    shown = fitting(context, readable)
    lines = [brief.describe(live[0], versions.rivals(live)) for live in shown]
    more = len(standing) - len(shown)
    if more:
        lines.append(f"{more:,} more: give a prefix, or a higher --limit.")
    page = "\n".join(lines) or "No facts: add one with `aurora fact set`."
    return Listed([Fact.of(live[0]) for live in shown], more, page=page)


@dataclass
class Cleared(Result):
    id: str
    key: str
    scope: str
    values: int

    def text(self) -> str:
        return f"Cleared {count(self.values, f'{self.scope} value')} of {self.key}."


def clear(
    context: Context,
    key: Key,
    *,
    scope: Annotated[Scope | None, "Default: the narrowest in which it is set."] = None,
    reason: Annotated[str, "Why, for its history."] = "",
    agent: Agent = "",
) -> Cleared:
    """End a fact. Its history stays, which only `forget` erases."""
    key, reason = writing.checked_key(key), arguments.text(reason, "--reason", MAX_SOURCE)
    caller = _writer(context, agent, key)
    context.store.create()
    with versions.opened(context.store, caller.agent) as facts:
        by = _provenance(context, facts, caller, observed=False)
        ended = writing.clear(facts, key, scope, reason, by)
    return Cleared(ended[0].id, key, ended[0].scope, len(ended))


def _writer(context: Context, agent: str, key: str) -> Caller:
    """An agent's shell can hide its variables, but not the call that its hook has noted."""
    caller = context.acting(agent)
    if caller.session or not is_person(context):
        return caller
    return callers.resolve(context.store.index, agent, words=[key], by_model=True)


def _provenance(context: Context, facts: Facts, caller: Caller, observed: bool) -> Provenance:
    if is_person(context) and not caller.session and caller.agent == callers.person():
        return provenance.of_person(caller)
    claimed = versions.OBSERVED if observed else versions.SYNTHESISED
    return provenance.of_agent(facts, caller, claimed)


def _standing(context: Context, facts: Facts, fact: str, *, with_history: bool) -> Standing:
    records = facts.history(fact)
    live = facts.live(fact) or records[:1]
    first, *rivals = _readable(context, [live[0], *versions.rivals(live)])
    past = fitting(context, (_readable(context, [e])[0] for e in records if with_history))
    head = brief.describe(first, rivals) if first.state == versions.LIVE else ""
    lines = [head or f"{first.key} is not set.", f"  {first.id}, {_origin(first)}"]
    for each in past:
        what = "cleared" if each.state == CLEARING else brief.describe(each, [])
        state = f"{each.state}: " if each.state != CLEARING else ""
        lines.append(f"- {clock.iso(each.time)} {state}{what}, {_origin(each)}")
    return Standing(
        **vars(Fact.of(first)),
        version=sum(each.state != CLEARING and each.time <= first.time for each in records),
        rivals=[*map(Fact.of, rivals)],
        history=[*map(Fact.of, past)],
        page="\n".join(lines),
    )


def _origin(version: Version) -> str:
    evidence = f" after its {version.tool} call {version.call}".rstrip() if version.tool else ""
    return f"by {version.agent}{evidence}" + (f": {version.source!r}" if version.source else "")


def _readable(context: Context, given: list[Version]) -> list[Version]:
    """A person sees every value, and a model those that the input gate lets through."""

    def screened(each: Version) -> Version:
        ruling = brief.screen(context.store, each)
        if ruling.verdict == ACCEPT:
            return each
        return replace(each, value=ruling.applied_to(each.value), source="")

    return given if is_person(context) else [*map(screened, given)]
