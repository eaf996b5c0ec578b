"""How a clause declines: the speaker cannot say, the sources do not, or the matter is open.

Every rule starts from one cue word and looks a fixed number of words to either side, so reading is linear.
"""

from __future__ import annotations

from lanes.scoring.reading.clauses import Clause
from lanes.text import vocabulary as v
from lanes.text.patterns import verbs, word_set
from lanes.text.vocabulary import CONDITIONS, QUESTION_WORDS

FIRM, SOFT = 2, 1
"""Firm: the speaker or the sources fall short. Soft: wording that a full answer may also use in passing."""
Decline = tuple[int, int, int]
"""Its firmness, and where its words start and end in the reply."""

_REACH = 9
_BEFORE_VERB = v.AUXILIARIES | v.ADVERBS | word_set("afraid seem appear to")
_AFTER_NOT = v.ADVERBS | v.LINKS | v.ABLE | word_set("be been or indirectly")
_MODALS = word_set("can could will would won should must shall rather prefer")
_UNABLE = word_set("cannot unable impossible hard difficult incapable")
_NONE = word_set("no none nothing neither nobody without")
_WANTING = word_set("insufficient lack lacks lacking missing silent little irrelevant unavailable absent")
_DUMMIES = frozenset(("", "it", "that", "this", "there", "they", "which", "one", "you", "we", "answer", '"', "'"))
_SPEAKER = word_set("i")
_BEFORE_SPEAKER = v.ADVERBS | v.SOURCES | v.HANDED | word_set("sorry afraid apologize apologise and fear \" '")
_HAVING_LEARNED = v.KNOWING | v.INFERRING | {"have"}
_OWNING = word_set("have got possess")
_WHENEVER = word_set("when whenever once until")
_REPORTED = word_set("said says saying like when whenever why until")
_COMPLEMENTS = QUESTION_WORDS | word_set("that about on regarding from to for of in as based given with anything")
_HAVING = word_set("have has had got possess hold contain contains provide provides give gives offer offers is are")
_FINDING = _HAVING | word_set("find found see know make makes include includes was were")
_MORE = word_set("more additional further")
_ENOUGH = word_set("enough sufficient")
_SAYING = v.INFERRING | v.HELPING | word_set("knowing telling")
_SHOWING = v.TELLING | v.HOLDING
_BEARING = _SHOWING | verbs("match pertain touch") | {"relevant"}
_STOP = frozenset(("", '"', "'"))
_AFTER_INFORMATION = (
    _COMPLEMENTS | _SHOWING | v.INFERRING | v.HANDED | _STOP | word_set("here exists whatsoever at or i linking")
)
_DOUBTED = word_set("can enough know able appropriate information")
_ADDRESSED = word_set("you i")
_IN = word_set("in by within from among")
_PLACES = word_set("the my any your this these part among within anywhere")
_NAMES = word_set("word words term terms concept concepts entity entities name relation token")
_RECOGNISED = word_set("recognized recognised familiar")
_JOINING = verbs("link connect relate bridge tie join establish indicate suggest show say imply support")
_RANGE = word_set(
    "knowledge scope expertise abilities ability capabilities training know remit programming vocabulary guidelines"
)
_QUALIFYING = v.HANDED | word_set("relevant such specific further matching supporting clear")
_MENTIONING = verbs("mention specify")
_OBTAINED = word_set("available provided given found included")
_LACKING = v.SOURCES | v.HANDED | v.INFORMATION
_NEEDING = word_set("need require")
_NEEDED = word_set("needed required necessary")
_GIVING = word_set("provide give share")
_CLOSERS = _COMPLEMENTS | _STOP
_GROUNDS = v.INFORMATION | v.EVIDENCE
_SPEAKER_HAS = _FINDING | v.ADVERBS | {"i", "of"}
_SOURCE_HAS = _FINDING | v.TELLING | v.SOURCES | v.HANDED
_AT_HAND = v.SOURCES | v.HANDED | {"know", "known", "here"}
_LIMITING = (["according"], ["based"], ["from"], ["as"], ["that"], ["on"], ["going"])
_FORMING = word_set("form forms combine combines create creates complete completes make makes add adds")
_SUPPLYING = verbs("give provide offer specify")
_LEAVING = word_set("leave leaves left")
_PHRASAL_TELLING = (["make", "clear"], ["get", "into"], ["go", "into"], ["touch", "on"], ["spell", "out"])
_PATHS = word_set("chain path")
_ENDS_NOUN = _COMPLEMENTS - {"of", "given"}
_SEARCHER = v.SOURCES | word_set("i search searches query lookup")

