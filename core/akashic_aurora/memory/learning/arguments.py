"""How a retry's arguments differ from those that failed, without the names of the day."""

from __future__ import annotations

import re

from akashic_aurora.memory.analysis.words import terms, weight
from akashic_aurora.memory.episodes.corrections import names, objects
from akashic_aurora.memory.learning import revisions
from akashic_aurora.memory.learning.attempts import Remedy, head, is_quotable, is_suggested
from akashic_aurora.memory.learning.purposes import checks
from akashic_aurora.memory.lessons import fixes
from akashic_aurora.memory.lessons.risky_fixes import is_something_missing, without_bypass
from akashic_aurora.shell.steps import VERBOSITY, bare, is_placeholder, spelt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akashic_aurora.memory.analysis.symptoms import Symptom
    from akashic_aurora.memory.learning.attempts import Attempt
    from akashic_aurora.shell.steps import Step

# A change of more words than this makes another command, and corrects nothing.
MAX_WORDS = 6


class Change:
    """The words, as typed, that are `gone` from a step's arguments, and those `added`."""

    def __init__(self, failed: Step, again: Step, error: str) -> None:
        self.old, self.new = (spelt(s)[len(spelt(s)) - len(s.args) :] for s in (failed, again))
        self.command = head(failed, error)
        kept = {*map(bare, self.old)} & {*map(bare, self.new)}
        self.gone, self.added = (
            [word for word in dict.fromkeys(words) if bare(word) not in kept | {"--"}]
            for words in (self.old, self.new)
        )

    def option_of(self, word: str) -> str:
        """The option that a word stands after, and may be the value of."""
        words = self.old if word in self.old else self.new
        before = words[words.index(word) - 1] if words.index(word) else ""
        return before if before.startswith("-") and "=" not in before and before != "--" else ""

    def takes_value(self, option: str) -> bool:
        return any(self.option_of(word) == option and word[0] != "-" for word in self.added)

    def options(self, words: list[str]) -> list[str]:
        """Those of the words that are options, or the values of options among them."""
        return [w for w in words if w.startswith("-") or w == "''" or self.option_of(w) in words]


def difference(attempt: Attempt, failed: Step, again: Step, symptom: Symptom) -> Remedy | None:
    change = Change(failed, again, symptom.line)
    if symptom.subject == "condition:unquoted-glob":
        return None  # to do without the pattern is no cure for it
    old, new = ([step.program, *step.subcommands] for step in (failed, again))
    is_refused = symptom.subject.startswith("task:")
    if (old[1:] or new[1:]) and (old != new if is_refused else old[:2] != new[:2]):
        return _of_command(attempt, failed, again, change, symptom)
    return (
        _of_refusal(change, symptom)
        or _of_text(attempt, change, symptom)
        or _of_options(attempt, failed, change, symptom)
        or _of_names(attempt, again, change, symptom)
        or _of_operands(attempt, failed, change, symptom)
    )


def swap(
    old: list[str], new: list[str], *, linked: bool, whole: bool = True, key: str = ""
) -> Remedy | None:
    before, after = " ".join(old), " ".join(new)
    if without_bypass(before) != before:  # a check that both happened to skip is no part of it
        before, after = without_bypass(before), without_bypass(after)
    is_small = len({*old} ^ {*new}) <= MAX_WORDS
    if before == after or not (is_small and is_quotable(before) and is_quotable(after)):
        return None
    return Remedy(fixes.swap(before, after, whole=whole), linked=linked, key=key)


def _of_command(
    attempt: Attempt, failed: Step, again: Step, change: Change, symptom: Symptom
) -> Remedy | None:
    """Another subcommand or task, for the same purpose."""
    old, new = head(failed), head(again)
    options = [word for word in change.added if word.startswith("-")][:1]
    operands = [*map(_in_general, again.operands[len(again.subcommands) :][:1])]
    if symptom.is_refusal and symptom.name not in failed.text.lower():
        return None  # it was some other command that was refused
    is_whole = failed.args[len(failed.subcommands) :] == again.args[len(again.subcommands) :]
    if not is_whole:
        new += options if {*failed.operands} & {*again.operands} else operands
    is_linked = (
        symptom.is_refusal
        or is_suggested(again, attempt)
        or (_is_about_usage(attempt) and not is_something_missing(symptom.line))
    )
    return swap(old, new, linked=is_linked, whole=is_whole, key=" ".join(head(again)))


