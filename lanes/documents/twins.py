"""One twin of a case: what is asked, and what its edition says around the fact."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, islice

from lanes.documents.editions import Edition
from lanes.documents.formats.blocks import HEADER, HEADING, ITEM, ROW
from lanes.documents.pages import Sentence
from lanes.runtimes.versions import digests
from lanes.scoring.by_value.grounds import Grounds, Said
from lanes.scoring.documents_v1 import schedules_of, twin_in
from lanes.types.lane import Case, Conversation

_OTHER_SECTIONS = 3
_PAGES_TRIED = 20
_REACH = 8
"""How many sentences of a section stand on each side of the fact."""


def _said(sentence: Sentence) -> Said:
    return Said(sentence.text, "\n".join([*sentence.headings, sentence.lead]), english=sentence.is_english)


@lru_cache(maxsize=512)
def _page(edition: Edition, name: str) -> list[Said]:
    return [_said(it) for it in edition.sentences(name) if it.kind != HEADING]


def _original(case: Case, edition: Edition) -> tuple[int, Sentence]:
    """With its number on its page."""
    page = edition.original_sentences(case["file"])
    return next((at, it) for at, it in enumerate(page) if it.text == case["edits"][0]["sentence"])


def grounds(case: Case, edition: Edition) -> Grounds:
    _, original = _original(case, edition)
    own = original._replace(text=edition.says(original.file, original.text))
    page = [it for it in _page(edition, own.file) if it.text != own.text]
    schedules = [Said(line, english=own.is_english) for line in schedules_of(case, twin_in(case, edition.name))]

    def search(text: str) -> list[Said]:
        return [it for name in edition.pages_like(text) for it in _page(edition, name)]

    return Grounds(_said(own), page, schedules, search, own.is_english)


def _passage(sentences: Sequence[Sentence]) -> str:
    """Of one section, under its headings, and with what leads its list or table."""
    if not sentences:
        return ""
    first, lines = sentences[0], []
    for _, together in groupby((it for it in sentences if it.kind != HEADING), lambda it: it.block):
        block = list(together)
        lines.append(("- " if block[0].kind == ITEM else "") + " ".join(it.text for it in block))
    return "\n".join(
        filter(None, [" > ".join(first.headings), first.lead if first.kind in (ROW, ITEM) else "", *lines])
    )


def _other_passages(question: str, own: Sentence, edition: Edition) -> Iterator[str]:
    """Chosen by the question alone, so that they do not show which twin it is."""
    names, taken = edition.original_names, {(own.file, own.section)}
    for lot in (int(digests.of_value([question, at]), 16) for at in range(_PAGES_TRIED)):
        name = names[lot % len(names)]
        sections = [it.section for it in edition.original_sentences(name) if it.kind not in (HEADING, HEADER)]
        if sections and (name, chosen := sections[lot // len(names) % len(sections)]) not in taken:
            taken.add((name, chosen))
            yield _passage([it for it in edition.sentences(name) if it.section == chosen][:_REACH])


def _passages(case: Case, edition: Edition) -> list[str]:
    at, original = _original(case, edition)
    page = edition.sentences(case["file"])
    own = edition.says(original.file, original.text)
    at = min((place for place, it in enumerate(page) if it.text == own), key=lambda it: abs(it - at), default=at)
    near = [it for it in page[max(0, at - _REACH) : at + _REACH] if it.section == original.section]
    schedules = "\n".join(schedules_of(case, twin_in(case, edition.name)))
    others = islice(_other_passages(case["question"], original, edition), _OTHER_SECTIONS)
    found = dict(enumerate([_passage(near), schedules, *others]))
    order = sorted(found, key=lambda place: digests.of_value([case["question"], "order", place]))
    return [found[place] for place in order if found[place]]


def conversation(case: Case, edition: Edition, *, gives_passages: bool) -> Conversation:
    twin, edit = twin_in(case, edition.name), case["edits"][0]
    says = edition.says(edit["file"], edit["sentence"]) or "(the sentence is cut)"
    told = "\n".join([says, *schedules_of(case, twin)])
    if gives_passages:
        passages = _passages(case, edition)
        return Conversation(("\n\n".join([*passages, case["question"]]),), twin, edit=told, context=passages)
    return Conversation((case["question"],), twin, edition=edition.digest, edit=told)
