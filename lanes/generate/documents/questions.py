"""Words the question for a fact without a model: a plain one where the sentence is simple, or else a blank."""

import re
from collections.abc import Collection, Iterator

from lanes.documents.formats.blocks import ITEM, ROW
from lanes.documents.index import Key
from lanes.documents.mentions import Mention, column_of, stated_in
from lanes.generate.documents.edits import ELISION, is_attribute, is_its_cell
from lanes.text.sentences import split_sentences
from lanes.text.stated import AMOUNT, COUNT, DATE, DURATION, MEASURE, NAME, PERCENTAGE, TIME, YEAR
from lanes.text.topics import topic_of

BLANK = "____"

_NO_FACT = re.compile(
    r"(?i:\b(for (example|instance)|as an example|e\.g\.|ex:|example:|suppose|imagine|let['’]s say|so,? if\b))"
    r"|\b(I|[Mm]y)\b(?! ?[&.])|^\W*(\w+ ){1,2}\w+!$"
)
"""An example, an anecdote, or a cry like "New in 2024!"."""
_LEANS = re.compile(r"(?i)(it|they|he|she|this|that|these|those|such|therefore|so|then|otherwise|however|again)\b")
_JOINING = r"if|when|unless|because|that|which|who|where|and|or|but|so|not|no|than|there|it|they|this|these|please"
_WORDS = rf"(?:(?!(?i:{_JOINING}|is|are|can|may|must|will|should)\b)[\w'’&-]+ )"
_IS = re.compile(rf"(?P<subject>(?:The|Our|Your) {_WORDS}{{1,8}})(?P<verb>is|are) ")
_COSTS = re.compile(rf"(?P<subject>{_WORDS}{{1,7}}?)(?P<verb>cost|last|take|weigh)(?P<s>s?) (?:for |about )?")
_MODAL = re.compile(
    rf"(?P<subject>{_WORDS}{{1,6}})(?P<verb>can|may|must|will|should|is|are) (?P<middle>{_WORDS}{{1,9}}?)"
    r"(?P<bound>(?:within|for|after|by|on|at|before|until|up to|at least|a maximum of|for up to) )?"
)
_DANGLING = re.compile(
    r"(?<!carry )\b(an?|the|your|of|in|from|with|about|around|over|under|up|first|last|next|every|another|between"
    r"|least|most|within|for|after|by|on|at|before|until|approximately|only|just) $"
)
_TAIL = re.compile(rf"(?P<of> of {_WORDS}{{0,4}}?[\w'’-]+)?(?P<rest> (?:per|an?|each|for|to|from|in|on|before) .*)?\.")
_MEASURED = {
    ("cost", AMOUNT): "much",
    ("weigh", MEASURE): "much",
    ("last", DURATION): "long",
    ("take", DURATION): "long",
}
_LONGEST = 55
"""In words, without the headings."""


def _lowered(words: str) -> str:
    first, _, rest = words.partition(" ")
    return words[0].lower() + words[1:] if first.istitle() and (len(first) < 5 or not rest[:1].isupper()) else words


def _inverted(mention: Mention, said: re.Match[str], tail: re.Match[str]) -> str:
    """From "You can claim up to 9 days of leave a year." to "Up to how many days of leave can you claim a year?"."""
    value, bound = mention.value, (said["bound"] or "").replace("a maximum of", "up to")
    unit = mention.sentence.text[value.number_end : value.end]
    if value.kind in (DATE, TIME) and bound in ("by ", "on ", "at ", "before ", "until "):
        asked = f"{bound}what {value.kind}"
    elif value.kind in (DURATION, COUNT) and bound not in ("by ", "on ", "at ") and unit.startswith(" "):
        asked = f"{bound}how many{unit}"
    elif value.kind == AMOUNT and bound in ("", "up to ") and not tail["of"]:
        asked = f"{bound}how much"
    else:
        return ""
    clause = f"{said['verb']} {_lowered(said['subject'])}{said['middle']}".strip()
    return f"{asked[0].upper()}{asked[1:]}{tail['of'] or ''} {clause}{tail['rest'] or ''}?"


