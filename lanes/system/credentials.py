"""Tells a secret by its name, its looks, or its place in a text. The word lists are model-written.

Patterns are compiled on first use, since every worker imports this. Each is bounded, so that time stays linear.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

SHORTEST = 4
"""Masking "1" or "on" everywhere would garble any text, and hide nothing."""
_SHORTEST_RANDOM = 12

_SECRET_ENDINGS = ("KEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD", "CREDENTIAL", "CREDENTIALS")
_STAGES = ("prod", "production", "staging", "dev", "test", "old", "new")
_PASSWORD = r"(password|passwd|passphrase|(^|_)pass|(^|_)pw|(?<!^old)pwd)$"
_CREDENTIAL = (
    r"(secret|credentials?|token|(api|access|account|auth|app|secret|private)key)$"
    r"|(^|_)(key|auth|authorization|bearer|cookie|jwt|pat|sig|signature)$"
)
_SURELY = r"api|access|secret|private|credential|bearer"
_HOLDERS = r"(^|_)(keys?|tokens?|secrets?|credentials?|passwords|(web)?hook|dsn)(_|$)"
_OTHER_KEYS = (
    r"(^|_)((sort|order|group|primary|foreign|partition|range|row|column|field|index|cache|routing|object|s|public|hot"
    r"|id|input|output|memory|history|messages|text|content|question|answer|prompt|source|metadata)_key"
    r"|(eos|bos|pad|unk|sep|cls|mask|stop|start|end|max|min|per|page|next)_token)$"
)
_SETTING = (
    r"(^|_)(model|llm|engine|deployment|version|v|revision|region|location|zone|lang|language|locale|format|type|mode"
    r"|index|collection|dataset|project|tenant|product|name|title|agent|id|date|host|port|target)$"
)
_DUMMIES = (
    r"[a-z]{1,7}|password|postgres|changeme|anything|whatever|required|disabled|placeholder|lm-?studio"
    r"|(sk-)?(not?|dummy|fake)[-_ ]?(api[-_])?(key)?[-_ ]?(needed|required|used)?"
)
_UUID = r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"

_PASSWORDS_IN_PLACE = (
    r"""://[^\s/:@"]{0,128}:(?!\d{1,5}[/?"',)\s])([^\s/"]{1,256}|[^\s@"]{1,256})@""",
    r""":([^\s:"]{1,256})@(?:tcp|unix)\(""",
    r""":thin:\w{1,128}/([^\s@"]{1,256})@""",
)
_KEYS_IN_PLACE = (
    r"""://([^\s/:@"]{12,256}):?@""",
    r"(?:\b[Bb]earer|\bBasic(?= [^\s]{0,64}[A-Z0-9=])) ([\w.~+/|:-]{4,}=*)(?<![.:])",
    r"(?<![\w-])((?:sk|gsk|xai|hf|gh[pousr]|github_pat|xox[bp])[-_][\w-]{16,}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w.-]{8,})",
)
_NAMING = (
    r"(?P<query>[?&])(?P<parameter>[\w.-]{1,64})="
    r"""|(?<![\w-])(?P<name>[\w-]{1,64})\\?["']?(?P<sign> ?[=:] ?|(?<=["']), (?=b?["'])| )"""
)
_IN_A_QUERY = r"""([^\s&#"'<>\\]+)(?<![.,;:)\]])"""
_AFTER_A_NAME = (
    r"""b?\\?"([^"\n]{1,4096}?)\\?"|b?'([^'\n]{1,4096})'|\{([^}\n"']{1,256})\}(?=;|\s|$)"""
    r"""|(?![\w.]{1,64}[(\[]|[{\["'])(?:(?:Bearer|Basic|Token) )?([^\s;"']+)(?<![.,)}\]])"""
)


class Found(NamedTuple):
    start: int
    end: int
    name: str
    """What the text calls it. "password" or "key" where only its place tells."""


@lru_cache(maxsize=1024)
def is_secret(name: str) -> bool:
    """Whether a variable is kept out of cache keys. Changing this would cost users their replies."""
    return any(word.endswith(_SECRET_ENDINGS) for word in name.upper().replace("-", "_").split("_"))


def is_secret_field(name: str) -> bool:
    """The same, for the name of a setting, a header or a parameter."""
    return is_secret(name) or name.lower().replace("_", "-").rpartition("-")[2] in ("authorization", "auth", "cookie")


@lru_cache(maxsize=1024)
def _spelled_out(name: str) -> str:
    """apiKey2, X-API-Key and API_KEY_PROD all end in "api_key"."""
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    return "_".join(words[:-1] if words[1:] and words[-1] in _STAGES else words)


def names_a_password(name: str) -> bool:
    return name != "PWD" and bool(re.search(_PASSWORD, _spelled_out(name)))  # the shell's folder


