"""What a review is of: a case and a reply, less all that could not change a person's verdict.

Keys are stored, so nothing here may follow the graders' reading of a text, which changes with every mended fault.
"""

import hashlib
import html
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, islice

from lanes import canonical
from lanes.types.lane import Case
from lanes.types.reply import Reply

_MOST_GUESSES = 256
# What is struck through, a link's address and a superscript all say something, and stay.
_MARKUP = (
    (r"(?i)</?(?:b|i|u|em|strong|code|span|mark)(?: [^<>]*)?>", ""),
    (r"(?i)</?(?:p|br|hr|div|pre|ul|ol|li|h[1-6]|blockquote)(?: [^<>]*)?/?>", "\n"),
    (r"(?m)^[ \t]*+(?:```\w*+[ \t]*+$|(?:(?:#{1,6}|[-*+•])[ \t]++)++(?!\d++\W*+$))", ""),
    (r"`([^`]++)`", r"\1"),
    (r"(?<![\w*])\*(?!\s)([^*]++)(?<!\s)\*(?![\w*])", r"\1"),
    (r"(?<![\d*])\*\*(\*?)(?!\s)([^*]++)(?<!\s)\1\*\*", r"\2"),
    (r"(?<![\w*])\*(?!\s)([^*]++)(?<!\s)\*(?![\w*])", r"\1"),
    (r"(?<!\w)(_{1,3})(?!\s)([^_]++)(?<!\s)\1(?!\w)", r"\2"),
)


def words_of(text: str) -> str:
    """Without its spacing and its markup for emphasis, headings and bullets."""
    text = text.replace("\r\n", "\n")
    for pattern, kept in _MARKUP:
        text = re.sub(pattern, kept, text)
    return " ".join(unicodedata.normalize("NFC", html.unescape(text)).split())


def _content(case: Case) -> Case:
    """Without the id and the group: sorting and regrouping a sheet must not drop a verdict that failed a case."""
    return {name: value for name, value in case.items() if name not in ("id", "group")}


def _digest(case: Case, conversation: int, reply: Reply, surface: str, answer: str) -> str:
    said = [surface, answer, bool(reply.refused), bool(reply.truncated)]
    return hashlib.sha256(canonical.dumps([_content(case), conversation, said])).hexdigest()


def of_case(case: Case) -> str:
    """For a flag, which stands until the case is changed."""
    return hashlib.sha256(canonical.dumps([_content(case)])).hexdigest()


def _alternatives(case: Case) -> Sequence[str]:
    answers = case.get("answer")
    return answers if isinstance(answers, list) and case.get("all_of") is not True else ()


class Keys:
    """Of one reply."""

    def __init__(self, case: Case, conversation: int, reply: Reply) -> None:
        self._conversation, self._reply = conversation, reply
        self._words = words_of(reply.surface), words_of(reply.answer) if reply.answer else ""
        self.of_answer = self._newest(case)
        grounds = [reply.sources or [], reply.citations or [], reply.steps or []]
        self.of_claims = hashlib.sha256(canonical.dumps([self.of_answer, grounds])).hexdigest()
        """For a review of whether its grounds support it, which holds only for those same grounds."""

    def _newest(self, case: Case) -> str:
        if answers := _alternatives(case):
            case = {**case, "answer": sorted(answers)}
        return _digest(case, self._conversation, self._reply, *self._words)

    def all(self, case: Case) -> Iterator[str]:
        """Then those of format 1, which hashed the very text. It may have been this one with less spacing or markup."""
        reply = self._reply
        yield self._newest(case)
        for surface in dict.fromkeys([reply.surface, reply.surface.strip(), f"{reply.surface}\n", self._words[0]]):
            yield _digest(case, self._conversation, reply, surface, reply.answer or "")


def with_fewer_answers(case: Case) -> Iterator[tuple[Case, list[str]]]:
    """What the case may have been before it gained alternative answers, the likeliest first, and what it gained."""
    answers = _alternatives(case)
    places = range(len(answers))
    at_the_end = (places[start:] for start in reversed(places[1:]))
    anywhere = (added for size in places[1:] for added in combinations(places, size))
    for added in chain(islice(at_the_end, _MOST_GUESSES), islice(anywhere, _MOST_GUESSES)):
        kept = [answer for at, answer in enumerate(answers) if at not in added]
        yield {**case, "answer": kept}, [answers[at] for at in added]