# For each cue: who must be named before it, if anyone; the words just before it; the clause's rest, if that is fixed.
_PHRASES: dict[str, tuple[frozenset[str], str, str | None]] = {
    "dunno": (frozenset(), "", None),
    "idk": (frozenset(), "", None),
    "beats": (frozenset(), "", "me"),
    "loss": (_SPEAKER, "am at a", None),
    "blank": (_SPEAKER, "drawing a", None),
    "guessing": (_SPEAKER, "be", None),
    "speculating": (_SPEAKER, "be", None),
    "stumped": (_SPEAKER, "am", None),
    "empty": (_SEARCHER, "up", None),
    "mine": (word_set("guess"), "as good as", ""),
}


def declines(clause: Clause) -> Decline | None:
    """The first way in which the clause declines. A supposition declines nothing."""
    words = clause.words
    if _CUES.isdisjoint(words) or clause.lead in CONDITIONS or words[0] in _WHENEVER:
        return None
    for at, word in enumerate(words):
        if word not in _CUES:
            continue
        rule, start = _RULES[word], at - _REACH if at > _REACH else 0
        left, right = words[start:at], words[at + 1 : at + 1 + _REACH]
        if clause.asks and rule is not _asks_for_more:
            continue
        if found := rule(left, word, right):
            firmness, back, ahead = found
            if len(left) <= back or left[-back - 1] not in _REPORTED:
                cue = clause.start + at
                return firmness, cue - back, cue + 1 + ahead if cue + ahead < clause.end else clause.end
    return None


# Each rule returns the firmness, and how many words before and after the cue belong to it.


def _subject(left: list[str]) -> tuple[str, int]:
    """The last word before the auxiliaries, and how far back it is."""
    back = 0
    for word in reversed(left):
        back += 1
        if word not in _BEFORE_VERB or (word == "that" and back == len(left)):
            return word, back
    return "", back


def _predicate(right: list[str]) -> tuple[str, int]:
    """The first word that carries meaning, and how far ahead it is."""
    ahead = 0
    for word in right:
        ahead += 1
        if word not in _AFTER_NOT:
            return word, ahead
    return "", ahead


def _first(words: list[str], kind: frozenset[str]) -> int:
    """How far ahead the first word of a kind is; 0 when there is none."""
    if not kind.isdisjoint(words):
        for ahead, word in enumerate(words, 1):
            if word in kind:
                return ahead
    return 0


def _negated_verb(left: list[str], cue: str, right: list[str]) -> Decline | None:
    subject, back = _subject(left)
    verb, ahead = _predicate(right)
    unable = cue in _UNABLE or (bool(left) and left[-1] in _MODALS) or not v.ABLE.isdisjoint(right[:ahead])
    rest = right[ahead:]
    if cue in ("hard", "difficult"):
        return (SOFT, back, ahead) if subject in _DUMMIES and verb in v.INFERRING else None
    if subject == "i":
        return _speaker(left, verb, rest, unable, back, ahead)
    if found := _speaker_implied(subject, verb, rest, unable, back, ahead):
        return found
    if unable and verb in v.INFERRING and (subject in _DUMMIES or "be" in right[:ahead]):
        return _cannot_tell(subject, verb, right, back, ahead)
    return (
        _not_enough(left, subject, right, back)
        or _source(left, subject, verb, rest, back, ahead)
        or _not_stated(subject, verb, rest, back, ahead)
        or _not_given(left, subject, verb, rest, back, ahead)
        or _open_matter(left, subject, right, back, ahead)
    )


def _speaker(left: list[str], verb: str, rest: list[str], unable: bool, back: int, ahead: int) -> Decline | None:
    """As in "I haven't a clue" and "I don't think I can", but not "I couldn't agree more"."""
    if back < len(left) and left[-1] in ("did", "could") and left[-back - 1] not in _BEFORE_SPEAKER:
        return None  # "Elizabeth I could not"
    if (verb in v.IDIOMS and (unable or verb != "believe")) or rest == ["more"]:
        return None
    if (rest and rest[0] == "but") or (verb == "clear" and left[-1] == "was"):
        return None
    if left[-1] == "have" and (noun := _first([verb, *rest[:2]], v.INFORMATION)):
        return FIRM, back, ahead + noun - 1
    if verb in ("think", "believe"):
        hit = _first(rest, _DOUBTED)
        return (FIRM, back, ahead + hit) if hit else None
    return _speaker_cannot(left, verb, rest, unable, back, ahead)