def names_a_secret(name: str) -> bool:
    """By its last words: APP_KEY does, and SORT_KEY, EOS_TOKEN and TOKEN_LIMIT do not."""
    words = _spelled_out(name)
    return names_a_password(name) or bool(re.search(_CREDENTIAL, words) and not re.search(_OTHER_KEYS, words))


def names_a_setting(name: str) -> bool:
    return bool(re.search(f"{_SETTING}|{_OTHER_KEYS}", _spelled_out(name)))


def may_hold_secrets(name: str) -> bool:
    """Among other things, as a list of keys, a service account's JSON and a webhook's address do."""
    return bool(re.search(_HOLDERS, _spelled_out(name))) and not re.search(_OTHER_KEYS, _spelled_out(name))


def may_be_a_setting(name: str, value: str) -> bool:
    """Like PLAN_KEY=enterprise: a word or a small number, under a name that only might be a secret's."""
    is_sure = names_a_password(name) or re.search(_SURELY, _spelled_out(name))
    return not is_sure and bool(re.fullmatch(r"[A-Z]?[a-z]{1,15}|\d{1,6}", value))


def is_dummy(value: str) -> bool:
    """Like "EMPTY" or "ollama", for a server that wants some key and checks none. It may be a word of any reply."""
    return bool(re.fullmatch(_DUMMIES, value, re.IGNORECASE))


def random_parts(text: str) -> list[str]:
    """Those that no person would have made up."""
    runs = (it[0] for it in re.finditer(f"{_UUID}|[A-Za-z0-9]{{{_SHORTEST_RANDOM},}}", text))
    return [run for run in runs if len(run) >= 32 or re.search(r"\d[A-Za-z-]", run)]


def may_hold_random_parts(text: str) -> bool:
    """Beside other text. It is a quick test, which spares nearly every reply the search for secrets."""
    if len(text) <= _SHORTEST_RANDOM or max(map(len, text.split()), default=0) < _SHORTEST_RANDOM:
        return False
    return not text.isalnum() and bool(re.search(r"\d[A-Za-z-]|[A-Za-z0-9]{32}", text))


def may_be_a_key(value: str) -> bool:
    """For what is sent to a server under a name that says nothing. A word, a date or an address is none."""
    has_both = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    return len(value) >= 8 and not re.search(r"\s|://", value) and bool(has_both or re.search(r"\d{9}|\w{20}", value))


def _in_a_query(text: str, naming: re.Match[str]) -> Found | None:
    """Any parameter may hold a key, unless its name or its value is plainly a setting's."""
    name = naming["parameter"]
    if names_a_setting(name) or not (value := re.compile(_IN_A_QUERY).match(text, naming.end())):
        return None
    if name in ("k", "code") and len(value[0]) >= SHORTEST:
        name = "key"
    is_plain = is_dummy(value[0]) or re.fullmatch(r"[\d.:-]{1,10}", value[0])
    return Found(*value.span(), name) if names_a_secret(name) or not is_plain else None


def _after_a_name(text: str, naming: re.Match[str]) -> Found | None:
    """As in a connection string, a header, a dictionary or a command line."""
    name, sign = naming["name"], naming["sign"]
    if (sign == " " and not name.startswith("--")) or not names_a_secret(name):
        return None
    if not (value := re.compile(_AFTER_A_NAME).match(text, naming.end())):
        return None
    group = value.lastindex or 0
    is_prose = sign == ": " and value[0].isalpha() and len(value[0]) < 16  # "bad token: malformed"
    return (
        Found(*value.span(group), name) if names_a_password(name) or not (is_prose or is_dummy(value[group])) else None
    )


def _named(text: str) -> Iterator[Found]:
    at = 0
    while naming := re.compile(_NAMING).search(text, at):
        found = (_in_a_query if naming["query"] else _after_a_name)(text, naming)
        if found:
            yield found
        at = found.end if found else naming.end()


def inside(text: str) -> list[Found]:
    """The secrets that their place gives away, in order. They may overlap."""
    found = [Found(*it.span(1), "password") for place in _PASSWORDS_IN_PLACE for it in re.finditer(place, text)]
    keys = (it for place in _KEYS_IN_PLACE for it in re.finditer(place, text))
    found += [Found(*it.span(1), "key") for it in keys if not is_dummy(it[1])]
    return sorted([*found, *_named(text)], key=lambda it: (it.start, -it.end))


def shortened(text: str, limit: int) -> str:
    """On one line. It is cut between words, since masking comes later and would miss half of a secret."""
    words = " ".join(text[: limit * 8].split())
    if len(words) <= limit and len(text) <= limit * 8:
        return words
    return words[: max(words.rfind(mark, 0, limit) for mark in ' "<') + 1] + "..."