def _of_refusal(change: Change, symptom: Symptom) -> Remedy | None:
    """An option that the error names was dropped, or gave way to another."""
    refused = next((w for w in change.gone if w.startswith("-") and names(symptom.line, w)), "")
    option, command = refused.partition("=")[0], change.command
    if not refused or any(word.startswith(f"{option}=") for word in change.added):
        return None
    value = [word for word in change.gone if change.option_of(word) == refused and _is_value(word)]
    new = [word for word in change.options(change.added) if word[0] not in "'\""]
    is_in_its_place = new[:1] == change.new[change.old.index(refused) :][:1]
    if new and is_in_its_place and change.options(change.gone)[0] == refused:
        old = [refused, *value]
        is_whole = all(word in old or _in_general(word) == fixes.FILE for word in change.gone)
        return swap([*command, *old], [*command, *new], linked=True, whole=is_whole, key=new[0])
    text = fixes.drop(" ".join([option, *value]), " ".join(command))
    return Remedy(text, linked=True, key=f"no {option}")


def _is_value(word: str) -> bool:
    """Whether a word after an option is its value, rather than a path or a pattern."""
    return not {*"/.'\""} & {*word} and not word.startswith("-")


def _of_text(attempt: Attempt, change: Change, symptom: Symptom) -> Remedy | None:
    """One word was revised: a list, a message, or a query in some other language."""
    if not (len(change.gone) == len(change.added) == 1) or attempt.is_edited:
        return None
    option, old, new = change.option_of(change.gone[0]), change.gone[0], change.added[0]
    if " " not in old:
        items, kept = bare(old).split(","), bare(new).split(",")
        named = [item for item in items if item not in kept and names(symptom.line, item)]
        if not (named and option and len(items) > 1):
            return None
        added = ",".join(item for item in kept if item not in items)
        instead = f", and ask for `{added}`" if added else ""
        text = f"Leave `{named[0]}` out of `{' '.join(change.command)} {option}`{instead}."
        return Remedy(text, linked=True, key=f"no {named[0]}")
    if change.command[-1] == "commit" and re.search(
        r"(?i)message|msg|subject|header|conventional",
        " ".join(each.line for each in attempt.symptoms),
    ):
        return revisions.of_message(old, new)
    if not re.search(r"(?i)syntax|pars(?:e|ing)|token", symptom.line):
        return None
    return revisions.of_syntax(old, new, attempt.error)


def _of_options(attempt: Attempt, failed: Step, change: Change, symptom: Symptom) -> Remedy | None:
    """Options were added, dropped or exchanged, and the error names none that went."""
    lost, won = ([w for w in each if w not in VERBOSITY] for each in (change.gone, change.added))
    gone, added = change.options(lost), change.options(won)
    asked = [word for word in added if word.startswith("--") and names(symptom.line, word)]
    if asked[1:] or (asked and len(lost) > len(gone)):  # it says which options it must have
        new = [
            f"{option} {fixes.TEXT}" if change.takes_value(option) else option for option in asked
        ]
        return swap(change.command, [*change.command, *new], linked=True, whole=False)
    if not (gone or added) or len(lost) > len(gone) or len(added) < len(won) - 2:
        return None
    if not added:
        text = fixes.drop(" ".join(map(_in_general, gone)), " ".join(change.command))
        return None if attempt.is_about_code else Remedy(text, linked=False)
    is_asked_for = any(names(attempt.error, word) for word in added if word.startswith("--"))
    is_hinted = weight(terms(" ".join(added)) & terms(symptom.line)) >= 1
    if attempt.is_about_code and not is_asked_for:
        return None  # other tests, or fewer, are the work itself
    anchor = [change.option_of("''")] if added[0] == "''" else []
    new = [fixes.NAME if _is_named(word, symptom) else _in_general(word) for word in won]
    is_alone = not (attempt.is_edited or attempt.is_busy or attempt.is_loose or gone)
    return swap(
        [*change.command, *anchor, *map(_in_general, gone)],
        [*change.command, *anchor, *new],
        linked=is_asked_for or is_hinted or (is_alone and not checks(failed)),
        whole=new == won,
        key=added[0].partition("=")[0],
    )


