"""How far a name says that its value is secret, and whether a value could be one."""

from __future__ import annotations

import re
from functools import lru_cache

from akashic_aurora.store.secrets.signs import MASK, TRANSLATIONS

# What a name says. Under a SURE one, such as `password`, any literal is a secret. Under a LIKELY
# one, such as `key`, all but a plain word is. Under a FAINT one, such as `token_b`, only a value
# that looks like a password is.
NOTHING, FAINT, LIKELY, SURE = range(4)

_SURE = (
    "password",
    "passwd",
    "passphrase",
    "secret",
    "apikey",
    "authtoken",
    "bindpw",
    "rootpw",
    *TRANSLATIONS,
)
_LIKELY = ("token", "credential", "credentials", "sessionid", "sessid", "pwd")
_LIKELY_ALONE = frozenset("key auth pat pw psk pin jwt creds cookie hmac passe passcode".split())
_SECRET_KEYS = frozenset(
    "api access secret private account signing encryption license master auth app client"
    " subscription shared admin".split()
)
# Before `key` or `token`, these make it a thing of databases, parsers or keyboards.
_OTHER_SENSES = frozenset(
    "primary foreign partition sort cache unique duplicate hash range row routing idempotency"
    " public pub host object s3 group map index lookup translation i18n project issue restore state"
    " hot short meta ctrl gpg recv unknown missing invalid unexpected next page continuation"
    " pad eos bos unk sep cls mask start end stop cancellation design".split()
)
# Words that end in "pass", or make it a pass over something.
_OTHER_PASSES = frozenset(
    "by com sur tres over under ask first second single multi one two last render low high band"
    " proxy fastcgi uwsgi grpc test tests must should all".split()
)
# Words that only say which of several secrets is meant.
_STAGES = frozenset("prod production dev staging stage test qa local live old new ro rw v".split())
_SWITCHES = frozenset("no ask with use has is show skip require needs prompt enable hide".split())
# After the secret's word, these make the name one of something about the secret.
_ABOUT = frozenset(
    "file files path dir name names id ids url uri endpoint host port type kind mode method scheme"
    " length len size count limit min max ttl expiry expires expiration lifetime timeout age days"
    " helper stdin env var ref arn format algorithm alg prefix suffix header field policy provider"
    " store backend version enabled required command cmd sock socket user username email domain"
    " region label error usage budget source location alias pattern regex scope scopes issuer"
    " audience fingerprint vault manager engine strategy encoder encryption rate".split()
)
_KEYWORDS = frozenset(
    "true false none null nil undefined yes no on off str string int bool bytes any text required"
    " optional inherit include omit read write env prompt stdin empty missing invalid expired"
    " enabled disabled same-origin await new self this redacted masked hidden"
    " password secret token api_key".split()
)
_REFERENCE = (
    r"\\?\$(?:[({]|(?:[A-Z_][A-Z0-9_]*|[a-z_]+\d?|\d|env:\w+)(?![\w!@#%^&*+]))"
    r"|<[\w /|.-]+>|<[A-Za-z_-]+$|\{\{|\{[\w.\[\]]*(?:\}|$)|%\(?\w+[%)]|%[sv](?!\w)|#\{"
    r"|(?i:your|my)[_-][A-Za-z_-]*(?i:key|token|here)$|(?i:your)[_-]|[\w-]*(?:\.\.\.|…)|(?i:x+)$"
)
_PATH = (
    r"(?:\.{1,2}/|~/|path/to/|[A-Z]:\\|@[a-z./]|(?:file|env|fd):|[a-z]{2,9}://)\S*|/[a-z][a-z._-]*(?:/\S*)?"
    r"|/(?:Users|Library)/\S*|[\w./-]+\.(?:json|pem|key|txt|ya?ml|toml|crt|p12|pub|gpg|asc|env|csv)"
)


