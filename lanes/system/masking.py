"""Keeps secrets out of messages, provenance and replies.

A message loses whatever may be a secret, since a word too many costs little there. A reply is evidence, so it loses
only what plainly is one, and never what the cases themselves hold.
"""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from lanes.system import credentials
from lanes.system.credentials import (
    is_dummy,
    is_secret_field,
    may_be_a_key,
    names_a_password,
    names_a_secret,
    names_a_setting,
)

MASKED = "[masked]"

_VARIABLE = r"\{env:(\w+)\}"
_STANDS_IN = r"(\w+ )?(\[[\w-]+\]?|\{[\w:]+\}?)"
"""A mask or a placeholder, where a secret would be."""
_BETWEEN_SECRETS = r"""[\s,;:"']|\\n"""
_SETTING_IN_A_FILE = r"""(?m)^[ \t]*(?:export )?(\w+) ?= ?(?:"(.*)"|'(.*)'|(\S*))"""


def _spellings(secret: str) -> set[str]:
    """As an address, JSON or a traceback may show it."""
    from urllib.parse import quote, quote_plus, unquote

    escaped = (secret.replace("/", "\\/"), json.dumps(secret)[1:-1], repr(secret)[1:-1])
    plain = secret.encode(errors="replace")
    return {secret, unquote(secret), quote(plain), quote(plain, safe=""), quote_plus(plain), *escaped}


def _pattern(spelling: str) -> str:
    """A short secret counts only as a word of its own, which may follow an escape like %20."""
    if len(spelling) >= 8:
        return re.escape(spelling)
    return rf"(?:(?<![A-Za-z0-9])|(?<=%\w\w)|(?<=\\\w)){re.escape(spelling)}(?![A-Za-z0-9])"


