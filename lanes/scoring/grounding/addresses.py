"""The links, files, mailboxes and telephone numbers of a reply that its grounds lack."""

import re
from functools import cached_property

from lanes.scoring.grounding.grounds import Grounds
from lanes.text.citations import EXTENSION
from lanes.text.patterns import pattern

_DOMAINS = "(?-i:com|org|net|gov|edu|io|co|uk|ai|app|dev|info|shop|store|help|cloud|eu|de|fr|es|nl|ch|ca|au|jp)"
_KINDS = (
    r"(?:https?://|\bwww\.)[^\s<>\"'`\]]++",
    r"(?<![\w.+-])[\w.+-]{1,64}+@[\w-]++(?:\.[\w-]++)++",
    rf"(?<![\w./-])(?=[\w/-]*+\.\S)[\w./-]{{1,200}}\.(?:{_DOMAINS})\b(?:/[^\s<>\"'`\])]*+)?",
    rf"(?<![\w./-])(?=[\w/-]*+\.\S)[\w./-]{{1,200}}(?:{EXTENSION}|\.(?:json|ya?ml|toml|xml|zip|exe)\b)",
    r"(?<![\w./:<>-])~?(?:/[a-z.][\w.-]*+){2,}+|(?<=\]\()/[^\s()]++",
    r"(?<![\w.,$-])(?:\+\d[\d ().-]{7,18}\d|(?:1[ .-])?\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4})(?!\w)",
    r"(?<![\w.,$-])0\d{2,4} \d{3,4} ?\d{3,4}(?!\w)",
)
_ADDRESS = pattern("|".join(_KINDS), re.IGNORECASE)
_LINK_TEXT = pattern(r"\[[^\[\]]{1,200}+\]\(")
_MAY_HOLD_ONE = pattern(r"[@/]|\.[a-zA-Z]{2}|\d{3}\W{0,2}\d{3}|\+\d")
_DIALLED = 9
"""The last digits of a telephone number, which no prefix changes."""


def _trimmed(address: str) -> str:
    """Without the punctuation of the sentence around it."""
    address = address.rstrip(".,;:!?*_")
    return address[:-1].rstrip(".,") if address.count(")") > address.count("(") and address[-1] == ")" else address


def bare(address: str) -> str:
    """Without what changes nothing in where it leads."""
    address = address.casefold().strip().replace("\\", "")
    return re.sub(r"^(?:https?://)?(?:www\.)?|#.*|[?&]utm_[^&#]*+", "", address).rstrip("/")


def _key(address: str) -> str:
    return bare(address) if re.search("[a-zA-Z]", address) else re.sub(r"\D", "", address)[-_DIALLED:]


def without_addresses(text: str) -> str:
    """A link's text is often a title, whose capitals show no name."""
    text = _LINK_TEXT.sub(lambda it: it[0].lower(), text)
    return _ADDRESS.sub(lambda it: f"it{it[0][len(_trimmed(it[0])) :]}", text)


def addresses_in(text: str) -> list[str]:
    return [_trimmed(it) for it in _ADDRESS.findall(text)] if _MAY_HOLD_ONE.search(text) else []


class Addresses:
    def __init__(self, grounds: Grounds) -> None:
        self._grounds = grounds

    @cached_property
    def _keys(self) -> set[str]:
        """With the site, the folders and the file of each."""
        text = "\n".join(filter(_MAY_HOLD_ONE.search, self._grounds.text.split("\n")))
        found = set(map(_key, (*addresses_in(text), *re.findall(r"(?<![\w.-])[\w-]++(?:\.[\w-]++)++/\S*\w", text))))
        found.update(it[-_DIALLED:] for it in re.findall(r"\d{9,15}", re.sub(r"(?<=\d)[ ().-]{1,2}(?=\d)", "", text)))
        for parts in [re.split("[/?]", it.rpartition("@")[2])[:20] for it in found]:
            found.update(name for at in range(len(parts)) for name in ("/".join(parts[: at + 1]), "/".join(parts[at:])))
        return found

    def __contains__(self, address: str) -> bool:
        return bare(address) in self._grounds.files or _key(address) in self._keys