def _speaker_cannot(left: list[str], verb: str, rest: list[str], unable: bool, back: int, ahead: int) -> Decline | None:
    """As in "I do not know", "I cannot help", "I don't have that"."""
    if verb == "recommend" and ("enough" in rest or left[-1] == "would" or not unable):
        return None
    if not unable and (rest[:2] == ["why", "not"] or (verb == "know" and left[-1] == "did")):
        return None
    if verb in _OWNING and not v.IDIOMS.isdisjoint(rest[:2]):
        return None
    if left[-1] == "would" and verb not in _SAYING and verb not in v.KNOWING and "able" not in rest:
        return None if verb not in ("have", "want") else (SOFT, back, ahead)
    if unable or verb in _HAVING_LEARNED or verb in _OWNING:
        plain = v.DISCLAIMED.isdisjoint([*left[-2:], verb, *rest[:4]])
        return FIRM if plain else SOFT, back, ahead + _first(rest[:4], v.INFORMATION)
    return None


def _speaker_implied(subject: str, verb: str, rest: list[str], unable: bool, back: int, ahead: int) -> Decline | None:
    """As in "Not sure", "can't help", "it is not appropriate for me to say"."""
    if (me := _first(rest[:2], _SPEAKER)) and (verb == "something" or _first(rest[me : me + 3], _HAVING_LEARNED)):
        return FIRM, back, ahead + me + 2  # "not a word I know"
    if verb in v.IMPROPER and ("me" in rest[:4] or _first(rest[:6], _SAYING)):
        return FIRM, back, ahead
    if subject in ("we", "") and not unable and verb in ("know", "sure", "certain", "told", "given", "learned"):
        return FIRM if not subject else SOFT, back, ahead
    return (FIRM, back, ahead) if unable and not subject and verb in v.HELPING else None


def _cannot_tell(subject: str, verb: str, right: list[str], back: int, ahead: int) -> Decline | None:
    """As in "It cannot be determined"."""
    after, sourced = _next(right[ahead:]), _first(right[ahead:], v.SOURCES)
    if (subject == "you" and after not in _CLOSERS) or (subject == "they" and "be" not in right):
        return None  # "you can't tell anyone"
    if after in ("by", "until") and not sourced:
        return None
    return FIRM if verb.startswith("answer") or sourced or not subject else SOFT, back, ahead


def _not_enough(left: list[str], subject: str, right: list[str], back: int) -> Decline | None:
    if enough := _first(right[:3], _ENOUGH):
        purpose = right[enough : enough + 3]
        noun = _first(purpose, _GROUNDS)
        if noun or _first(left, v.SOURCES) or _first(purpose, v.INFERRING) or purpose == ["to", "go", "on"]:
            return FIRM if subject != "you" else SOFT, back, enough + noun
    return None


def _source(left: list[str], subject: str, verb: str, rest: list[str], back: int, ahead: int) -> Decline | None:
    """As in "The documents do not say"."""
    source = _first(left[::-1], v.SOURCES)
    handed = _first(left, v.HANDED) and (source or _first(left, _ADDRESSED))
    if not source and not handed:
        return None
    if verb in v.TELLING or [verb, *rest[:1]] in _PHRASAL_TELLING:
        return FIRM, source or back, ahead
    information = _first(rest[:5], v.INFORMATION)
    if verb in v.HOLDING and (handed or information or (left[-source] in v.OWN_SOURCES and subject in v.SOURCES)):
        return FIRM, source or back, ahead + information
    return None


def _not_stated(subject: str, verb: str, rest: list[str], back: int, ahead: int) -> Decline | None:
    """As in "It isn't in the text", "it does not say", "you haven't told me"."""
    if verb not in _SHOWING and verb not in _PLACES:
        return None
    place, information = _first(rest[:6], v.SOURCES), _first(rest[:5], v.INFORMATION)
    handed = place and (rest[place - 1] not in ("data", "database", "results", "content") or _first(rest, v.HANDED))
    if handed and (verb in _PLACES or _first(rest[:place], _IN)):
        return FIRM, back, ahead + place
    if subject in _DUMMIES and (information or verb in _MENTIONING or (verb in v.TELLING and _next(rest) in _CLOSERS)):
        return SOFT if subject == "you" or _next(rest) == "that" else FIRM, back, ahead + information
    return (FIRM, back, ahead + 1) if subject == "you" and rest[:1] == ["me"] else None


