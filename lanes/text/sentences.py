"""Where a sentence ends, which is not at the point of "Dr.", "e.g.", "J. Smith", "3.5" or "shop.com".

The lists are model-written.
"""

from itertools import pairwise

from lanes.text.patterns import pattern, word_set

_LEADING = word_set("e.g i.e eg ie cf viz vs approx incl excl esp")
"""Something always follows these."""
_TITLES = word_set(
    """mr mrs ms mx messrs mme mlle dr drs prof st ste mt ft gen col maj capt cmdr lt sgt cpl adm gov sen rep pres rev
    hon fr supt insp"""
)
_SHORTENED = _TITLES | word_set(
    """jr sr esq inc ltd co corp bros dept univ assn assoc govt intl ave blvd rd hwy apt etc al misc est avg ca resp
    ed eds ph.d jan feb apr jun jul aug sep sept oct nov dec mon tue tues thu thur thurs fri hr hrs yr yrs mo wk oz lb
    lbs sq tbsp tsp mgr asst"""
)
_BEFORE_A_NUMBER = word_set("no nos p pp pg fig figs vol ch chap sec art para eq ref ext tel ver v c mar min max rs")
ABBREVIATIONS = _LEADING | _SHORTENED | _BEFORE_A_NUMBER
_OPENERS = word_set(
    """a an the i it its he his she her they their we our you your my this that these those there here but however so
    and yet also then therefore thus if in on at as for no not yes what which who when where why how please sorry"""
)
"""With a capital, these are no name, so they begin a sentence even after an abbreviation."""
_REACH = 16
_WORD_BEFORE = pattern(r"(?<![\w.'’°])(?:[^\W\d_]{1,2}\.)*[^\W\d_]+$")
_WORD_AFTER = pattern(r"[\"')\]”’*_]{0,3}[^\S\n]{0,9}[(\"'“‘$€£*_]{0,3}(\w{1,20}|&)(\.?)")
_END = pattern(r"\n|[.!?][\"')\]”’]{0,3}(?=\s)|\.(?=[A-Z])")


def is_full_stop(text: str, at: int) -> bool:
    """Whether the point at `at` ends a sentence."""
    after = _WORD_AFTER.match(text, at + 1)
    if after is None:
        return not text.startswith((",", ";"), at + 1)
    before = _WORD_BEFORE.search(text, max(0, at - _REACH), at)
    word, key = (before[0], before[0].lower()) if before else ("", "")
    if key in _LEADING:
        return False
    following, is_dotted = after[1], len(after[1]) == 1 and bool(after[2])
    is_initial = len(word) == 1 and word.isupper()
    is_shortened = is_initial or "." in word or key in _SHORTENED
    if following[0].isdigit() and key in _BEFORE_A_NUMBER:
        return key == "no" and _is_an_answer(text, at - len(word))
    if after.start(1) == at + 1:  # inside a number, a name or an address, unless a space was lost
        is_ordinary = len(word) > 1 and not (is_shortened or word.isupper() or is_dotted)
        return not following[0].islower() and (is_ordinary or (not word and following.isalpha()))
    if not is_shortened or not following[0].isupper():
        return not is_shortened
    if following.lower() in _OPENERS and not is_dotted:
        return True
    is_in_a_name = word.isupper() or (word.istitle() and key in _TITLES)
    return not (is_in_a_name or following.isupper() or following.endswith("day"))  # "Inc. CEO", "5 p.m. Monday"


def _is_an_answer(text: str, start: int) -> bool:
    """The "no" of "No. 30 days is the limit" and "it is no. 30 days is", as against "it is No. 30"."""
    lead = text[max(0, start - _REACH) : start + 1]
    return not lead[:-1].rstrip(" ")[-1:].isalpha() or lead.endswith((" is n", " say n", "nswer is N", " say N"))


def sentence_ends(text: str) -> list[int]:
    """The place after each sentence, but for the last. A line ends one too."""
    return [end.end() for end in _END.finditer(text) if _ends(text, end.start(), end.end())]


def _ends(text: str, start: int, end: int) -> bool:
    if text[start] == ".":
        return is_full_stop(text, start)
    is_in_a_title = end - start > 1 and text[end + 1 : end + 2].islower()  # '"Why?" is a song'
    return not is_in_a_title


def split_sentences(text: str) -> list[str]:
    pieces = (text[start:end].strip() for start, end in pairwise([0, *sentence_ends(text), len(text)]))
    return [piece for piece in pieces if piece]
