"""The names, addresses and quotations of a reply that its grounds lack. The word lists are model-written."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise, starmap

from lanes.scoring.grounding.grounds import Grounds
from lanes.text.citations import EXTENSION
from lanes.text.inquiry import TALK
from lanes.text.markup import normalized
from lanes.text.patterns import pattern, word_set
from lanes.text.people import FIRST_NAMES
from lanes.text.sentences import ABBREVIATIONS
from lanes.text.stated import DATE, UNITS, values_in
from lanes.text.terms import stem
from lanes.text.vocabulary import GRAMMAR

_TELEPHONE = (
    r"(?<![\w.,$-])(?:\+\d[\d ().-]{7,18}\d|(?:1[ .-])?\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4}|0\d{2,4} \d{3,4} ?\d{3,4})(?!\w)"
)
_ADDRESS = pattern(
    r"(?i)\b(?:https?://|www\.)[^\s<>\"'`\]]++|(?<![\w.+-])[\w.+-]{1,64}@[\w-]++(?:\.[\w-]++)++"
    rf"|(?<![\w./-])[\w./-]{{1,200}}(?:{EXTENSION}|\.(?:json|ya?ml|toml|xml|zip|exe|com|org|net|gov|edu|io|co\.uk)\b(?:/[^\s<>\"'`\])]*+)?)|{_TELEPHONE}"
    r"|(?<![\w./:<>-])~?(?:/[a-z.][\w.-]*+){2,}+"
)
_MAY_HOLD_ONE = pattern(r"[@/]|\.[a-zA-Z]{2}|\d{3}\W{0,2}\d{3}|\+\d")
_QUOTATION = pattern(r'(?<!\w)"([^"]++)"|«([^«»]++)»')
_SUGGESTING = pattern(
    r"(?i)\b(?:ask|try|search|type|example|instance|e\.g|like|such as|as in|question|query|answer)\b[^\"]{0,24}$"
)
_WORD = pattern(r"[^\W_]+")
_CAPITALISED = pattern(r"(?<![\w'])(?:[A-ZÀ-ÞĀ-Я](?<![a-zß-ÿ])|[a-z]{1,2}[A-Z])[^\W\d_]++(?!\d)")
_OPENING = pattern(r"(?:^|[:.!?|—–•(\[]|\s-|=>?|->)[\W_]*$")
_LABEL = pattern(r"[^:=]{1,60}(?::(?!\d)|=)|\|[^|]{1,60}\|")
_TITLE = pattern(r"(?:[A-Z][a-z']*+ ){3,9}[A-Z][a-z]*+[:!]?")
_DATED = pattern(r"\.? (?:the )?\d\d?(?!\d)")
_DAY = pattern(r"\b\d\d?(?:st|nd|rd|th)? (?:of )?$")
_JOINT = pattern(r"[ -]|\. | (?:of|de|van|von|&) ")
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_DAYS = word_set("monday tuesday wednesday thursday friday saturday sunday")
_NO_NAMES = (
    (GRAMMAR - {"may"})
    | TALK
    | UNITS
    | ABBREVIATIONS
    | word_set(
        "ok am pm mr mrs ms dr fy yes celsius fahrenheit english internet wed sat sun option"
        " customer support team service care"
    )
)
_SEARCHED = 20_000
"""Characters of the grounds in which a text is first sought as it stands. The tables are for the rest."""
_REACH = 4
"""How far apart the words of a name may stand in the grounds."""
_SHARED = 5
"""So many first letters make one name of "Canada" and "Canadian"."""


def _folded(text: str) -> str:
    text = text.casefold()
    return text if text.isascii() else re.sub("[\u0300-\u036f]", "", normalized(text, "NFKD"))


def _address(text: str) -> str:
    """The same however it is written. Of a telephone number, the digits that no prefix changes."""
    if not re.search("[a-zA-Z]", text):
        return re.sub(r"\D", "", text)[-9:]
    return re.sub(r"^(?:https?://)?(?:www\.)?|#.*|/+$", "", text.casefold().replace("\\", ""))


def _trimmed(address: str) -> str:
    """Without the punctuation of the sentence around it."""
    address = address.rstrip(".,;:!?*_")
    return address[:-1].rstrip(".,") if address.count(")") > address.count("(") and address[-1] == ")" else address


def _triples(words: list[str]) -> Iterator[tuple[str, ...]]:
    stems = list(map(stem, words))
    return zip(stems, stems[1:], stems[2:], strict=False)


class Names:
    def __init__(self, grounds: Grounds) -> None:
        self._grounds = grounds

    @cached_property
    def _text(self) -> str:
        return _folded(self._grounds.text)

    @cached_property
    def _sequence(self) -> list[str]:
        return _WORD.findall(self._text)

    @cached_property
    def _words(self) -> set[str]:
        return set(self._sequence)

    @cached_property
    def _forms(self) -> set[str]:
        """What else a name of the grounds may be written as: inflected, joined up, or by its initials."""
        letters = [part for word in self._words for part in re.findall(r"[^\W\d]+", word)]
        found = {*letters, *(stem(it) for it in letters), *(it[:_SHARED] for it in letters if len(it) >= _SHARED)}
        found.update(map("".join, pairwise(self._sequence)))
        for run in re.finditer(
            r"\b[A-Z][\w.]*+(?:[ -](?:(?:of|and|the|for) )*+[A-Z][\w.]*+)++|(?:[A-Z]\.){2,}", self._grounds.text
        ):
            initials = "".join(re.findall(r"\b[A-Z]", run[0]))[:12].lower()
            found.update(initials[start : start + size] for start in range(len(initials)) for size in range(2, 7))
        return found

    @cached_property
    def _initials(self) -> set[str]:
        initials = "".join(word[0] for word in self._sequence if word not in GRAMMAR)
        return {initials[at : at + size] for at in range(len(initials)) for size in (3, 4, 5)}

    @cached_property
    def _acronyms(self) -> set[str]:
        return set(re.findall(r"\b[A-Z]{2,}(?=s?\b)", self._grounds.text.replace(".", "")))

    @cached_property
    def _months(self) -> set[str]:
        dated = {int(it.size) // 100 for it in values_in(self._grounds.text) if it.kind == DATE}
        return {month for at, month in enumerate(_MONTHS, 1) if month[:3] in self._words or at in dated}

    @cached_property
    def _addresses(self) -> set[str]:
        """With the site, the folders and the file of each."""
        found = {_address(_trimmed(it)) for it in _ADDRESS.findall(self._grounds.text)}
        found.update(it[-9:] for it in re.findall(r"\d{9,15}", re.sub(r"(?<=\d)[ ().-]{1,2}(?=\d)", "", self._text)))
        for parts in [re.split("[/?]", it.rpartition("@")[2])[:20] for it in found]:
            found.update(name for at in range(len(parts)) for name in ("/".join(parts[: at + 1]), "/".join(parts[at:])))
        return found

    @cached_property
    def _triples(self) -> set[tuple[str, ...]]:
        return set(_triples(self._sequence))

    @cached_property
    def _neighbours(self) -> set[tuple[str, str]]:
        words = [it[:_SHARED].removesuffix("s") for it in self._sequence if it not in GRAMMAR]
        return {pair for apart in range(1, _REACH + 1) for pair in zip(words, words[apart:], strict=False)}

    def addresses(self, text: str) -> tuple[str, list[str]]:
        """The text without its links, files, mailboxes and telephone numbers, and those of them that are new."""
        if not _MAY_HOLD_ONE.search(text):
            return text, []
        found = [_trimmed(it) for it in _ADDRESS.findall(text)]
        new = [
            it for it in found if _address(it) not in self._addresses and it.casefold() not in self._text[:_SEARCHED]
        ]
        return _ADDRESS.sub(lambda it: f"it{it[0][len(_trimmed(it[0])) :]}", text), new

    def quotations(self, text: str) -> Iterator[str]:
        """Of four words or more. A shorter one is a label or a term, and one after "for example" is no quotation."""
        for found in _QUOTATION.finditer(text):
            pieces = [_WORD.findall(_folded(it)) for it in re.split(r"\.\.\.|\[[^\[\]]*+\]", found[1] or found[2])]
            is_suggested = _SUGGESTING.search(text, max(0, found.start() - 40), found.start())
            if (
                sum(map(len, pieces)) > 3
                and not is_suggested
                and not all(it in self._triples for words in pieces for it in _triples(words))
            ):
                yield found[1] or found[2]

    def _has(self, name: str) -> bool:
        word = _folded(name)
        if word in self._words or word in _NO_NAMES:
            return True
        if word in _MONTHS:
            return word in self._months
        if word.removesuffix("s") in _DAYS:
            return len({it[:3] for it in _DAYS} & self._forms) + len(
                _DAYS & self._words
            ) > 1 or not self._words.isdisjoint(
                (word[:3], word[:-1], f"{word}s", "weekday", "weekdays", "weekend", "weekends")
            )
        if name.removesuffix("s").isupper() and word.removesuffix("s" * name[-1].islower()) in self._initials:
            return True
        return not self._forms.isdisjoint((word, stem(word), word[:_SHARED], word.removesuffix("s")))

    def _runs(self, text: str) -> Iterator[list[re.Match[str]]]:
        run: list[re.Match[str]] = []
        for word in _CAPITALISED.finditer(text):
            if run and not _JOINT.fullmatch(text, run[-1].end(), word.start()):
                yield run
                run = []
            run.append(word)
        yield from [run] if run else ()

    def _are_joined(self, one: str, other: str) -> bool:
        """Or "Ana Chen" could be made of "Ana Lopez" and "Mei Chen"."""
        words = _folded(one), _folded(other)
        if (
            " ".join(words) in self._text[:_SEARCHED]
            or not self._words.issuperset(words)
            or not _NO_NAMES.isdisjoint(words)
        ):
            return True
        first, last = (it[:_SHARED].removesuffix("s") for it in words)
        return (first, last) in self._neighbours or (last, first) in self._neighbours

    def _is_spelt_out(self, words: Sequence[str]) -> bool:
        """As "United States" is, where the grounds have "US"."""
        initials = "".join(it[0] for it in words if it != "The")
        return len(initials) > 1 and initials in self._acronyms

    def names(self, text: str) -> Iterator[str]:
        """A capital shows no name where it opens a sentence, or stands in a label like "Key Points:"."""
        label = _LABEL.match(text)
        titled = label.end() if label and not re.search(r"\b[a-z]{4}", label[0]) else 0
        titled = len(text) if _TITLE.fullmatch(text) else titled
        for run in self._runs(text):
            words, start, end = [it[0] for it in run], run[0].start(), run[-1].end()
            is_a_gloss = text[start - 1 : start] + text[end : end + 1] == "()" and text[start:end].isupper()
            is_a_date = words[-1].lower() in _MONTHS and (
                _DATED.match(text, end) or _DAY.search(text, max(0, start - 8), start)
            )
            is_a_unit = end - start < 5 and text[max(0, start - 2) : start].rstrip()[-1:].isdigit()
            if (start < titled and words[0] not in FIRST_NAMES) or is_a_gloss or is_a_date or is_a_unit:
                continue
            opens = _OPENING.search(text[max(0, start - 8) : start])
            is_marked = not words[0][1:].islower() or words[0] in FIRST_NAMES
            named = words[1:] if opens and not is_marked else words
            is_known = all(map(self._has, named)) and all(starmap(self._are_joined, pairwise(named)))
            if not (is_known or self._is_spelt_out(words)):
                yield text[start:end]
