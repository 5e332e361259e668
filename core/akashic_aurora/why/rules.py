"""What a rule says and has stopped, and why one stopped a call."""

from __future__ import annotations

from akashic_aurora.memory.lessons import catalog
from akashic_aurora.memory.rules import tables
from akashic_aurora.memory.rules.wording import describe_check
from akashic_aurora.util import clock
from akashic_aurora.util.text import count, gist
from akashic_aurora.why.explanation import Account
from akashic_aurora.why.summaries import subject

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.store import kinds

QUOTED = 300
RECENT = 5


def of_rule(account: Account, entry: catalog.CatalogEntry) -> None:
    rule = entry.lesson
    _tell_rule(account, entry)
    counts = tables.counts(account.index, rule.id)
    insisted = counts[tables.INSISTED]
    account.say(
        f"It has stopped {count(counts[tables.STOPPED], 'call')}, and the person had to say it"
        f" again {count(counts[tables.RESTATED], 'time')}.",
        f"An agent sent a held call again {count(insisted, 'time')}." if insisted else "",
        f"It was shown {count(rule.record.surfaced, 'time')}.",
    )
    stops = (account.record.find(id) for id in tables.latest_stops(account.index, rule.id, RECENT))
    if items := [account.item(place.event) for place in stops if place]:
        account.say("Its latest stops:", *items)


def of_breach(account: Account, event: kinds.Denial) -> None:
    data = event.data
    done = "stopped a call" if data["stopped"] else "let through a held call that was sent again"
    account.say(
        f"At {clock.iso(event.wall)} Aurora {done} by {account.who(event)} ({event.id}).",
        f"The call was {subject(data)}." if data["command"] else "",
        f"It breaks a rule, as {gist(data['reason'], QUOTED)}.",
    )
    if entry := catalog.get(account.index, data["rule"]):
        _tell_rule(account, entry)


def _tell_rule(account: Account, entry: catalog.CatalogEntry) -> None:
    rule = entry.lesson
    if account.record.discretion.admits(rule):
        stops = describe_check(rule.check)
        source = f"It is among the {gist(rule.source, 80)}" if rule.is_note else "The person said"
        account.say(
            f"The rule {rule.id}, of {clock.iso(rule.time)}: {gist(rule.fix, QUOTED)}",
            f'{source}: "{gist(rule.quote, QUOTED)}"' if rule.quote else "",
            f"Its check is on {gist(stops, QUOTED)}." if stops else "It has no check.",
        )
    confirm = f"`aurora accept {rule.id}`"
    if not entry.active:
        account.say("It is retired, and stops nothing.")
    elif rule.accepted:
        account.say(f"A person confirmed it, and can end it with `aurora retire {rule.id}`.")
    elif rule.held or not rule.is_trusted:
        cause = rule.held or f"it is from {gist(rule.origin, 80)}"
        account.say(f"It stops nothing until a person runs {confirm}, as {cause}.")
    else:
        account.say(
            f"It is proposed, so it holds a call once. A person confirms it with {confirm}."
        )