@lru_cache(maxsize=512)
def strength(name: str) -> int:
    """What a variable, option, header or field of this name says of its value."""
    words = [each.lower() for each in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+", name)]
    if not words or words[0] in _SWITCHES or name in ("PWD", "OLDPWD"):
        return NOTHING
    for place in reversed(range(len(words))):
        if words[place] in _ABOUT:
            return NOTHING
        if found := _strength(words[place - 1] if place else "", words[place], name):
            if _STAGES.issuperset(words[place + 1 :]):
                return found
            return LIKELY if name.isupper() or found == SURE else FAINT
    return NOTHING


def names_a_secret(name: str) -> bool:
    """For a name that is stored apart from its value, and must tell by itself."""
    said = strength(name[-80:])
    is_token = name.lower().endswith(("token", "credential", "credentials", "pass"))
    return said == SURE or (said == LIKELY and (is_token or name.endswith("_KEY")))


def _strength(before: str, word: str, name: str) -> int:
    if word.endswith(_SURE):
        return SURE
    if word.endswith("pass"):
        if (word[:-4] or before) in _OTHER_PASSES:
            return NOTHING
        return LIKELY if name in ("pass", "Pass") else SURE
    if word.endswith("key") and (word[:-3] or before) in _SECRET_KEYS:
        return SURE
    if word.endswith(_LIKELY) or word in _LIKELY_ALONE:
        if before in _OTHER_SENSES:
            return NOTHING
        if word.endswith(("token", "pat")) and (before in _SECRET_KEYS or name.isupper()):
            return SURE
        return SURE if word in ("pwd", "sessionid") or (word == "pw" and name != word) else LIKELY
    is_variable = name.isupper() and (word.endswith("key") or (word == "private" and before))
    return LIKELY if is_variable and word[:-3] not in _OTHER_SENSES else NOTHING


def is_secret(value: str, said: int) -> bool:
    """Whether a literal is to be masked, under a name that `said` so much."""
    if not said or stands_in(value) or value.lower() in _KEYWORDS or re.fullmatch(_PATH, value):
        return False
    if said == SURE:
        return not (value.isdigit() and len(value) == 1)  # a switch, or ffmpeg's `-pass 2`
    if len(value) >= 12 and looks_like_password(value) and re.search(r"[!#%^&*]", value):
        return not re.search(r"\$[{(]", value)
    if len(value) < 4 or " " in value or re.match(r"[a-z]{2,9}=.|[\w.-]*\$[{(A-Z]", value):
        return looks_like_password(value) and not re.search(r"^[a-z]+=|\$[{(]|\$[A-Z_]{3}", value)
    if said == FAINT:
        return looks_like_password(value)
    return not is_plain(value)


def stands_in(value: str) -> bool:
    """Whether it is a variable, a placeholder or a mask in the place of a secret."""
    if value.startswith(MASK[:-1]) or value == "[forgotten]" or not any(map(str.isalnum, value)):
        return True
    return bool(re.match(_REFERENCE, value))


def is_plain(value: str) -> bool:
    """Whether it is one word, a name from code, a short number or a version."""
    plain = (
        r"[A-Z]?(?:[a-z]{1,15}|[a-z]{1,5}\d)|[A-Z]{1,15}|[A-Z]?[a-z]{2,15}(?:[A-Z][a-z]{2,15}|ID)+|[^\x00-\x7f]+"
        r"|_*[a-z]+\d?(?:[_./:]+(?:[a-z]+|[a-z]{1,5}\d))+|[A-Z]+(?:_[A-Z\d]+)+|v?\d{1,5}(?:[.,:/-]\d{1,5})*[a-z]{0,2}"
    )
    return bool(re.fullmatch(plain, value.removesuffix("/g").removesuffix("/")))


def looks_like_password(value: str) -> bool:
    """Whether it mixes letters with digits or symbols in a way that names do not."""
    if len(value) < 6 or " " in value or is_plain(value) or not any(map(str.isalpha, value)):
        return False
    if value.isalpha():
        return len(re.findall(r"[a-z][A-Z]", value)) > 1
    return bool(
        re.search(r"\d[A-Za-z]\w|[A-Za-z]{2}\d\d|[A-Za-z]\d[A-Za-z]|\w[!#%^&*](?!\*)", value)
    )