def _of_names(attempt: Attempt, again: Step, change: Change, symptom: Symptom) -> Remedy | None:
    """The error itself says which operands to leave out, to exchange or to add."""
    gone, added, error = change.gone, change.added, attempt.error
    if gone and not (added or checks(again) or is_something_missing(symptom.line)):
        if attempt.is_edited or not (refused := objects(error, bare(gone[0]))):
            return None
        command = " ".join(change.command)
        text = f"Leave out the files that `{command}` refuses, such as `{refused}`."
        return Remedy(text, linked=True, key="fewer files")
    if attempt.is_about_code or attempt.is_busy or again.inspects or not added:
        return None
    if not gone and " ".join([again.program, *again.args]) in error:
        words = [fixes.NAME if _is_named(word, symptom) else word for word in again.args]
        return swap(change.command, [*again.launch, *words], linked=True, whole=False)
    is_exchanged = len(gone) == len(added) == 1 and is_quotable(gone[0] + added[0])
    if is_exchanged and names(symptom.line, gone[0]) and "." not in gone[0]:
        text = f"With `{again.program}`, use `{added[0]}` rather than `{gone[0]}`."
        return Remedy(text, linked=names(error, added[0]))
    return None


def _of_operands(attempt: Attempt, failed: Step, change: Change, symptom: Symptom) -> Remedy | None:
    """The same place was named in another form. Another thing of the same form is other work."""
    gone, added = ([*filter(_is_path, words)] for words in (change.gone, change.added))
    is_same_form = {*map(_form, gone)} == {*map(_form, added)}
    if is_same_form or not added or failed.inspects or "://" in added[0]:
        return None
    folders = [{*re.findall(r"\w{3,}", " ".join(words))} for words in (gone, added)]
    if not (folders[0] & folders[1] if gone else not any(map(is_placeholder, failed.operands))):
        return None
    # A wildcard that is "not found" was not understood.
    is_misread = any(_form(word) == "..." and word in symptom.line for word in gone)
    is_linked = _is_about_usage(attempt) and (is_misread or not is_something_missing(symptom.line))
    old, new = ([*change.command, *dict.fromkeys(map(_in_general, each))] for each in (gone, added))
    return swap(old, new, linked=is_linked, whole=False, key=" ".join(map(_form, added[:1])))


def _is_path(word: str) -> bool:
    return ("/" in word or "." in word) and " " not in word and not word.startswith("-")


def _form(path: str) -> str:
    """A wildcard, a file's type, or for a route, its fixed parts."""
    name = path.rpartition("/")[2]
    if name == "..." or "*" in name:
        return "..."
    if re.search(r"/\d+\b", path):
        return _in_general(path)
    return name.rpartition(".")[2] if "." in name else "folder"


def _is_about_usage(attempt: Attempt) -> bool:
    """Whether the error is of how the program was called, and nothing else was done about it."""
    is_short = len(attempt.symptoms) <= 3 or "usage" in attempt.error.lower()
    is_remote = re.search(r"(?i)connect|network|timed? ?out|\bHTTP\b", attempt.error)
    return is_short and not (
        is_remote or attempt.is_about_code or attempt.is_edited or attempt.is_busy
    )


def _is_named(word: str, symptom: Symptom) -> bool:
    """A branch or the like, which the error would name differently another time."""
    return not word.startswith("-") and word != "''" and names(symptom.line, word)


def _in_general(word: str) -> str:
    if " " in word or "\n" in word:
        return fixes.TEXT
    if word.endswith("...") or "*" in word:
        return word
    name = word.rpartition("/")[2]
    if (
        re.fullmatch(r"[\w.-]+\.[a-z]{1,4}", name)
        and name.partition(".")[0] not in ("main", "index")
        and word[0] != "-"
    ):
        return fixes.FILE
    return re.sub(r"(?<=/)\d+\b|^[0-9a-f]{7,}$", fixes.NUMBER, bare(word) or word)
