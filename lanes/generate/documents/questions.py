"""Words the question for a fact without a model: a plain one where the sentence is simple, or else a blank."""

import re
from collections.abc import Collection, Iterator

from lanes.documents.formats.blocks import ITEM, ROW
from lanes.documents.index import Key
from lanes.documents.mentions import Mention, column_of, stated_in
from lanes.generate.documents.edits import ELISION, is_its_cell, left_vague
from lanes.generate.documents.plain import plain_question
from lanes.text.sentences import split_sentences
from lanes.text.stated import AMOUNT, COUNT, DATE, NAME, PERCENTAGE, TIME, YEAR
from lanes.text.topics import topic_of
from lanes.text.vocabulary import GRAMMAR

BLANK = "____"

_EXAMPLE = re.compile(
    r"(?i)\b(for (example|instance)|as an example|e\.g\.|ex:|example:|suppose|imagine|let['’]s say|so,? if\b)"
)
_PERSONAL = re.compile(r"\b(I|[Mm]y)\b(?! ?[&.])|^\W*(\w+ ){1,2}\w+!$")
"""An anecdote, or a cry like "New in 2024!"."""
_LEANS = re.compile(
    r"(?i)(it|they|he|she|this|that|these|those|such|therefore|so|then|otherwise|however|again"
    r"|(make sure|ensure) (this|it))\b"
)
_NO_SUBJECT = topic_of("frequently asked questions faq faqs overview introduction index readme about general")
_LONGEST = 55
"""In words, without the headings."""
_TELLING = 6
"""A sentence with so many words of its own needs no long heading, and no lead."""
_SHORT_HEADING = 6
"""In words."""


def _blanked(mention: Mention, elided: Collection[Key]) -> str:
    """A unit stays beside its blank, and says what is wanted."""
    text = mention.sentence.text
    for value in reversed(stated_in(mention.sentence)):
        if value.key == mention.value.key:
            written = text[value.start : value.number_end]
            keeps_its_sign = value.kind in (AMOUNT, PERCENTAGE) and re.search(r"\d", written)
            blank = re.sub(r"\d(?:[\d,.'\s]*\d)?", BLANK, written) if keeps_its_sign else BLANK
            text = text[: value.start] + blank + text[value.number_end :]
        elif value.key in elided and not value.is_loose:
            text = left_vague(mention._replace(sentence=mention.sentence._replace(text=text), value=value))
    return text


def _asking_for(mention: Mention, blanked: str) -> str:
    if not mention.sentence.is_english:
        return f"{blanked} ({BLANK} = ?)"
    kind, blanked = mention.value.kind, re.sub(r"[;,] (and|or)$", "", blanked).strip("*;, ")
    stop = "" if re.search(r"[.!?:][)\"”]?$", blanked) else "."
    return f"{blanked}{stop} What {kind if kind in (DATE, TIME, YEAR, NAME) else 'number'} fills the blank?"


def _of_cell(mention: Mention, header: str, label: str) -> str:
    is_a_noun = re.fullmatch(r"[A-Za-z ]+", header) and GRAMMAR.isdisjoint(header.lower().split())
    if not is_a_noun:
        return f'What is the "{header}" for "{label}"?'
    noun = header.lower() if header[1:].islower() or (header.isupper() and len(header) > 3) else header
    is_counted = mention.value.kind == COUNT and noun.endswith("s")
    return f'{"Who" if mention.value.kind == NAME else "What"} is the {"number of " * is_counted}{noun} for "{label}"?'


def _of_row(mention: Mention, elided: Collection[Key]) -> Iterator[str]:
    column, header = column_of(mention.sentence, mention.value.start)
    cells = [cell.strip() for cell in _blanked(mention, elided).split("|")]
    at = next((at for at, it in enumerate(cells) if at != column and topic_of(it)), None)
    if at is None or cells[at] != mention.sentence.text.split("|")[at].strip():
        return
    label, is_alone = split_sentences(cells[at])[0].rstrip("."), is_its_cell(mention)
    if is_alone and header and mention.sentence.is_english:
        yield _of_cell(mention, header, label)
    if mention.value.kind != NAME:  # a cell may list several people, with nothing to tell them apart
        own = next(it for it in split_sentences(cells[column]) if BLANK in it)
        yield _asking_for(mention, f"{', '.join(filter(None, [label, header]))}: {own}")


def _of_sentence(mention: Mention, elided: Collection[Key]) -> Iterator[str]:
    sentence, blanked = mention.sentence, _blanked(mention, elided)
    leans = sentence.is_english and bool(_LEANS.match(sentence.text))
    lead = sentence.lead if sentence.kind == ITEM else ""
    if blanked.endswith((":", "...")) or (leans and not sentence.before and not sentence.text.startswith("This ")):
        return
    if not leans and (not lead or (sentence.text.endswith((".", "!")) and _is_telling(mention))):
        if sentence.is_english and (plain := plain_question(mention)):
            yield plain
        yield _asking_for(mention, blanked)
    if leans or lead:
        yield _asking_for(mention, " ".join(filter(None, [lead, sentence.before if leans else "", blanked])))


def _is_telling(mention: Mention) -> bool:
    return len(topic_of(mention.sentence.text)) > _TELLING


def _subject(headings: Collection[str], question: str) -> str:
    """As many of them as add to the question."""
    known, kept = topic_of(question) | _NO_SUBJECT, list[str]()
    for heading in reversed(list(headings)):
        heading = re.sub(r"^(Step )?[\d.]+:? |<[^>]*>", "", heading).rstrip(" .:")
        if (words := topic_of(heading)) - known:
            kept.insert(0, heading)
            known |= words
    return f"{', '.join(it.rstrip('?') for it in kept)}: " if kept else ""


def _subjects(mention: Mention, question: str) -> list[str]:
    """First the page's title and one heading. Then more headings, for a question that would fit another value."""
    title, *below = mention.sentence.headings
    short = [it for it in below if len(it.split()) <= _SHORT_HEADING and not it.endswith("?")]
    is_a_lead = bool(below) and below[-1].endswith((":", " if"))
    nearest = (short if _is_telling(mention) and not is_a_lead else below)[-1:]
    return list(dict.fromkeys(_subject([title, *it], question) for it in (nearest, below[-2:])))


def _is_made_up(mention: Mention) -> bool:
    sentence = mention.sentence
    is_a_story = "example" in sentence.headings[-1].lower() and re.search(r"(?i)\byou\b", sentence.text)
    preceding = (sentence.lead, sentence.before, sentence.text[: mention.value.start])
    is_an_example = any(_EXAMPLE.search(re.sub(r"\([^()]*\)", "", it)) for it in preceding)
    return bool(is_a_story or is_an_example or _PERSONAL.search(sentence.text) or _PERSONAL.search(sentence.before))


def questions(mention: Mention, elided: Collection[Key] = ()) -> Iterator[str]:
    """The plainest first. The values in `elided` differ between the editions, and so are not quoted."""
    sentence = mention.sentence
    if sentence.text.endswith("?") or _is_made_up(mention):
        return
    for question in _of_row(mention, elided) if sentence.kind == ROW else _of_sentence(mention, elided):
        if len(question.split()) > _LONGEST or question.count(ELISION) > 1 or not topic_of(question) & mention.topic:
            continue
        for subject in _subjects(mention, question):
            if BLANK not in question or len(topic_of(subject + question) & known_words(mention)) >= 2:
                yield subject + question


def known_words(mention: Mention) -> frozenset[str]:
    return mention.topic | topic_of(" ".join([*mention.sentence.headings, mention.sentence.before]))