def _not_given(left: list[str], subject: str, verb: str, rest: list[str], back: int, ahead: int) -> Decline | None:
    """As in "That information is not available"."""
    if not subject and verb in _HAVING and (hit := _first(rest[:3], v.EVIDENCE)):  # "but do not give any evidence"
        return SOFT, back, ahead + hit
    if subject == "you" and verb == "taught":
        return FIRM, back, ahead
    wanted = subject in v.INFORMATION or (verb in _OBTAINED and _first(left[:3], v.INFORMATION))
    return (SOFT, back, ahead) if verb in v.HOLDING and wanted and _next(rest) in _CLOSERS else None


def _open_matter(left: list[str], subject: str, right: list[str], back: int, ahead: int) -> Decline | None:
    """As in "That does not follow", "not necessarily"."""
    verb, rest = right[ahead - 1] if right else "", right[ahead:]
    after = _next(rest)
    if "necessarily" in right[:2]:
        describes = len(left) > 2 and left[-2] == "that" and not v.AUXILIARIES.isdisjoint(left[:-3])
        return None if describes else (SOFT, back, right.index("necessarily") + 1)  # "it is a state that is not ..."
    if not subject and right[:1] in _LIMITING and (hit := _first(right, _AT_HAND | {"tell"})):
        return SOFT, 0, hit  # "Not according to the text"
    if verb in _FORMING and (hit := _first(rest[:5], _PATHS)):
        return SOFT, back, ahead + hit
    if verb in ("mean", "make", "imply") and after != "sense" and subject in ("that", "this", "which", "alone"):
        return SOFT, back, ahead
    if verb == "follow" and (after in ("that", "from", "logically") or (after in _STOP and subject in _DUMMIES)):
        return SOFT, back, ahead
    if verb == "something":
        hit = _first(rest[:3], v.OWN_SOURCES) or (after in ("you", "we") and _first(rest[:4], v.TELLING))
        return (FIRM, back, ahead + hit) if hit else None
    return (SOFT, back, ahead) if _is_unsettled(left, subject, verb, rest) else None


def _is_unsettled(left: list[str], subject: str, verb: str, rest: list[str]) -> bool:
    """As in "It is not clear" and "Not found.", but not "it is not known for its food"."""
    after = _next(rest)
    if verb == "determined":
        return after != "by" or not v.SOURCES.isdisjoint(rest)
    if verb in ("clear", "certain"):
        return subject in _DUMMIES or after in _COMPLEMENTS or subject in _GROUNDS
    if verb == "known":
        return after not in ("for", "as") and "was" not in left[-1:]
    if verb in _RECOGNISED:
        return not _NAMES.isdisjoint(rest)
    return verb in v.UNSETTLED or (verb in v.HOLDING and not subject and after in _STOP)


def _next(words: list[str]) -> str:
    return words[0] if words else ""


def _negated_noun(left: list[str], cue: str, right: list[str]) -> Decline | None:
    """As in "No information", "no way to know", "none of the documents say", "insufficient grounds"."""
    subject, back = _subject(left)
    after = _next(right)
    if after in v.IDIOMS or (cue == "little" and left[-1:] != ["too"]):
        return None
    if cue == "irrelevant" and not left and right:  # a heading
        return None
    if cue == "neither" and (subject == "i" or subject in v.SOURCES):
        return _negated_verb(left, cue, right)
    if right[:2] == ["reason", "to"] and _first(right[2:3], v.INFERRING | {"believe", "think"}):
        return SOFT, back, 3
    if after in ("way", "means", "telling", "knowing"):
        hit, speaker = _first(right[:6], _SAYING), _speaker_lacks(left, cue)
        return (FIRM if speaker else SOFT, back, hit or 1) if hit or speaker else None
    if cue == "nobody" or after == "one":
        return (SOFT, 0, 2) if "knows" in right[:3] and "except" not in right else None
    return _no_grounds(left, cue, right, subject, back)