class _Known:
    """Secrets, each with the name that is shown in its place."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._secrets: dict[str, str] = {}
        """By spelling."""
        self._search: re.Pattern[str] | None = None

    def add(self, secret: str, name: str) -> None:
        if secret not in self._names:
            self._secrets |= dict.fromkeys(_spellings(secret), secret)
            self._search = None
        self._names[secret] = name

    def hidden(self, text: str, shown: Callable[[str, str], str | None]) -> str:
        """`shown` gets a secret and its mask, and gives what stands for it, or None to leave it."""
        if not self._names:
            return text
        self._search = self._search or re.compile("|".join(map(_pattern, sorted(self._secrets, key=len, reverse=True))))
        if not self._search.search(text):
            return text

        def replaced(found: re.Match[str]) -> str:
            secret = self._secrets[found[0]]
            return shown(secret, f"[{self._names[secret]}]") or found[0]

        return self._search.sub(replaced, text)


def _hidden_by_place(text: str, shown: Callable[[str, str], str | None]) -> str:
    """`shown` gets a secret and its name in the text, and gives what stands for it, or None to leave it."""
    parts, at = [], 0
    for start, end, name in credentials.inside(text):
        if end > at and not re.fullmatch(_STANDS_IN, text[start:end]) and (mask := shown(text[start:end], name)):
            parts += [text[at:start], mask] if start >= at else []
            at = end
    return "".join([*parts, text[at:]])


def _texts(value: object, name: str = "") -> Iterator[tuple[str, str]]:
    """Each text or number in a setting, after the name of its field or of the flag before it."""
    if isinstance(value, Mapping):
        for field, item in value.items():
            yield from _texts(item, field)
    elif isinstance(value, (list, tuple)):
        for before, item in zip(["", *value], value, strict=False):
            is_flag = isinstance(before, str) and re.fullmatch(r"--?[\w-]+", before)
            is_key = before == "-k" or (before == "-p" and may_be_a_key(str(item)) and not re.search("[./]", str(item)))
            yield from _texts(item, "key" if is_key else before.lstrip("-") if is_flag else name)
    elif name.endswith("_env") and names_a_secret(name.removesuffix("_env")):  # it names a variable
        yield name.removesuffix("_env"), f"{{env:{value}}}"
    elif isinstance(value, (str, int)):
        yield name, str(value).strip()


class Secrets:
    """Those of one runtime. It begins with this process's variables."""

    def __init__(self, settings: Mapping[str, object] = {}, cases: str | None = None) -> None:
        """`cases` is the project's folder of them."""
        self._in_messages, self._in_replies = _Known(), _Known()
        self._cases = cases
        self._in_cases: dict[str, bool] = {}
        self.learn_variables(os.environ)
        headers = set(_texts(settings.get("headers")))
        for field, template in _texts(settings):
            self._learn_setting(field, template, is_header=(field, template) in headers)

    @classmethod
    def in_project(cls, root: Path, cases: str, settings: Mapping[str, object] = {}) -> "Secrets":
        """With those of the project's .env files."""
        secrets = cls(settings, cases)
        secrets.learn_files(root)
        return secrets

    def _add(self, secret: str, shown: str, name: str, *, is_plain: bool) -> None:
        """`name` is what it was called where it was found, and `is_plain` says that it cannot be a setting."""
        if len(secret) < credentials.SHORTEST or re.fullmatch(_STANDS_IN, secret):
            return
        if names_a_password(name) or not is_dummy(secret):
            self._in_messages.add(secret, shown)
        if is_plain and not is_dummy(secret) and not re.fullmatch(r"\d{4}", secret):  # a year, or a count
            self._in_replies.add(secret, shown)

    def _learn(self, name: str, value: str, variables: Mapping[str, str] = {}) -> None:
        """`variables` has the name of each value that was filled into this one."""
        if names_a_secret(name) or is_secret_field(name):
            secret = value if names_a_password(name) else re.sub(r"^[A-Za-z-]+ (?=\S+$)", "", value)  # "Bearer"
            is_plain = names_a_secret(name) or (bool(credentials.random_parts(secret)) and may_be_a_key(secret))
            self._add(secret, variables.get(secret, name), name, is_plain=is_plain)
        for start, end, called in credentials.inside(value):
            part = value[start:end]
            is_plain = names_a_secret(called) or may_be_a_key(part)
            self._add(part, variables.get(part, name), called, is_plain=is_plain)

    def learn_variables(self, variables: Mapping[str, str]) -> None:
        for name, value in sorted(variables.items()):
            if names_a_secret(name) and credentials.may_be_a_setting(name, value.strip()):
                self._add(value.strip(), name, name, is_plain=False)
            else:
                self._learn(name, value.strip())
            for part in re.split(_BETWEEN_SECRETS, value) if credentials.may_hold_secrets(name) else ():
                for secret in credentials.random_parts(part) if part.startswith("//") else [part]:
                    if credentials.random_parts(secret):
                        self._add(secret, name, name, is_plain=True)

    def learn_files(self, root: Path) -> None:
        """A runtime may read these without putting them into its environment."""
        for path in filter(Path.is_file, [root / ".env", root / ".env.local"]):
            with suppress(OSError):
                lines = re.findall(_SETTING_IN_A_FILE, path.read_text("utf-8-sig", "replace"))
                self.learn_variables({name: "".join(value) for name, *value in lines})

    def _learn_setting(self, field: str, template: str, *, is_header: bool) -> None:
        variables = {os.environ.get(name, "").strip(): name for name in re.findall(_VARIABLE, template)}
        text = re.sub(_VARIABLE, lambda it: os.environ.get(it[1], "").strip(), template)
        if not names_a_setting(field):
            for value, name in variables.items():
                if not names_a_setting(name):
                    self._add(value, name, name, is_plain=may_be_a_key(value))
            is_prose = not is_header and re.search(r"\s", text)
            parts = [] if is_prose else credentials.random_parts(text)
            if is_header and not variables and may_be_a_key(text):
                parts.append(text)
            for part in parts:
                self._add(part, variables.get(part, field), field, is_plain=True)
        self._learn(field, text, variables)

    def _is_in_cases(self, text: str) -> bool:
        if text not in self._in_cases:
            spellings = [it.encode(errors="replace").lower() for it in _spellings(text)]
            files = filter(Path.is_file, Path(self._cases).rglob("*")) if self._cases else ()
            self._in_cases[text] = any(_holds(path, spellings) for path in files)
        return self._in_cases[text]

    def mask(self, message: str) -> str:
        return _hidden_by_place(self._in_messages.hidden(message, lambda _, mask: mask), lambda *_: MASKED)

    def _in_a_reply(self, secret: str, mask: str) -> str | None:
        """What the cases hold stays, be it the secret or its maker's prefix, like "sk-". A report shows that anyway,
        and masking it would fail a case that expects it, and pass one that forbids it."""
        if self._is_in_cases(secret):
            return None
        prefix = re.match(r"([a-z]{2,6}[-_])(?:[a-z]{2,4}[-_])?(?=.{8})", secret)
        return prefix[0] + mask if prefix and self._is_in_cases(prefix[1]) else mask

    def _by_place_in_a_reply(self, value: str, name: str) -> str | None:
        """A reply may well show a link, or how an address with a password is written."""
        return self._in_a_reply(value, MASKED) if names_a_secret(name) and credentials.random_parts(value) else None

    def mask_reply(self, text: str) -> str:
        text = self._in_replies.hidden(text, self._in_a_reply)
        return _hidden_by_place(text, self._by_place_in_a_reply) if credentials.may_hold_random_parts(text) else text


def _holds(path: Path, spellings: list[bytes]) -> bool:
    with suppress(OSError), path.open("rb") as lines:
        return any(spelling in line for line in map(bytes.lower, lines) for spelling in spellings)
    return False


def mask(message: str) -> str:
    """For a message that comes from no runtime."""
    return Secrets().mask(message)