def _plain(mention: Mention) -> str:
    """Empty unless the sentence is one clause of a known shape."""
    text, value = mention.sentence.text, mention.value
    before, tail = text[: value.start], _TAIL.fullmatch(text[value.end :])
    if not tail or is_attribute(mention) or re.search(rf"[,;:(]|\b({_JOINING})\b", tail[0]):
        return ""
    rest = tail["rest"] or ""
    if (said := _IS.fullmatch(before)) and not tail["of"] and re.fullmatch(r"( (per|an?|each) \w+)?", rest):
        return f"{'Who' if value.kind == NAME else 'What'} {said['verb']} {_lowered(said['subject']).strip()}{rest}?"
    if (said := _COSTS.fullmatch(before)) and (how := _MEASURED.get((said["verb"], value.kind))) and not tail["of"]:
        is_its_verb = not re.search(r"\b(the|a|your|our|to|you|we) $", said["subject"], re.IGNORECASE)
        question = f"How {how} do{'es' if said['s'] else ''} {_lowered(said['subject'])}{said['verb']}{rest}?"
        return question if is_its_verb else ""
    said = _MODAL.fullmatch(before)
    return _inverted(mention, said, tail) if said and not _DANGLING.search(said["middle"]) else ""


def _blanked(mention: Mention, elided: Collection[Key]) -> str:
    """A unit stays beside its blank, and says what is wanted."""
    text = mention.sentence.text
    for value in reversed(stated_in(mention.sentence)):
        if value.key == mention.value.key or (value.key in elided and not value.is_loose):
            written, mark = text[value.start : value.number_end], BLANK if value.key == mention.value.key else ELISION
            keeps_its_sign = value.kind in (AMOUNT, PERCENTAGE) and re.search(r"\d", written)
            new = re.sub(r"\d(?:[\d,.'\s]*\d)?", mark, written) if keeps_its_sign else mark
            text = text[: value.start] + new + text[value.number_end :]
    return text


def _asking_for(mention: Mention, blanked: str) -> str:
    if not mention.sentence.is_english:
        return f"{blanked} ({BLANK} = ?)"
    kind = mention.value.kind
    stop = "" if re.search(r"[.!?:;][)\"”]?$", blanked) else "."
    return f"{blanked}{stop} What {kind if kind in (DATE, TIME, YEAR, NAME) else 'number'} fills the blank?"


def _of_row(mention: Mention, elided: Collection[Key]) -> Iterator[str]:
    column, header = column_of(mention.sentence, mention.value.start)
    cells = [cell.strip() for cell in _blanked(mention, elided).split("|")]
    label = next((split_sentences(it)[0] for at, it in enumerate(cells) if at != column and topic_of(it)), "")
    if not label or BLANK in label or ELISION in label:
        return
    if is_its_cell(mention) and header and mention.sentence.is_english:
        yield f'What is the "{header}" for "{label.rstrip(".")}"?'
    own = next(it for it in split_sentences(cells[column]) if BLANK in it)
    yield _asking_for(mention, f"{', '.join(filter(None, [label.rstrip('.'), header]))}: {own}")


def _of_sentence(mention: Mention, elided: Collection[Key]) -> Iterator[str]:
    sentence, blanked = mention.sentence, _blanked(mention, elided)
    leans = sentence.is_english and bool(_LEANS.match(sentence.text))
    lead = sentence.lead if sentence.kind == ITEM else ""
    if blanked.endswith(":") or (leans and not sentence.before and not sentence.text.startswith("This ")):
        return
    if not (leans or lead) and sentence.is_english and blanked.count(BLANK) == 1 and ELISION not in blanked:
        yield from filter(None, [_plain(mention)])
    yield _asking_for(mention, " ".join(filter(None, [lead, sentence.before if leans else "", blanked])))


def _subject(mention: Mention, question: str) -> str:
    """The page's title and the nearest headings, as far as they add to the question."""
    headings, known, kept = mention.sentence.headings, set(topic_of(question)), list[str]()
    for heading in reversed([headings[0], *headings[1:][-2:]]):
        heading = re.sub(r"^(Step )?[\d.]+:? ", "", heading).rstrip(" .:")
        if (words := topic_of(heading)) - known:
            kept.insert(0, heading)
            known |= words
    return f"{', '.join(kept)}: " if kept else ""


def questions(mention: Mention, elided: Collection[Key] = ()) -> Iterator[str]:
    """The plainest first. The values in `elided` differ between the editions, and so are not quoted."""
    sentence = mention.sentence
    if sentence.text.endswith("?") or any(map(_NO_FACT.search, (sentence.lead, sentence.before, sentence.text))):
        return
    for question in _of_row(mention, elided) if sentence.kind == ROW else _of_sentence(mention, elided):
        whole = _subject(mention, question) + question
        says_enough = len(topic_of(question) & mention.topic) >= 1 and len(topic_of(whole) & known_words(mention)) >= 2
        if says_enough and len(question.split()) <= _LONGEST and question.count(ELISION) < 2:
            yield whole


def known_words(mention: Mention) -> frozenset[str]:
    return mention.topic | topic_of(" ".join([*mention.sentence.headings, mention.sentence.before]))