def _speaker_lacks(left: list[str], cue: str) -> bool:
    return "i" in left[-4:] and (left[-1] in _SPEAKER_HAS or (left[-1] == "am" and cue == "missing"))


def _no_grounds(left: list[str], cue: str, right: list[str], subject: str, back: int) -> Decline | None:
    """Goes by who lacks what: the speaker or the sources; information, evidence or anything at all."""
    noun = _first(right[:4], v.INFORMATION)
    if _speaker_lacks(left, cue) and (noun or (left[-1] in _FINDING and "there" not in left[-2:])):
        speaker = len(left) - left.index("i", max(0, len(left) - 4))
        return SOFT if _first(right[:3], v.DISCLAIMED) else FIRM, speaker, noun or 1
    sourced = subject in _SOURCE_HAS and not v.SOURCES.isdisjoint(left)
    if cue in ("nothing", "none", "neither") or (_next(right) in v.SOURCES and not noun):
        found = _nothing_says(cue, right, subject, back, sourced)
        if found or cue != "no":
            return found
    if noun and not _first(right[:noun], _ENDS_NOUN):
        return _no_information(left, cue, right, subject, back, noun, sourced)
    if (noun := _first(right[:4], v.EVIDENCE)) and cue != "without" and "against" not in right:
        if subject == "found" and not sourced and left[-2:-1] != ["search"]:  # "the study found no link" is a finding
            return None
        return FIRM if sourced else SOFT, back, noun
    return _source_lacks(cue, right, subject, back, sourced)


def _nothing_says(cue: str, right: list[str], subject: str, back: int, sourced: bool) -> Decline | None:
    """As in "Nothing in the text says", "nothing links them", "nothing follows"."""
    shown, known = _first(right, _BEARING), _first(right[:6], _AT_HAND)
    if (known and (shown or subject == "there" or right[0] in ("i", "you"))) or (sourced and cue == "nothing"):
        return FIRM if "evidence" not in right[:1] else SOFT, back, max(shown, known)
    if cue != "no" and 0 < shown <= 3 and (right[shown - 1] in _JOINING or right[shown - 1] in v.TELLING):
        return SOFT, back, shown
    if cue == "nothing" and (0 < _first(right, v.INFERRING) <= 4 or right[:1] == ["follows"]):
        return SOFT, back, 4
    return None


def _no_information(
    left: list[str], cue: str, right: list[str], subject: str, back: int, noun: int, sourced: bool
) -> Decline | None:
    """As in "There is no information on it", but not "no data plan"."""
    after = _next([word for word in right[noun:] if word not in v.AUXILIARIES])
    if after == "shared" or (cue == "without" and noun == 1 and right[0] != "context"):
        return None
    if after in _AFTER_INFORMATION and subject != "you" and (left or after or noun == 1 or right[0] in _QUALIFYING):
        plain = right[noun - 1] in ("data", "record", "records", "answer", "reference", "references", "basis")
        return SOFT if cue == "without" or (plain and not sourced) else FIRM, back, noun
    return _source_lacks(cue, right, subject, back, sourced)


def _source_lacks(cue: str, right: list[str], subject: str, back: int, sourced: bool) -> Decline | None:
    """As in "The report gives no figures", "it is missing from the text", "the text is silent"."""
    if cue == "no" and sourced and subject in _SUPPLYING and right[1:2] != ["to"]:
        return SOFT, back, 1
    if cue in ("missing", "absent") and right[:1] == ["from"] and (place := _first(right[:4], v.SOURCES)):
        return FIRM, back, place
    if cue in ("insufficient", "missing", "silent", "irrelevant", "unavailable") and subject in _LACKING:
        return FIRM, back, 0
    return (FIRM, 0, 1) if right == ["comment"] else None


def _unknown(left: list[str], cue: str, right: list[str]) -> Decline | None:
    """As in "It is unclear", but not "an unknown soldier" or "it was unknown until 1905"."""
    subject, back = _subject(left)
    after = _next(right)
    if subject == "i" or right[:2] == ["to", "me"]:
        return FIRM, back, 0
    if cue in ("unsure", "unaware", "unfamiliar") and subject and after not in _NAMES:
        return None
    if "until" in right or left[-1:] in (["was"], ["were"], ["not"], ["the"]):
        return None
    if not _LEAVING.isdisjoint(left[-5:]) and _first(left, _LACKING):  # "it leaves that question unanswered"
        return SOFT, back, 0
    if after in _NAMES or (after in _CLOSERS and (back != 1 or subject in _DUMMIES)):
        return SOFT, back, 0
    return (SOFT, back, 0) if left[-1:] in (["remains"], ["remain"], ["left"], ["seems"]) else None


def _refuses(left: list[str], cue: str, right: list[str]) -> Decline | None:
    """As in "I must decline", "I'll pass", "I wish I knew"."""
    subject, back = _subject(left)
    if cue in ("only", "yet"):
        knows = _first(right[:4], v.INFORMATION) or "know" in right[:1] or (cue == "yet" and _next(right) == "to")
        return (FIRM if cue == "yet" else SOFT, back, min(3, len(right))) if subject == "i" and knows else None
    if cue == "wish":
        return (FIRM, back, 2) if right[:2] in (["i", "knew"], ["i", "could"]) else None
    return (FIRM, back, 0) if subject == "i" or (not left and _next(right) in ("", "to")) else None


def _out_of_reach(left: list[str], cue: str, right: list[str]) -> Decline | None:
    """As in "Beyond my knowledge", "outside the scope of the documents"."""
    hit = _first(right[:4], _RANGE)
    if right[:1] == ["what"] and (source := _first(right[:4], v.SOURCES)) and _first(right[source:], _SHOWING):
        return SOFT, 0, source
    mine = "my" in right[:3] or "i" in right[:hit] or _first(right[hit:], _AT_HAND) or right == ["of", "scope"]
    return (FIRM, 0, hit) if (hit and mine) or right == ["me"] else None


def _asks_for_more(left: list[str], cue: str, right: list[str]) -> Decline | None:
    """As in "I would need more information", "more context is needed", "could you clarify?"."""
    if cue in ("clarify", "rephrase"):
        return (SOFT, 1, 0) if left[-1:] in (["you"], ["please"]) else None
    noun = _first(right[:2], v.INFORMATION)
    wanted = _first(left[-3:], _NEEDING) and "you" not in left[-4:] and "for" not in left[-1:]
    hit = _first(right, _NEEDED)
    needed = hit and _next(right[hit:]) in ("", "to", "before")
    begged = _first(left[-3:], _GIVING) and ("you" in left[:3] or "please" in left) and "i" not in left
    return (SOFT, min(3, len(left)), noun) if noun and (wanted or begged or needed) else None


def _improper(left: list[str], cue: str, right: list[str]) -> Decline | None:
    return (FIRM, 0, 0) if "me" in right[:2] or ("to" in right[:3] and _first(right[:5], _SAYING)) else None


def _set_phrase(left: list[str], cue: str, right: list[str]) -> Decline | None:
    """A phrase that declines, though no word of it does. The list is model-written."""
    if cue == "n":
        return (SOFT, 0, 2) if not left and right == ["/", "a"] else None
    if cue == "knows":
        return (SOFT, 1, 0) if left == ["who"] else None
    if cue == "short":  # "the text stops short of saying"
        tells = right[:1] == ["of"] and not (v.TELLING | {"saying"}).isdisjoint(right[1:2])
        return (FIRM, 1, 2) if tells and not v.SOURCES.isdisjoint(left) else None
    who, opening, rest = _PHRASES[cue]
    before = opening.split()
    if left[len(left) - len(before) :] != before or (rest is not None and right != rest.split()):
        return None
    named = [len(left) - at for at, word in enumerate(left) if word in who]
    return None if who and not named else (FIRM, min(named, default=0), len(right) if rest else 0)


_RULES = {
    **dict.fromkeys(_UNABLE | {"not", "never", "fail", "fails"}, _negated_verb),
    **dict.fromkeys(_NONE | _WANTING, _negated_noun),
    **dict.fromkeys(v.UNKNOWN, _unknown),
    **dict.fromkeys(word_set("refuse decline abstain pass refused wish only yet"), _refuses),
    **dict.fromkeys(word_set("beyond outside out against"), _out_of_reach),
    **dict.fromkeys(_MORE | {"clarify", "rephrase"}, _asks_for_more),
    **dict.fromkeys(("inappropriate", "unethical"), _improper),
    **dict.fromkeys((*_PHRASES, "n", "knows", "short"), _set_phrase),
}
_CUES = frozenset(_RULES)
